// The targets `browser` and `worker`, in headless Chromium.
import assert from 'node:assert/strict';
import { chmodSync, cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { project, REPOSITORY } from '../support/index.mjs';
import {
  assertLargeMessagesAreCut,
  FAILS_EACH_RETRY,
  largeMessages,
} from '../support/large-messages.mjs';

const PATIENT = ['--timeout', '20000'];
const PROFILES = 'node_modules/.cache/perch/browser';

const browserOf = (app) =>
  app
    .processes()
    .find(({ command }) => /--remote-debugging-pipe/.test(command) && !/--type=/.test(command)).pid;

const verdictsOf = (log) =>
  log
    .of('test')
    .map(({ file, path, status, errors = [] }) =>
      [
        file,
        ...path,
        status,
        ...errors.filter((e) => e.line).map((e) => `${e.file}:${e.line}`),
      ].join(' | '),
    )
    .sort();

const named = (log, title) => log.of('test').find(({ path }) => path.at(-1) === title);
const errorsOf = (log) =>
  [...log.of('test'), ...log.of('file')].flatMap(({ errors = [] }) => errors);

test('one suite has the same verdicts, lines and coverage on each target', async (t) => {
  const app = project(t, { 'unused.ts': 'export const unused = () => 1;' });
  cpSync(join(REPOSITORY, 'tests/fixtures/targets'), app.dir, { recursive: true });
  cpSync(join(REPOSITORY, 'node_modules/chai'), app.path('node_modules/chai'), { recursive: true });
  const args = [...PATIENT, '--coverage', '--coverage-src', '{price,unused}.ts'];
  const coverageOf = (log) =>
    log
      .of('coverage')
      .map(({ path, s, f, b }) => JSON.stringify({ path, s, f, b }))
      .sort();
  const onNode = await app.run(args);
  assert.equal(onNode.idle.passed, 5, onNode.output);
  assert.equal(onNode.idle.failed, 5, onNode.output);
  assert.equal(coverageOf(onNode).length, 2);

  const places = [
    ['browser', /^object undefined .*Chrome/, '--bundle'],
    ['worker', /^undefined function .*Chrome/, '--no-bundle'],
  ];
  for (const [target, where, bundling] of places) {
    const run = await app.run([...args, '--target', target, bundling]);
    assert.equal(run.code, 1, run.output);
    assert.equal(run.of('run-start')[0].target, target);
    assert.deepEqual(verdictsOf(run), verdictsOf(onNode));
    assert.deepEqual(coverageOf(run), coverageOf(onNode));
    assert.match(named(run, 'tells where it runs').output, where);
    assert.equal(
      named(run, 'fails with a diff').errors[0].diff,
      named(onNode, 'fails with a diff').errors[0].diff,
    );
    assert.match(named(run, 'fails on a matcher').errors[0].message, /toEqual/);
    assert.deepEqual(readdirSync(app.path(PROFILES)), []);
    assert.deepEqual(app.processes(), []);
    assert.deepEqual(readdirSync(app.home), []);
  }
});

test('a watch in a browser', async (t) => {
  const passing = `it('starts clean', () => {
    if (localStorage.seen || globalThis.seen) throw new Error('Not a fresh page.');
    localStorage.seen = globalThis.seen = true;
  });`;
  const app = project(t, {
    'a.test.js': passing,
    'fixture.js': `export const mochaGlobalSetup = () => { globalThis.ready = true; };`,
    'node_modules/reader/index.js': `require('fs');`,
  });
  const session = await app.watch([...PATIENT, '--target', 'browser', '--require', './fixture.js']);
  const failureOf = async (code) => {
    const log = await session.save('a.test.js', code);
    assert.equal(log.idle.exitCode, 1);
    return errorsOf(log)[0];
  };

  await t.test('gives each run a fresh page', async () => {
    assert.equal(
      (await session.save('a.test.js', `${passing} it('more', () => {});`)).idle.passed,
      2,
    );
  });

  await t.test('names the importer of a part of Node', async () => {
    app.write('disk.js', `\nimport 'node:fs';`);
    const { message, file, line } = await failureOf(`import './disk.js';`);
    assert.match(message, /disk\.js imports "node:fs"/);
    assert.deepEqual([file, line], ['disk.js', 2]);
    assert.match((await failureOf(`import 'reader';`)).message, /reader\/index\.js imports "fs"/);
  });

  await t.test('shows a test its own name in a stack', async () => {
    const log = await session.save('a.test.js', `it('a', () => console.log(new Error().stack));`);
    assert.match(named(log, 'a').output, /\/a\.test\.js:\d+/);
  });

  await t.test('runs global fixtures, and dismisses dialogs', async () => {
    const log = await session.save('a.test.js', `it('a', () => console.log(ready, confirm('?')));`);
    assert.equal(named(log, 'a').output, 'true false\n');
  });

  await t.test('fails on an error after the last test', async () => {
    const late = `it('a', () => { setTimeout(() => { throw new Error('Late.'); }, 20); });`;
    assert.match((await failureOf(late)).message, /Late\./);
    assert.match((await failureOf(late.replace('setTimeout', 'setInterval'))).message, /Late\./);
  });

  await t.test('tells two URLs apart under node:assert', async () => {
    const compares = `import { deepEqual } from 'node:assert/strict';
      it('a', () => deepEqual([new URL('file:///a')], [new URL('file:///b')]));`;
    assert.equal((await failureOf(compares)).name, 'AssertionError');
  });

  await t.test('reruns a file when what it fetched changes', async () => {
    app.write('data.txt', 'one');
    const reads = `it('a', async () => console.log(await (await fetch(new URL('data.txt', import.meta.url))).text()));`;
    await session.save('a.test.js', reads);
    assert.equal(named(await session.save('data.txt', 'two'), 'a').output, 'two\n');
  });

  await t.test('fails a page that navigates away', async () => {
    const leaves = `it('a', (done) => { location.href = 'about:blank'; });`;
    assert.match((await failureOf(leaves)).message, /The page went away/);
  });

  await t.test('fails an endless loop', async () => {
    const spins = `it('a', function () { this.timeout(50); for (;;); });`;
    assert.match((await failureOf(spins)).message, /endless loop/);
  });

  await t.test('fails the file when the browser dies, and recovers', async () => {
    const from = session.events.length;
    app.write('a.test.js', `it('first', () => {}); it('waits', (done) => {});`);
    await session.waitFor(({ path }) => path?.[0] === 'first', from);
    process.kill(browserOf(app), 'SIGKILL');
    assert.match(errorsOf(await session.settle(from))[0].message, /The page went away/);
    assert.equal((await session.save('a.test.js', passing)).idle.exitCode, 0);
  });

  await t.test('leaves no browser when killed, and the next start sweeps its profile', async () => {
    await session.stop('SIGKILL');
    await app.noProcesses();
    assert.deepEqual(readdirSync(app.tmp), []);
    const broken = await app.run(['--target', 'browser', '--browser', '/bin/false']);
    assert.match(errorsOf(broken)[0].message, /\/bin\/false did not start/);
    assert.deepEqual(readdirSync(app.path(PROFILES)), []);
  });
});

test('a browser that dies while it is asked for a page is replaced', async (t) => {
  const app = project(t, {
    'a.test.js': `it('first', () => {}); it('waits', (done) => {});`,
  });
  const session = app.startWatch([...PATIENT, '--target', 'browser', '--jobs', '2']);
  await session.waitFor(({ path }) => path?.[0] === 'first');
  const pid = browserOf(app);
  process.kill(pid, 'SIGSTOP');
  const from = session.events.length;
  app.write('b.test.js', `it('second', () => {});`);
  await session.waitFor('run-start', from);
  await project(t, { 'a.test.js': `it('passes the time', () => {});` }).run();
  process.kill(pid, 'SIGKILL');
  assert.equal((await session.settle(from)).test('second').status, 'passed');
});

test('a missing browser is named', async (t) => {
  const app = project(t, { 'a.test.js': `it('a', () => {});` });
  const run = await app.perch(['run', '--target', 'worker', '--browser', 'no-such-browser']);
  assert.equal(run.code, 2);
  assert.match(run.output, /There is no program no-such-browser\.\s+Give --browser/);
});

test('--no-bundle serves each script, and --no-source-maps withholds its map', async (t) => {
  const app = project(t, {
    'a.test.js': `it('asks', async () => {
      const [script] = /http:.*?a\\.test\\.js/.exec(new Error().stack);
      console.log((await fetch(script)).status, (await fetch(script + '.map')).status);
    });`,
  });
  const answers = async (...args) =>
    named(await app.run([...PATIENT, '--target', 'browser', ...args]), 'asks').output;
  assert.equal(await answers(), '404 200\n');
  assert.equal(await answers('--no-bundle', '--no-source-maps'), '200 404\n');
});

test('output, titles and errors too long for a message are cut', async (t) => {
  const app = project(t, largeMessages('', FAILS_EACH_RETRY));
  await assertLargeMessagesAreCut(app, ['--target', 'browser']);
});

test('a browser that fails to start is tried twice, and fails every file', async (t) => {
  const files = Object.fromEntries(
    [...'abcd'].map((name) => [`${name}.test.js`, `it('a', () => {});`]),
  );
  const app = project(t, { ...files, browser: '#!/bin/sh\necho start >> ../starts; exit 3' });
  chmodSync(app.path('browser'), 0o755);
  const run = await app.run([
    '--target',
    'browser',
    '--browser',
    app.path('browser'),
    '--jobs',
    '1',
  ]);
  assert.equal(run.messages.match(/browser did not start/g).length, 4);
  assert.equal(app.read('../starts'), 'start\n'.repeat(2));
});
