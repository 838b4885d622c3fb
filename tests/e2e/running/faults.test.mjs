// Tests that go wrong in ways that their own process cannot report.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { testing } from '../support/samples.mjs';

const GOOD = { 'good.test.ts': testing('good') };

async function runBeside(t, source, args = []) {
  const app = project(t, { ...GOOD, 'bad.test.ts': source });
  const run = await app.run(args);
  assert.equal(run.statuses.good, 'passed');
  assert.deepEqual(app.processes(), []);
  return run;
}

test('a syntax error and a missing import are named at their line', async (t) => {
  for (const [source, message] of [
    ["\nconst é = 'é' +;", /Unexpected ";"/],
    ["\nimport './nowhere';", /nowhere/],
  ]) {
    const { errors, code } = await runBeside(t, source);
    assert.match(errors[0].message, message);
    assert.deepEqual([errors[0].file, errors[0].line, code], ['bad.test.ts', 2, 1]);
  }
});

test('a test that spins or crashes fails, and the rest of its file runs', async (t) => {
  const source = `it('first', () => {});
    it('spins', function () { this.timeout(10); for (;;); });
    it('crashes', () => { process.kill(process.pid, 'SIGKILL'); });
    it('last', () => {});`;
  const run = await runBeside(t, source);
  assert.deepEqual(run.counts, { passed: 3, failed: 2, exitCode: 1 });
  assert.equal(run.of('test').length, 5);
  assert.match(run.test('spins').errors[0].message, /Timeout of 10ms.*endless loop/s);
  assert.match(run.test('crashes').errors[0].message, /killed by SIGKILL during this test/);
});

test('the last output of a crash starts at a whole character', async (t) => {
  const source = `import { writeSync } from 'node:fs';
    it('crashes', () => { writeSync(1, 'é'.repeat(3000) + '.'); process.kill(process.pid, 9); });`;
  const run = await runBeside(t, source);
  assert.match(run.test('crashes').errors[0].message, /Its last output:\né+\.$/);
});

test('a hook that spins fails its file, and its tests have not run', async (t) => {
  const source = "before(function () { this.timeout(10); for (;;); }); it('waits', () => {});";
  const run = await runBeside(t, source);
  assert.match(run.messages, /in a "before all" hook/);
  assert.deepEqual([run.statuses.waits, run.code], ['not-run', 1]);
});

test('--file-timeout ends a file that never loads', async (t) => {
  const app = project(t, { 'bad.test.ts': 'for (;;);' });
  const run = await app.run(['--file-timeout', '200']);
  assert.match(run.messages, /more than 200ms/);
  assert.equal(run.code, 1);
});

test('what a test leaves running ends with it, daemons too', async (t) => {
  const body = `const { spawn } = await import('node:child_process');
    spawn('setsid', ['--fork', 'sleep', '1000'], { detached: true, stdio: 'ignore' }).unref();`;
  assert.equal((await runBeside(t, testing('leaks', body))).code, 0);
});

test('a test cannot forge a result by writing to every descriptor', async (t) => {
  const body = `for (let fd = 1; fd < 16; fd++) try {
      if (fd < 3 || fs.fstatSync(fd).isSocket()) fs.writeSync(fd, '{"type":"done"}\\nnoise\\n');
    } catch {}
    assert.fail('still failing');`;
  const run = await runBeside(t, testing('forges', body));
  assert.deepEqual([run.messages, run.code], ['still failing', 1]);
});

test('a test cannot reach the terminal', async (t) => {
  const body = "assert.throws(() => fs.openSync('/dev/tty', 'w'), { code: 'ENXIO' });";
  const terminal = await project(t, { 'a.test.ts': testing('a', body) }).terminal(['run']);
  assert.equal(await terminal.exitCode(), 0);
});

test('huge output keeps its head and its tail', async (t) => {
  const body = `console.log('head');
    for (let i = 0; i < 200; i++) console.log('x'.repeat(100_000));
    console.log('tail');`;
  const { output } = (await runBeside(t, testing('loud', body), ['-t', '0'])).test('loud');
  assert.match(output, /^head\n.*perch cut the middle.*tail\n$/s);
  assert.ok(output.length < 200 * 1024);
});

test('a message or a nesting past its limit fails the file', async (t) => {
  const long = await runBeside(t, "it('x'.repeat(17 << 20), () => {});");
  assert.match(long.messages, /past the limit of 16 MiB/);
  const nest = "const nest = (n) => n ? describe('s', () => nest(n - 1)) : it('t', () => {});";
  assert.match((await runBeside(t, `${nest} nest(101);`)).messages, /more than 100 deep/);
});

test('a closed output pipe ends perch and its tests', async (t) => {
  const app = project(t, GOOD);
  const session = await app.watch();
  session.child.stdout.destroy();

  assert.equal((await session.ended()).code, 141);
  assert.deepEqual(app.processes(), []);
});

test('no tests is a failure, unless that was allowed', async (t) => {
  const empty = project(t);
  const { output, code } = await empty.perch(['run']);
  assert.match(output, /No test files were found/);
  assert.equal(code, 1);
  assert.equal((await empty.run(['--pass-with-no-tests'])).code, 0);

  const app = project(t, GOOD);
  for (const args of [
    ['-g', 'none'],
    ['--scope', '0123456789abcdef'],
    ['good', 'none'],
  ]) {
    assert.equal((await app.run(args)).code, 1);
  }
});

test('without Node, perch says how to get it', async (t) => {
  const { stderr, code } = await project(t, GOOD).run([], { env: { PATH: '/nowhere' } });
  assert.match(stderr, /Node was not found on PATH\.\nInstall Node 20\.19/);
  assert.equal(code, 2);
});
