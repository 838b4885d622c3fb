import assert from 'node:assert/strict';
import { test } from 'node:test';

import { gate } from '../support/index.mjs';
import { testSnapshots } from '../support/snapshots.mjs';
import { config, IMPORTS, MAJOR, vitestProject } from '../support/vitest.mjs';

testSnapshots({
  project: vitestProject,
  head: `${IMPORTS} import value from './value.js';`,
  exports: 'export default',
  match: (what) => `expect(${what}).toMatchSnapshot();`,
  stored: '__snapshots__/a.test.js.snap',
  inline: true,
});

const OWN_ENVIRONMENT = `import { VitestSnapshotEnvironment } from 'vitest/${MAJOR > 3 ? 'runtime' : 'snapshot'}';
  export default new (class extends VitestSnapshotEnvironment {
    saveSnapshotFile(path, text) { return super.saveSnapshotFile(path, text + '!'); }
  })();`;

for (const [name, settings, written] of [
  ['in threads', `pool: 'threads'`, '2'],
  ['in a vm', `pool: 'vmForks'`, '2'],
  ["through the project's snapshotEnvironment", `snapshotEnvironment: './own.js'`, '2!'],
]) {
  test(`a file snapshot ${name} is written only by a run that stands`, async (t) => {
    const { wait, reached, open } = await gate(t);
    const source = (text) => `${IMPORTS}
      test('a', async () => { await expect('${text}').toMatchFileSnapshot('out/a.txt'); ${wait} });`;
    const app = vitestProject(t, {
      'vitest.config.js': config(`{ test: { ${settings} } }`),
      'own.js': OWN_ENVIRONMENT,
      'a.test.js': source(1),
    });
    const outdated = app.start(['run', '--timeout', '0']);
    await reached();
    app.write('a.test.js', source(2));
    open();
    assert.deepEqual([(await outdated.ended()).code, app.exists('out')], [3, false]);
    assert.deepEqual([(await app.run()).code, app.read('out/a.txt')], [0, written]);
  });
}

test('two projects that share a file write its new snapshots once', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.js': config(
      `{ test: { projects: [{ test: { name: 'x' } }, { test: { name: 'y' } }] } }`,
    ),
    'a.test.js': `${IMPORTS}
      test('a', () => expect([1]).toMatchInlineSnapshot());
      test('b', () => { expect(2).toMatchInlineSnapshot(); expect(3).toMatchSnapshot(); });`,
  });
  const run = await app.run(['--jobs', '2']);
  assert.deepEqual(run.counts, { passed: 4, exitCode: 0 }, run.output);
  assert.equal((await app.run([], { env: { CI: '1' } })).code, 0);
});
