// Which runners a test script calls, where, and with what: each against `npm test`.
import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { assertBothEnd, checking, scripted, setScript, stepsOf } from '../support/own-runner.mjs';

const needing = (name, value) => checking(`assert.equal(process.env.${name}, '${value}');`);
const FAILS = checking('assert.fail();');

test('a runner that is called twice is in the tree twice', async (t) => {
  const app = scripted(t, 'TZ=UTC mocha && TZ=Asia/Tokyo mocha', {
    'test/a.js': checking('assert.equal(new Date(0).getHours(), 0);'),
  });
  const run = await assertBothEnd(app, 1);
  assert.deepEqual(
    run.of('test').map(({ project, status }) => [project, status]),
    [
      ['', 'passed'],
      ['TZ=Asia/Tokyo mocha', 'failed'],
    ],
  );
});

test('tests get the variables of npm', async (t) => {
  const names = [
    'npm_package_version',
    'npm_package_config_a_b',
    'npm_lifecycle_event',
    'NODE_OPTIONS',
    'INIT_CWD',
    'X',
  ];
  const app = scripted(
    t,
    'export X=$npm_package_name-$(echo 1) && mocha',
    {
      '.npmrc': 'node-options=--no-warnings\r\n',
      'test/a.js': checking(
        `fs.appendFileSync('../log', ${JSON.stringify(names)}.map((name) => process.env[name]) + '\\n');`,
      ),
    },
    { config: { a: { b: 7 } } },
  );
  await assertBothEnd(app, 0);
  const [own, perch] = app.read('../log').split('\n');
  assert.equal(perch, own);
  assert.match(perch, /^1\.2\.3,7,test,--no-warnings,.*,sample-1$/);
});

test('an unquoted glob is what the shell makes of it', async (t) => {
  const app = scripted(t, 'mocha test/**/*.js', {
    'test/a/one.js': checking(''),
    'test/a/b/deep.js': FAILS,
  });
  assert.deepEqual((await assertBothEnd(app, 0)).ran, ['test/a/one.js']);
  const session = await app.watch();
  assert.deepEqual((await session.save('test/a/two.js', FAILS)).ran, ['test/a/two.js']);
});

test('the script is followed into another folder', async (t) => {
  const app = scripted(t, 'mocha && cd sub && npm test', {
    'test/a.js': checking(''),
    'sub/package.json': { name: 'sub', scripts: { test: 'mocha' } },
    'sub/test/b.js': FAILS,
  });
  assert.deepEqual((await assertBothEnd(app, 1)).ran, ['sub/test/b.js', 'test/a.js']);
});

const TASKS = {
  'run-s "unit -- --recursive" other': ['other/o.js', 'test/deep/d.js', 'test/u.js'],
  'run-s test:{a,b}': ['a/a.js', 'b/b.js'],
  'run-s test:*': ['a/a.js', 'b/b.js'],
  'run-p test:a other': ['a/a.js', 'other/o.js'],
  'concurrently npm:test:a': ['a/a.js'],
  'npm run unit -- --recursive': ['test/deep/d.js', 'test/u.js'],
  'yarn unit --recursive': ['test/deep/d.js', 'test/u.js'],
  'pnpm unit -s 500': ['test/u.js'],
  'pnpm run "/^test:[ab]$/"': ['a/a.js', 'b/b.js'],
};
for (const [script, files] of Object.entries(TASKS)) {
  test(`${script} runs what that tool runs`, async (t) => {
    const logging = `it('runs', () => require('fs').appendFileSync('../log', __filename + '\\n'));`;
    const paths = ['test/u.js', 'test/deep/d.js', 'other/o.js', 'a/a.js', 'b/b.js', 'slow/s.js'];
    const app = scripted(
      t,
      {
        test: script,
        unit: 'mocha',
        other: 'mocha other',
        'test:a': 'mocha a',
        'test:b': 'mocha b',
        'test:unit:slow': 'mocha slow',
      },
      Object.fromEntries(paths.map((path) => [path, logging])),
    );
    if (script.startsWith('yarn')) return assert.deepEqual((await app.run()).ran, files);
    const between = () => {
      const own = app.read('../log').trim().split('\n').sort();
      assert.deepEqual(
        own,
        files.map((path) => app.path(path)),
      );
    };
    assert.deepEqual((await assertBothEnd(app, 0, { between })).ran, files);
  });
}

const workspace = (t, script) =>
  scripted(
    t,
    script,
    {
      'packages/a/package.json': { name: 'a', scripts: { test: 'mocha', unit: 'mocha unit' } },
      'packages/a/test/a.js': needing('X', '1'),
      'packages/a/unit/u.js': checking(''),
      'packages/b/package.json': { name: 'b', scripts: { test: 'cp x y' } },
      'packages/b/x': '',
      'packages/b/stray.test.js': FAILS,
    },
    { workspaces: ['packages/*'] },
  );

test("a workspace's members are those that its script reaches", async (t) => {
  const app = workspace(t, 'X=1 npm test --workspaces');
  const all = await assertBothEnd(app, 0);
  assert.deepEqual([all.ran, stepsOf(all)], [['packages/a/test/a.js'], ['passed: cp x y']]);
  setScript(app, 'npm test -w a');
  assert.deepEqual(stepsOf(await assertBothEnd(app, 1)), []);
  setScript(app, 'npm run unit --workspaces --if-present');
  assert.deepEqual((await assertBothEnd(app, 0)).ran, ['packages/a/unit/u.js']);
  assert.deepEqual((await assertBothEnd(app, 1, { cwd: 'packages/a' })).ran, ['test/a.js']);
});

const WRAPPERS = {
  'a program': ['node with.js mocha', needing('SECRET', 'hush-hush')],
  'a sourced file': ['. ./env.sh && mocha', needing('SECRET', 'hush-hush')],
  'a Makefile': ['make test', needing('SECRET', 'hush-hush')],
  'a script of a script': ['node with.js npm run unit', needing('SECRET', 'hush-hush')],
  'node --test': [
    'node with.js node --test test/a.js',
    `const { it } = require('node:test');\n${needing('SECRET', 'hush-hush')}`,
  ],
};
const wrapped = (t, script, text) =>
  scripted(
    t,
    { test: script, unit: 'mocha' },
    {
      'with.js': `const env = { ...process.env, SECRET: require('fs').readFileSync('secret', 'utf8') };
        const [program, ...args] = process.argv.slice(2);
        process.exit(require('child_process').spawnSync(program, args, { env, stdio: 'inherit' }).status);`,
      'env.sh': 'export SECRET="$(cat secret)"',
      Makefile: '.PHONY: test\ntest:\n\tSECRET=$$(cat secret) NODE_OPTIONS=--no-warnings mocha\n',
      secret: 'hush-hush',
      'test/a.js': text,
    },
  );

for (const [name, [script, text]] of Object.entries(WRAPPERS)) {
  test(`a wrapper is asked what it sets up: ${name}`, async (t) => {
    const app = wrapped(t, script, text);
    const run = await assertBothEnd(app, 0);
    assert.deepEqual([run.statuses, stepsOf(run)], [{ works: 'passed' }, [`passed: ${script}`]]);
    assert.deepEqual((await app.run(['test/a.js'])).counts, { passed: 1, exitCode: 0 });

    const session = await app.watch();
    assert.deepEqual(session.counts, { passed: 1, exitCode: 0 });
    assert.deepEqual(stepsOf(await session.save('test/a.js', `${text}0;`)), []);
    await session.stop();
    for (const file of readdirSync(app.home, { recursive: true })) {
      const path = join(app.home, file);
      if (statSync(path).isFile()) assert.doesNotMatch(app.read(path), /SECRET=hush/, file);
    }

    const again = await app.watch();
    assert.deepEqual((await again.save('secret', 'other')).counts, { failed: 1, exitCode: 1 });
    await again.stop();
    assert.deepEqual((await assertBothEnd(app, 1)).counts, { failed: 1, exitCode: 1 });
    assert.deepEqual((await app.run(['--failed'])).counts, { failed: 1, exitCode: 1 });
    await app.noProcesses();
  });
}

const holding = (t, end) =>
  scripted(t, './hold.sh', {
    'test/a.js': checking(`assert.ok(fs.existsSync('../up'));`),
    'more/b.js': checking(''),
    'hold.sh': `touch ../up; mocha; echo "$?" >> ../log; rm ../up; ${end}`,
  });

test('a wrapper holds things up until the tests are over, and its own code counts', async (t) => {
  const app = holding(t, 'mocha more; exit 4');
  setScript(app, 'sh hold.sh');
  const run = await assertBothEnd(app, 1);
  assert.deepEqual(run.ran, ['more/b.js', 'test/a.js']);
  assert.match(run.messages, /^It exited with code 4/);
  app.write({ 'test/a.js': FAILS, '../log': '' });
  await app.run();
  assert.equal(app.read('../log'), '1\n');
});

for (const [key, told] of [
  ['q', '130\n'],
  ['Q', '0\n'],
]) {
  test(`a wrapper tears down when a watch ends with ${key}`, async (t) => {
    const app = holding(t, '');
    setScript(app, 'sh hold.sh');
    const terminal = await app.terminal();
    await terminal.waitFor(/✓ 1 passed.* \d[\d.]* m?s\b(?! left)[^]*1\/1/);
    await terminal.keys(key);
    assert.equal(await terminal.exitCode(), 0);
    assert.deepEqual([app.read('../log'), app.exists('../up')], [told, false]);
  });
}

test('a script that reads what a runner prints gets the real one', async (t) => {
  const app = scripted(t, 'sh golden.sh', {
    'golden.sh': 'mocha fixture.js | grep -q "1 failing"',
    'fixture.js': FAILS,
  });
  assert.deepEqual((await assertBothEnd(app, 0)).ran, []);
});

test("a coverage tool's threshold counts", async (t) => {
  const app = scripted(t, 'c8 mocha', {
    'lib.js': 'exports.a = () => {\n  return 1;\n};\n',
    'test/a.js': checking(`require('../lib.js');`),
  });
  assert.deepEqual(stepsOf(await assertBothEnd(app, 0)), []);
  app.write('.c8rc.json', { 'check-coverage': true, lines: 100 });
  assert.match((await assertBothEnd(app, 1)).messages, /does not meet/);
});
