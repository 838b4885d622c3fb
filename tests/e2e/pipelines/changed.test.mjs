import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { checking, exporting, reading, testing, TWO_MODULES } from '../support/samples.mjs';

function committed(t, files = TWO_MODULES) {
  const app = project(t, files);
  app.commit();
  return app;
}

const ranByChanged = async (app, flag = '--changed', options) =>
  (await app.run([flag], options)).ran;

test('with nothing changed, nothing runs, and that is no failure', async (t) => {
  const run = await committed(t).perch(['run', '--changed']);
  assert.match(run.output, /no test/i);
  assert.equal(run.code, 0);
});

test('unstaged, staged and untracked files each select their tests', async (t) => {
  const app = committed(t);
  app.write('a.ts', exporting(2));
  assert.deepEqual(await ranByChanged(app), ['a.test.ts']);
  app.git('add', 'a.ts');
  assert.deepEqual(await ranByChanged(app), ['a.test.ts']);
  app.write('new/c.test.ts', testing('c'));
  assert.deepEqual(await ranByChanged(app), ['a.test.ts', 'new/c.test.ts']);
});

test('a global setup, its imports and what it reads select every test', async (t) => {
  const app = committed(t, {
    ...TWO_MODULES,
    '.perchrc': { globalSetup: 'setup.ts' },
    'setup.ts': `import fs from 'node:fs'; import './a'; export default () => { fs.readFileSync('seed.sql'); };`,
    'seed.sql': '',
    'notes.txt': '',
  });
  await app.run();
  for (const path of ['setup.ts', 'a.ts', 'seed.sql']) {
    assert.deepEqual((await app.run(['--related', path])).ran, ['a.test.ts', 'b.test.ts'], path);
  }
  assert.deepEqual((await app.run(['--related', 'notes.txt'])).ran, []);
  app.write('b.ts', exporting(2));
  assert.deepEqual(await ranByChanged(app), ['b.test.ts']);
  const session = await app.watch(['--start=changed']);
  assert.deepEqual(session.ran, ['b.test.ts']);
});

test('a deleted module fails the test that imports it', async (t) => {
  const app = committed(t);
  app.remove('a.ts');
  const run = await app.run(['--changed']);
  assert.equal(run.files['a.test.ts'].status, 'failed');
  assert.equal(run.code, 1);
});

test('a deleted module selects the test whose import now resolves elsewhere', async (t) => {
  const app = committed(t, { ...TWO_MODULES, 'a/index.ts': exporting(2) });
  await app.run();
  app.remove('a.ts');
  assert.equal((await app.run(['--changed'])).statuses.a, 'failed');
});

test('a ref selects what this branch changed, and not what the other did', async (t) => {
  const app = committed(t);
  app.git('branch', 'topic');
  app.write('b.ts', exporting(2));
  app.commit();
  app.git('checkout', 'topic');
  app.write('a.ts', exporting(2));
  app.commit();
  assert.deepEqual(await ranByChanged(app, '--changed=main'), ['a.test.ts']);
});

test('in a fresh clone, a changed fixture runs its reader', async (t) => {
  const app = committed(t, {
    ...TWO_MODULES,
    'data.json': '1',
    'reads.test.ts': reading('reads', 'data.json'),
  });
  app.git('clone', '.', '../clone');
  app.write('../clone/data.json', '2');
  const run = await app.run(['--changed'], { cwd: '../clone' });
  assert.equal(run.statuses.reads, 'failed');
  assert.equal(run.code, 1);
});

test('once reads are on record, a changed fixture runs only its reader', async (t) => {
  const app = committed(t, {
    ...TWO_MODULES,
    'data.json': '1',
    'reads.test.ts': reading('reads', 'data.json'),
  });
  await app.run();
  app.write('data.json', '2');
  assert.deepEqual(await ranByChanged(app), ['reads.test.ts']);
});

test('a worktree has changes of its own', async (t) => {
  const app = committed(t);
  app.git('worktree', 'add', '../side');
  app.write({ 'a.ts': exporting(2), '../side/b.ts': exporting(2) });
  assert.deepEqual(await ranByChanged(app, '--changed', { cwd: '../side' }), ['b.test.ts']);
});

test('a change inside a submodule selects its importer, committed there or not', async (t) => {
  const app = committed(t, {
    ...TWO_MODULES,
    'lib.test.ts': checking('lib', './lib/c'),
    '../lib/c.ts': exporting(1),
  });
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']])
    app.git('-C', '../lib', ...args);
  app.git('submodule', 'add', app.path('../lib'), 'lib');
  app.commit();
  assert.deepEqual(await ranByChanged(app), []);
  app.write('lib/c.ts', exporting(2));
  assert.deepEqual(await ranByChanged(app), ['lib.test.ts']);
  app.git('-C', 'lib', 'commit', '-am', 'Second');
  assert.deepEqual(await ranByChanged(app), ['lib.test.ts']);
});

test('when git cannot answer, --changed says why and exits 2', async (t) => {
  const app = project(t, TWO_MODULES);
  const assertRefused = async (flag, reason) => {
    const run = await app.run([flag]);
    assert.match(run.stderr, reason);
    assert.equal(run.code, 2);
  };
  await assertRefused('--changed', /not in a git repository/);
  app.git('init', '--object-format=sha256');
  await assertRefused('--changed', /cannot open the git repository/);
  app.remove('.git/objects');
  await assertRefused('--changed', /cannot open the git repository.*could not find/);
  app.remove('.git');
  app.commit();
  await assertRefused('--changed=mian', /no branch, tag or commit named 'mian'/);
});

test('--changed works in a shallow clone, as far back as that reaches', async (t) => {
  const app = project(t, { 'a.test.js': `it('a', () => {});`, 'b.test.js': `it('b', () => {});` });
  for (const text of ['1', '2', '3']) {
    app.write('b.test.js', `it('b${text}', () => {});`);
    app.commit();
  }
  app.git('clone', '--depth', '2', `file://${app.dir}`, '../clone');
  assert.deepEqual((await app.run(['--changed=HEAD~1'], { cwd: '../clone' })).ran, ['b.test.js']);
});
