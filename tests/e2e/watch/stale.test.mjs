// Results that a watcher could leave standing after they have ceased to be true.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually, gate, project } from '../support/index.mjs';
import { stateOf } from '../support/processes.mjs';
import { checking, exporting, reading, testing } from '../support/samples.mjs';

const aliasTo = (file) => ({ compilerOptions: { paths: { alias: [`./${file}`] } } });
const ALIASED = {
  'one.ts': exporting(1),
  'two.ts': exporting(2),
  'a.test.ts': checking('a', 'alias'),
};

/** Each has a green project, and a change that turns it red. */
const CHANGES = {
  'a const enum member': [
    {
      'level.ts': 'export const enum Level { Low = 1 }',
      'a.ts': `import { Level } from './level';\nexport const value = Level.Low;`,
      'a.test.ts': checking('a', './a'),
    },
    { 'level.ts': 'export const enum Level { Low = 2 }' },
  ],
  'a paths entry': [
    { ...ALIASED, 'tsconfig.json': aliasTo('one.ts') },
    { 'tsconfig.json': aliasTo('two.ts') },
  ],
  'an extended tsconfig': [
    { ...ALIASED, 'base.json': aliasTo('one.ts'), 'tsconfig.json': { extends: './base.json' } },
    { 'base.json': aliasTo('two.ts') },
  ],
  'a compiler option in an extended tsconfig': [
    {
      'base.json': { compilerOptions: { useDefineForClassFields: true } },
      'tsconfig.json': { extends: './base.json' },
      'a.ts': 'class Box { size?: number }\nexport const value = Object.keys(new Box()).length;',
      'a.test.ts': checking('a', './a'),
    },
    { 'base.json': { compilerOptions: { useDefineForClassFields: false } } },
  ],
  'the type in package.json': [
    {
      'package.json': { type: 'commonjs' },
      'a.test.js': `it('a', () => { require('node:fs'); });`,
    },
    { 'package.json': { type: 'module' } },
  ],
  'a new file that outranks an index': [
    { 'a/index.ts': exporting(1), 'a.test.ts': checking('a', './a') },
    { 'a.ts': exporting(2) },
  ],
};

for (const [what, [files, change]] of Object.entries(CHANGES)) {
  test(`${what} gives the results of a cold run, watching and warm`, async (t) => {
    const app = project(t, files);
    const session = await app.watch();
    assert.deepEqual(session.statuses, { a: 'passed' });
    const after = await session.save(change);
    const cold = await app.run(['--cache-dir', app.path('../cold')]);
    assert.deepEqual(cold.statuses, { a: 'failed' });
    for (const log of [after, await app.run()]) {
      assert.deepEqual(log.files, cold.files);
      assert.deepEqual(log.counts, cold.counts);
    }
  });
}

test('an install that follows its lock file reruns on the new packages', async (t) => {
  const lock = (version) => ({ packages: { 'node_modules/dep': { version: `${version}.0.0` } } });
  const install = (version) => ({
    'node_modules/dep/package.json': { name: 'dep', version: `${version}.0.0`, main: 'index.js' },
    'node_modules/dep/index.js': `exports.value = ${version};`,
    'node_modules/.package-lock.json': lock(version),
  });
  const app = project(t, {
    'package-lock.json': lock(1),
    ...install(1),
    'a.test.ts': checking('a', 'dep'),
  });
  const session = await app.watch();
  assert.equal((await session.save('package-lock.json', lock(2))).idle.exitCode, 0);
  assert.deepEqual((await session.save(install(2))).counts, { failed: 1, exitCode: 1 });
  const reinstalled = await session.change(() => {
    app.removeAtOnce('node_modules');
    app.write(install(1));
  });
  assert.deepEqual(reinstalled.counts, { passed: 1, exitCode: 0 });
});

test('a scoped run does not forget what the other tests of its file read', async (t) => {
  const app = project(t, {
    'data.json': '1',
    'a.test.ts': `${reading('sibling', 'data.json')}
      it('chosen', () => {});`,
  });
  const terminal = await app.terminal();
  await terminal.waitFor(/2 passed/);
  await terminal.keys('/');
  await terminal.type('chosen');
  await terminal.keys('C-r');
  await terminal.waitFor(/scope:.*chosen[^]*1 passed/);
  await terminal.keys('a');
  await terminal.waitFor(/2 passed/);
  app.write('data.json', '2');
  await terminal.waitFor(/1 failed[^]*2 !== 1/);
});

test('a failing save made while a passing one still runs is red at idle', async (t) => {
  const held = await gate(t);
  const body = `if (value === 2) { ${held.wait} } assert.ok(value < 3);`;
  const app = project(t, {
    'a.ts': exporting(1),
    'a.test.ts': testing('a', body, `import { value } from './a';`),
  });
  const session = await app.watch(['--timeout', '0']);
  const after = await session.change(async () => {
    app.write('a.ts', exporting(2));
    await held.reached();
    app.write('a.ts', exporting(3));
    held.open();
  });
  assert.deepEqual(after.counts, { failed: 1, exitCode: 1 });
});

test('a fixture that changes after its first reading, in mid-run, is read again', async (t) => {
  const held = await gate(t);
  const body = `const text = fs.readFileSync('data.json', 'utf8'); ${held.wait} assert.equal(text, '1');`;
  const app = project(t, { 'data.json': '1', 'a.test.ts': testing('a', body) });
  const session = app.startWatch(['--timeout', '0']);
  await held.reached();
  app.write('data.json', '2');
  held.open();
  await session.waitFor('idle');
  assert.deepEqual((await session.settle()).counts, { failed: 1, exitCode: 1 });
});

test('an edit that is undone while it compiles leaves no wrong emit in the cache', async (t) => {
  const app = project(t, { 'a.ts': exporting(1), 'a.test.ts': checking('a', './a') });
  const session = await app.watch();
  const esbuild = app.processes().find(({ command }) => /^\S*esbuild /.test(command));
  await session.change(async () => {
    process.kill(esbuild.pid, 'SIGSTOP');
    for (const value of [2, 1]) {
      app.write('a.ts', exporting(value));
      await eventually(() => stateOf(session.pid) === 'S'); // It has read the save, and waits.
    }
    process.kill(esbuild.pid, 'SIGCONT');
  });
  await session.stop();
  assert.deepEqual(session.counts, { passed: 1, exitCode: 0 });
  assert.deepEqual((await app.run()).counts, { passed: 1, exitCode: 0 });
});
