import assert from 'node:assert/strict';
import { test } from 'node:test';

import { processesOf } from '../support/processes.mjs';
import { vitestProject } from '../support/vitest.mjs';
import { eventually } from '../support/wait.mjs';

const NAMES = ['a', 'b', 'c', 'd', 'e'];
const expecting = (title, value) =>
  `import { expect, it } from 'vitest'; it('${title}', () => expect(${value}).toBe(1));`;

test('in a large workspace only the latest runners stay, and the rest miss nothing', async (t) => {
  const packages = NAMES.flatMap((name) => [
    [`packages/${name}/package.json`, { name, scripts: { test: 'vitest run' } }],
    [`packages/${name}/vitest.config.js`, 'export default {};'],
    [`packages/${name}/one.test.js`, expecting(name, 1)],
  ]);
  const app = vitestProject(t, {
    'package.json': { workspaces: ['packages/*'] },
    ...Object.fromEntries(packages),
  });
  const runners = () =>
    processesOf(app.dir).filter(({ command }) => /^\S*node .*vitest\.cjs$/.test(command));
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 5, exitCode: 0 }, session.messages);
  await eventually(
    () => runners().length === 2,
    () => 'all but two runners to rest',
  );

  for (const name of NAMES) {
    const log = await session.save(`packages/${name}/new.test.js`, expecting(`new ${name}`, 2));
    assert.deepEqual(log.statuses, { [`new ${name}`]: 'failed' });
  }
  await eventually(
    () => runners().length === 2,
    () => 'the earlier runners to rest',
  );
  const only = `export default { test: { include: ['one.test.js'] } };`;
  await session.save('packages/a/vitest.config.js', only);
  assert.deepEqual(session.counts, { passed: 5, failed: 4, exitCode: 1 });
});
