import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';

const SUITE = {
  'src/sign.js': `export function sign(n) {\n  if (n < 0) return -1;\n  return n > 0 ? 1 : 0;\n}\n`,
  'src/unused.js': 'export const unused = () => 1;\n',
  'a.test.js': `import assert from 'node:assert'; import { sign } from './src/sign.js';
    describe('sign', () => {
      it('twin', () => assert.equal(sign(-2), -1));
      it('twin', () => assert.strictEqual(sign(2), 2));
      it.skip('later', () => {});
    });`,
  'b.test.js': `import { sign } from './src/sign.js';
    describe('hooked', () => {
      it('prints', () => console.log(sign(0)));
      after(() => { throw new Error('hook'); });
    });`,
  'c.test.js': `throw new Error('load');`,
};

const GREEN = {
  'a.test.js': `it('one', () => {});`,
  'b.test.js': `it('two', () => {});`,
  'c.test.js': `it('three', () => {});`,
};

/** Runs each shard, and returns the names of their events files. */
async function runShards(app, total, args = []) {
  const names = [];
  for (let index = 1; index <= total; index++) {
    const run = await app.run([`--shard=${index}/${total}`, ...args]);
    names.push(`../${index}-of-${total}.jsonl`);
    app.write(names.at(-1), run.stdout);
  }
  return names;
}

const merge = (app, ...args) => app.perch(['merge', '--reporter', 'events', ...args]);

function outcomeOf(run) {
  const sorted = (kind, key) =>
    run
      .of(kind)
      .map((event) => ({ ...event, durationMs: 0, reason: '' }))
      .sort((a, b) => a[key].localeCompare(b[key]));
  const [tests, files] = [sorted('test', 'id'), sorted('file', 'file')];
  return { code: run.code, idle: run.idle, tests, files, coverage: sorted('coverage', 'path') };
}

test('1 to 7 shards merge to the results and coverage of a whole run', async (t) => {
  const app = project(t, SUITE);
  const whole = outcomeOf(await app.run(['--coverage']));
  assert.deepEqual([whole.code, whole.tests.length, whole.coverage.length], [1, 4, 2]);
  for (let total = 1; total <= 7; total++) {
    const names = await runShards(app, total, ['--coverage', '--coverage-reporter=json']);
    assert.deepEqual(outcomeOf(await merge(app, ...names.reverse())), whole, `${total} shards`);
  }
  const { stdout } = await app.perch(['merge', '../1-of-2.jsonl', '../2-of-2.jsonl']);
  assert.match(stdout, /1 passing|2 pass/);
  assert.match(stdout, /after all/);
  assert.match(stdout, /sign\.js +\| +100/);
});

test('coverage thresholds are for the merge, not for a shard', async (t) => {
  const app = project(t, {
    'src/two.js': 'export const a = () => 1;\nexport const b = () => 2;\n',
    'a.test.js': `import { a } from './src/two.js'; it('a', () => { a(); });`,
    'b.test.js': `it('b', () => {});`,
  });
  const names = await runShards(app, 2, ['--coverage', '--coverage-threshold=100']);
  assert.equal((await merge(app, ...names, '--coverage-threshold=50')).code, 0);
  const short = await merge(app, ...names, '--coverage-threshold=100');
  assert.equal(short.code, 1);
  assert.match(short.idle.note, /functions/i);
});

test('a shard is every N-th file by path, and an empty one says so and passes', async (t) => {
  const app = project(t, GREEN);
  assert.deepEqual((await app.run(['--shard', '1/2'])).ran, ['a.test.js', 'c.test.js']);
  const empty = await app.run(['--shard', '4/4']);
  assert.deepEqual([empty.code, empty.ran], [0, []]);
  assert.match(empty.stderr, /Shard 4\/4 is empty/);
  const wrong = await app.run(['--shard', '0/4']);
  assert.equal(wrong.code, 2);
  assert.match(wrong.stderr, /from 1 to N/);
});

test('a shard that is missing, doubled, foreign or cut short fails the merge', async (t) => {
  const app = project(t, GREEN);
  const [first, second] = await runShards(app, 2);
  const text = app.read(second);
  app.write('d.test.js', `it('four', () => {});`);
  app.write({
    '../foreign': (await app.run(['--shard=2/2'])).stdout,
    '../cut': text.slice(0, -10),
    '../empty': '',
    '../holed': text.replace(/.*"event":"test".*\n/, ''),
    '../red': text.replace('"exitCode":0', '"exitCode":1,"note":"The teardown failed."'),
    '../joined': app.read(first) + text,
    '../saved': `\uFEFF${text.replaceAll('\n', '\r\n')}`,
  });
  for (const [names, code, message] of [
    [[first, second], 0, /"passed":3/],
    [[first, '../saved'], 0, /"passed":3/],
    [[first], 1, /Shard 2\/2 is missing/],
    [[first, second, second], 1, /Shard 2\/2 is given twice/],
    [[first, '../foreign'], 1, /foreign is from another run/],
    [[first, '../cut'], 1, /cut is cut short/],
    [['../empty', first], 1, /empty holds no run/],
    [[first, '../holed'], 1, /holed lacks some of the results/],
    [[first, '../red'], 1, /Shard 2\/2 ended with code 1. The teardown failed/],
    [['../joined'], 2, /more than one perch/],
    [[first, '../absent'], 2, /absent/],
    [[], 2, /nothing to merge/],
  ]) {
    const run = await merge(app, ...names);
    assert.equal(run.code, code, run.output);
    assert.match(run.output, message);
  }
});

test('a filter may match nothing in each shard, but then the merge fails', async (t) => {
  const app = project(t, { 'a.test.js': GREEN['a.test.js'] });
  const names = await runShards(app, 2, ['--grep', 'absent']);
  const run = await merge(app, ...names);
  assert.deepEqual([run.code, run.idle.note], [1, 'No test matched.']);
  assert.equal((await merge(app, ...names, '--pass-with-no-tests')).code, 0);
});

test('subtests keep their ids through a merge', async (t) => {
  const app = project(t, {
    'a.test.js': `import { test } from 'node:test';
      test('outer', async (t) => { await t.test('inner', () => {}); });`,
  });
  const [name] = await runShards(app, 1);
  assert.deepEqual(outcomeOf(await merge(app, name)), outcomeOf(await app.run()));
});
