// The process of the runner for node:test, by its protocol alone.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { cleanEnvironment, NODE, REPOSITORY } from '../support/environment.mjs';
import { HostProcess } from '../support/host.mjs';
import { project } from '../support/index.mjs';

const FIXTURES = join(REPOSITORY, 'tests/fixtures/node-test');
const HEAD = `const { test, describe, it, before, after, afterEach } = require('node:test');\n`;

function startIn(t, app, options) {
  return new HostProcess(t, app, 'a.cjs', { entry: 'node-test', ...options });
}

function start(t, source, options) {
  return startIn(t, project(t, { 'a.cjs': HEAD + source }), options);
}

/** Each result as 'passed: suite > test'. */
function results(host) {
  const nodes = host.of('declare').flatMap((message) => message.nodes);
  const titles = (n) => (n ? [...titles(nodes[n - 1].parent), nodes[n - 1].title] : []);
  return host.of('result').map(({ n, status }) => `${status}: ${titles(n).join(' > ')}`);
}

const errors = (host) => host.of('error').map(({ error }) => error.message);

for (const name of fs.readdirSync(FIXTURES).filter((each) => each.endsWith('.cjs'))) {
  test(`${name} has the verdicts of node --test`, async (t) => {
    const app = project(t, { 'a.cjs': fs.readFileSync(join(FIXTURES, name)) });
    const args = ['--test', `--test-reporter=${join(FIXTURES, 'reporter.mjs')}`, 'a.cjs'];
    const env = cleanEnvironment(dirname(app.dir));
    const own = spawnSync(NODE, args, { cwd: app.dir, env, encoding: 'utf8' });
    for (const PERCH_WARM of ['1', undefined]) {
      const host = await startIn(t, app, { env: { PERCH_WARM } }).done();
      assert.deepEqual(results(host).sort(), own.stdout.trimEnd().split('\n').sort());
      const failed = errors(host).length > 0 || results(host).some((row) => /^failed/.test(row));
      assert.equal(failed, own.status !== 0);
    }
  });
}

test('only the selected tests and their hooks run', async (t) => {
  const host = await start(
    t,
    `describe('a', () => { before(() => console.log('a')); it('twin', () => console.log(1)); });
     describe('b', () => {
       before(() => console.log('b'));
       it('twin', () => console.log(2));
       it('twin', async (t) => {
         await t.test('sub', () => console.log(3));
         await t.test('sub', () => console.log(4));
       });
     });`,
    { job: { ask: true }, select: [5, 7] },
  ).done();
  assert.equal(host.output, 'b\n4\n');
  assert.deepEqual(results(host), ['passed: b > twin > sub', 'passed: b > twin']);
});

test("the deadline covers a test's function, and not its hooks", async (t) => {
  const host = await start(
    t,
    `afterEach(() => console.log('hook'));
     test('own', { timeout: 70000 }, () => console.log('own'));
     test('given', () => console.log('given'));`,
    { job: { timeout: 60000 } },
  ).done();
  const deadlineAt = (output) =>
    host.messages.slice(0, host.messages.indexOf(output)).findLast(({ type }) => type === 'begin');
  assert.deepEqual(
    host.of('output').map((output) => deadlineAt(output).timeout),
    [70000, 0, 60000, 0],
  );
});

test('a cancel ends the waiting test and runs the teardown', async (t) => {
  const host = start(
    t,
    `describe('suite', () => {
       after(() => console.log('after'));
       it('waits', (t, done) => {
         const timer = setInterval(() => {}, 1000);
         t.after(() => clearInterval(timer));
         console.log('waiting');
       });
       it('is next', () => console.log('next'));
     });`,
  );
  await host.waitFor('output');
  host.send({ type: 'cancel' });
  host.child.kill('SIGUSR2');
  await host.done();
  assert.equal(host.output, 'waiting\nafter\n');
  assert.deepEqual([...results(host), ...errors(host)], []);
});

test('a test that can never settle fails, with those behind it', async (t) => {
  const host = await start(t, `test('a', () => new Promise(() => {})); test('b');`).done();
  assert.deepEqual(results(host), ['failed: a', 'failed: b']);
});

test('process.exit fails what it cuts short, and nothing once all has ended', async (t) => {
  const early = await start(t, `test('a', () => process.exit(0)); test('b');`).done();
  assert.deepEqual(results(early), ['failed: a', 'skipped: b']);
  const loading = await start(t, `test('a'); process.exit(0);`).done();
  assert.match(errors(loading).join(), /process\.exit\(0\)/);
  const late = await start(t, `test('a'); after(() => process.exit(0));`).done();
  assert.deepEqual([...results(late), ...errors(late)], ['passed: a']);
});

const FILE_FAILURES = {
  'an error while loading': `test('a'); throw new Error('own words');`,
  'an error in a describe': `describe('a', () => { throw new Error('own words'); });`,
  'an error in a root hook': `test('a'); after(() => { throw new Error('own words'); });`,
  'an error before any test': `setImmediate(() => { throw new Error('own words'); });`,
  'an error at exit': `test('a'); process.on('exit', () => { throw new Error('own words'); });`,
};

for (const [name, source] of Object.entries(FILE_FAILURES)) {
  test(`${name} is reported with its stack`, async (t) => {
    const host = await start(t, source).done();
    assert.deepEqual(errors(host), ['own words']);
    assert.match(host.of('error')[0].error.stack, /a\.cjs:2:/);
  });
}

test('--test-force-exit ends a file that leaves a handle open', async (t) => {
  const nodeArgs = ['--expose-internals', '--test-force-exit'];
  const source = `test('a', () => { setInterval(() => {}, 1000); });`;
  const host = await start(t, source, { nodeArgs }).done();
  assert.deepEqual([...results(host), ...errors(host)], ['passed: a']);
});

test('a Node of an unknown version runs the file through the public API', async (t) => {
  const app = project(t, {
    'future.cjs': `Object.defineProperty(process.versions, 'node', { value: '99.0.0' });`,
    'a.cjs': `${HEAD}describe('s', () => { it('a'); it('b', () => { throw new Error('no'); }); });`,
  });
  const host = await startIn(t, app, { nodeArgs: ['--require', './future.cjs'] }).done();
  assert.match(host.of('log')[0].text, /newer than perch knows/);
  assert.deepEqual(results(host), ['passed: s > a', 'failed: s > b']);
  assert.equal(host.of('result')[1].errors[0].message, 'no');
});
