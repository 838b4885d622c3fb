// Options that change which tests run, and how a run ends.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { exporting, testing, TWO_MODULES } from '../support/samples.mjs';

const CART = `import fs from 'node:fs';
describe('cart', () => {
  before(() => fs.writeFileSync('ran', ''));
  it('adds', () => {
    fs.writeFileSync('ran', '');
  });
  it('removes', () => {});
});
it('alone', () => {});
`;

test('list gives every id, and runs no test or hook', async (t) => {
  const app = project(t, { 'cart.test.ts': CART });
  const entries = JSON.parse((await app.perch(['list', '--json'])).stdout);
  assert.deepEqual(
    entries.map(({ kind, path, line }) => [kind, path.join('/'), line]),
    [
      ['file', '', undefined],
      ['suite', 'cart', 2],
      ['test', 'cart/adds', 4],
      ['test', 'cart/removes', 7],
      ['test', 'alone', 9],
    ],
  );
  const { stdout, code } = await app.perch(['list']);
  assert.ok(stdout.includes(`${entries[2].id}      adds\n`));
  assert.deepEqual([code, app.exists('ran')], [0, false]);
  assert.deepEqual((await app.run(['--scope', entries[3].id])).statuses, {
    'cart > removes': 'passed',
  });

  app.write('broken.test.ts', 'it(');
  assert.equal((await app.perch(['list'])).code, 1);
});

test('--failed runs what failed last time', async (t) => {
  const app = project(t, { ...TWO_MODULES, 'b.ts': exporting(2) });
  await app.run();
  app.write('b.ts', exporting(1));
  const mended = await app.run(['--failed']);
  assert.deepEqual([mended.statuses, mended.code], [{ b: 'passed' }, 0]);
  const none = await app.run(['--failed']);
  assert.deepEqual([none.ran, none.code], [[], 1]);
  assert.match(none.stderr, /No test failed last time/);
});

test('--bail ends a run at its first failing file, but not a watch', async (t) => {
  const app = project(t, { ...TWO_MODULES, 'a.ts': exporting(2) });
  const run = await app.run(['--bail', '-j1']);
  assert.deepEqual([run.ran, run.code], [['a.test.ts'], 1]);
  const session = await app.watch(['--bail', '-j1']);
  assert.deepEqual((await session.save('a.ts', exporting(1))).counts, { passed: 2, exitCode: 0 });
});

test('--shuffle orders the files by its seed, which it prints', async (t) => {
  const names = [1, 2, 3, 4, 5, 6].map((n) => `${n}.test.ts`);
  const app = project(t, Object.fromEntries(names.map((name) => [name, testing(name)])));
  const order = async (flag) => {
    const run = await app.run([flag, '-j1']);
    assert.match(run.stderr, /--shuffle=7/);
    return run.of('file').map(({ file }) => file);
  };
  const first = await order('--shuffle=7');
  assert.notDeepEqual(first, names);
  assert.deepEqual(await order('--shuffle=7'), first);
});

test('--no-fail-on-hook lets a failed hook pass, with one warning', async (t) => {
  const source = `describe('db', () => { before(() => { throw new Error('down'); }); it('reads', () => {}); });
    it('adds', () => {});`;
  const app = project(t, { 'a.test.ts': source });
  assert.equal((await app.run()).code, 1);
  const { output, code } = await app.perch(['run', '--no-fail-on-hook']);
  assert.equal(output.match(/1 hook failed/g).length, 1);
  assert.equal(code, 0);
});

test('a waived hook does not make a run bail', async (t) => {
  const source = `describe('db', () => { before(() => { throw new Error('down'); }); it('reads', () => {}); });
    describe('sums', () => { it('adds', () => {}); });`;
  const app = project(t, { 'a.test.ts': source });
  const run = await app.run(['--no-fail-on-hook', '--bail']);
  assert.deepEqual([run.test('adds').status, run.code], ['passed', 0]);
});

test('--show-files and --trace say what is about to run', async (t) => {
  const { stderr } = await project(t, { 'cart.test.ts': CART }).run(['--show-files', '--trace']);
  assert.match(stderr, /Test files:\s+cart\.test\.ts/);
  assert.match(stderr, /trace: cart\.test\.ts > cart: before all\n.*cart > adds\n/);
});

test('root hooks and globals in a file of their own serve every file', async (t) => {
  const app = project(t, {
    'package.json': {},
    'test/setup.js': 'global.answer = 42;\nbeforeEach(() => { global.ready = true; });',
    'test/sums.js': "it('sees them', () => require('assert').ok(answer === 42 && ready));",
  });
  assert.deepEqual((await app.run(['sums'])).counts, { passed: 1, exitCode: 0 });
  const session = await app.watch();
  assert.deepEqual(session.ran, ['test/sums.js']);
  assert.equal((await session.save('test/setup.js', 'global.answer = 1;')).idle.exitCode, 1);
});

test('types prints the declarations of perch:test', async (t) => {
  assert.match((await project(t).perch(['types'])).stdout, /declare module 'perch:test'/);
});

test("a reporter's path is relative to the config that names it", async (t) => {
  const app = project(t, {
    '.perchrc': { reporters: ['./tools/shout.js'] },
    'tools/shout.js': "export default ({ event }) => event === 'idle' && console.log('DONE');",
    'deep/a.test.ts': testing('a'),
  });
  assert.equal((await app.perch(['run'], { cwd: 'deep' })).stdout, 'DONE\n');
});
