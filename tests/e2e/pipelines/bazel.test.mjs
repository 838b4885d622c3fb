import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, mkdirSync, readdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';

import { NODE } from '../support/environment.mjs';
import { PERCH, project, REPOSITORY } from '../support/index.mjs';

const SOURCES = {
  'package.json': { type: 'module' },
  'src/one.js': 'export const one = () => 1;\n',
  'a.test.js': `import { one } from './src/one.js'; it('first', () => { one(); }); it('other', () => {});`,
  'b.test.js': `import './undeclared.js'; it('second', () => {});`,
};

/** Runfiles as Bazel lays them out, and a way to run perch in their package `app`. */
function runfiles(t, sources = SOURCES) {
  const app = project(t, { ...sources, 'undeclared.js': '' });
  const folder = '../runfiles/main/app';
  for (const name of Object.keys(sources)) app.symlink(app.path(name), `${folder}/${name}`);
  mkdirSync(app.path('../out'));
  const env = {
    TEST_SRCDIR: app.path('../runfiles'),
    TEST_WORKSPACE: 'main',
    TEST_TMPDIR: app.tmp,
    XML_OUTPUT_FILE: app.path('../out/test.xml'),
    TEST_SHARD_STATUS_FILE: app.path('../out/status'),
    TEST_PREMATURE_EXIT_FILE: app.path('../out/premature'),
    TEST_UNDECLARED_OUTPUTS_DIR: app.path('../out'),
    LANG: undefined,
  };
  const run = async (args, more) => {
    chmodSync(app.path(folder), 0o555);
    const ended = await app.perch(['run', ...args], { cwd: folder, env: { ...env, ...more } });
    chmodSync(app.path(folder), 0o755);
    return ended;
  };
  return { app, run };
}

test('the test environment gives the shard, the filter and the places for results', async (t) => {
  const { app, run } = runfiles(t);
  const { code, output } = await run([], {
    TEST_TOTAL_SHARDS: '2',
    TEST_SHARD_INDEX: '0',
    TESTBRIDGE_TEST_ONLY: 'first',
    COVERAGE_DIR: app.path('../out'),
  });
  assert.equal(code, 0, output);
  assert.match(output, /first/);
  assert.deepEqual(app.read('../out/test.xml').match(/(?<=<testcase .* name=")\w+/g), ['first']);
  assert.match(app.read('../out/perch.dat'), /^SF:app\/src\/one\.js$[^]*^DA:1,1$/m);
  const written = ['events.jsonl', 'perch.dat', 'status', 'test.xml'];
  assert.deepEqual(readdirSync(app.path('../out')).sort(), written);
  assert.deepEqual(readdirSync(app.home), []);
});

test('the XML has paths from the workspace, and fail-fast and the seed apply', async (t) => {
  const titles = [...'abcdefgh'];
  const { app, run } = runfiles(t, {
    'package.json': {},
    'a.test.js': titles
      .map((title) => `it('${title}', () => { throw new Error('no'); });`)
      .join(''),
  });
  const failedIn = async (args, env) => {
    await run(args, env);
    return app
      .read('../out/test.xml')
      .match(/(?<=<testcase [^>]* name=")\w+(?="[^>]*>\s*<failure)/g);
  };
  assert.deepEqual(await failedIn([], { TESTBRIDGE_TEST_RUNNER_FAIL_FAST: '1' }), ['a']);
  assert.match(app.read('../out/test.xml'), /file="app\/a\.test\.js"/);
  const seeded = await failedIn(['--shuffle'], { TEST_RANDOM_SEED: '7' });
  assert.notDeepEqual(seeded, titles);
  assert.deepEqual(seeded, await failedIn(['--shuffle=7']));
});

test('a file that is not among the runfiles cannot be imported through their links', async (t) => {
  const { code, output } = await runfiles(t).run(['b.test.js']);
  assert.equal(code, 1);
  assert.match(output, /undeclared\.js/);
});

test('under Bazel .only fails as in CI, and --changed is refused', async (t) => {
  const { run } = runfiles(t, { 'package.json': {}, 'a.test.js': `it.only('one', () => {});` });
  assert.equal((await run([])).code, 1);
  const { code, stderr } = await run(['--changed']);
  assert.equal(code, 2);
  assert.match(stderr, /--changed cannot be used under Bazel/);
});

test('Bazel runs the example in three shards in its sandbox, and caches it', (t) => {
  const app = project(t);
  cpSync(join(REPOSITORY, 'docs/bazel'), app.dir, { recursive: true });
  // Bazel's own report generator is a download.
  app.write('offline/BUILD', 'filegroup(name = "none", visibility = ["//visibility:public"])');
  const path = [dirname(PERCH), dirname(NODE), process.env.PATH];
  const env = { PATH: path.join(delimiter), HOME: app.home };
  const bazel = (...args) => {
    // Debian's Bazel finds its own files through the system's rc file.
    const startup = [`--output_user_root=${app.path('../bazel')}`];
    const words = [...startup, '--max_idle_secs=60', ...args];
    const options = { cwd: app.dir, env, encoding: 'utf8' };
    const { status, stdout, stderr, error } = spawnSync('bazel-4', words, options);
    assert.ifError(error);
    return { status, output: stdout + stderr };
  };
  const offline = [
    '--experimental_repository_disable_download',
    '--coverage_report_generator=//offline:none',
  ];
  const run = (code, ...args) => {
    const flags = [...offline, '--spawn_strategy=sandboxed', '--test_output=errors', ...args];
    const { status, output } = bazel('test', '//:test', ...flags);
    assert.equal(status, code, output);
    return output;
  };
  const titles = () =>
    [1, 2, 3].map((shard) => {
      const xml = app.read(`bazel-testlogs/test/shard_${shard}_of_3/test.xml`);
      return xml.match(/(?<=<testcase .* name=")[^"]+/g) ?? [];
    });

  try {
    assert.match(run(0), /-sandbox/);
    assert.deepEqual(titles(), [
      ['keeps whole words', 'splits at spaces'],
      ['takes first letters'],
      ['makes a slug'],
    ]);
    assert.match(run(0), /\(cached\) PASSED/);
    run(0, '--test_filter=slug');
    assert.deepEqual(titles(), [[], [], ['makes a slug']]);
    app.edit('src/text.ts', 'toLowerCase', 'toUpperCase');
    assert.match(run(3), /FAILED in 1 out of 3/);
  } finally {
    bazel('clean', '--expunge');
  }
});
