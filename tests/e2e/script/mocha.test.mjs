// Mocha's files, options and one process, each against the real Mocha.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  assertBothEnd,
  checking,
  runScript,
  scripted,
  setScript,
  stepsOf,
} from '../support/own-runner.mjs';

const PASSES = checking('');
const FAILS = checking('assert.fail();');
const SLOW = `it('waits', (done) => setTimeout(done, 60));`;

/** Each is a script, its files, and how it ends. */
const CASES = {
  'a folder named build': [
    'mocha --recursive',
    { 'test/a.js': PASSES, 'test/build/b.js': FAILS },
    1,
  ],
  MOCHA_OPTIONS: [
    'MOCHA_OPTIONS=--recursive mocha',
    { 'test/a.js': PASSES, 'test/b/b.js': FAILS },
    1,
  ],
  '--package': [
    'mocha --package other.json',
    { 'other.json': { mocha: { timeout: 10 } }, 'test/a.js': SLOW },
    1,
  ],
  '-t10': ['mocha -t10', { 'test/a.js': SLOW }, 1],
  '--v8-expose-gc': ['mocha --v8-expose-gc', { 'test/a.js': checking('gc();') }, 0],
  'a timeout of null': [
    'mocha',
    {
      '.mocharc.json': { timeout: null },
      'test/a.js': checking('assert.equal(this.timeout(), 0);'),
    },
    0,
  ],
  'nothing in test/': ['mocha', { 'src/a.test.js': PASSES }, 1],
  'a .mocharc.cjs that reads the arguments and variables': [
    'DIR=b mocha --exit',
    {
      '.mocharc.cjs': `exports.spec = process.env.DIR + process.argv.slice(2).join('');`,
      'b--exit/a.js': PASSES,
    },
    0,
  ],
  'files with no test': ['mocha', { 'test/a.js': '' }, 0],
  '--fail-zero': ['mocha --fail-zero', { 'test/a.js': '' }, 1],
  'a leak': ['mocha --check-leaks', { 'test/a.js': checking('globalThis.x = 1;') }, 1],
  'an allowed leak': [
    'mocha --check-leaks --global "x*"',
    { 'test/a.js': checking('globalThis.xy = 1;') },
    0,
  ],
  '--grep': [
    'mocha -g Good',
    { 'test/a.js': checking('', 'Good') + `it('good', () => { throw 1; });` },
    0,
  ],
  '--fgrep --invert': ['mocha -f works -i', { 'test/a.js': FAILS + `it('other', () => {});` }, 0],
  '--async-only': ['mocha -A', { 'test/a.js': PASSES }, 1],
  '--forbid-pending': ['mocha --forbid-pending', { 'test/a.js': checking('this.skip();') }, 1],
  '--delay': [
    'mocha --delay',
    { 'test/a.js': `setTimeout(() => { it('a', () => { throw 1; }); run(); }, 1);` },
    1,
  ],
  'the exports interface': [
    'mocha -u exports',
    { 'test/a.js': 'exports.a = { b() { throw 1; } };' },
    1,
  ],
  'a root hook of another file': [
    'mocha',
    {
      'test/a.js': `${PASSES}afterEach(() => assert.ok(!globalThis.dirty));`,
      'test/b.js': checking('globalThis.dirty = 1;'),
    },
    1,
  ],
  '.only in another file': [
    'mocha',
    { 'test/a.js': `it.only('a', () => {});`, 'test/b.js': FAILS },
    0,
  ],
};
for (const [name, [script, files, code]] of Object.entries(CASES)) {
  test(`as under Mocha: ${name}`, async (t) => {
    await assertBothEnd(scripted(t, script, files), code);
  });
}

for (const text of ['', '{"timeout": 5,}']) {
  test(`Mocha cannot read a .mocharc.json of '${text}'`, async (t) => {
    const app = scripted(t, 'mocha', { '.mocharc.json': text, 'test/a.js': PASSES });
    assert.deepEqual([(await runScript(app)).code, (await app.run()).code], [1, 2]);
  });
}

test('a git-ignored folder and a link are searched', async (t) => {
  const app = scripted(t, 'mocha --recursive', {
    '.gitignore': 'generated\nnode_modules\n',
    'test/generated/b.js': FAILS,
    'elsewhere/c.js': PASSES,
  });
  app.symlink('../elsewhere', 'test/linked');
  app.commit();
  assert.deepEqual((await assertBothEnd(app, 1)).counts, { passed: 1, failed: 1, exitCode: 1 });
  const session = await app.watch();
  assert.equal((await session.save('test/generated/b.js', PASSES)).idle.exitCode, 0);
});

test("perch's own search warns of a tracked test that it leaves out", async (t) => {
  const app = scripted(t, {}, { 'a.test.js': PASSES, 'build/b.test.js': FAILS });
  assert.equal((await app.run()).stderr, '');
  app.commit();
  assert.match((await app.run()).stderr, /git tracks build\/b\.test\.js, which perch leaves out/);
});

test('a rejection that Mocha lets pass is a warning', async (t) => {
  const app = scripted(t, 'mocha', {
    'test/a.js': `it('a', (done) => { Promise.reject(new Error('lost')); setImmediate(done); });`,
  });
  assert.match(
    (await assertBothEnd(app, 0)).stderr,
    /test\/a\.js left a rejection unhandled.*: lost/,
  );
});

test('a test that computes well past its timeout fails, and the others go on', async (t) => {
  const app = scripted(t, 'mocha', {
    'test/a.js': PASSES,
    'test/b.js': `it('computes', () => { for (const end = Date.now() + 1500; Date.now() < end; ); }).timeout(10);
      it('follows', () => {});`,
    'test/c.js': PASSES,
  });
  assert.deepEqual((await assertBothEnd(app, 1)).counts, { passed: 3, failed: 1, exitCode: 1 });
});

test("files load in Mocha's order, in one process", async (t) => {
  const noting = `require('fs').appendFileSync('../log', require('path').relative('.', __filename) + ' ');`;
  const names = ['z/last.js', 't/a.js', 't/B.js', 't/a/x.js', 't/a-b.js'];
  const app = scripted(t, '', Object.fromEntries(names.map((name) => [name, noting + PASSES])));
  for (const words of ['z t --recursive', 'z "t/**/*.js"', 'z t --recursive --sort']) {
    setScript(app, `mocha ${words}`);
    app.write('../log', '');
    await assertBothEnd(app, 0, { between: () => app.write('../log', `${app.read('../log')}\n`) });
    const [own, perch] = app.read('../log').split('\n');
    assert.equal(perch, own, words);
  }
});

test('--parallel, --cached and --isolation process keep the files apart', async (t) => {
  const files = {
    'test/a.js': checking('globalThis.x = 1;'),
    'test/b.js': checking('assert.ok(!globalThis.x);'),
  };
  const app = scripted(t, 'mocha', files);
  await assertBothEnd(app, 1);
  for (const args of [['--parallel'], ['--cached'], ['--isolation', 'process']]) {
    assert.equal((await app.run(args)).code, 0, args[0]);
  }
});

test('a watch shares a process while a sign couples the files', async (t) => {
  const app = scripted(t, 'mocha', { 'test/a.js': PASSES, 'test/b.js': FAILS });
  const session = await app.watch();
  assert.deepEqual((await session.save('test/a.js', `${PASSES}1;`)).ran, ['test/a.js']);
  const only = await session.save('test/a.js', `it.only('a', () => {});`);
  assert.deepEqual(only.counts, { passed: 1, exitCode: 0 });
  assert.match(session.stderr, /share a process, since test\/a\.js holds a \.only/);
  assert.equal((await session.save('test/a.js', PASSES)).idle.exitCode, 1);
  assert.deepEqual((await session.save('test/a.js', `${PASSES}2;`)).ran, ['test/a.js']);

  app.write('test/b.js', PASSES);
  const hooked = await session.save(
    'test/a.js',
    `${PASSES}beforeEach(function () { assert.match(this.currentTest.file, /a.js$/); });`,
  );
  assert.equal(hooked.idle.exitCode, 1);
  const imported = await session.save('test/a.js', `require('./b.js');`);
  assert.deepEqual(imported.counts, { passed: 1, exitCode: 0 });
});

test('a watch finds at rest that its files give another result together', async (t) => {
  const app = scripted(t, 'mocha', {
    'test/a.js': checking('globalThis.x = 1;'),
    'test/b.js': checking('assert.ok(!globalThis.x);'),
  });
  const session = await app.watch();
  assert.equal(session.idle.exitCode, 0);
  await session.waitFor(({ event, exitCode }) => event === 'idle' && exitCode === 1);
  assert.match(session.stderr, /they give other results apart/);
  assert.deepEqual(stepsOf(session), []);
});

test('Q runs the files together', async (t) => {
  const app = scripted(t, 'mocha', {
    'test/a.js': PASSES,
    'test/b.js': checking('assert.ok(!globalThis.x);'),
  });
  app.write('test/b.js', checking(`fs.appendFileSync('../log', 'b'); assert.ok(!globalThis.x);`));
  const terminal = await app.terminal();
  await terminal.waitFor(() => app.exists('../log') && app.read('../log') === 'bb');
  app.write('test/a.js', checking('globalThis.x = 1;'));
  await terminal.keys('Q');
  assert.equal(await terminal.exitCode(), 1);
});
