// Where reports go: files, and terminals.
import assert from 'node:assert/strict';
import { linkSync, lstatSync, readdirSync } from 'node:fs';
import { test } from 'node:test';

import { gate } from '../support/gate.mjs';
import { eventually, project } from '../support/index.mjs';
import { exporting, testing, TWO_MODULES } from '../support/samples.mjs';

const GREEN = { 'a.test.ts': testing('a') };

/** Its second file waits at the gate. */
const held = ({ wait }) => ({
  ...GREEN,
  'b.test.js': `it('b', async () => { ${wait} }).timeout(0);`,
});

test("Mocha's output option names the file, which may be a symlink", async (t) => {
  const app = project(t, { ...GREEN, 'real.xml': 'old' });
  app.symlink('real.xml', 'link.xml');
  const run = await app.perch(['run', '-R', 'spec,xunit', '-O', 'output=link.xml,suitName=x']);
  assert.match(run.stdout, /1 passing/);
  assert.match(run.stderr, /no reporter has the option "suitName". Did you mean "suiteName"/);
  assert.match(app.read('real.xml'), /^<testsuite/);
  assert.ok(lstatSync(app.path('link.xml')).isSymbolicLink());
});

test('a wrong option or place is refused before any test runs', async (t) => {
  const app = project(t, GREEN);
  for (const [args, message] of [
    [['tap', '-O', 'tapVersion=14'], /unknown tapVersion "14"\nUse 12 or 13/],
    [['spec,xunit=a.test.ts/out.xml'], /cannot write the xunit report to .*: Not a directory/],
    [['json=x,tap=x'], /both write to .*x\n/],
    [['json,github'], /both write to stdout/],
  ]) {
    const run = await app.perch(['run', '-R', ...args]);
    assert.match(run.stderr, message);
    assert.deepEqual([run.code, run.stdout], [2, '']);
  }
  assert.match((await app.perch(['reads', '-R', 'json'])).stderr, /both write to stdout/);
});

test('a report that does not fit is an error, and leaves nothing half written', async (t) => {
  const app = project(t, { 'a.test.js': `it('a'.repeat(9000), () => {});`, 'out/json': 'old' });
  const via = ['prlimit', '--fsize=4096'];
  for (const name of ['json', 'events']) {
    const run = await app.perch(['run', '-R', `${name}=out/${name}`], { via });
    assert.match(run.stderr, new RegExp(`cannot write the ${name} report to .*File too large`));
    assert.equal(run.code, 2);
  }
  assert.deepEqual([readdirSync(app.path('out')), app.read('out/json')], [['json'], 'old']);
});

test('an interrupted run replaces an earlier green report', async (t) => {
  const hold = await gate(t);
  const app = project(t, { ...held(hold), 'out.tap': 'ok 1 earlier\n1..1\n' });
  const perch = app.start(['run', '-R', 'tap=out.tap']);
  await hold.reached();
  assert.match(app.read('out.tap'), /earlier/);
  assert.equal((await perch.stop('SIGINT')).code, 130);
  assert.match(app.read('out.tap'), /not ok \d The run did not pass\n {2}The run was cut short/);
});

test('a watch replaces each file after every run, with the whole scope', async (t) => {
  const app = project(t, TWO_MODULES);
  const session = await app.watch(['-R', 'quickfix=errors.txt,json=out/all.json']);
  assert.equal(app.read('errors.txt'), '');
  linkSync(app.path('errors.txt'), app.path('before.txt'));

  app.remove('out');
  await session.save({ 'a.ts': exporting(2) });
  assert.match(app.read('errors.txt'), /^a\.test\.ts:\d+:\d+: a: .*\n$/);
  assert.equal(app.read('before.txt'), '', 'a reader of the old file keeps its text');
  const { passes, failures } = JSON.parse(app.read('out/all.json')).stats;
  assert.deepEqual([passes, failures], [1, 1]);

  await session.save({ 'a.ts': TWO_MODULES['a.ts'] });
  assert.equal(app.read('errors.txt'), '');
});

test('the screen opens when every reporter has a file', async (t) => {
  const app = project(t, { 'a.test.ts': testing('a', 'throw new Error("no");') });
  const terminal = await app.terminal(['-R', 'quickfix=errors.txt']);
  await eventually(() => app.exists('errors.txt') && /Error: no/.test(app.read('errors.txt')));
  await terminal.waitFor('1 failed');
  assert.equal(await terminal.format('#{alternate_on}'), '1');
  await terminal.keys('q');
  assert.equal(await terminal.exitCode(), 1);
});

for (const [reporter, during, after] of [
  ['spec', /✔ a.*\n +1 of 2 files, 1 passed \(\d+ s\)/, /^\s*✔ a.*\n +✔ b.*\n\n +2 passing/],
  ['progress', /\[▬+\.+\]/, /^\s*\[▬+\]\n\n +2 passing/],
]) {
  test(`in a terminal, ${reporter} shows how far a long run has come`, async (t) => {
    const hold = await gate(t);
    const app = project(t, held(hold));
    const terminal = await app.terminal(['run', '-R', reporter, '--jobs', '2']);
    await terminal.waitFor(during);
    hold.open();
    await terminal.waitFor(after);
    assert.equal(await terminal.exitCode(), 0);
  });
}
