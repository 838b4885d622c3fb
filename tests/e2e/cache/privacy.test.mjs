// CI uploads the cache, and other users may read it.
import assert from 'node:assert/strict';
import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { jestProject } from '../support/jest.mjs';
import { typeScriptProject } from '../support/typescript.mjs';
import { vitestProject } from '../support/vitest.mjs';

const SECRET = 'hunter2hunter2';
const CACHE = ['--cache-dir', '../cache'];
const WITH_SECRET = { env: { TOKEN: SECRET } };

process.umask(0o022);

function cacheFiles(app) {
  const names = readdirSync(app.path('../cache'), { recursive: true });
  return names.filter((name) => statSync(join(app.path('../cache'), name)).isFile()).sort();
}

const filesWith = (app, text) =>
  cacheFiles(app).filter((name) => readFileSync(app.path(`../cache/${name}`)).includes(text));

const privateFiles = (app) =>
  cacheFiles(app).filter((name) => !(statSync(app.path(`../cache/${name}`)).mode & 0o077));

const samples = (head) => ({
  'fails.test.js': `${head}
    it('leaks', () => { console.log(process.env.TOKEN); throw new Error(process.env.TOKEN); });
    it('is fine', () => {});`,
  'broken.test.js': `${head} throw new Error(process.env.TOKEN);`,
  'passes.test.js': `${head} it('reads', () => { if (!process.env.TOKEN) throw new Error(); });`,
});

for (const [runner, make, head] of [
  ['builtin', project, ''],
  ['node:test', project, `import { it } from 'node:test';`],
  ['Vitest', vitestProject, `import { it } from 'vitest';`],
  ['Jest', jestProject, ''],
]) {
  test(`perch run on ${runner} stores what failed, but no message and no variable`, async (t) => {
    const app = make(t, samples(head));
    const run = await app.run([...CACHE, '--cached'], WITH_SECRET);
    assert.ok(run.messages.includes(SECRET));
    assert.ok(filesWith(app, 'TOKEN').some((name) => name.startsWith('passes/')));
    assert.deepEqual(filesWith(app, SECRET), []);
    assert.deepEqual(privateFiles(app), []);

    const again = await app.run([...CACHE, '--failed'], WITH_SECRET);
    assert.deepEqual(again.ran, ['broken.test.js', 'fails.test.js']);
    assert.deepEqual(again.statuses, { leaks: 'failed' });
  });
}

test('nor the title of an error, which a runner may make of its message', async (t) => {
  const app = vitestProject(t, {
    'a.test.js': `import { it } from 'vitest';
      it('a', async () => {
        Promise.reject(Object.assign(new Error('no'), { type: process.env.TOKEN }));
        await new Promise(setImmediate);
      });`,
  });
  assert.equal((await app.run(CACHE, WITH_SECRET)).code, 1);
  assert.deepEqual(filesWith(app, SECRET), []);
  assert.deepEqual(filesWith(app, 'unhandled rejection'), []);
});

test('nor the text of a type error', async (t) => {
  const app = typeScriptProject(t, { 'a.test.ts': `const n: string = 1; export { n };` });
  const run = await app.run([...CACHE, '--type-check', '--incremental']);
  assert.match(run.messages, /is not assignable/);
  assert.deepEqual(filesWith(app, 'is not assignable'), []);
});

test('what a watch remembers is private, and perch run drops its messages', async (t) => {
  const app = project(t, samples(''));
  await (await app.watch([...CACHE, '--coverage'], WITH_SECRET)).stop();
  const remembered = cacheFiles(app).filter((name) => /^(state|texts|last-pass)\//.test(name));
  assert.deepEqual(privateFiles(app), remembered);
  assert.deepEqual(filesWith(app, SECRET), ['state/tree']);

  assert.equal((await app.run([...CACHE, 'passes.test.js'], WITH_SECRET)).code, 0);
  assert.deepEqual(filesWith(app, SECRET), []);
  assert.deepEqual(privateFiles(app), remembered);
  const failed = await app.run([...CACHE, '--failed'], WITH_SECRET);
  assert.deepEqual(failed.ran, ['broken.test.js', 'fails.test.js']);
});

test('a watch closes the files that it finds open to all', async (t) => {
  const app = project(t, samples(''));
  await (await app.watch([...CACHE, '--coverage'], WITH_SECRET)).stop();
  const privateState = () => privateFiles(app).filter((name) => name.startsWith('state/'));
  const remembered = privateState();
  assert.equal(remembered.length, 3);
  for (const name of remembered) chmodSync(app.path(`../cache/${name}`), 0o644);
  await app.watch(CACHE, WITH_SECRET);
  assert.deepEqual(privateState(), remembered);
});
