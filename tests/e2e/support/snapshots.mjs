// What must hold for snapshots on every runner.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { gate } from './gate.mjs';
import { press, runEnded } from './screen.mjs';

const FILE = 'a.test.js';
const PATIENT = ['--timeout', '0'];

/**
 * Declares the tests. The runner has:
 *   project     makes one from `t` and files
 *   head        the first line of a test file, which provides `test` and `value`
 *   exports     what comes before the value in value.js
 *   match       the statement that compares an expression with its stored snapshot
 *   parameters  those of a test's function, if `match` needs any
 *   importNet   an expression in place of import('node:net')
 *   stored      the file that holds those of a.test.js
 *   inline      whether it has toMatchInlineSnapshot
 *   writes      the flags with which it writes a new snapshot
 */
export function testSnapshots(runner) {
  const { head, match, stored, writes = [], parameters = '' } = runner;
  const value = (text) => ({ 'value.js': `${runner.exports} ${text};` });
  const source = (...lines) => [head, ...lines, ''].join('\n');
  const snapping = (title, what = 'value') =>
    `test('${title}', (${parameters}) => { ${match(what)} });`;
  const entries = (app) => app.read(stored).match(/(?<== `\s*)\d+/g);
  const sample = (t, ...lines) => runner.project(t, { ...value(1), [FILE]: source(...lines) });

  async function passes(app, args) {
    const run = await app.run(args);
    assert.equal(run.code, 0, run.output);
    return run;
  }

  /** `held` is a last test, which waits at the gate. */
  async function gated(t) {
    const { wait, ...rest } = await gate(t);
    const code = wait.replace(`import('node:net')`, runner.importNet ?? '$&');
    return { ...rest, held: `test('held', async () => { ${code} });` };
  }

  /** `perch run`, with `edit` called while it is held. It must not end green. */
  async function runAround(app, hold, args, edit) {
    const run = app.start(['run', '--reporter', 'events', ...PATIENT, ...args]);
    await hold.reached();
    edit();
    hold.open();
    await run.ended();
    assert.notEqual(run.code, 0, run.output);
  }

  for (const [name, edit] of Object.entries({
    'a module': (app) => app.write(value(2)),
    'the test file': (app) => app.edit(FILE, match('value'), match('value + 1')),
  })) {
    test(`perch run writes no snapshot if ${name} is saved meanwhile`, async (t) => {
      const hold = await gated(t);
      const app = sample(t, snapping('a'), hold.held);
      await runAround(app, hold, writes, () => edit(app));
      assert.ok(!app.exists(stored) && !app.exists('__snapshots__'));
    });
  }

  test('an update leaves alone a snapshot file that is saved meanwhile', async (t) => {
    const hold = await gated(t);
    const app = sample(t, snapping('a'));
    await passes(app, writes);
    app.write({ ...value(2), [FILE]: source(snapping('a'), hold.held) });
    const mine = `${app.read(stored)}// mine\n`;
    await runAround(app, hold, ['-u'], () => app.write(stored, mine));
    assert.equal(app.read(stored), mine);
  });

  test('with auto-rerun off, an update that a save outdates writes nothing', async (t) => {
    const hold = await gated(t);
    const app = sample(t, snapping('a'));
    await passes(app, writes);
    const terminal = await app.terminal(PATIENT, { columns: 120 });
    await runEnded(terminal, 1);
    await press(terminal, 'L w', /auto-rerun off/i);
    app.write({ ...value(2), [FILE]: source(snapping('a'), hold.held) });
    await terminal.waitFor('1 stale');
    await press(terminal, 'g u', 'Update snapshots');
    await terminal.keys('Enter');
    await hold.reached();
    app.write(value(3));
    hold.open();
    await runEnded(terminal, 2);
    assert.deepEqual(entries(app), ['1']);

    // The undo must not bring back a pass that rests on a snapshot which was never written.
    app.write(value(2));
    await terminal.keys('L', 'Q');
    assert.equal(await terminal.exitCode(), 1);
  });

  test('a cancelled update drops no snapshot', async (t) => {
    const hold = await gated(t);
    const app = sample(t, snapping('a'), snapping('b'));
    await passes(app, writes);
    const before = app.read(stored);
    app.write({ ...value(2), [FILE]: source(snapping('a'), hold.held, snapping('b')) });
    const run = app.start(['run', '--reporter', 'events', '-u', ...PATIENT]);
    await hold.reached();
    await run.stop('SIGINT');
    await app.noProcesses();
    assert.equal(app.read(stored), before);
  });

  test('an update of the second of two twins keeps the snapshots of the rest', async (t) => {
    const app = sample(t, snapping('twin', '7'), snapping('twin'), snapping('z'));
    const { id } = (await passes(app, writes)).of('test')[1];
    app.write(value(2));
    assert.equal((await passes(app, ['-u', '--scope', id])).of('test').length, 1);
    assert.deepEqual(entries(app).sort(), ['1', '2', '7']);
    await passes(app, ['--scope', id]);
  });

  test('a snapshot file is replaced whole, behind its link and with its mode', async (t) => {
    const app = sample(t, snapping('a'));
    await passes(app, writes);
    app.rename(stored, 'kept/real');
    app.symlink(app.path('kept/real'), stored);
    fs.chmodSync(app.path('kept/real'), 0o660);
    const [before, opened] = [app.read(stored), fs.openSync(app.path(stored))];
    t.after(() => fs.closeSync(opened));
    app.write(value(2));
    await passes(app, ['-u']);
    assert.deepEqual(entries(app), ['2']);
    assert.equal(fs.readFileSync(opened, 'utf8'), before);
    assert.equal(fs.statSync(app.path('kept/real')).mode & 0o777, 0o660);
    assert.deepEqual(fs.readdirSync(app.path('kept')), ['real']);
    assert.ok(fs.lstatSync(app.path(stored)).isSymbolicLink());
  });

  test('a snapshot may be larger than a message', async (t) => {
    const app = sample(t, snapping('a', `'é'.repeat(7e6)`));
    await passes(app, [...writes, ...PATIENT]);
    assert.ok(app.read(stored).includes(`"${'é'.repeat(7e6)}"`));
  });

  test('writing a snapshot starts no run, and editing it does', async (t) => {
    const app = sample(t, snapping('a'));
    const session = await app.watch(writes);
    await session.settle();
    assert.deepEqual(session.ran, [FILE]);
    const after = await session.save(stored, app.read(stored).replace(/(= `\s*)1/, '$12'));
    assert.deepEqual(after.statuses, { a: writes.length > 0 ? 'passed' : 'failed' });
  });

  if (!runner.inline) return;

  const inline = (what, text = '') =>
    `test('i', () => expect(${what}).toMatchInlineSnapshot(${text}));`;

  test('an inline snapshot goes only into the bytes that ran', async (t) => {
    const hold = await gated(t);
    const app = sample(t, inline(1), hold.held);
    const session = app.startWatch(PATIENT);
    await hold.reached();
    app.write(FILE, source(inline(2), hold.held));
    hold.open();
    await session.settle();
    assert.equal(app.read(FILE).match(/Snapshot\((.*?)\)/)[1], '`2`');
    assert.deepEqual(session.counts, { passed: 2, exitCode: 0 });
  });

  test('an inline snapshot finds its call after a comment has moved it', async (t) => {
    const hold = await gated(t);
    const app = sample(t, hold.held, inline(1));
    const session = app.startWatch(PATIENT);
    await hold.reached();
    const moved = ['// expect(0).toMatchInlineSnapshot()', inline(1)];
    app.write(FILE, source(hold.held, ...moved));
    hold.open();
    await session.settle();
    assert.match(app.read(FILE), /\(0\)\.toMatchInlineSnapshot\(\)\n.*Snapshot\(`1`\)/);
  });

  test('perch run leaves alone a source that is saved meanwhile', async (t) => {
    const hold = await gated(t);
    const app = sample(t, inline(1), hold.held);
    const mine = `${app.read(FILE)}// mine\n`;
    await runAround(app, hold, [], () => app.write(FILE, mine));
    assert.equal(app.read(FILE), mine);
  });
}
