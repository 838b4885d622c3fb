import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { testing } from '../support/samples.mjs';

test('--spec, --ignore, --recursive and --extension choose the files', async (t) => {
  const names = ['qa/a.js', 'qa/in/b.ts', 'qa/in/c.js', 'd.test.ts'];
  const app = project(t, Object.fromEntries(names.map((name) => [name, testing(name)])));
  const ran = async (...args) => (await app.run(args)).ran;
  assert.deepEqual(await ran('--spec', 'qa', '--ignore', 'qa/in'), ['qa/a.js']);
  assert.deepEqual(await ran('qa', '--recursive', '--extension', 'ts'), ['qa/in/b.ts']);
});

test('--node-arg and --node-option reach Node', async (t) => {
  const body = `assert.deepEqual([typeof gc, process.noDeprecation], ['function', true]);`;
  const app = project(t, { 'a.test.ts': testing('a', body) });
  const run = await app.run(['--node-arg', '--expose-gc', '--node-option', 'no-deprecation']);
  assert.deepEqual(run.counts, { passed: 1, exitCode: 0 }, run.messages);
});

test('--require loads first, then --file with the test globals', async (t) => {
  const app = project(t, {
    'first.js': `globalThis.order = ['require'];`,
    'next.js': `order.push('file'); beforeEach(() => order.push('hook'));`,
    'a.test.js': testing('a', `assert.deepEqual(order, ['require', 'file', 'hook']);`),
  });
  const run = await app.run(['--file', 'next.js', '--require', './first.js']);
  assert.deepEqual(run.counts, { passed: 1, exitCode: 0 }, run.messages);
});

test('--project and --config replace the nearest files', async (t) => {
  const withFactory = (jsxFactory) => ({ compilerOptions: { jsx: 'react', jsxFactory } });
  const app = project(t, {
    'tsconfig.json': withFactory('near'),
    'ci/tsconfig.json': withFactory('named'),
    '.perchrc': { env: { FROM: 'near' } },
    'ci/perch.json': { env: { FROM: 'named' } },
    'a.test.tsx': `const near = () => 'near', named = () => 'named';
      it('a', () => console.log(<b />, process.env.FROM));`,
  });
  const printed = async (...args) => (await app.run(args)).test('a').output;
  assert.equal(await printed('--project', 'ci/tsconfig.json'), 'named near\n');
  assert.equal(await printed('--config', 'ci/perch.json'), 'near named\n');
});

test('--runner overrides detection, and --runner-arg reaches the runner', async (t) => {
  const app = project(t, {
    '.perchrc': { runners: { shell: { files: '*.sh', command: ['sh', '{file}'] } } },
    'a.sh': 'echo 1..1; echo "ok 1 - $1"',
    'b.test.ts': testing('b'),
  });
  const run = await app.run(['--runner', 'shell', '--runner-arg', 'given']);
  assert.deepEqual(run.statuses, { given: 'passed' });
});

test('with --parallel, a file that fails beside others is not tried again alone', async (t) => {
  const failing = (name) => testing(name, `fs.appendFileSync('runs', 'x'); assert.fail();`);
  const app = project(t, { 'a.test.ts': failing('a'), 'b.test.ts': failing('b') });
  await app.run(['--jobs', '2', '--parallel']);
  assert.equal(app.read('runs'), 'xx');
});

test("--debug-stack keeps perch's own frames", async (t) => {
  const app = project(t, { 'a.test.ts': `it('a', () => { throw new Error('no'); });` });
  const hasOwnFrames = async (args, env) =>
    (await app.run(args, { env })).test('a').errors[0].stack.includes('libexec');
  assert.equal(await hasOwnFrames([]), false);
  assert.equal(await hasOwnFrames(['--debug-stack']), true);
  assert.equal(await hasOwnFrames([], { PERCH_DEBUG_STACK: '1' }), true);
  assert.equal(await hasOwnFrames(['--no-debug-stack'], { PERCH_DEBUG_STACK: '1' }), false);
});

test('--watch makes a run go on', async (t) => {
  const app = project(t, { 'a.test.ts': testing('a') });
  const perch = app.start(['run', '--watch', '--reporter', 'events']);
  await perch.waitFor('idle');
  const seen = perch.events.length;
  app.write('a.test.ts', testing('renamed'));
  await perch.waitFor('test', seen);
  assert.equal(perch.test('renamed').status, 'passed');
});

test("a Tripwire project's config and script carry over", async (t) => {
  const app = project(t, {
    'package.json': { type: 'module', scripts: { test: 'WHO=tripwire tripwire' } },
    '.tripwirerc': '// ours\n{ "spec": ["qa/*.ts"], "grep": ["WANTED"], "uxProvider": "x" }',
    'qa/a.ts': testing('wanted', `assert.equal(process.env.WHO, 'tripwire');`),
    'qa/b.ts': testing('other'),
  });
  const run = await app.run();
  assert.deepEqual(run.statuses, { wanted: 'passed' });
  assert.match(run.stderr, /\.tripwirerc:2: perch has no "uxProvider"\n.*--theme/);
});

test('FILE:LINE runs only the test at that line', async (t) => {
  const app = project(t, { 'a.test.ts': `it('a', () => {});\nit('b', () => {});\n` });
  assert.deepEqual((await app.run(['a.test.ts:2'])).statuses, { b: 'passed' });
});

test('--show-files names the files before the run', async (t) => {
  const app = project(t, { 'a.test.ts': testing('a'), 'in/b.test.ts': testing('b') });
  assert.match((await app.run(['--show-files'])).stderr, /a\.test\.ts\n *in\/b\.test\.ts/);
});
