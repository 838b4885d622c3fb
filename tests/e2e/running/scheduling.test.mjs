import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually, gate, project } from '../support/index.mjs';
import { checking, exporting, testing, TWO_MODULES } from '../support/samples.mjs';

const order = (log) => log.of('file').map(({ file }) => file);

test('what failed last time runs first', async (t) => {
  const app = project(t, { ...TWO_MODULES, 'b.ts': exporting(2) });
  assert.deepEqual(order(await app.run(['-j1'])), ['a.test.ts', 'b.test.ts']);
  assert.deepEqual(order(await app.run(['-j1'])), ['b.test.ts', 'a.test.ts']);
});

test('files nearest to the edit run first', async (t) => {
  const session = await project(t, {
    'core.ts': exporting(1),
    'wrapper.ts': "export * from './core';",
    'far.test.ts': checking('far', './wrapper'),
    'near.test.ts': checking('near', './core'),
  }).watch(['-j1']);
  const after = await session.save('core.ts', exporting('0 + 1'));
  assert.deepEqual(order(after), ['near.test.ts', 'far.test.ts']);
});

test('among files as near, the namesake of the edit runs first, then what once failed', async (t) => {
  const names = ['a', 'core', 'corest', 'z'];
  // Files that named an edited export would go by their times.
  const loading = "import './core'; it('loads', () => {});";
  const session = await project(t, {
    'core.ts': 'globalThis.level = 1;',
    ...Object.fromEntries(names.map((name) => [`${name}.test.ts`, loading])),
    'z.test.ts': `${loading} it('fails', () => { throw 1; });`,
  }).watch(['-j1']);
  await session.save('z.test.ts', loading);
  const after = await session.save('core.ts', 'globalThis.level = 2;');
  assert.deepEqual(order(after).slice(0, 2), ['core.test.ts', 'z.test.ts']);
});

test('a save does not wait behind a long run, and cancels none of it', async (t) => {
  const held = await gate(t);
  const app = project(t, TWO_MODULES);
  const session = await app.watch(['-j2', '--timeout', '0']);
  app.write({ 'x.test.ts': testing('x', held.wait), 'y.test.ts': testing('y', held.wait) });
  await held.reached(2);
  app.write('a.ts', exporting(2));
  await session.waitFor(({ event, status }) => event === 'file' && status === 'failed');
  held.open();
  await session.settle();
  assert.deepEqual(session.counts, { passed: 3, failed: 1, exitCode: 1 });
});

test('a cancelled test runs its teardown before its replacement starts', async (t) => {
  const held = await gate(t);
  const hooks = `before(() => fs.appendFileSync('log', '<'));
    after(() => fs.appendFileSync('log', '>'));`;
  const app = project(t, { 'a.test.ts': testing('a', held.wait, hooks) });
  const session = app.startWatch(['--timeout', '0']);
  await held.reached();
  assert.equal((await session.save('a.test.ts', testing('a', '', hooks))).idle.exitCode, 0);
  assert.equal(app.read('log'), '<><>');
});

test('a group limits how many of its files run at once', async (t) => {
  const body = `fs.mkdirSync('../lock');
    await import('node:child_process').then((child) => child.execSync('node -e 0'));
    fs.rmdirSync('../lock');`;
  const files = Object.fromEntries([1, 2, 3, 4].map((n) => [`${n}.test.ts`, testing('a', body)]));
  const groups = { db: { files: ['*.test.ts'], jobs: 1 } };
  const run = await project(t, { ...files, '.perchrc': { groups } }).run(['-j4']);
  assert.deepEqual([run.counts, run.stderr], [{ passed: 4, exitCode: 0 }, '']);
});

test('a group on request goes stale on a save, and runs in a single run', async (t) => {
  const groups = { slow: { files: ['b.test.ts'], onRequest: true } };
  const app = project(t, { ...TWO_MODULES, '.perchrc': { groups } });
  const session = await app.watch();
  const after = await session.save('b.ts', exporting(2));
  assert.deepEqual([after.ran, after.counts], [[], { passed: 1, stale: 1, exitCode: 3 }]);
  assert.equal((await app.run()).code, 1);
});

test('files that run together have different worker ids', async (t) => {
  const held = await gate(t);
  const body = `console.log(process.env.PERCH_WORKER_ID); ${held.wait}`;
  const app = project(t, { 'a.test.ts': testing('a', body), 'b.test.ts': testing('b', body) });
  const running = app.run(['-j2', '--timeout', '0']);
  await held.reached(2);
  held.open();
  const outputs = (await running).of('test').map(({ output }) => output);
  assert.deepEqual(outputs.sort(), ['1\n', '2\n']);
});

test('--start none runs nothing until a save, and then only what it affects', async (t) => {
  const session = await project(t, TWO_MODULES).watch(['--start', 'none']);
  assert.deepEqual([session.ran, session.idle.exitCode], [[], 3]);
  assert.deepEqual((await session.save('a.ts', exporting(2))).ran, ['a.test.ts']);
});

test('a single run is stale if a source changed under it', async (t) => {
  const held = await gate(t);
  const app = project(t, {
    'a.ts': exporting(1),
    'a.test.ts': testing('a', held.wait, "import './a';"),
  });
  const running = app.run(['--timeout', '0']);
  await held.reached();
  app.write('a.ts', exporting(2));
  held.open();
  const run = await running;
  assert.equal(run.code, 3);
  assert.match(run.stderr, /a\.ts changed during the run/);
});

test('a dead compiler and dead waiting processes are replaced', async (t) => {
  const app = project(t, TWO_MODULES);
  const session = await app.watch();
  const helpers = () =>
    app.processes().filter(({ command }) => !/supervisor|perch watch/.test(command));
  await eventually(() => helpers().length >= 3);
  const victims = helpers().map(({ pid }) => pid);
  for (const pid of victims) process.kill(pid, 'SIGKILL');
  await eventually(() => helpers().every(({ pid }) => !victims.includes(pid)));
  await session.settle();
  assert.deepEqual((await session.save('a.ts', exporting('0 + 1'))).counts, {
    passed: 2,
    exitCode: 0,
  });
});

test('test files that are in mid-save while perch looks for files are not lost', async (t) => {
  const names = [1, 2, 3].map((n) => `${n}.test.ts`);
  const app = project(t, Object.fromEntries(names.map((name) => [name, testing(name)])));
  const session = await app.watch();
  for (let round = 0; round < 8; round++) {
    for (const name of names) app.rename(name, `${name}~`);
    app.write(`folder${round}/file`, '');
    await new Promise(setImmediate);
    for (const name of names) app.rename(`${name}~`, name);
    assert.deepEqual((await session.settle()).counts, { passed: 3, exitCode: 0 });
  }
});

test('a failure that awaits its turn alone is reported after an edit that is undone', async (t) => {
  const [first, held] = [await gate(t), await gate(t)];
  const app = project(t, {
    '.mocharc.json': { spec: '*.test.ts', timeout: 0 },
    '.perchrc': { groups: { pair: { files: ['a.test.ts', 'c.test.ts'], jobs: 1 } } },
    'a.ts': exporting(2),
    'a.test.ts': testing(
      'a',
      `${first.wait}; assert.equal(value, 1);`,
      `import { value } from './a';`,
    ),
    'b.test.ts': testing('b', held.wait),
    'c.test.ts': testing('c', held.wait),
  });
  const session = app.startWatch(['-j3']);
  await Promise.all([first.reached(), held.reached()]);
  first.open();
  await held.reached(2);

  // The group keeps a.test.ts from starting meanwhile.
  const seen = session.events.length;
  app.write('a.ts', exporting(3));
  await session.waitFor('run-start', seen);
  app.write({ 'a.ts': exporting(2), 'd.test.ts': testing('d') });
  await session.waitFor(({ event, file }) => event === 'file' && file === 'd.test.ts', seen);
  held.open();
  assert.equal((await session.settle(0)).statuses.a, 'failed');
});

test('a failure whose line moves before its turn alone is told again', async (t) => {
  const held = await gate(t);
  const failing = `it('a', async () => { ${held.wait};\nthrow new Error('no'); });`;
  const app = project(t, {
    '.mocharc.json': { spec: '*.test.ts' },
    'a.test.ts': failing,
    'b.test.ts': testing('b', held.wait),
  });
  const session = app.startWatch(['-j3', '--timeout', '0']);
  await held.reached(2);
  app.write({ 'a.test.ts': `// a comment\n${failing}`, 'c.test.ts': testing('c', held.wait) });
  await held.reached(3);
  held.open();
  await session.settle();
  const told = session.events.findLast(
    ({ event, status }) => event === 'test' && status === 'failed',
  );
  assert.equal(told.errors[0].line, 3);
});

test('a failing test that has another title on its turn alone is one failure', async (t) => {
  const app = project(t, {
    '.mocharc.json': { spec: '*.test.ts' },
    'a.test.ts': `it('in process ' + process.pid, () => { throw new Error('no'); });`,
    'b.test.ts': testing('b', ''),
  });
  assert.deepEqual((await app.run(['-j2'])).counts, { passed: 1, failed: 1, exitCode: 1 });
});

test('a file that is deleted in mid-run fails no other in its shared process', async (t) => {
  const held = await gate(t);
  const app = project(t, { 'a.test.ts': testing('a', held.wait), 'b.test.ts': testing('b', '') });
  const session = app.startWatch(['--isolation', 'none', '--timeout', '0']);
  await held.reached();
  app.remove('a.test.ts');
  assert.deepEqual((await session.settle()).counts, { passed: 1, exitCode: 0 });
});
