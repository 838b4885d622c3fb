// The options that change how the built-in runner goes through its tests.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';

const run = (t, source, args, options) => project(t, { 'a.test.js': source }).run(args, options);
const LOG = `import fs from 'node:fs'; const log = (word) => fs.appendFileSync('log', word + ' ');\n`;

test('--retries keeps the error of every attempt, and a late pass is flaky', async (t) => {
  const result = await run(
    t,
    `let n = 0;
     it('mends', () => { if (++n < 3) throw new Error('attempt ' + n); });
     it('stays', () => { throw new Error('always'); });`,
    ['--retries', '2'],
  );
  const { status, flaky, attempts, errors } = result.test('mends');
  assert.deepEqual([status, flaky, attempts], ['passed', true, 3]);
  assert.deepEqual(
    errors.map(({ message }) => message),
    ['attempt 1', 'attempt 2'],
  );
  assert.equal(result.test('stays').errors.length, 3);
});

test('--repeat runs a test with its hooks until it has passed that often, or failed', async (t) => {
  const app = project(t, {
    'a.test.js': `${LOG}let n = 0; beforeEach(() => log('-'));
      it('holds', () => log('a'));
      it('breaks', () => { log('b'); if (++n === 2) throw new Error('second'); });`,
  });
  const result = await app.run(['--repeat', '3']);
  assert.deepEqual(result.statuses, { holds: 'passed', breaks: 'failed' });
  assert.equal(result.test('holds').flaky, false);
  assert.equal(app.read('log'), '- a - a - a - b - b ');
});

test('a seed gives one order, which a narrower scope keeps', async (t) => {
  const app = project(t, { 'a.test.js': `for (const c of 'abcdefghijkl') it(c, () => {});` });
  const order = async (...args) => Object.keys((await app.run(args)).statuses).join('');
  const first = await order('--shuffle=1');
  assert.equal([...first].sort().join(''), 'abcdefghijkl');
  assert.notEqual(await order('--shuffle=2'), first);
  assert.equal(await order('--shuffle=1', '--grep', '[a-f]'), first.replace(/[g-l]/g, ''));
});

test('--bail stops at the first failure, after the teardown', async (t) => {
  const app = project(t, {
    'a.test.js': `${LOG}after(() => log('after'));
      it('fails', () => { throw new Error('no'); }); it('next', () => log('next'));`,
  });
  assert.equal((await app.run(['--bail'])).code, 1);
  assert.equal(app.read('log'), 'after ');
});

test('--trace shows the frames of Node and perch', async (t) => {
  const source = `it('a', () => { throw new Error('no'); });`;
  assert.match((await run(t, source, ['--trace'])).errors[0].stack, /builtin\.cjs[^]*node:/);
});

test('only is an error at its line under CI, unless it is allowed', async (t) => {
  const source = `it('a', () => {});\nit.only('b', () => {});`;
  const env = { CI: 'true' };
  const result = await run(t, source, [], { env });
  assert.deepEqual([result.code, result.errors[0].line], [1, 2]);
  assert.match(result.messages, /"b" is marked \.only/);
  assert.equal((await run(t, source, ['--no-forbid-only'], { env })).code, 0);
});

test('a failed hook names its suite and test, and may be waived', async (t) => {
  const app = project(t, {
    'a.test.js': `describe('cart', () => { beforeEach((done) => setTimeout(done, 500)).timeout(1); it('adds', () => {}); });
      describe('next', () => it('runs', () => {}));`,
  });
  const { code, stdout } = await app.perch(['run']);
  assert.equal(code, 1);
  assert.match(stdout, /"before each" hook for "adds" in "cart"[^]*Timeout of 1ms/);
  assert.equal((await app.run(['--no-fail-on-hook'])).code, 0);
});

test("mocha's functions can be imported, and the rest of it is the project's own", async (t) => {
  const { statuses } = await project(t, {
    'node_modules/mocha/index.js': `module.exports = class { static reporters = 'real'; };`,
    'a.test.ts': `import { describe, it } from 'mocha'; describe('esm', () => it('runs', () => {}));`,
    'b.test.cjs': `const Mocha = require('mocha');
      Mocha.it('cjs', () => require('assert').deepEqual([Mocha.reporters, new Mocha().constructor.reporters], ['real', 'real']));`,
  }).run();
  assert.deepEqual(statuses, { 'esm > runs': 'passed', cjs: 'passed' });
});

test('global setup and fixtures run once around all files, and pass on variables', async (t) => {
  const check = `${LOG}it('sees', () => log(process.env.FROM_FIXTURE + process.env.FROM_FILE));`;
  const app = project(t, {
    '.mocharc.json': { require: './fixtures.js', spec: '*.test.js' },
    'fixtures.js': `${LOG}export function mochaGlobalSetup() { this.word = 'down'; process.env.FROM_FIXTURE = 'a'; log('up'); }
      export async function mochaGlobalTeardown() { log(this.word); }`,
    'global.ts': `${LOG}export default async (): Promise<unknown> => { process.env.FROM_FILE = 'b'; log('done'); return () => log('undone'); };`,
    'a.test.js': check,
    'b.test.js': check,
  });
  const { code, output } = await app.run(['--global-setup', 'global.ts']);
  assert.equal(code, 0, output);
  assert.equal(app.read('log'), 'done up ab ab down undone ');
});

const BROKEN_SETUPS = {
  'that throws': [`export default () => { throw new Error('own words'); };`, /own words/],
  'whose teardown throws': [
    `export const teardown = () => { throw new Error('own words'); };`,
    /own words/,
  ],
  'that never ends': [`export default () => new Promise(() => {});`, /never ended/],
  'that exports nothing': [`export {};`, /exports nothing to run/],
};

for (const [name, [source, message]] of Object.entries(BROKEN_SETUPS)) {
  test(`a global setup ${name} fails the run`, async (t) => {
    const app = project(t, { 'global.js': source, 'a.test.js': `it('a', () => {});` });
    const { code, output } = await app.perch(['run', '--global-setup', 'global.js']);
    assert.match(output, message);
    assert.notEqual(code, 0);
  });
}

const SHARING = {
  'a.test.ts': `${LOG}globalThis.shared = 1; before(() => log('before')); after(() => log('after'));
    beforeEach(() => log('-'));
    describe('a', () => it('first', () => { log('a'); console.log('from a'); }));`,
  'b.test.ts': `${LOG}type T = 1;
    describe('b', () => { it('second', () => { log('b' + shared); console.log('from b'); }); });
    it('root', () => { log('root'); throw new Error('no'); });`,
};

test('a global that another file sets leads to the advice to share a process', async (t) => {
  assert.match(
    (await project(t, SHARING).run()).messages,
    /shared is not defined\n.*--isolation none/,
  );
});

test('--isolation none runs all files under one root, as Mocha does', async (t) => {
  const app = project(t, {
    ...SHARING,
    'broken.test.ts': `it('lost', () => {}); throw new Error('load');`,
  });
  const result = await app.run(['--isolation', 'none']);
  assert.equal(app.read('log'), 'before - root - a - b1 after ');
  assert.deepEqual(
    result
      .of('test')
      .map(({ file, status, output, errors }) => [file, status, output, errors[0]?.line])
      .sort(),
    [
      ['a.test.ts', 'passed', 'from a\n', undefined],
      ['b.test.ts', 'failed', '', 4],
      ['b.test.ts', 'passed', 'from b\n', undefined],
    ],
  );
  assert.equal(result.lastRuns['broken.test.ts'].errors[0].message, 'load');

  app.remove('log');
  await app.run(['--isolation', 'none', '--grep', 'second']);
  assert.equal(app.read('log'), 'before - b1 after ');
});
