import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { testing } from '../support/samples.mjs';

test('each package of a workspace runs in its own folder, with its own variables', async (t) => {
  const member = (name) => ({
    [`packages/${name}/package.json`]: { type: 'module', scripts: { test: `WHO=${name} mocha` } },
    [`packages/${name}/name.txt`]: name,
    [`packages/${name}/test/who.js`]: testing(
      name,
      `assert.equal(fs.readFileSync('name.txt', 'utf8'), process.env.WHO);`,
    ),
  });
  const app = project(t, {
    'package.json': {},
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
    ...member('a'),
    ...member('b'),
  });
  assert.deepEqual((await app.run()).statuses, { a: 'passed', b: 'passed' });
  assert.deepEqual((await app.run([], { cwd: 'packages/b' })).ran, ['test/who.js']);
});

test('an ignored folder is searched and watched only when a pattern names it', async (t) => {
  const app = project(t, {
    '.gitignore': 'out/\n',
    'a.test.ts': testing('a'),
    'out/b.test.js': testing('b'),
  });
  app.commit();
  assert.deepEqual((await app.run()).ran, ['a.test.ts']);

  const session = await app.watch(['out/**/*.test.js']);
  assert.deepEqual(session.ran, ['out/b.test.js']);
  const after = await session.save({ 'out/new/c.test.js': testing('c') });
  assert.deepEqual(after.ran, ['out/new/c.test.js']);
});

test('one pattern that matches nothing fails the run', async (t) => {
  const app = project(t, { 'a.test.ts': testing('a') });
  const run = await app.perch(['run', 'a.test.ts', 'typo.test.ts']);
  assert.equal(run.code, 1);
  assert.match(run.output, /typo\.test\.ts/);
  assert.equal((await app.run(['a.test.ts', 'typo.test.ts', '--pass-with-no-tests'])).code, 0);
});

test('with no tests, perch says where it looked', async (t) => {
  const run = await project(t, { '.mocharc.json': { spec: 'qa/*.js' } }).perch(['run']);
  assert.equal(run.code, 1);
  assert.match(run.output, /qa\/\*\.js/);
});
