// Runners from the config, which speak TAP or perch's protocol.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { TWO_MODULES } from '../support/samples.mjs';

const withShell = (t, files, more = {}) =>
  project(t, {
    '.perchrc': { runners: { shell: { files: ['*.t'], command: 'sh {file}', ...more } } },
    ...files,
  });

test('TAP joins the tree, whatever the file is called', async (t) => {
  const script = `echo 1..3; echo ok 1 - one; echo 'ok 2 # SKIP later'
    echo '    not ok 1 - inner'; echo '# at check.txt:2'; echo not ok 3 - outer; exit 1`;
  const app = withShell(t, { ...TWO_MODULES, "it's $(é).t": script, 'check.txt': 'a\nb\n' });
  const run = await app.run();
  assert.deepEqual(run.counts, { passed: 3, failed: 2, skipped: 1, exitCode: 1 });
  assert.equal(run.lastRuns["it's $(é).t"].runner, 'shell');
  const [{ file, line }] = run.test('inner').errors;
  assert.deepEqual([file, line], ['check.txt', 2]);
  assert.deepEqual((await app.run(['--scope', run.test('one').id])).statuses, { one: 'passed' });
});

test('a TAP failure finds its place after very long words', async (t) => {
  const output = `1..1\nnot ok 1 - blob\n${`# ${'a'.repeat(60_000)}\n`.repeat(4)}# at out.txt:2\n`;
  const run = await withShell(t, { 'a.t': 'cat out.txt', 'out.txt': output }).run();
  const [{ file, line }] = run.test('blob').errors;
  assert.deepEqual([file, line], ['out.txt', 2]);
});

test('a command that is cut short, fails silently or is missing is never green', async (t) => {
  for (const [script, message] of [
    ['echo 1..2; echo ok', /planned 2 tests, and reported 1/],
    ['echo 1..1; echo ok; echo leak >&2; exit 3', /code 3, though no test failed.*leak/s],
    ['no-such-program', /no TAP plan.*code 127.*not found/s],
  ]) {
    const run = await withShell(t, { 'a.t': script }).run();
    assert.match(run.messages, message);
    assert.equal(run.code, 1);
  }
});

test('a command reruns on its file and on its triggers', async (t) => {
  const files = { 'a.t': 'echo 1..1; cat lib/verdict', 'lib/verdict': 'ok\n', 'other.txt': '' };
  const session = await withShell(t, files, { triggers: ['lib/*'] }).watch();
  assert.deepEqual((await session.save('other.txt', 'x')).ran, []);
  assert.equal((await session.save('lib/verdict', 'not ok\n')).idle.exitCode, 1);
  assert.equal((await session.save('a.t', 'echo 1..1; echo ok')).idle.exitCode, 0);
});

test("a command may speak perch's protocol", async (t) => {
  const script = `read -r run <&"$PERCH_FD"
    job=$(echo "$run" | sed 's/.*"job":"\\([^"]*\\)".*/\\1/')
    say() { echo "{\\"job\\":\\"$job\\",$1}" >&"$PERCH_FD"; }
    say '"type":"declare","nodes":[{"n":1,"parent":0,"kind":"test","title":"adds"}]'
    say '"type":"result","n":1,"status":"passed"'
    say '"type":"done"'`;
  const more = { protocol: 'perch', command: ['bash', '{file}'] };
  const run = await withShell(t, { 'a.t': script }, more).run();
  assert.deepEqual([run.statuses, run.code], [{ adds: 'passed' }, 0]);
});
