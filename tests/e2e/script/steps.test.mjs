// The commands of a test script that are no runner.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { PERCH } from '../support/index.mjs';
import { assertBothEnd, checking, runScript, scripted, stepsOf } from '../support/own-runner.mjs';

const GOOD = 'exports.v = 1;';
const BAD = 'exports.v = 2;';
const built = (t, pretest = 'cp src/v.js dist/v.js', files = {}) =>
  scripted(
    t,
    { pretest, test: 'mocha' },
    {
      'src/v.js': GOOD,
      'dist/v.js': GOOD,
      'test/a.js': checking(`assert.equal(require('../dist/v.js').v, 1);`),
      'test/b.js': checking('', 'stands apart'),
      '.gitignore': 'dist\nnode_modules\n',
      ...files,
    },
  );
const noting = (word) => `require('fs').appendFileSync('../log', '${word} ');`;

test('a build runs first, so an old dist does not pass for a broken source', async (t) => {
  const app = built(t);
  app.write('src/v.js', BAD);
  const run = await assertBothEnd(app, 1, { between: () => app.write('dist/v.js', GOOD) });
  assert.deepEqual(stepsOf(run), ['passed: cp src/v.js dist/v.js']);
  assert.deepEqual(run.counts, { passed: 1, failed: 1, exitCode: 1 });
});

for (const args of [[], ['--no-tracer']]) {
  test(`a save reruns the build, then the tests that read its output ${args}`, async (t) => {
    const app = built(t, 'node build.js', {
      'build.js': `const fs = require('fs'); fs.copyFileSync('src/v.js', 'dist/v.js');`,
    });
    app.commit();
    const session = await app.watch(args);
    await session.settle();
    const broken = await session.save('src/v.js', BAD);
    assert.deepEqual(stepsOf(broken), ['passed: node build.js']);
    assert.deepEqual(broken.ran, ['test/a.js']);
    assert.equal(broken.idle.exitCode, 1);
    assert.equal((await session.save('src/v.js', GOOD)).idle.exitCode, 0);
    if (args.length > 0) return;
    assert.deepEqual(stepsOf(await session.save('test/b.js', checking('1;'))), []);
  });
}

test('a watch skips a build while its inputs and outputs are as they were', async (t) => {
  const app = built(t);
  const isReused = async () => {
    const session = await app.watch();
    await session.stop();
    assert.equal(session.idle.exitCode, 0);
    return session.of('step')[0].cached;
  };
  assert.deepEqual([await isReused(), await isReused()], [false, true]);
  app.remove('dist/v.js');
  assert.equal(await isReused(), false);
  const session = await app.watch();
  assert.equal((await session.save('src/v.js', BAD)).idle.exitCode, 1);
  assert.equal((await app.run()).of('step')[0].cached, false);
});

test('tests that a build makes are found, and a cleaner does not start it over', async (t) => {
  const app = scripted(t, 'rm -rf out && cp -r src out && mocha out/*.js', {
    'src/a.js': checking('', 'a'),
  });
  assert.deepEqual((await app.run()).ran, ['out/a.js']);
  const session = await app.watch();
  const added = await session.save('src/b.js', checking('assert.fail();', 'b'));
  assert.deepEqual(stepsOf(added), ['passed: rm -rf out && cp -r src out']);
  assert.deepEqual(added.counts, { passed: 1, failed: 1, exitCode: 1 });
});

test('a build that finds itself up to date still follows its sources', async (t) => {
  const app = scripted(t, 'tsc -b && mocha dist/a.js', {
    'tsconfig.json': {
      compilerOptions: {
        outDir: 'dist',
        rootDir: 'src',
        types: [],
        incremental: true,
        lib: ['es5'],
      },
    },
    'src/a.ts': `declare const it: any; it('a', () => {});`,
  });
  await runScript(app);
  const session = await app.watch();
  const after = await session.change(() => app.edit('src/a.ts', '{}', '{ throw 1; }'));
  assert.equal(after.idle.exitCode, 1);
});

test('a failed build holds the tests back, shows its output, and recovers', async (t) => {
  const app = built(t, 'node build.js', {
    'build.js': `console.error('no \\x1b[31mgood'); process.exit(3);`,
  });
  const run = await assertBothEnd(app, 1);
  assert.deepEqual(run.ran, []);
  assert.equal(run.messages, 'It exited with code 3.\nno good');
  assert.match(
    (await app.perch(['run'])).stdout,
    /tests: 0 passed, 2 stale; steps: 0 passed, 1 failed/,
  );
  const session = await app.watch();
  assert.deepEqual((await session.save('test/b.js', checking('1;'))).ran, []);
  assert.deepEqual((await session.save('build.js', '')).counts, { passed: 2, exitCode: 0 });
});

test('what follows the runner counts, and is left out after a failure', async (t) => {
  const app = scripted(
    t,
    { test: 'mocha && node cli.js', posttest: 'node after.js' },
    { 'test/a.js': checking(noting('test')), 'cli.js': noting('cli'), 'after.js': noting('after') },
  );
  const between = () => app.remove('../log');
  await assertBothEnd(app, 0, { between });
  assert.equal(app.read('../log'), 'test cli after ');
  app.write('cli.js', 'process.exit(1);');
  assert.deepEqual(stepsOf(await assertBothEnd(app, 1)), ['failed: node cli.js']);
  app.write('test/a.js', checking('assert.fail();'));
  assert.deepEqual(stepsOf(await assertBothEnd(app, 1)), []);
});

test('a semicolon lets a step fail, and runs the next whatever happened', async (t) => {
  const app = scripted(t, 'node -e "process.exit(1)"; mocha', { 'test/a.js': checking('') });
  assert.equal((await assertBothEnd(app, 0)).idle.passed, 1);
});

test('a selection runs only the steps that the tests wait for', async (t) => {
  const app = scripted(t, 'eslint . && node before.js && mocha && node after.js', {
    'test/a.js': checking(''),
    'before.js': noting('before'),
    'after.js': noting('after'),
  });
  assert.deepEqual(stepsOf(await app.run(['test/a.js'])), ['passed: node before.js']);
  app.remove('../log');
  const bare = await app.perch(['run', '--no-steps']);
  assert.equal(bare.code, 0);
  assert.match(bare.stdout, /tests: 1 passed; steps: 0 passed, 3 left out by --no-steps/);
  for (const words of [['list'], ['config'], ['why', 'test/a.js']]) {
    assert.equal((await app.perch(words)).code, 0);
  }
  assert.equal(app.exists('../log'), false);
});

test('when the script has started perch, the steps are not run twice', async (t) => {
  const app = scripted(
    t,
    { pretest: 'node before.js', test: 'npm run unit && node after.js', unit: 'perch run' },
    { 'a.test.js': checking(''), 'before.js': noting('before'), 'after.js': noting('after') },
  );
  app.symlink(PERCH, '../node_modules/.bin/perch');
  await assertBothEnd(app, 0);
  assert.equal(app.read('../log'), 'before after before after ');
});

test('a server that a step leaves serves the tests, and goes with perch', async (t) => {
  const app = scripted(t, 'node start.js && mocha', {
    'start.js': `const child = require('child_process').fork('server.js', { detached: true });
      child.on('message', () => process.exit());`,
    'server.js': `require('net').createServer((c) => c.end()).listen('../socket', () => process.send(1));`,
    'test/a.js': `it('connects', (done) => { require('net').connect('../socket').on('close', done).resume(); });`,
  });
  assert.equal((await app.run()).code, 0);
  await app.noProcesses();
});

test('a runner that perch cannot drive is a step that reruns with its inputs', async (t) => {
  const app = scripted(t, 'node check.js', { 'check.js': `require('./v.js');`, 'v.js': '' });
  assert.deepEqual(stepsOf(await assertBothEnd(app, 0)), ['passed: node check.js']);
  const session = await app.watch();
  assert.equal((await session.save('v.js', 'throw 1;')).idle.exitCode, 1);
  await assertBothEnd(app, 1);
  assert.match((await app.run(['v.js'])).messages, /cannot run one file alone/);
  assert.match((await app.perch(['config'])).output, /among the files of a runner that perch/);
});

test('in a watch a checker runs at rest, and other steps wait for Q', async (t) => {
  const app = scripted(t, 'tsc --noEmit && mocha && node upload.js', {
    'tsconfig.json': { compilerOptions: { types: [], lib: ['es5'] }, files: ['a.ts'] },
    'a.ts': 'const a: number = 1;',
    'test/a.js': checking(''),
    'upload.js': noting('upload'),
  });
  const terminal = await app.terminal();
  await terminal.waitFor(/Steps: ✓ 1 passed +\S node upload\.js/);
  app.edit('a.ts', '1', `'1'`);
  await terminal.waitFor(/Steps: ✗ tsc --noEmit/);
  app.edit('a.ts', `'1'`, '2');
  await terminal.waitFor(/Steps: ✓ 1 passed/);
  assert.equal(app.exists('../log'), false);
  await terminal.keys('Q');
  assert.equal(await terminal.exitCode(), 0);
  assert.equal(app.read('../log'), 'upload ');
});

test('another script is taken in by a flag, or from the menu', async (t) => {
  const app = scripted(
    t,
    { test: 'mocha test/a.js', 'test:e2e': 'E2E=1 mocha e2e' },
    { 'test/a.js': checking(''), 'e2e/b.js': checking(`assert.equal(process.env.E2E, '1');`) },
  );
  assert.deepEqual((await app.run(['--script', 'test:e2e'])).counts, { passed: 2, exitCode: 0 });
  assert.match(
    (await app.run(['--script', 'nope'])).stderr,
    /no package.json has the script "nope"/,
  );
  const terminal = await app.terminal();
  await terminal.waitFor(/1 passed/);
  await terminal.keys('m');
  await terminal.waitFor(/Add the script test:e2e/);
  await terminal.keys('Up', 'Enter');
  await terminal.waitFor(/2 passed/);
});

test('--changed runs the tests that a build stands before', async (t) => {
  const app = built(t);
  app.commit();
  await app.run();
  app.write('src/v.js', BAD);
  assert.equal((await app.run(['--changed'])).code, 1);
});
