// The target workerd, with the real workerd.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { eventually, project, REPOSITORY } from '../support/index.mjs';
import {
  assertLargeMessagesAreCut,
  FAILS_EACH_RETRY,
  largeMessages,
} from '../support/large-messages.mjs';
import { signalProcess } from '../support/processes.mjs';

const TARGET = ['--target', 'workerd'];

function withWorkerd(t, files) {
  const app = project(t, files);
  app.symlink(join(REPOSITORY, 'node_modules/workerd'), 'node_modules/workerd');
  return app;
}

/** A project whose workerd is a shell script. It adds a line to `../starts` each time. */
function withFakeWorkerd(t, files, script) {
  const app = project(t, {
    'node_modules/workerd/package.json': { name: 'workerd' },
    'node_modules/workerd/index.js': `module.exports = { default: __dirname + '/bin', compatibilityDate: '2025-01-01' };`,
    'node_modules/workerd/bin': `#!/bin/sh\necho start >> ../starts\n${script}`,
    ...files,
  });
  chmodSync(app.path('node_modules/workerd/bin'), 0o755);
  return app;
}

test('the suite of all targets has the verdicts, places and coverage that it has on node', async (t) => {
  // At this date workerd has neither Node's modules nor WeakRef.
  const app = withWorkerd(t, { 'wrangler.json': { compatibility_date: '2024-01-01' } });
  cpSync(join(REPOSITORY, 'tests/fixtures/targets'), app.dir, { recursive: true });
  cpSync(join(REPOSITORY, 'node_modules/chai'), app.path('node_modules/chai'), { recursive: true });
  const args = ['--timeout', '20000', '--coverage', '--coverage-src', 'price.ts'];
  const onNode = await app.run(args);
  const run = await app.run([...args, ...TARGET]);
  assert.deepEqual(run.files, onNode.files, run.messages);
  assert.deepEqual(run.counts, { passed: 5, failed: 5, skipped: 1, exitCode: 1 });
  assert.match(run.test('tells where it runs').output, / Cloudflare-Workers\n$/);
  for (const view of [
    (log) => log.errors.flatMap(({ file, line }) => (line ? [`${file}:${line}`] : [])).sort(),
    (log) => log.test('fails with a diff').errors[0].diff,
    (log) => log.of('coverage').map(({ path, s, f, b }) => ({ path, s, f, b })),
  ]) {
    assert.notEqual(view(onNode).length, 0);
    assert.deepEqual(view(run), view(onNode));
  }
  await app.noProcesses();
});

test('an error that nothing catches fails the test that caused it', async (t) => {
  const app = withWorkerd(t, {
    'wrangler.json': { compatibility_date: '2024-01-01' },
    'a.test.js': `it('throws in a timer', (done) => { setTimeout(() => { throw new Error('late'); }); });
      it('handles a rejection', async () => {
        await (async () => Promise.reject(new Error('handled')))().catch(() => {});
      });
      it('ends on a rejection', () => { Promise.reject(new Error('last')); });`,
  });
  const run = await app.run(TARGET);
  assert.equal(run.test('throws in a timer').errors[0].message, 'late');
  assert.equal(run.statuses['handles a rejection'], 'passed');
  assert.match(run.messages, /^late\nlast\nThis was an unhandled rejection.*$/);
});

test('only the selected tests run, and each file has an isolate of its own', async (t) => {
  const file = `it('is first', () => { if (globalThis.seen) throw new Error('shared'); globalThis.seen = 1; });
    it('is left out', () => { throw new Error('ran'); });`;
  const app = withWorkerd(t, { 'a.test.js': file, 'b.test.js': file });
  const run = await app.run([...TARGET, '--jobs', '1', '--grep', 'is first']);
  assert.deepEqual(run.counts, { passed: 2, exitCode: 0 }, run.messages);
});

test('the Wrangler config gives the date and flags, and a change to it reruns', async (t) => {
  const app = withWorkerd(t, {
    'wrangler.toml': '\ufeff# Before navigator\r\ncompatibility_date = "2022-01-01"\r\n',
    'date.test.js': `it('has navigator', () => void navigator.userAgent);`,
    'flags.test.js': `import { Buffer } from 'node:buffer';
      import { WorkerEntrypoint } from 'cloudflare:workers';
      it('has modules', () => Buffer.from(WorkerEntrypoint.name));`,
  });
  const session = await app.watch(TARGET);
  assert.equal(session.statuses['has navigator'], 'failed', session.messages);
  const missing = session.errors.find(({ message }) => message.includes('"node:buffer"'));
  assert.match(missing.message, /nodejs_compat/);
  assert.match(missing.file, /flags\.test\.js$/);

  const config = `{ // Outranks the TOML
    "compatibility_date": "2025-01-01", "compatibility_flags": ["nodejs_compat"], }`;
  const after = await session.save({ 'wrangler.jsonc': config });
  assert.deepEqual(after.counts, { passed: 2, exitCode: 0 }, after.messages);

  const broken = await session.save({ 'wrangler.jsonc': '{\n"compatibility_date": }' });
  assert.match(broken.messages, /wrangler\.jsonc: .* on line 2/);
  const unknown = await session.save({ 'wrangler.jsonc': { compatibility_flags: ['no_such'] } });
  assert.match(unknown.messages, /compatibility flag: no_such/);
});

test('an endless loop fails its own file alone, and the next run recovers', async (t) => {
  const app = withWorkerd(t, {
    'loop.test.js': `describe('loop', function () { this.timeout(50); it('spins', () => { for (;;); }); });`,
    'other.test.js': `it('ticks', async function () {
      this.timeout(0);
      for (let i = 0; i < 20; i++) await scheduler.wait(10);
    });`,
  });
  const session = await app.watch([...TARGET, '--jobs', '2']);
  assert.deepEqual(session.statuses, { 'loop > spins': 'failed', ticks: 'passed' });
  assert.match(session.messages, /Timeout of 50ms/);
  const after = await session.save({ 'loop.test.js': `it('stops', () => {});` });
  assert.deepEqual(after.counts, { passed: 2, exitCode: 0 }, after.messages);
  await session.stop('SIGKILL');
  await app.noProcesses();
});

test('a save cancels a waiting test, and a workerd that dies fails its file', async (t) => {
  const waiting = `it('starts', () => {});
    it('waits', function () { this.timeout(0); return new Promise(() => {}); });`;
  const app = withWorkerd(t, { 'a.test.js': waiting });
  const session = app.startWatch(TARGET);
  const passOf = (title) => session.waitFor((each) => each.path?.at(-1) === title && each.status);
  await passOf('starts');
  app.edit('a.test.js', 'starts', 'starts again');
  await passOf('starts again');
  const from = session.events.length;
  for (const { pid, command } of app.processes()) {
    if (/workerd serve/.test(command)) signalProcess(pid, 'SIGKILL');
  }
  await session.waitFor('idle', from);
  assert.match(session.messages, /workerd ended with SIGKILL/);
  const after = await session.save({ 'a.test.js': `it('ends', () => {});` });
  assert.deepEqual(after.counts, { passed: 1, exitCode: 0 }, after.messages);
});

test('without workerd, perch says what to install', async (t) => {
  const run = await project(t, { 'a.test.js': `it('passes', () => {});` }).run(TARGET);
  assert.notEqual(run.code, 0);
  assert.match(run.messages, /npm install --save-dev workerd/);
});

test('output, titles and errors too long for a message are cut', async (t) => {
  await assertLargeMessagesAreCut(withWorkerd(t, largeMessages('', FAILS_EACH_RETRY)), TARGET);
});

test('SIGKILL while workerd starts leaves nothing in the temporary folder', async (t) => {
  const app = withFakeWorkerd(t, { 'a.test.js': `it('a', () => {});` }, 'exec tail -f /dev/null');
  const session = app.startWatch(TARGET);
  await eventually(() => app.exists('../starts'));
  await session.stop('SIGKILL');
  await app.noProcesses();
  assert.deepEqual(readdirSync(app.tmp), []);
});

test('a workerd that fails to start is tried twice, and fails every file', async (t) => {
  const files = Object.fromEntries(
    [...'abcd'].map((name) => [`${name}.test.js`, `it('a', () => {});`]),
  );
  const app = withFakeWorkerd(t, files, 'exit 3');
  const run = await app.run([...TARGET, '--jobs', '1']);
  assert.equal(run.messages.match(/workerd ended with status 3/g).length, 4);
  assert.equal(app.read('../starts'), 'start\n'.repeat(2));
});

test('the esbuild that converts modules is replaced when it has died', async (t) => {
  const app = withWorkerd(t, { 'a.test.js': `it('first', () => {});` });
  const session = await app.watch(TARGET);
  const [{ pid }] = app.processes().filter(({ command }) => /^\S*esbuild .*--ping/.test(command));
  signalProcess(pid, 'SIGKILL');
  const after = await session.save({ 'a.test.js': `it('second', () => {});` });
  assert.deepEqual(after.statuses, { second: 'passed' }, after.messages);
});
