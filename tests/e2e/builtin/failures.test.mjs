import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import {
  assertLargeMessagesAreCut,
  FAILS_EACH_RETRY,
  largeMessages,
} from '../support/large-messages.mjs';

const IMPORT = `import assert from 'node:assert';`;

/** Runs a test file, given as lines. */
function runLines(t, lines, args) {
  return project(t, { 'a.test.ts': lines.join('\n') }).run(args);
}

const errorOf = (run, title) => run.test(title).errors[0];

test('a stack shows the lines of the source, and no frame of perch', async (t) => {
  const app = project(t, {
    'a.ts': `type T = 1;\n\n// note\nexport function fail(): T {\n  throw new Error('no');\n}`,
    'a.test.ts': `import { fail } from './a';\n\nit('fails', () => {\n  fail();\n});
      it('prints', () => console.log(new Error('shown').stack));`,
  });
  const run = await app.run();
  const { file, line, stack } = errorOf(run, 'fails');
  assert.deepEqual([file, line], ['a.ts', 5]);
  assert.match(stack, /a\.ts:5:9\)\n.*a\.test\.ts:4:3\)$/);
  assert.match(run.test('prints').output, /a\.test\.ts:6:/);
  assert.doesNotMatch(run.test('prints').output, /builtin\.cjs/);
});

test('unequal values get a diff, and other failures none', async (t) => {
  const run = await runLines(t, [
    IMPORT,
    `it('objects', () => assert.deepStrictEqual({ b: 2, a: 1 }, { a: 1, b: 3 }));`,
    `it('texts', () => assert.strictEqual('one\\ntwo', 'one\\n2'));`,
    `it('types', () => assert.strictEqual('1', 1));`,
    `it('chai', () => { throw Object.assign(new Error('x'), { showDiff: true, expected: 1, actual: 2 }); });`,
    `it('no diff', () => { throw Object.assign(new Error('x'), { showDiff: false, expected: 1, actual: 2 }); });`,
    `it('ok', () => assert.ok(0, 'own words'));`,
  ]);
  const diffs = run.of('test').map(({ errors }) => errors[0].diff ?? '');
  assert.deepEqual(diffs, [
    '  {\n    a: 1,\n-   b: 3\n+   b: 2\n  }',
    '  one\n- 2\n+ two',
    "- 1\n+ '1'",
    '- 1\n+ 2',
    '',
    '',
  ]);
});

test('assert.ok quotes the call as it was written', async (t) => {
  for (const type of ['module', 'commonjs']) {
    const source = [
      `\ufeff${IMPORT}`,
      `const n: number = 1;`,
      `it('ok', () => {`,
      `  assert.ok((n as number) === ')'.length + 1);`,
      `});`,
      `it('bare', () => assert(!n));`,
      `it('equal', () => assert.equal(0, true));`,
    ].join('\r\n');
    const run = await project(t, { 'package.json': { type }, 'a.test.ts': source }).run();
    const lastLines = run.of('test').map(({ errors }) => errors[0].message.split('\n').at(-1));
    assert.deepEqual(lastLines, [
      `  assert.ok((n as number) === ')'.length + 1)`,
      '  assert(!n)',
      '0 == true',
    ]);
  }
});

test('whatever is thrown gets a message of bounded size', async (t) => {
  const run = await runLines(t, [
    IMPORT,
    `it('cause', () => { throw new Error('outer', { cause: new TypeError('inner') }); });`,
    `it('aggregate', () => Promise.any([Promise.reject(new Error('member'))]));`,
    `it('cycle', () => { const error = new Error('self'); error.cause = error; throw error; });`,
    `it('object', () => { throw { code: 7 }; });`,
    `it('getter', () => { throw { get message() { throw 1; } }; });`,
    `it('huge', () => assert.strictEqual('a\\n'.repeat(1e4), 'b\\n'.repeat(1e4), 'm'.repeat(2e7))).timeout(0);`,
  ]);
  assert.equal(errorOf(run, 'cause').message, 'outer\nCaused by: TypeError: inner');
  assert.match(errorOf(run, 'aggregate').message, /Includes: Error: member/);
  assert.equal(errorOf(run, 'cycle').message, 'self');
  assert.match(errorOf(run, 'object').message, /not an Error: \{ code: 7 \}/);
  assert.match(errorOf(run, 'getter').message, /throws when it is examined/);
  assert.match(errorOf(run, 'huge').message, /more characters/);
  assert.ok(JSON.stringify(errorOf(run, 'huge')).length < 200_000);
});

test('a test that can never settle fails even with no timeout', async (t) => {
  const lines = [
    `it('promise', () => new Promise(() => {}));`,
    `it('done', (done) => {});`,
    `it('next', () => {});`,
  ];
  for (const timeout of ['0', '600000']) {
    const run = await runLines(t, lines, ['--timeout', timeout]);
    assert.deepEqual(run.statuses, { promise: 'failed', done: 'failed', next: 'passed' });
    assert.match(errorOf(run, 'promise').message, /never settled: its promise/);
    assert.match(errorOf(run, 'done').message, /never settled: done\(\)/);
  }
});

test('process.exit fails its test, even if the test catches it', async (t) => {
  const run = await runLines(t, [
    `it('exits', () => { try { process.exit(0); } catch {} });`,
    `it('next', () => {});`,
  ]);
  assert.deepEqual(run.statuses, { exits: 'failed', next: 'passed' });
  assert.match(run.messages, /process\.exit\(0\)/);
  assert.equal(run.code, 1);
});

test('an unhandled rejection fails its test, unless the test listens for it', async (t) => {
  const run = await runLines(t, [
    `it('drops', () => { Promise.reject(new Error('dropped')); });`,
    `it('listens', (done) => { process.once('unhandledRejection', () => done()); Promise.reject(1); });`,
  ]);
  assert.deepEqual(run.statuses, { drops: 'failed', listens: 'passed' });
  assert.match(errorOf(run, 'drops').message, /^dropped\nThis was an unhandled rejection/);
});

test('a required module that listens lets every unhandled rejection pass', async (t) => {
  const app = project(t, {
    'lenient.js': `process.on('unhandledRejection', () => {});`,
    'a.test.ts': `it('drops', () => { Promise.reject(new Error('dropped')); });`,
  });
  const run = await app.run(['--require', './lenient.js']);
  assert.deepEqual(run.statuses, { drops: 'passed' });
  assert.equal(run.code, 0);
});

const FILE_FAILURES = {
  'an error after the last test': [
    `it('a', () => { setTimeout(() => { throw new Error('too late'); }, 20); });`,
    /too late/,
  ],
  'an error in an exit handler': [
    `process.on('exit', () => { throw new Error('at exit'); }); it('a', () => {});`,
    /at exit/,
  ],
  'an error in a describe': [`describe('a', () => { throw new Error('early'); });`, /early/],
  'an exit while loading': [`it('a', () => {}); process.exit(0);`, /process\.exit\(0\)/],
  'an await that never ends': [`it('a', () => {}); await new Promise(() => {});`, /never settled/],
  'a title that is no string': [`it(() => {});`, /title of a test must be a string/],
};

for (const [name, [source, message]] of Object.entries(FILE_FAILURES)) {
  test(`${name} fails the file`, async (t) => {
    const run = await runLines(t, [source]);
    assert.match(run.messages, message);
    assert.equal(run.code, 1);
  });
}

test('a handle that is left open does not hold up the file', async (t) => {
  const run = await runLines(t, [`it('leaks', () => { setInterval(() => {}, 1000); });`]);
  assert.equal(run.code, 0);
});

test('the tdd interface works with a root hook plugin and a setup file', async (t) => {
  const run = await project(t, {
    '.mocharc.json': { ui: 'tdd', require: ['./plugin.ts'], file: ['./setup.cjs'] },
    'plugin.ts': `export const mochaHooks = async () => ({ beforeAll() { this.seen = ['plugin']; } });`,
    'setup.cjs': `setup(function () { this.seen.push('setup'); });`,
    'test/a.js': `suite('a', () => test('b', function () { console.log(this.seen.join()); }));`,
  }).run();
  assert.equal(run.test('b').output, 'plugin,setup\n');
});

test('output, titles and errors too long for a message are cut', async (t) => {
  await assertLargeMessagesAreCut(project(t, largeMessages('', FAILS_EACH_RETRY)));
});
