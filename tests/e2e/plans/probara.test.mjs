// The PROBARA_* variables, against a server on the loopback address.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { RUN, startProbara, TOKEN } from '../support/probara.mjs';
import { eventually, project } from '../support/index.mjs';
import { config, vitestProject } from '../support/vitest.mjs';

const CART = {
  'a.test.js': `describe('cart', () => {
    it('adds', () => {});
    it('pays [SHOP-2]', () => {});
    it('breaks', () => { throw new Error('no'); });
  });`,
};
const ADDS = { caseDisplayId: 'SHOP-1', automationKey: 'a.test.js > cart > adds' };
const PAYS = { caseDisplayId: 'SHOP-2', automationKey: null };
const SELECTING = { RUN_ULID: RUN, RUN_CASES_ONLY: 'Yes' };

const lines = ({ results }) =>
  results.map(({ status, automationKey, caseDisplayId, notes }) =>
    [status, automationKey, caseDisplayId, notes].filter(Boolean).join(' | '),
  );

test('every attempt goes into a new run, once for each id, and the run is closed', async (t) => {
  const server = await startProbara(t);
  const app = project(t, {
    'a.test.js': `import { test } from 'perch:test';
      let tries = 0;
      describe('cart SHOP-1', () => it('SHOP-2 wobbles', () => { if (!tries++) throw new Error('once'); }));
      describe('db', () => { before(() => { throw new Error('down'); }); it('reads', () => {}); });
      it('SHOP-404 is lost', () => {});
      test.todo('later');`,
  });
  server.script = [{ status: 429, headers: { 'retry-after': '0' } }];
  const run = await app.run(['--retries', '1'], { env: server.env({ RUN_NAME: 'Nightly' }) });
  assert.deepEqual(lines(server).sort(), [
    'failed | a.test.js > cart > wobbles | SHOP-1 | once',
    'failed | a.test.js > cart > wobbles | SHOP-2 | once',
    'failed | a.test.js > db | down',
    'passed | a.test.js > cart > wobbles | SHOP-1',
    'passed | a.test.js > cart > wobbles | SHOP-2',
    'skipped | a.test.js > db > reads | the "before all" hook failed',
    'skipped | a.test.js > later | Todo',
  ]);
  const { status, title, suitePath } = server.results.findLast((each) => each.caseDisplayId);
  assert.deepEqual([status, title, suitePath], ['passed', 'wobbles', ['cart']]);
  assert.deepEqual(server.reports[1].body.run, { name: 'Nightly' });
  assert.ok(server.isClosed);
  assert.match(run.stderr, /SHOP-404 \(no case\)\nProbara recorded 7 results in R-7/);
});

const MANY = {
  'a.test.js': `for (let i = 0; i < 1001; i++) it('t' + i, () => {});
    const nest = (n) => n ? describe('s'.repeat(300), () => nest(n - 1)) : it('😀'.repeat(300), () => { throw new Error('e'.repeat(5000)); });
    nest(12);`,
};

test('results go in batches within the limits, and only the last closes', async (t) => {
  const server = await startProbara(t);
  await project(t, MANY).run([], { env: server.env({ RUN_NAME: 'n'.repeat(300) }) });
  assert.deepEqual(
    server.reports.map(({ body }) => [body.results.length, body.run.ulid, body.options.close]),
    [
      [500, undefined, false],
      [500, RUN, false],
      [2, RUN, true],
    ],
  );
  assert.equal(server.results.length, 1002);
});

test('reporting stops at the first failure, and the verdict stands', async (t) => {
  const server = await startProbara(t);
  server.script = [null, ...Array(5).fill({ status: 503, headers: { 'retry-after': '0' } })];
  const run = await project(t, MANY).run(['--grep', '^t'], { env: server.env() });
  assert.equal(run.code, 0);
  assert.match(run.stderr, /501 results could not be sent to Probara: HTTP 503/);
  assert.deepEqual([server.requests.length, server.isClosed], [6, false]);
});

test('statuses are mapped and then filtered, and keys can leave the file out', async (t) => {
  const server = await startProbara(t);
  const env = server.env({
    STATUS_MAPPING: 'failed = blocked',
    STATUS_FILTER: 'passed,failed',
    KEY_INCLUDES_FILE: 'off',
    CREATE_MISSING_CASES: '0',
    CLOSE_RUN: 'no',
  });
  assert.equal((await project(t, CART).run([], { env })).code, 1);
  assert.deepEqual(lines(server), ['blocked | cart > breaks | no']);
  assert.deepEqual(server.reports[0].body.options, { close: false, createMissingCases: false });
});

test("a run's cases, over several pages, are all that runs and is reported", async (t) => {
  const server = await startProbara(t);
  const manual = (_, i) => ({ caseDisplayId: `SHOP-${1000 + i}`, automationKey: null });
  const gone = { caseDisplayId: 'SHOP-9', automationKey: 'gone' };
  server.cases = [ADDS, ...Array.from({ length: 450 }, manual), gone, PAYS];
  const run = await project(t, CART).run([], { env: server.env(SELECTING) });
  assert.deepEqual(run.counts, { passed: 2, exitCode: 0 });
  assert.match(
    run.stderr,
    /cases of the Probara run:\s+SHOP-9 gone\n.*matches 2 tests\.\nProbara recorded 2/,
  );
  assert.deepEqual([server.requests.length, server.isClosed], [4, false]);
});

test('with nothing to run nothing is sent, and only a run with no automated case passes', async (t) => {
  const server = await startProbara(t);
  const app = project(t, CART);
  server.cases = [{ caseDisplayId: 'SHOP-9', automationKey: null }];
  const manual = await app.run([], { env: server.env(SELECTING) });
  assert.deepEqual(manual.counts, { exitCode: 0 });
  assert.match(manual.stderr, /no automated case/);
  server.cases[0].automationKey = 'gone';
  assert.deepEqual((await app.run([], { env: server.env(SELECTING) })).counts, { exitCode: 1 });
  assert.deepEqual(server.reports, []);
});

test('unreadable cases give one warning and run everything, and the token stays hidden', async (t) => {
  const server = await startProbara(t);
  const app = project(t, {
    'node_modules/.keep': '',
    'a.test.js': `it('tells', () => { console.log(process.env); throw new Error(JSON.stringify(process.env)); });`,
  });
  const token = `wrong-${TOKEN}`;
  const run = await app.run([], { env: server.env({ ...SELECTING, API_TOKEN: token }) });
  assert.deepEqual(run.counts, { failed: 1, exitCode: 1 });
  assert.equal(run.stderr.match(/every test runs: HTTP 403: Bearer \[token\]/g).length, 1);
  const cached = readdirSync(app.path('node_modules/.cache'), {
    recursive: true,
    withFileTypes: true,
  })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  assert.ok(cached.length > 0);
  assert.ok(![run.output, ...cached].some((text) => text.includes(token)));
});

test('settings that are wrong or turn it off send nothing', async (t) => {
  const server = await startProbara(t);
  const app = project(t, { 'a.test.js': `it('passes', () => {});` });
  for (const [more, message] of [
    [{ ENABLED: 'false' }, /^$/],
    [{ PROJECT: '' }, /Probara is off, since PROBARA_PROJECT is not set/],
    [{ CLOSE_RUN: 'maybe' }, /PROBARA_CLOSE_RUN is neither true nor false/],
    [{ STATUS_MAPPING: 'failed=red' }, /PROBARA_STATUS_MAPPING is not a list/],
  ]) {
    const run = await app.run([], { env: server.env(more) });
    assert.equal(run.code, 0);
    assert.match(run.stderr, message);
  }
  assert.deepEqual(server.requests, []);
});

test('a watch reads the cases before each rerun, reports after it, and closes at its end', async (t) => {
  const server = await startProbara(t);
  server.cases = [ADDS];
  const app = project(t, { ...CART, 'b.test.js': `it('other', () => {});` });
  const session = await app.watch([], { env: server.env({ ...SELECTING, CLOSE_RUN: '1' }) });
  await eventually(() => server.results.length > 0);
  server.cases = [PAYS, { caseDisplayId: 'SHOP-3', automationKey: 'b.test.js > new' }];
  const after = await session.save({ 'b.test.js': `it('new', () => {});` });
  assert.deepEqual(after.statuses, { 'cart > pays [SHOP-2]': 'passed', new: 'passed' });
  assert.ok(!server.isClosed);
  assert.equal((await session.stop()).code, 0);
  assert.deepEqual([server.results.length, server.isClosed], [3, true]);
});

test('a watch can be ended while Probara keeps it waiting', async (t) => {
  const server = await startProbara(t);
  server.script = [() => {}];
  const session = project(t, CART).startWatch([], { env: server.env(SELECTING) });
  await eventually(() => server.requests.length > 0);
  assert.equal((await session.stop()).code, 3);
});

test("a project's own reporters are told to keep quiet, so nothing is reported twice", async (t) => {
  const server = await startProbara(t);
  const reporter = `module.exports = class { constructor() { require('fs').writeFileSync(__dirname + '/reported', process.env.PROBARA_ENABLED + process.env.PROBARA_API_TOKEN); } };`;
  const files = { ...CART, 'reporter.cjs': reporter };
  const reporters = ['./reporter.cjs'];
  const vitestConfig = config(JSON.stringify({ test: { globals: true, reporters } }));
  for (const [app, key] of [
    [vitestProject(t, { ...files, 'vitest.config.js': vitestConfig }), 'cart > pays'],
    [jestProject(t, files, { config: { transform: {}, reporters } }), 'cart pays'],
  ]) {
    server.results = [];
    await app.run(['--grep', 'pays'], { env: server.env({ RUN_ULID: RUN }) });
    assert.deepEqual(lines(server), [`passed | a.test.js > ${key} | SHOP-2`]);
    assert.ok(!app.exists('reported') || app.read('reported') === 'falseundefined');
  }
});

test('a file that does not load leaves the run open', async (t) => {
  const server = await startProbara(t);
  const app = project(t, { ...CART, 'b.test.js': 'throw new Error();' });
  const run = await app.run([], { env: server.env() });
  assert.match(run.stderr, /b\.test\.js did not load/);
  assert.deepEqual([server.results.length, Boolean(server.isClosed)], [3, false]);
});

test('the screen says how many tests a selection matches', async (t) => {
  const server = await startProbara(t);
  server.cases = [ADDS, PAYS];
  const terminal = await project(t, CART).terminal(['run'], { env: server.env(SELECTING) });
  await terminal.waitFor('The Probara run matches 2 tests.');
});
