// Changes that a watcher could miss.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { eventually, project } from '../support/index.mjs';
import { stateOf } from '../support/processes.mjs';
import {
  checking,
  exporting,
  reading,
  testing,
  TWO_MODULES,
  WAYS_TO_SAVE,
} from '../support/samples.mjs';

const GREEN = { passed: 2, exitCode: 0 };
const A_FAILS = { passed: 1, failed: 1, exitCode: 1 };

const numbered = (count, entry) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => entry(i)));

for (const [way, save] of Object.entries(WAYS_TO_SAVE)) {
  test(`each save ${way} reruns its test once`, async (t) => {
    const app = project(t, TWO_MODULES);
    const session = await app.watch();
    for (const value of [2, 3, 1]) {
      const after = await session.change(() => save(app, 'a.ts', exporting(value)));
      assert.deepEqual(after.ran, ['a.test.ts']);
      assert.deepEqual(after.of('file')[0].errors ?? [], []);
      assert.deepEqual(after.counts, value === 1 ? GREEN : A_FAILS);
    }
  });
}

test('a file written in two halves is judged whole', async (t) => {
  const app = project(t, TWO_MODULES);
  const session = await app.watch();
  const after = await session.change(async () => {
    const fd = fs.openSync(app.path('a.ts'), 'w');
    fs.writeSync(fd, 'export const value = 1');
    await pause(20); // The slow writer is the subject.
    fs.writeSync(fd, '7;\n');
    fs.closeSync(fd);
  });
  assert.deepEqual(after.counts, A_FAILS);
  assert.match(after.test('a').errors[0].message, /17 !== 1/);
});

test('an edit that keeps the size and the time stamp is seen between runs', async (t) => {
  const app = project(t, TWO_MODULES);
  const stamp = () => fs.utimesSync(app.path('a.ts'), 1e9, 1e9);
  stamp();
  assert.deepEqual((await app.run()).counts, GREEN);
  app.write('a.ts', exporting(2));
  stamp();
  assert.deepEqual((await app.run()).counts, A_FAILS);
});

test('checkouts with no pause end with the last branch, after a few runs', async (t) => {
  const modules = (value) => numbered(200, (i) => [`src/m${i}.ts`, exporting(value)]);
  const imports = numbered(200, (i) => [i, `import { value as v${i} } from './src/m${i}';`]);
  const sum = Object.keys(imports).map((i) => `v${i}`);
  const app = project(t, {
    ...modules(1),
    'sum.test.ts': `${Object.values(imports).join('\n')}\nit('is ' + (${sum.join('+')}), () => {});`,
  });
  app.commit();
  app.git('checkout', '-b', 'twos');
  app.write(modules(2));
  app.commit();
  const session = await app.watch();
  const after = await session.change(() => {
    for (const branch of ['main', 'twos', 'main']) app.git('checkout', branch);
  });
  assert.deepEqual(after.files['sum.test.ts'].tests, ['passed: is 200']);
  assert.deepEqual(after.counts, { passed: 1, exitCode: 0 });
  assert.ok(after.ran.length <= 10, `${after.ran.length} runs`);
});

test('a renamed folder of tests runs under its new name and stays watched', async (t) => {
  const app = project(t, { 'old/a.test.ts': testing('a'), 'old/deep/b.test.ts': testing('b') });
  const session = await app.watch();
  const moved = await session.change(() => app.rename('old', 'new'));
  assert.deepEqual(moved.ran, ['new/a.test.ts', 'new/deep/b.test.ts']);
  assert.deepEqual(moved.counts, GREEN);
  const broken = await session.save('new/deep/b.test.ts', testing('b', 'assert.fail();'));
  assert.deepEqual(broken.ran, ['new/deep/b.test.ts']);
  assert.deepEqual(broken.counts, A_FAILS);
});

test('folders may leave, return, and be deleted and made again', async (t) => {
  const app = project(t, { 'lib/a.ts': exporting(1), 'a.test.ts': checking('a', './lib/a') });
  const session = await app.watch();
  const codeAfter = async (act) => (await session.change(act)).idle.exitCode;
  assert.equal(await codeAfter(() => app.rename('lib', '../lib')), 1);
  assert.equal(await codeAfter(() => app.rename('../lib', 'lib')), 0);
  assert.equal(await codeAfter(() => app.write({ lib: null, 'lib/a.ts': exporting(2) })), 1);
  assert.equal(await codeAfter(() => app.write('lib/a.ts', exporting(1))), 0);
});

test('tests written at once into 100 new folders all run', async (t) => {
  const app = project(t, TWO_MODULES);
  const session = await app.watch();
  const failing = testing('fails', 'assert.fail();');
  const after = await session.save(numbered(100, (i) => [`p${i}/q/r/new.test.ts`, failing]));
  assert.deepEqual(after.counts, { passed: 2, failed: 100, exitCode: 1 });
});

test('an edit that overflowed the queue is found', async (t) => {
  const app = project(t, { ...TWO_MODULES, 'noise/0': '', 'noise/1': '' });
  const capacity = Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  const session = await app.watch();
  const after = await session.change(async () => {
    session.child.kill('SIGSTOP');
    await eventually(() => stateOf(session.pid) === 'T');
    for (let i = 0; i <= capacity; i++) fs.chmodSync(app.path(`noise/${i % 2}`), 0o644);
    app.write({ 'a.ts': exporting(2), 'unheard/c.test.ts': testing('c') });
    session.child.kill('SIGCONT');
  });
  assert.deepEqual(after.ran, ['a.test.ts', 'unheard/c.test.ts']);
  assert.deepEqual(after.counts, { passed: 2, failed: 1, exitCode: 1 });
});

test('a file that a test reads, or a folder that it lists, reruns it alone', async (t) => {
  const app = project(t, {
    ...TWO_MODULES,
    'data.json': '1',
    'reads.test.ts': reading('reads', 'data.json'),
    'cases/one.txt': '',
    'lists.test.ts': testing('lists', `assert.equal(fs.readdirSync('cases').length, 1);`),
  });
  const session = await app.watch();
  assert.deepEqual((await session.save('data.json', '2')).statuses, { reads: 'failed' });
  assert.deepEqual((await session.save('cases/two.txt', '')).statuses, { lists: 'failed' });
});

test('a setup file reruns the tests of the package that names it, and no others', async (t) => {
  const app = project(t, {
    'package.json': { workspaces: ['packages/*'] },
    'packages/one/package.json': { name: 'one', type: 'module', mocha: { require: './setup.ts' } },
    'packages/one/setup.ts': 'globalThis.ready = true;',
    'packages/one/one.test.ts': testing('one', 'assert.ok(globalThis.ready);'),
    'packages/two/package.json': { name: 'two', type: 'module' },
    'packages/two/two.test.ts': testing('two'),
  });
  const session = await app.watch();
  assert.deepEqual(session.counts, GREEN);
  const after = await session.save('packages/one/setup.ts', 'globalThis.ready = false;');
  assert.deepEqual(after.statuses, { one: 'failed' });
});

for (const [fault, text] of [
  ['a missing import', null],
  ['a syntax error', 'export const value = ;'],
]) {
  test(`${fault} at the start is mended with no restart`, async (t) => {
    const app = project(t, { ...TWO_MODULES, 'a.ts': text });
    const session = await app.watch();
    assert.equal(session.files['a.test.ts'].status, 'failed');
    assert.equal(session.idle.exitCode, 1);
    assert.deepEqual((await session.save('a.ts', exporting(1))).counts, GREEN);
  });
}

test('a module behind a symlink is followed out of the project, and when the link moves', async (t) => {
  const app = project(t, {
    '../v1/a.ts': exporting(1),
    '../v2/a.ts': exporting(1),
    'a.test.ts': checking('a', './shared/a'),
  });
  app.symlink('../v1', 'shared');
  const session = await app.watch();
  assert.deepEqual((await session.save('../v1/a.ts', exporting(2))).statuses, { a: 'failed' });
  const relinked = await session.change(() => {
    app.symlink('../v2', 'next');
    app.rename('next', 'shared');
  });
  assert.deepEqual(relinked.statuses, { a: 'passed' });
  assert.deepEqual((await session.save('../v2/a.ts', exporting(2))).statuses, { a: 'failed' });
});
