import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { checking, exporting, reading, testing, TWO_MODULES } from '../support/samples.mjs';

for (const rules of ['.gitignore', '.git/info/exclude']) {
  test(`a folder of tests comes and goes as ${rules} changes`, async (t) => {
    const app = project(t, TWO_MODULES);
    app.commit();
    app.write({ [rules]: 'drafts/\n', 'drafts/deep/c.test.ts': testing('c') });
    const session = await app.watch();
    assert.deepEqual(session.ran, ['a.test.ts', 'b.test.ts']);
    assert.deepEqual((await session.save(rules, '')).statuses, { c: 'passed' });
    const added = await session.save('drafts/deep/d.test.ts', testing('d'));
    assert.deepEqual(added.statuses, { d: 'passed' });
    assert.deepEqual((await session.save(rules, 'drafts/\n')).counts, { passed: 2, exitCode: 0 });
  });
}

test('what a test imports or reads is watched though git ignores it', async (t) => {
  const app = project(t, {
    '.gitignore': 'made/\n',
    'made/deep/a.ts': exporting(1),
    'made/data.json': '1',
    'a.test.ts': checking('a', './made/deep/a'),
    'reads.test.ts': reading('reads', 'made/data.json'),
  });
  app.commit();
  const session = await app.watch();
  assert.deepEqual((await session.save('made/deep/a.ts', exporting(2))).statuses, { a: 'failed' });
  assert.deepEqual((await session.save('made/data.json', '2')).statuses, { reads: 'failed' });
  const remade = await session.save({
    made: null,
    'made/deep/a.ts': exporting(1),
    'made/data.json': '1',
  });
  assert.deepEqual(remade.counts, { passed: 2, exitCode: 0 });
});

test('stash and rebase end with the results of the files as they are', async (t) => {
  const app = project(t, TWO_MODULES);
  app.commit();
  app.git('branch', 'topic');
  app.write('b.ts', exporting(2));
  app.commit();
  app.git('checkout', 'topic');
  app.write('c.test.ts', testing('c'));
  app.commit();
  app.write('a.ts', exporting(2));

  const session = await app.watch();
  const countsAfter = async (...args) => (await session.change(() => app.git(...args))).counts;
  assert.deepEqual(await countsAfter('stash'), { passed: 3, exitCode: 0 });
  assert.deepEqual(await countsAfter('rebase', 'main'), { passed: 2, failed: 1, exitCode: 1 });
  assert.deepEqual(await countsAfter('stash', 'pop'), { passed: 1, failed: 2, exitCode: 1 });
});

test('a stale index lock does not stop the watching', async (t) => {
  const app = project(t, TWO_MODULES);
  app.commit();
  const session = await app.watch();
  const after = await session.save({ '.git/index.lock': '', 'a.ts': exporting(2) });
  assert.deepEqual(after.statuses, { a: 'failed' });
});

test('a repository that libgit2 cannot open is watched all the same', async (t) => {
  const app = project(t, TWO_MODULES);
  app.git('init', '--object-format=sha256');
  const session = await app.watch();
  assert.deepEqual((await session.save('a.ts', exporting(2))).statuses, { a: 'failed' });
});

test('a submodule is watched by its own ignore rules', async (t) => {
  const app = project(t, {
    ...TWO_MODULES,
    '.gitignore': 'outer/\n',
    '../lib/.gitignore': 'inner/\n',
  });
  app.commit();
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'First']])
    app.git('-C', '../lib', ...args);
  app.git('submodule', 'add', app.path('../lib'), 'lib');
  const session = await app.watch();
  const after = await session.save({
    'lib/inner/c.test.ts': testing('c'),
    'lib/outer/d.test.ts': testing('d'),
  });
  assert.deepEqual(after.ran, ['lib/outer/d.test.ts']);
});

test('the header follows the branch of a worktree', async (t) => {
  const app = project(t, TWO_MODULES);
  app.commit();
  app.git('worktree', 'add', '-b', 'first-idea', '../side');
  const terminal = await app.terminal([], { cwd: '../side' });
  await terminal.waitFor('first-idea');
  app.git('-C', '../side', 'checkout', '-b', 'second-idea');
  await terminal.waitFor('second-idea');
  app.write('../side/a.ts', exporting(2));
  await terminal.waitFor(/second-idea\*[^]*1 failed/);
});
