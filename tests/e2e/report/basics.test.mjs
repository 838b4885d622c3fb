import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';

import { eventually, project, REPOSITORY } from '../support/index.mjs';
import { exporting, testing, TWO_MODULES } from '../support/samples.mjs';

const ESCAPE = '\u001b';

const CART = `import assert from 'node:assert/strict';
describe('cart', () => {
  describe('totals', () => {
    it('adds', () => console.log('from a test'));
    it('discounts', () => {
      assert.deepEqual({ net: 91 }, { net: 90 });
    });
  });
  it.skip('ships', () => {});
  it('opens', () => {});
});
`;

test('spec lists suites and tests as Mocha does', async (t) => {
  const app = project(t, {
    'test/a.js': CART,
    'test/b.js': `describe('login', () => { it('fails', () => { throw new Error('no'); }); });`,
  });
  const mocha = join(REPOSITORY, 'node_modules/mocha/bin/mocha.js');
  const theirs = spawnSync(process.execPath, [mocha, '--no-color'], { cwd: app.dir });
  const ours = await app.perch(['run']);
  const listing = (text) =>
    /^[^]*?totals\n +discounts:\n/.exec(text.replace(/ \(\d+m?s\)/g, ''))[0];
  assert.equal(listing(ours.stdout), listing(theirs.stdout.toString()));
  assert.equal(ours.code, 1);
});

test('spec shows the diff and the line, and ends with counts, time and cache', async (t) => {
  const { stdout } = await project(t, { 'cart.test.ts': CART }).perch(['run']);
  assert.match(stdout, /- +"?net"?: 90/);
  assert.match(stdout, /cart\.test\.ts:6:\d+\n[^]*> +6 \| +assert\.deepEqual/);
  assert.match(stdout, /\ntests: 2 passed, 1 failed, 1 skipped\ntime: .+\ncache: 1 compiled.*\n$/);
});

test('a green run names the .only that made it so', async (t) => {
  const app = project(t, { 'a.test.ts': `it.only('a', () => {}); it('b', () => { throw 1; });` });
  const run = await app.perch(['run']);
  assert.equal(run.code, 0);
  assert.match(run.stdout, /1 passed, 1 left out by \.only\n\.only in: a\.test\.ts/);
});

test("colour is the reporter's own, and only when asked for in a pipe", async (t) => {
  const noisy = testing(`${ESCAPE}[2Jtitle`, String.raw`console.log('\x1b]0;x\x07said');`);
  const app = project(t, { 'a.test.ts': noisy });
  const plain = await app.perch(['run']);
  assert.match(plain.stdout, /said\n {2}✔ title/);
  assert.ok(!plain.stdout.includes(ESCAPE));

  const colored = await app.perch(['run', '--color']);
  assert.ok(colored.stdout.includes(`${ESCAPE}[32m`));
  assert.ok(!colored.stdout.includes('[2J'));
});

test('in a watch, spec says why each run started', async (t) => {
  const app = project(t, TWO_MODULES);
  const perch = app.start(['watch']);
  await eventually(() => perch.stdout.includes('tests: 2 passed'));
  app.write('a.ts', exporting(2));
  await eventually(() => perch.stdout.includes('tests: 1 passed, 1 failed'));
  assert.match(perch.stdout, /run 2: a\.ts changed.*\n\na\.test\.ts\n {2}1\) a\n/);
});

test('events has the documented order and fields', async (t) => {
  const app = project(t, { 'cart.test.ts': CART, 'broken.test.ts': '\nthrow new Error("load");' });
  const run = await app.run();
  const [start] = run.events;
  assert.deepEqual(
    { ...start, reason: typeof start.reason },
    {
      event: 'run-start',
      run: 1,
      version: 1,
      files: ['broken.test.ts', 'cart.test.ts'],
      reason: 'string',
      target: 'node',
    },
  );

  const { id, durationMs, ...adds } = run.test('adds');
  assert.match(id, /^[0-9a-f]{16}$/);
  assert.equal(typeof durationMs, 'number');
  assert.deepEqual(adds, {
    event: 'test',
    run: 1,
    file: 'cart.test.ts',
    path: ['cart', 'totals', 'adds'],
    status: 'passed',
    project: '',
    cached: false,
    flaky: false,
    attempts: 1,
    output: 'from a test\n',
    errors: [],
  });

  const place = ({ file, line }) => `${file}:${line}`;
  const { 'cart.test.ts': cart, 'broken.test.ts': broken } = run.lastRuns;
  assert.deepEqual(run.test('discounts').errors.map(place), ['cart.test.ts:6']);
  assert.deepEqual([cart.status, cart.errors], ['failed', []]);
  assert.deepEqual([broken.status, broken.errors.map(place)], ['failed', ['broken.test.ts:2']]);

  const counts = { passed: 2, failed: 2, skipped: 1, todo: 0, errors: 1 };
  assert.deepEqual(run.events.slice(-2), [
    { event: 'run-end', run: 1, ...counts, cancelled: false, compiled: 2, reused: 0 },
    { event: 'idle', ...counts, stale: 0, exitCode: 1 },
  ]);
});

test('several reporters run at once, each with an output of its own', async (t) => {
  const app = project(t, { 'a.test.ts': testing('a') });
  const run = await app.perch(['run', '-R', 'spec,events=reports/run.jsonl']);
  assert.match(run.stdout, /1 passing/);
  assert.match(app.read('reports/run.jsonl'), /"exitCode":0}\n$/);

  for (const [reporters, message] of [
    ['spec,events', /both write to stdout/],
    ['spek', /unknown reporter "spek"\n.*"spec"/],
    ['events=reports', /cannot write the events report/],
  ]) {
    const refused = await app.perch(['run', '-R', reporters]);
    assert.equal(refused.code, 2);
    assert.match(refused.stderr, message);
  }
});

test('a report that fills the disk is never a green', async (t) => {
  const run = await project(t, { 'a.test.ts': testing('a') }).perch([
    'run',
    '-R',
    'spec=/dev/full',
  ]);
  assert.notEqual(run.code, 0);
  assert.match(run.stderr, /cannot write the spec report to \/dev\/full/);
});
