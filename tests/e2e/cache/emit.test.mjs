import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { checking, exporting, TWO_MODULES } from '../support/samples.mjs';

const CACHE = 'node_modules/.cache/perch';
const cached = (t) => project(t, { ...TWO_MODULES, 'node_modules/.keep': '' });
const use = ({ events }) => {
  const { compiled, reused } = events.findLast(({ event }) => event === 'run-end');
  return { compiled, reused };
};
const entries = (app) =>
  fs.readdirSync(app.path(`${CACHE}/emit`)).map((name) => app.path(`${CACHE}/emit/${name}`));

test('a second run compiles nothing, and an edit compiles one module and is named', async (t) => {
  const app = cached(t);
  assert.deepEqual(use(await app.run()), { compiled: 4, reused: 0 });
  assert.deepEqual(use(await app.run()), { compiled: 0, reused: 4 });
  app.write('a.ts', exporting(2));
  const { stdout, code } = await app.perch(['run']);
  assert.match(stdout, /cache: 1 compiled, 3 reused \(a\.ts changed\)/);
  assert.equal(code, 1);
});

test('a damaged entry is a miss, and is mended', async (t) => {
  const app = cached(t);
  await app.run();
  for (const entry of entries(app)) fs.truncateSync(entry, 30);
  const { stdout, code } = await app.perch(['run']);
  assert.match(stdout, /cache: 4 compiled, 0 reused \(the entry for .* was damaged\)/);
  assert.equal(code, 0);
  assert.equal(use(await app.run()).compiled, 0);
});

test('a cache that cannot be written, or is full, costs only speed', async (t) => {
  const app = cached(t);
  app.write('blocked', 'a file where the folder should be');
  const blocked = await app.run(['--cache-dir', 'blocked/cache']);
  const full = await app.run([], { via: ['prlimit', '--fsize=40'] });
  for (const run of [blocked, full]) assert.deepEqual(run.counts, { passed: 2, exitCode: 0 });
  assert.deepEqual(entries(app), []);
});

test('--no-emit-cache neither reads nor writes emit', async (t) => {
  const app = cached(t);
  await app.run(['--no-emit-cache']);
  assert.equal(app.exists(`${CACHE}/emit`), false);
  await app.run();
  assert.equal(use(await app.run(['--no-emit-cache'])).compiled, 4);
});

test('a cache serves another checkout', async (t) => {
  const [first, second] = [cached(t), cached(t)];
  await first.run();
  assert.equal(use(await second.run(['--cache-dir', first.path(CACHE)])).compiled, 0);
});

test('several perch processes share a project, while its cache is deleted', async (t) => {
  const app = cached(t);
  const sessions = await Promise.all([app.watch(), app.watch()]);
  assert.equal((await app.perch(['cache', 'clear'])).code, 0);
  app.write('a.ts', exporting(2));
  const [run] = await Promise.all([app.run(), ...sessions.map((session) => session.settle())]);
  for (const each of [run, ...sessions]) {
    assert.deepEqual(each.counts, { passed: 1, failed: 1, exitCode: 1 });
  }
});

test('cache info counts the entries, and clear removes only its own', async (t) => {
  const app = cached(t);
  app.write('shared/notes.txt', 'mine');
  const flags = ['--cache-dir', 'shared'];
  await app.run(flags);
  assert.match((await app.perch(['cache', 'info', ...flags])).stdout, / 4 .* emitted modules/);
  await app.perch(['cache', 'clear', ...flags]);
  assert.deepEqual(fs.readdirSync(app.path('shared')), ['notes.txt']);
  assert.equal((await app.perch(['cache', 'purge'])).code, 2);
});

test('entries unread for a week go, in a sweep at most once a day', async (t) => {
  const app = cached(t);
  await app.run();
  app.write('a.ts', exporting('0 + 1'));
  await app.run();
  const age = (path, days) => fs.utimesSync(path, 0, Date.now() / 1000 - days * 86400);
  for (const entry of entries(app)) age(entry, 8);
  await app.run();
  assert.equal(entries(app).length, 5);
  age(app.path(`${CACHE}/swept`), 2);
  await app.run();
  assert.equal(entries(app).length, 4);
});

test('a project without node_modules gets nothing written into it', async (t) => {
  const app = project(t, { 'a.ts': exporting(1), 'a.test.ts': checking('a', './a') });
  await app.run();
  assert.deepEqual(fs.readdirSync(app.dir).sort(), ['a.test.ts', 'a.ts', 'package.json']);
  assert.equal(use(await app.run()).compiled, 0);
});

test("the harness's bytecode is kept, and a damaged copy is replaced", async (t) => {
  const app = cached(t);
  await app.run();
  const [name, ...others] = fs.readdirSync(app.path(`${CACHE}/bytecode`));
  assert.deepEqual(others, []);
  const entry = app.path(`${CACHE}/bytecode/${name}`);
  const { ino } = fs.statSync(entry);
  assert.deepEqual((await app.run()).counts, { passed: 2, exitCode: 0 });
  assert.equal(fs.statSync(entry).ino, ino, 'a hit writes nothing');

  const damaged = fs.readFileSync(entry).fill(0xff, 1000, 50_000);
  fs.writeFileSync(entry, damaged);
  assert.deepEqual((await app.run()).counts, { passed: 2, exitCode: 0 });
  assert.equal(fs.readFileSync(entry).equals(damaged), false);
});
