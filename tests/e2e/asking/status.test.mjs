// PERCH_TEST_STEPS sets the number of saves that are each followed at once by `perch status`.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { scripted } from '../support/own-runner.mjs';
import { steps } from '../support/random.mjs';
import { RUNNERS } from '../support/runners.mjs';
import { eventually } from '../support/wait.mjs';

const checking = (title, condition, imports = '') =>
  `${imports}\nit('${title}', () => { if (!(${condition})) throw new Error('no ${title}'); });`;
const SAMPLE = {
  'value.js': 'export const value = 1;',
  'a.test.js': checking('a', 'value === 1', `import { value } from './value.js';`),
  'b.test.js': checking('b', 'true'),
};
const BROKEN = 'export const value = 2;';

const status = (app, args = [], options) => app.perch(['status', ...args], options);
function assertEnds(result, code, pattern) {
  assert.equal(result.code, code, result.output);
  assert.match(result.output, pattern);
}

const CASES = [...Object.keys(RUNNERS).map((name) => [name, []]), ['node', ['--poll=5000']]];
for (const [name, args] of CASES) {
  test(`${[name, ...args].join(' ')}: the answer is never older than the last save`, async (t) => {
    const { make, testing } = RUNNERS[name];
    const app = make(t, {
      'value.cjs': 'module.exports = 0;',
      'a.test.js': testing(
        `const n = require('./value.cjs'); assert.ok(n % 3 === 0, 'saw ' + n + '!');`,
      ),
    });
    await app.watch(args);
    for (let round = 1; round <= steps(9); round++) {
      app.write(round % 2 ? 'value.cjs' : '.value.tmp', `module.exports = ${round};`);
      if (round % 2 === 0) app.rename('.value.tmp', 'value.cjs');
      const result = await status(app);
      assertEnds(result, round % 3 ? 1 : 0, new RegExp(round % 3 ? `saw ${round}!` : '1 passed'));
      assert.equal(result.stderr, '');
    }
  });
}

test('it covers all tests or its patterns, and leaves the scope alone', async (t) => {
  const app = project(t, {
    ...SAMPLE,
    'slow.test.js': checking('slow', 'false'),
    '.perchrc': { groups: { slow: { files: ['slow.test.js'], onRequest: true } } },
  });
  const [, id] = /^(\w+) +b\.test/m.exec((await app.perch(['list'])).stdout);
  const session = await app.watch(['--scope', id]);
  assertEnds(await status(app), 0, /^tests: 2 passed\n$/);
  app.write('value.js', BROKEN);
  assertEnds(await status(app, ['b.test']), 0, /1 passed/);
  assertEnds(
    await status(app),
    1,
    /no a\n {2}rerun: perch run a\.test\.js:2\nThe last edit fixed 0 and broke 1/,
  );
  assertEnds(await status(app, ['slow.test.js:2']), 1, /no slow/);
  assertEnds(await status(app, ['nothing']), 1, /No test file matches "nothing"/);
  assertEnds(await status(app, ['--reporter=tap']), 1, /^not ok \d a$[^]*^ok \d b$/m);
  assertEnds(await status(app, ['a.test.js', '--reporter=spec']), 1, /> 2 \| it\('a'/);
  app.write('c.test.js', checking('c', 'false'));
  assertEnds(await status(app), 1, /no c/);
  assert.equal((await session.settle()).counts.passed, 1);
});

test('a failure, or its own tests, are answered for while others still run', async (t) => {
  const app = project(t, {
    ...SAMPLE,
    'value.js': BROKEN,
    'long.test.js': `it('waits', () => new Promise(() => setInterval(() => {}, 1000)));`,
  });
  await app.startWatch(['--timeout=0', '--jobs=3']).waitFor('run-start');
  assertEnds(await status(app, ['--timeout=0', '--bail']), 1, /no a/);
  assertEnds(await status(app, ['--timeout=0', 'b.test.js']), 0, /1 passed/);
});

test('it runs the builds that tests need, fails on a red step and names stale ones', async (t) => {
  const app = scripted(t, 'cp source.js built.js && mocha a.test.js && eslint', {
    'source.js': 'module.exports = 1;',
    'a.test.js': checking('a', `require('./built.js') === 1`),
  });
  assertEnds(await status(app), 0, /stale steps: eslint\ntests: 1 passed/);
  app.write('source.js', 'module.exports = 2;');
  assertEnds(await status(app), 1, /no a/);
  app.remove('source.js');
  assertEnds(await status(app), 1, /FAIL cp source\.js built\.js/);
});

test('a background perch runs tests only when asked, and ends on stop or for a watch', async (t) => {
  const marks = `import fs from 'node:fs'; import './value.js'; fs.appendFileSync('../marks', 'x');`;
  const app = project(t, { ...SAMPLE, 'b.test.js': checking('b', 'true', marks) });
  const background = () =>
    app.processes().filter(({ command }) => command.includes('--background'));
  assertEnds(await status(app), 0, /Starting a perch in the background[^]*2 passed/);
  app.write('value.js', BROKEN);
  assertEnds(await status(app, ['a.test.js']), 1, /^FAIL a\.test\.js:2/);
  assert.equal(app.read('../marks'), 'x');
  await status(app);
  await status(app);
  await status(app, ['--again']);
  assert.equal(app.read('../marks'), 'xxx');
  assertEnds(await app.perch(['stop']), 0, /has ended/);
  await app.noProcesses();

  await status(app);
  assert.equal(background().length, 1);
  await app.watch();
  await eventually(() => background().length === 0);
  assertEnds(await app.perch(['stop']), 2, /not in the background/);
});

test('under CI none is left running', async (t) => {
  const app = project(t, SAMPLE);
  assertEnds(await status(app, [], { env: { CI: '1' } }), 0, /^tests: 2 passed\n$/);
  assert.deepEqual(app.processes(), []);
});

test("an answer that would not be the caller's is not given", async (t) => {
  const app = project(t, { ...SAMPLE, 'c.test.js': checking('c', '!process.env.MODE') });
  const session = await app.watch();
  assertEnds(await status(app, [], { env: { UNREAD: '1' } }), 0, /^tests: 3 passed\n$/);
  assertEnds(await status(app, [], { env: { MODE: '1' } }), 1, /another value of MODE[^]*no c/);
  assertEnds(await status(app, ['--fgrep=a']), 0, /other patterns or flags[^]*1 passed/);
  app.write('../bin/node', `#!/bin/sh\nexec '${process.execPath}' "$@"`);
  (await import('node:fs')).chmodSync(app.path('../bin/node'), 0o755);
  assertEnds(await status(app, [], { node: app.path('../bin/node') }), 0, /another Node/);
  await session.stop();

  await status(app);
  assertEnds(await status(app, [], { env: { MODE: '1' } }), 1, /Starting a perch[^]*no c/);
});

test('the brief reporter groups by cause, and keeps to its budget', async (t) => {
  const fifty = (message) =>
    `for (let i = 0; i < 50; i++) it('case ' + i, () => { throw new Error(${message}); });`;
  const app = project(t, {
    'one.test.js': fifty(`'same \\x1b[2J'`),
    "it's.test.js": fifty(`'own ' + i`),
  });
  const one = await app.perch(['run', 'one', '--reporter=agent']);
  assertEnds(one, 1, /and 47 more\n {2}Error: same/);
  assert.ok(one.stdout.length < 2000 && !one.stdout.includes('\x1b'));
  const all = await app.perch(['run', '--reporter=brief', '--reporter-option=budget=1000']);
  assertEnds(all, 1, /perch run 'it'\\''s\.test\.js:1'[^]*Left out: \d+ failures[^]*100 failed\n$/);
  assert.ok(Buffer.byteLength(all.stdout) <= 1000);
  assertEnds(
    await app.perch(['run', '--reporter=brief', '--reporter-option=budget=x']),
    2,
    /number of bytes/,
  );
});

test("a watch's report file is not green while a rerun is going", async (t) => {
  const waits = `import { value } from './value.js'; it('waits', () => value === 1 || new Promise(() => setInterval(() => {}, 1000)));`;
  const app = project(t, { 'value.js': SAMPLE['value.js'], 'a.test.js': waits });
  const session = await app.watch(['--timeout=0', '--reporter=json=../report.json']);
  const failures = () => JSON.parse(app.read('../report.json')).stats.failures;
  assert.equal(failures(), 0);
  const from = session.events.length;
  app.write('value.js', BROKEN);
  await session.waitFor('run-start', from);
  assert.equal(failures(), 1);
  await session.save('value.js', SAMPLE['value.js']);
  assert.equal(failures(), 0);
});

test('--bail does not wait for the rest of the failing file', async (t) => {
  const app = project(t, SAMPLE);
  await app.watch(['--timeout=0']);
  const lingers = "it('lingers', () => new Promise(() => setInterval(() => {}, 1000)));";
  app.write('a.test.js', `${checking('a', 'false')}\n${lingers}`);
  assertEnds(await status(app, ['--timeout=0', '--bail']), 1, /no a/);
});
