// --plan
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { project } from '../support/index.mjs';
import { vitestProject } from '../support/vitest.mjs';

const CART = `describe('cart', () => {
  it('adds', () => {});
  it('pays [SHOP-2]', () => {});
  it('breaks', () => { throw new Error('no'); });
});`;
const PLANNED = { 'cart > adds': 'passed', 'cart > pays [SHOP-2]': 'passed' };
const importing = (module) => `import { describe, it } from '${module}';\n${CART}`;

const RUNNERS = {
  builtin: [(t) => project(t, { 'a.test.js': CART }), 'a.test.js > cart > adds'],
  node: [(t) => project(t, { 'a.test.mjs': importing('node:test') }), 'a.test.mjs > cart > adds'],
  vitest: [
    (t) => vitestProject(t, { 'a.test.js': importing('vitest') }),
    'a.test.js > cart > adds',
  ],
  jest: [(t) => jestProject(t, { 'a.test.js': CART }), 'a.test.js > cart adds'],
};

for (const [runner, [make, key]] of Object.entries(RUNNERS)) {
  test(`a plan selects by key and by id, and names the rest: ${runner}`, async (t) => {
    const app = make(t);
    app.write('plan.txt', `\uFEFF${key}\r\nSHOP-2\r\nSHOP-9\r\n`);
    const run = await app.run(['--plan', 'plan.txt']);
    assert.deepEqual(run.statuses, PLANNED);
    assert.deepEqual(run.counts, { passed: 2, exitCode: 0 });
    assert.equal(run.of('file')[0].runner, runner);
    assert.match(run.stderr, /No test matches these entries of the plan:\s+SHOP-9\n$/);
  });
}

test('a plan that matches nothing fails, and one that cannot be read is an error', async (t) => {
  const app = project(t, { 'a.test.js': CART, 'plan.json': ['SHOP-9'] });
  assert.deepEqual((await app.run(['--plan', 'plan.json'])).counts, { exitCode: 1 });

  // What was remembered of the file must not hide a new test.
  app.write('a.test.js', `it('SHOP-9 is new', () => {});`);
  assert.deepEqual((await app.run(['--plan', 'plan.json'])).counts, { passed: 1, exitCode: 0 });

  const missing = await app.run(['--plan', 'gone.txt']);
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /the plan cannot be read: .*gone\.txt/);
});

test('shards of a plan run each planned test once, and one may have none', async (t) => {
  const app = project(t, {
    'a.test.js': CART,
    'b.test.js': `it('SHOP-3 ships', () => {}); it('is not planned', () => {});`,
    'plan.json': ['SHOP-2', 'SHOP-3'],
  });
  const shard = (part) => app.run(['--plan', 'plan.json', '--shard', part]);
  const [first, second] = [await shard('1/2'), await shard('2/2')];
  assert.deepEqual([first.statuses, first.code], [{ 'cart > pays [SHOP-2]': 'passed' }, 0]);
  assert.deepEqual([second.statuses, second.code], [{ 'SHOP-3 ships': 'passed' }, 0]);
  assert.equal(first.stderr + second.stderr, '', "no shard names another's entries");

  app.write('plan.json', ['SHOP-2']);
  assert.deepEqual((await shard('2/2')).counts, { exitCode: 0 });
});

test('under --cached, a planned part of a file is never taken for a pass of all of it', async (t) => {
  const app = project(t, { 'a.test.js': CART, 'plan.json': ['SHOP-2'] });
  const planned = await app.run(['--cached', '--plan', 'plan.json']);
  assert.deepEqual(planned.counts, { passed: 1, exitCode: 0 });
  assert.deepEqual((await app.run(['--cached'])).counts, { passed: 2, failed: 1, exitCode: 1 });
});

test('under --cached, a plan takes just its own tests from a recorded pass', async (t) => {
  const app = project(t, {
    'a.test.js': `it('SHOP-3 ships', () => {}); it('is not planned', () => {});`,
    'plan.json': ['SHOP-3'],
  });
  assert.deepEqual((await app.run(['--cached'])).counts, { passed: 2, exitCode: 0 });
  const planned = await app.run(['--cached', '--plan', 'plan.json']);
  assert.deepEqual([planned.statuses, planned.code], [{ 'SHOP-3 ships': 'passed' }, 0]);
  assert.equal(planned.test('SHOP-3 ships').cached, true);
  assert.deepEqual((await app.run(['--cached'])).counts, { passed: 2, exitCode: 0 });
});

test('saving the plan changes what a watch runs and counts', async (t) => {
  const app = project(t, {
    'a.test.js': CART,
    'b.test.js': `it('SHOP-3 ships', () => {});`,
    'plan.json': ['SHOP-2'],
  });
  const session = await app.watch(['--plan', 'plan.json']);
  assert.deepEqual(session.counts, { passed: 1, exitCode: 0 });

  const wider = await session.save({ 'plan.json': ['SHOP-2', 'SHOP-3'] });
  assert.deepEqual(wider.ran, ['b.test.js']);
  assert.deepEqual(wider.counts, { passed: 2, exitCode: 0 });

  const other = await session.save({ 'plan.json': ['a.test.js > cart > breaks'] });
  assert.deepEqual(other.counts, { failed: 1, exitCode: 1 });
  assert.equal((await session.save({ 'plan.json': '["SHOP-2' })).idle.exitCode, 2);
  const mended = await session.save({ 'plan.json': ['SHOP-2'] });
  assert.deepEqual(mended.counts, { passed: 1, exitCode: 0 });
});

test('the screen shows the plan as the scope', async (t) => {
  const app = project(t, { 'a.test.js': CART, 'smoke.txt': 'SHOP-2' });
  const terminal = await app.terminal(['--plan', 'smoke.txt']);
  await terminal.waitFor(/scope: plan smoke\.txt[^]*1 passed[^]*cache: /);
  await terminal.keys('q');
  assert.equal(await terminal.exitCode(), 0);
});

test('a plan with CR line ends is read, and one with a NUL is refused', async (t) => {
  const app = project(t, {
    'a.test.js': `it('a', () => {}); it('b', () => {}); it('c', () => {});`,
    plan: 'a.test.js > a\ra.test.js > b\r',
  });
  assert.deepEqual((await app.run(['--plan', 'plan'])).statuses, { a: 'passed', b: 'passed' });
  app.write('plan', 'a.test.js > a\0\na.test.js > b\n');
  assert.match((await app.run(['--plan', 'plan'])).stderr, /holds a NUL byte/);
});
