// What decides Jest's own exit code, each checked against Jest.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { assertBothEnd, runScript, setScript } from '../support/own-runner.mjs';

const PASSES = `test('passes', () => {});`;
const marking = (name) =>
  `test('${name}', () => require('fs').appendFileSync('../ran', '${name} '));`;
const markingFiles = (names) =>
  Object.fromEntries([...names].map((name) => [`${name}.test.js`, marking(name)]));

/** The files that the script runs, and then those that perch does. */
async function ranByBoth(app) {
  await runScript(app);
  const own = app.read('../ran');
  app.remove('../ran');
  assert.equal((await app.run()).code, 0);
  const perchs = app.read('../ran');
  app.remove('../ran');
  return [own, perchs];
}

for (const coverageProvider of ['babel', 'v8']) {
  test(`an unmet threshold fails a whole run, with the numbers of ${coverageProvider}`, async (t) => {
    const files = {
      'src/sign.js': `module.exports = (n) => {\n  if (n < 0) {\n    return -1;\n  }\n  if (n > 0) {\n    return 1;\n  }\n  return 0;\n};\n`,
      'src/unused.js': `module.exports = () => 1;\n`,
      'a.test.js': `test('a', () => expect(require('./src/sign')(-5)).toBe(-1));`,
      'b.test.js': `test('b', () => expect(require('./src/sign')(5)).toBe(1));`,
    };
    const config = {
      transform: {},
      coverageProvider,
      collectCoverageFrom: ['src/*.js'],
      coverageReporters: ['json-summary'],
      coverageThreshold: { global: { lines: 95 } },
    };
    const app = jestProject(t, files, { config, script: 'jest --coverage -i' });
    const part = await app.run(['a.test.js']);
    assert.deepEqual([part.code, app.exists('coverage')], [0, false]);

    const own = await runScript(app);
    const summary = JSON.parse(app.read('coverage/coverage-summary.json'));
    app.remove('coverage');
    const run = await app.perch(['run']);
    assert.deepEqual([own.code, run.code], [1, 1]);
    const [complaint] = /Jest: .*threshold.*/.exec(own.output);
    assert.ok(run.output.includes(complaint), run.output);
    assert.deepEqual(JSON.parse(app.read('coverage/coverage-summary.json')), summary);

    app.edit('jest.config.js', '95', '50');
    assert.equal((await app.run()).code, 0);
  });
}

test('a reporter or a results processor can fail a run', async (t) => {
  const files = {
    'a.test.js': `test('warns', () => console.warn('careful'));`,
    'b.test.js': PASSES,
    'reporter.js': `module.exports = class {
      constructor(config, options) { this.how = process.env.HOW; this.options = options; }
      onTestResult(test, result) { this.warning ??= result.console?.find(({ type }) => type === 'warn'); }
      onRunComplete(contexts, { numPassedTests }) {
        if (this.how === 'code' && numPassedTests === 2) process.exitCode = 1;
        if (this.how === 'exit') process.exit(0);
      }
      getLastError() { return this.how === 'error' && new Error(this.options.word + this.warning.message); }
    };`,
    'processor.js': `module.exports = (all) => ({ ...all, success: all.success && process.env.HOW !== 'process' });`,
  };
  const config = {
    transform: {},
    reporters: ['default', ['./reporter.js', { word: 'Heard: ' }]],
    testResultsProcessor: './processor.js',
  };
  const app = jestProject(t, files, { config, script: 'jest -i' });
  assert.match((await assertBothEnd(app, 1, { env: { HOW: 'error' } })).output, /Heard: careful/);
  await assertBothEnd(app, 1, { env: { HOW: 'code' } });
  await assertBothEnd(app, 1, { env: { HOW: 'process' } });
  await assertBothEnd(app, 0, { env: { HOW: 'exit' } });
});

test("the script's flags refuse or write snapshots, in CI or not", async (t) => {
  const files = { 'a.test.js': `test('snaps', () => expect(1).toMatchSnapshot());` };
  const app = jestProject(t, files, { script: 'jest --ci' });
  await assertBothEnd(app, 1);
  assert.ok(!app.exists('__snapshots__'));
  setScript(app, 'jest -u');
  assert.equal((await app.run([], { env: { CI: 'true' } })).code, 0);
  app.edit('a.test.js', 'expect(1)', 'expect(2)');
  await assertBothEnd(app, 0, { env: { CI: 'true' } });
});

test('no test file passes only with passWithNoTests', async (t) => {
  const app = jestProject(t, {});
  await assertBothEnd(app, 1);
  setScript(app, 'jest --passWithNoTests');
  await assertBothEnd(app, 0);
  assert.equal((await app.run(['typo'])).code, 1);
});

test('--shard, --onlyChanged and a sequencer choose and order the files', async (t) => {
  const app = jestProject(t, {
    ...markingFiles('abcd'),
    '.gitignore': 'node_modules',
    'backwards.js': `module.exports = class {
      sort(tests) { return tests.filter(({ path }) => !path.endsWith('b.test.js')).sort((x, y) => (x.path < y.path ? 1 : -1)); }
      cacheResults() {}
    };`,
  });
  setScript(app, 'jest -i --testSequencer ./backwards.js');
  assert.deepEqual(await ranByBoth(app), ['d c a ', 'd c a ']);
  setScript(app, 'jest -i --shard=2/4');
  const [own, perchs] = await ranByBoth(app);
  assert.deepEqual([perchs, own.length], [own, 2]);
  setScript(app, 'jest --onlyChanged');
  app.commit();
  await assertBothEnd(app, 0);
  app.write('c.test.js', `${marking('c')}\n`);
  assert.deepEqual(await ranByBoth(app), ['c ', 'c ']);
});

test('a test that computes far past its timeout passes', async (t) => {
  const files = {
    'a.test.js': `test('computes', () => { for (const end = Date.now() + 4500; Date.now() < end; ) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100); });`,
  };
  const app = jestProject(t, files, { script: 'jest --testTimeout=500' });
  const [own, run] = await Promise.all([runScript(app), app.run()]);
  assert.deepEqual([own.code, run.code], [0, 0]);
});
