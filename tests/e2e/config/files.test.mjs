import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { project, REPOSITORY } from '../support/index.mjs';
import { testing } from '../support/samples.mjs';

const expecting = (expression, value) =>
  testing('sees it', `assert.deepEqual(${expression}, ${JSON.stringify(value)});`);

test('help and the version print even when the config is broken', async (t) => {
  const app = project(t, { '.perchrc': '{' });
  const { version } = JSON.parse(fs.readFileSync(join(REPOSITORY, 'package.json'), 'utf8'));
  const help = await app.perch(['--help']);
  assert.equal(help.code, 0);
  assert.match(help.stdout, /-t, --timeout MS/);
  assert.ok((await app.perch(['--version'])).stdout.includes(version));
});

test('a wrong flag or setting exits 2 with the nearest name', async (t) => {
  const app = project(t, { '.perchrc': '{\n  "timout": 5\n}' });
  const flag = await app.perch(['run', '--gerp', 'x']);
  assert.equal(flag.code, 2);
  assert.match(flag.stderr, /unknown option --gerp\n.*--grep/);

  const setting = await app.perch(['run']);
  assert.equal(setting.code, 2);
  assert.match(setting.stderr, /\.perchrc:2: unknown setting "timout"\n.*"timeout"/);
  assert.equal(setting.stdout, '');
});

test('the settings of a .perchrc, as an editor on Windows saves it, reach the tests', async (t) => {
  const settings = [
    '\uFEFF{ // ours',
    '"env": { "WHERE": "config" }, "require": "./first.ts", "file": "second.ts",',
    '"nodeArgs": ["--expose-gc"], "timeout": "7s",',
    '}',
  ];
  const app = project(
    t,
    {
      '.perchrc': settings.join('\r\n'),
      'first.ts': `globalThis.order = ['first'];`,
      'second.ts': `before(function () { order.push(this.timeout()); });`,
      'a.test.ts': expecting('[process.env.WHERE, typeof gc, order]', [
        'config',
        'function',
        ['first', 7000],
      ]),
    },
    { name: 'café [old]' },
  );
  const run = await app.run();
  assert.deepEqual(run.counts, { passed: 1, exitCode: 0 }, run.messages);
});

test('title filters leave the other tests out', async (t) => {
  const app = project(t, { 'a.test.ts': `for (const t of ['a+b', 'AAB', 'c']) it(t, () => {});` });
  const titles = async (...args) => Object.keys((await app.run(args)).statuses);
  assert.deepEqual(await titles('-g', 'a+b'), ['AAB']);
  assert.deepEqual(await titles('-f', 'a+b'), ['a+b']);
  assert.deepEqual(await titles('-g', 'b', '--invert'), ['c']);
  assert.equal((await app.run(['-g', 'nothing'])).code, 1);
  assert.equal((await app.run(['-g', 'nothing', '--pass-with-no-tests'])).code, 0);
});

test("the test script's variables and Mocha's settings apply, less the loader", async (t) => {
  const app = project(t, {
    'package.json': { scripts: { test: 'cross-env DB=test mocha --ui tdd' } },
    '.mocharc.yml': 'import: tsx\nspec: qa/*.ts\n',
    'qa/a.ts': `test('db', () => require('node:assert').equal(process.env.DB, 'test'));`,
  });
  const run = await app.run([], { env: { DB: 'production' } });
  assert.deepEqual(run.counts, { passed: 1, exitCode: 0 }, run.messages);
});

test('a Mocha setting that perch lacks is a warning', async (t) => {
  const app = project(t, { '.mocharc.json': { dryRun: true }, 'a.test.ts': testing('a') });
  const run = await app.run();
  assert.equal(run.code, 0);
  assert.match(run.stderr, /\.mocharc\.json:1: perch does not apply Mocha's "dry-run"/);
});

test('a JavaScript config with no Node to read it says so', async (t) => {
  const app = project(t, { 'perch.config.mjs': 'export default {};' });
  const run = await app.perch(['run'], { env: { PATH: app.home } });
  assert.equal(run.code, 2);
  assert.match(run.stderr, /cannot start Node to read .*perch\.config\.mjs/);
});

test('perch config says where each value came from, and why each runner was chosen', async (t) => {
  const app = project(t, {
    'package.json': { name: 'shop', workspaces: ['api'] },
    '.perchrc': '{\n"timeout": 1,\n"require": "./set.ts"\n}',
    'a.test.ts': '',
    'b.test.ts': `import test from 'node:test';`,
    'api/package.json': { name: 'api', scripts: { test: 'DB=test jest --ci -i' } },
    'node_modules/jest/package.json': {},
  });
  const { code, stdout } = await app.perch(['config', '-t', '5s', '-r', 'more']);
  assert.equal(code, 0);
  assert.match(stdout, /\n +timeout +"5s" +\(-t\)\n +fileTimeout +0 +\(default\)\n/);
  assert.match(stdout, /require +"\.\/set\.ts" +\(.*\.perchrc:3\)\n +require +"more" +\(-r\)/);
  assert.match(
    stdout,
    /api: jest, because the test script runs Jest\n[^]+DB=test\n +args +--ci -i\n/,
  );
  assert.match(stdout, /shop: builtin, because it is the default\n +files +a\.test\.ts\n/);
  assert.match(stdout, /shop: node, because the file imports node:test\n +files +b\.test\.ts\n/);

  app.remove('node_modules');
  const missing = await app.perch(['--dump-config']);
  assert.equal(missing.code, 2);
  assert.match(missing.stderr, /need jest, which is not in node_modules/);
});
