import assert from 'node:assert/strict';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { gate, project } from '../support/index.mjs';
import {
  assertLargeMessagesAreCut,
  LARGE_ERROR,
  largeMessages,
  TOO_MANY,
} from '../support/large-messages.mjs';

const MARK = `const mark = (text) => require('fs').appendFileSync('../ran', text + ' ');`;
const messagesOf = (run, file) =>
  run.lastRuns[file].errors.map(({ message }) => message).join('\n');

test('reports results, output, diffs and the failures of no single test', async (t) => {
  const app = jestProject(t, {
    'a.test.js': `const assert = require('assert');
      test('talks', () => console.log('hello'));
      test('differs', () => expect({ a: 1, b: 2 }).toEqual({ a: 2, b: expect.any(Number) }));
      test('asserts', () => assert.strictEqual(1, 2));
      test('counts', () => { expect.assertions(1); });
      test('calls back', (done) => void setImmediate(done));
      test('waits for ever', () => new Promise(() => {}), 10);
      test.failing('should fail', () => { throw new Error('as it should'); });
      test.skip('skips', () => {});
      test.todo('waits');
      describe('suite', () => {
        beforeAll(() => { throw new Error('no setup'); });
        afterAll(() => { throw new Error('no teardown'); });
        test('inside', () => {});
      });`,
    'concurrent.test.js': `let go; const first = new Promise((resolve) => (go = resolve));
      test.concurrent('one', async () => { await first; console.log('from one'); });
      test.concurrent('two', async () => { console.log('from two'); go(); });`,
    'retry.test.js': `jest.retryTimes(2); let tries = 0;
      test('retries', () => expect(++tries).toBe(2));
      test('gives up', () => expect(1).toBe(2));`,
    'only.test.js': `test('left out', () => { throw 1; }); test.only('marked', () => {});`,
    'absent.test.js': `require('./nowhere');`,
    'empty.test.js': '',
    'exit.test.js': `test('exits', () => process.exit(0)); test('never', () => {});`,
  });
  const run = await app.run(['--jobs', '1']);
  assert.equal(run.code, 1);
  assert.deepEqual(run.files['a.test.js'].tests, [
    'failed: asserts',
    'failed: counts',
    'failed: differs',
    'failed: suite > inside',
    'failed: waits for ever',
    'passed: calls back',
    'passed: should fail',
    'passed: talks',
    'skipped: skips',
    'todo: waits',
  ]);
  assert.match(run.test('talks').output, /hello/);
  assert.match(run.test('one').output, /from one/);
  assert.doesNotMatch(run.test('one').output, /from two/);
  const [{ diff, line }] = run.test('differs').errors;
  assert.match(diff, /^- +"a": 2,\n\+ +"a": 1,$/m);
  assert.equal(line, 3);
  assert.equal(run.test('asserts').errors[0].diff, '- 2\n+ 1');
  assert.equal(run.test('gives up').errors[0].diff, '- 2\n+ 1');
  assert.match(run.test('waits for ever').errors[0].message, /^Exceeded timeout of 10 ms/);
  assert.equal(run.test('inside').errors[0].hook, 'before all');
  assert.deepEqual(run.files['retry.test.js'].tests, ['failed: gives up', 'passed: retries']);
  assert.equal(run.test('retries').attempts, 2);
  assert.equal(run.statuses.marked, 'passed');
  assert.notEqual(run.statuses['left out'], 'failed');
  assert.match(messagesOf(run, 'a.test.js'), /no teardown/);
  assert.match(messagesOf(run, 'absent.test.js'), /nowhere/);
  assert.match(messagesOf(run, 'empty.test.js'), /at least one test/);
  assert.match(run.test('exits').errors[0].message, /process\.exit\(0\)/);
});

test('selects exactly the scoped tests, and updates no snapshots but theirs', async (t) => {
  const source = (value) => `${MARK}
    describe('other', () => { beforeAll(() => mark('hook')); test('sumab x', () => mark('plain')); });
    test('sum(a+b) [x]', () => mark('odd'));
    test('SUM(A+B) [X]', () => mark('upper'));
    test('twin', () => mark('first')); test('twin', () => mark('second'));
    test.each([1, 2])('row', (n) => mark('row' + n));
    test('hinted', () => expect('kept ${value}').toMatchSnapshot('hint'));
    test('snap', () => expect('early').toMatchSnapshot());
    test('snap', () => expect('late ${value}').toMatchSnapshot());`;
  const app = jestProject(t, { 'a.test.js': source('old') });
  const snapshots = '__snapshots__/a.test.js.snap';
  assert.equal((await app.run([], { env: { CI: 'true' } })).statuses.hinted, 'failed');
  assert.ok(!app.exists(snapshots));
  const all = await app.run();
  assert.equal(all.code, 0, all.messages);

  const ids = ['sum(a+b) [x]', 'twin', 'row', 'snap'].map((title) => all.test(title).id);
  app.write({ '../ran': null, 'a.test.js': source('new') });
  const scoped = await app.run(['--update', '--scope', ids.join()]);
  assert.equal(scoped.code, 0, scoped.messages);
  assert.equal(app.read('../ran'), 'odd second row2 ');
  assert.match(app.read(snapshots), /kept old[^]*snap 1.*early[^]*snap 2.*late new/);
});

test('an obsolete snapshot fails a whole run, until an update removes it', async (t) => {
  const kept = `test('one', () => {}); test('two', () => expect(2).toMatchSnapshot('hint'));`;
  const app = jestProject(t, {
    'a.test.js': `${kept} test('gone', () => expect(3).toMatchSnapshot());`,
  });
  assert.equal((await app.run()).code, 0);
  app.write('a.test.js', kept);
  const whole = await app.run();
  assert.equal(whole.code, 1);
  assert.match(messagesOf(whole, 'a.test.js'), /No test took[^]*gone 1/);
  assert.equal((await app.run(['--update'])).code, 0);
  assert.equal((await app.run(['--grep', 'one'])).code, 0);
  assert.equal((await app.run()).code, 0);
});

test('the snapshot file of a deleted test file fails, until an update removes it', async (t) => {
  const app = jestProject(t, {
    'a.test.js': `test('passes', () => {});`,
    'b.test.js': `test('gone', () => expect(1).toMatchSnapshot());`,
  });
  assert.equal((await app.run()).code, 0);
  app.remove('b.test.js');
  const run = await app.run();
  assert.equal(run.code, 1);
  assert.match(messagesOf(run, '__snapshots__/b.test.js.snap'), /There is no b\.test\.js/);
  assert.equal((await app.run(['--runner-arg=--testPathIgnorePatterns=b.test'])).code, 0);
  assert.equal((await app.run(['--update'])).code, 0);
  assert.equal((await app.run()).code, 0);
});

test('a snapshot that differs fails its file, even if its test passes', async (t) => {
  const source = (value) => `test('hides', () => {
    expect(${value}).toMatchSnapshot();
    expect.getState().suppressedErrors.length = 0;
  });`;
  const app = jestProject(t, { 'a.test.js': source(1) });
  assert.equal((await app.run()).code, 0);
  app.write('a.test.js', source(2));
  const run = await app.run();
  assert.deepEqual([run.code, run.statuses], [1, { hides: 'passed' }]);
});

test('a file that sets the exit code fails, where Jest runs in band', async (t) => {
  const app = jestProject(t, {
    'a.test.js': `test('a', () => {}); afterAll(() => { process.exitCode = 1; });`,
    'b.test.js': `test('b', () => {});`,
  });
  const inBand = await app.run(['--runner-arg=--runInBand']);
  assert.equal(inBand.code, 1);
  assert.match(messagesOf(inBand, 'a.test.js'), /exit code was set to 1/);
  assert.equal(messagesOf(inBand, 'b.test.js'), '');
  assert.equal((await app.run(['--runner-arg=--maxWorkers=2'])).code, 0);
});

test('under a memory limit Jest runs in band only when told to', async (t) => {
  const app = jestProject(
    t,
    { 'a.test.js': `test('a', () => { process.exitCode = 1; });` },
    { config: { transform: {}, maxWorkers: 1, workerIdleMemoryLimit: '1GB' } },
  );
  assert.equal((await app.run()).code, 0);
  assert.equal((await app.run(['--runner-arg=--runInBand'])).code, 1);
});

test('a global teardown that sets an exit code or leaves a rejection fails the run', async (t) => {
  const app = jestProject(
    t,
    {
      'down.js': `module.exports = () => { process.exitCode = 3; };`,
      'a.test.js': `test('passes', () => {});`,
    },
    { config: { transform: {}, globalTeardown: './down.js' } },
  );
  const run = await app.run();
  assert.deepEqual([run.code, run.statuses], [1, { passes: 'passed' }]);
  app.write('down.js', `module.exports = () => { void Promise.reject(new Error('unheard')); };`);
  assert.equal((await app.run()).code, 1);
});

test('follows the config: projects, environments, transforms, setup, mocks and flags', async (t) => {
  const files = { testMatch: ['**/both.test.js'] };
  const config = {
    globalSetup: './up.js',
    globalTeardown: './down.js',
    projects: [
      { ...files, displayName: 'own', testEnvironment: './environment.js' },
      { ...files, displayName: 'set up', setupFilesAfterEnv: ['./setup.js'] },
      {
        displayName: 'foreign',
        testMatch: ['**/*.txt'],
        moduleFileExtensions: ['js', 'txt'],
        runner: './runner.js',
      },
      { displayName: 'unasked', testMatch: ['**/never.test.js'] },
    ],
  };
  const app = jestProject(
    t,
    {
      'up.js': `${MARK} module.exports = () => { mark('up'); process.env.PORT = '81'; globalThis.last = 'down'; };`,
      'down.js': `${MARK} module.exports = () => mark(globalThis.last);`,
      'environment.js': `module.exports = class extends require('jest-environment-node').TestEnvironment {
        handleTestEvent(event) { if (event.name === 'test_start') this.global.via = 'own'; }
      };`,
      'runner.js': `module.exports = class {
        async runTests([test], watcher, onStart, onResult) {
          const result = { ancestorTitles: [], title: 'spelling', status: 'passed', failureMessages: [] };
          await onResult(test, { testFilePath: test.path, numFailingTests: 0, testResults: [result] });
        }
      };`,
      'setup.js': `globalThis.via = 'setup';`,
      'a.js': `module.exports = 'real';`,
      '__mocks__/a.js': `module.exports = 'mock';`,
      'both.test.js': `const a = require('./a');
        jest.mock('./a');
        test(via(), () => expect([a, process.env.PORT, process.env.NODE_ENV]).toEqual(['mock', '81', 'test']));
        test('has a hook', () => expect(globalThis.via).toMatch(/own|setup/));
        function via() { return globalThis.via ?? 'plain'; }`,
      'never.test.js': `test('never', () => { throw 1; });`,
      'words.txt': '',
    },
    { config, script: 'jest --ignoreProjects unasked', link: ['jest-environment-node'] },
  );
  const run = await app.run();
  assert.deepEqual(run.counts, { passed: 5, exitCode: 0 }, run.messages);
  assert.deepEqual(Object.keys(run.statuses).sort(), ['has a hook', 'plain', 'setup', 'spelling']);
  assert.equal(app.read('../ran'), 'up down ');
});

test('a watch kills a test that spins, but not one that computes past its timeout', async (t) => {
  const app = jestProject(t, {
    'spin.test.js': `test('spins', () => { for (;;); }, 10);`,
    'slow.test.js': `test('computes', () => { for (const end = Date.now() + 100; Date.now() < end; ); }, 10);`,
  });
  const session = await app.watch();
  assert.deepEqual(session.statuses, { spins: 'failed', computes: 'passed' });
  await session.stop();
  await app.noProcesses();
});

test('an interrupted run tears down its suite, and globally', async (t) => {
  const held = await gate(t);
  const wait = held.wait.replace("import('node:net')", "Promise.resolve(require('node:net'))");
  const app = jestProject(
    t,
    {
      'down.js': `${MARK} module.exports = () => mark('global');`,
      'a.test.js': `${MARK} afterAll(() => mark('suite'));
        test('held', async () => { ${wait} });
        test('later', () => mark('later'));`,
    },
    { config: { transform: {}, globalTeardown: './down.js' } },
  );
  const perch = app.start(['run', '--timeout', '0']);
  await held.reached();
  await perch.stop('SIGINT');
  assert.notEqual(perch.code, 0);
  assert.equal(app.read('../ran'), 'suite global ');
});

test('says why Jest cannot start', async (t) => {
  const tests = { 'a.test.js': `test('passes', () => {});` };
  const manifest = { 'package.json': { scripts: { test: 'jest' } } };
  const old = {
    'node_modules/jest/package.json': { version: '27.5.1' },
    'node_modules/jest-cli/package.json': { version: '27.5.1' },
    'node_modules/@jest/core/package.json': {},
  };
  const setup = { 'up.js': `module.exports = () => { throw new Error('no database'); };` };
  const cases = [
    [project(t, { ...tests, ...manifest }), /need jest, which is not in node_modules/],
    [project(t, { ...tests, ...manifest, ...old }), /Jest 27\.5\.1 is too old/],
    [jestProject(t, tests, { config: { preset: 'nowhere' } }), /Preset nowhere not found/],
    [jestProject(t, tests, { script: 'jest --nonsense' }), /nonsense/],
    [
      jestProject(t, { ...tests, ...setup }, { config: { transform: {}, globalSetup: './up.js' } }),
      /no database/,
    ],
  ];
  for (const [app, expected] of cases) {
    const { code, output } = await app.perch(['run', '--runner', 'jest']);
    assert.notEqual(code, 0);
    assert.match(output, expected);
  }
});

test('a diff with a paragraph after it is the failure, whole', async (t) => {
  const app = jestProject(t, {
    'a.test.js': `const nested = (last) => [[[...Array(40).keys()].map((n) => [n, [n % 2 && last]])]];
      test('waits for', () => {
        try {
          expect(nested(1)).toEqual(nested(2));
        } catch (error) {
          error.message += '\\n\\nIgnored nodes: comments, script, style';
          throw error;
        }
      }, 500);
      test('differs in an empty line', () => expect('a\\n\\nb').toBe('a\\nb'));`,
  });
  const run = await app.run();
  assert.deepEqual(run.counts, { failed: 2, exitCode: 1 });
  const [{ message, line }] = run.test('waits for').errors;
  assert.match(message, /^expect\(received\)\.toEqual[^]*\n\nIgnored nodes/);
  assert.equal(line, 4);
  assert.equal(run.test('differs in an empty line').errors[0].diff, '  a\n+ \n  b');
});

test('output, titles and errors too long for a message are cut', async (t) => {
  const failsOften = `describe('hooks', () => {
    for (let n = 0; n < ${TOO_MANY}; n++) afterEach(() => { throw ${LARGE_ERROR}; });
    it('chosen: fails often', () => {});
  });`;
  await assertLargeMessagesAreCut(jestProject(t, largeMessages('', failsOften)));
});

test('a worker that dies as it starts is tried twice, and fails every file', async (t) => {
  const files = Object.fromEntries(
    [...'abcd'].map((name) => [`${name}.test.js`, `it('a', () => {});`]),
  );
  const dies = `require('fs').appendFileSync('../starts', 'start '); process.kill(process.pid, 9);`;
  const config = { transform: {}, testEnvironment: './dies.js' };
  const app = jestProject(t, { ...files, 'dies.js': dies }, { config });
  const run = await app.run(['--jobs', '1']);
  assert.equal(run.messages.match(/Jest's process was ended by SIGKILL/g).length, 4);
  assert.equal(app.read('../starts'), 'start '.repeat(2));
});
