import assert from 'node:assert/strict';
import { readdirSync, statSync, utimesSync } from 'node:fs';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';

const expecting = (title, value) => `test('${title}', () => expect(${value}).toBe(1));`;
const exporting = (value) => `module.exports = ${value};`;

test('reruns just the files that a change reaches, as a fresh Jest would run them', async (t) => {
  const config = { transform: {}, moduleNameMapper: { '^@/(.*)': '<rootDir>/lib/$1' } };
  const app = jestProject(
    t,
    {
      'a/index.js': exporting(1),
      'a.test.js': expecting('a', `require('./a')`),
      'data.txt': '1',
      'data.test.js': expecting('data', `+require('fs').readFileSync('data.txt', 'utf8')`),
      'late.test.js': expecting('late', `require('@/late')`),
      'node_modules/library/index.js': exporting(1),
      'library.test.js': expecting('library', `require('library')`),
    },
    { config },
  );
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 3, failed: 1, exitCode: 1 }, session.messages);
  const expectAfter = async (change, statuses) => {
    const log = await session.change(
      typeof change === 'function' ? change : () => app.write(change),
    );
    assert.deepEqual(log.statuses, statuses, log.messages);
  };

  await expectAfter({ 'lib/late.js': exporting(1) }, { late: 'passed' });
  await expectAfter({ 'data.txt': '2' }, { data: 'failed' });
  const keepingTime = (value) => () => {
    app.write('a/index.js', exporting(value));
    utimesSync(app.path('a/index.js'), 1000, 1000);
    assert.equal(statSync(app.path('a/index.js')).mtimeMs, 1e6);
  };
  await expectAfter(keepingTime(2), { a: 'failed' });
  await expectAfter(keepingTime(1), { a: 'passed' });
  await expectAfter({ 'a.js': exporting(2) }, { a: 'failed' });
  await expectAfter({ 'a.js': null }, { a: 'passed' });
  await expectAfter(() => app.rename('lib', 'elsewhere'), { late: 'failed' });
  // A new folder of mocks concerns every import by name, so other files may run too.
  const mocked = await session.save({ '__mocks__/library.js': exporting(2) });
  assert.equal(mocked.statuses.library, 'failed');
  await expectAfter({ '__mocks__/library.js': exporting(1) }, { library: 'passed' });
  await expectAfter({ 'new.test.js': expecting('new', 1) }, { new: 'passed' });
});

test('sees a change to the config, a transformer, or a file that either loads', async (t) => {
  const app = jestProject(t, {
    'jest.config.js': null,
    'jest.config.mjs': `import value from './value.mjs';
      export default { globals: { value }, transform: { test: './transform.js' }, cache: false };`,
    'value.mjs': 'export default 1;',
    'word.js': exporting(1),
    'transform.js': `const word = require('./word');
      exports.process = (text) => ({ code: text.replace('WORD', word) });`,
    'a.test.js': expecting('config', 'value') + expecting('transform', 'WORD'),
  });
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 2, exitCode: 0 }, session.messages);
  const transformed = await session.save({ 'word.js': exporting(2) });
  assert.deepEqual(transformed.statuses, { config: 'passed', transform: 'failed' });
  const configured = await session.save({ 'value.mjs': 'export default 2;' });
  assert.deepEqual(configured.statuses, { config: 'failed', transform: 'failed' });
});

test('sees a first config file appear', async (t) => {
  const app = jestProject(t, {
    'jest.config.js': null,
    'a.test.js': expecting('a', 'globalThis.value ?? 1'),
  });
  const session = await app.watch();
  assert.deepEqual(session.statuses, { a: 'passed' }, session.messages);
  const after = await session.save({ 'jest.config.js': exporting('{ globals: { value: 2 } }') });
  assert.deepEqual(after.statuses, { a: 'failed' });
});

test('a snapshot file fails for as long as it outlives its test file', async (t) => {
  const source = `test('b', () => expect(1).toMatchSnapshot());`;
  const app = jestProject(t, { 'a.test.js': expecting('a', 1), 'b.test.js': source });
  assert.equal((await app.run()).code, 0);
  const session = await app.watch();
  const countsAfter = async (files) => (await session.save(files)).counts;
  assert.deepEqual(await countsAfter({ 'b.test.js': null }), { passed: 1, failed: 1, exitCode: 1 });
  assert.deepEqual(await countsAfter({ 'b.test.js': source }), { passed: 2, exitCode: 0 });
  assert.equal((await countsAfter({ 'b.test.js': null })).exitCode, 1);
  const snapshots = '__snapshots__/b.test.js.snap';
  assert.deepEqual(await countsAfter({ [snapshots]: null }), { passed: 1, exitCode: 0 });
});

test("Jest's cache is in perch's, which may be deleted, and SIGKILL leaves nothing else", async (t) => {
  const failing = (title) => `test('${title}', () => require('./throws')());`;
  const app = jestProject(
    t,
    {
      'c++/throws.js': `\n\n\n\nmodule.exports = () => { throw new Error('no'); };`,
      'c++/a.test.js': failing('a'),
    },
    { config: {} },
  );
  const session = await app.watch(['--cache-dir', 'c++/cache']);
  assert.equal(session.test('a').errors[0].line, 5);
  app.removeAtOnce('c++/cache');
  const after = await session.save('c++/a.test.js', failing('b'));
  assert.equal(after.test('b').errors[0].line, 5);
  await session.stop('SIGKILL');
  await app.noProcesses();
  assert.deepEqual(readdirSync(app.tmp), []);
});

test("cache clear removes Jest's cache, and nothing of the user's beside it", async (t) => {
  const files = { 'a.test.js': `test('a', () => {});`, 'shared/jest/setup/mine.js': '' };
  const app = jestProject(t, files, { config: {} });
  const flags = ['--cache-dir', 'shared'];
  await app.run(flags);
  assert.match((await app.perch(['cache', 'info', ...flags])).stdout, /[1-9] .* Jest's cache/);
  await app.perch(['cache', 'clear', ...flags]);
  const left = readdirSync(app.path('shared'), { recursive: true });
  assert.deepEqual(left.sort(), ['jest', 'jest/setup', 'jest/setup/mine.js']);
});

test('a cacheDirectory that the config names is used', async (t) => {
  const config = { transform: {}, cacheDirectory: '<rootDir>/own' };
  const app = jestProject(t, { 'a.test.js': expecting('a', 1) }, { config });
  assert.equal((await app.run()).code, 0);
  assert.notDeepEqual(readdirSync(app.path('own')), []);
});

test('a config that is saved just after Jest has read it takes effect', async (t) => {
  const configWith = (value) => exporting(`{ transform: {}, globals: { VALUE: ${value} } }`);
  const app = jestProject(t, {
    'a.test.js': expecting('a', 'VALUE'),
    'saved.txt': configWith(2),
    'jest.config.js': `require('fs').copyFileSync('saved.txt', __filename); ${configWith(1)}`,
  });
  const session = await app.watch();
  assert.deepEqual(session.counts, { failed: 1, exitCode: 1 }, session.messages);
});
