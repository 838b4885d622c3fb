// What decides Vitest's own exit code, each checked against Vitest.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertBothEnd, runScript, setScript } from '../support/own-runner.mjs';
import { config, IMPORTS, vitestProject } from '../support/vitest.mjs';

const marking = (name) => `${IMPORTS} import { appendFileSync } from 'node:fs';
  test('${name}', () => appendFileSync('../ran', '${name} '));`;
const markingFiles = (names) =>
  Object.fromEntries([...names].map((name) => [`${name}.test.ts`, marking(name)]));

/** The files that the script runs, and then those that perch does. */
async function ranByBoth(app) {
  await runScript(app);
  const own = app.read('../ran');
  app.remove('../ran');
  const run = await app.run();
  assert.equal(run.code, 0, run.output);
  const perchs = app.read('../ran');
  app.remove('../ran');
  return [own, perchs];
}

for (const [provider, isolate] of [
  ['v8', true],
  ['istanbul', false],
]) {
  test(`an unmet threshold fails a whole run, with the numbers of ${provider}`, async (t) => {
    const coverage = {
      provider,
      include: ['src/*.ts'],
      reporter: ['json-summary'],
      thresholds: { lines: 95 },
    };
    const checking = (n) =>
      `${IMPORTS} import { sign } from './src/sign'; test('is ${n}', () => expect(sign(${n})).toBe(${n}));`;
    const files = {
      'vitest.config.mjs': config(JSON.stringify({ test: { coverage, isolate } })),
      'src/sign.ts': `export function sign(n: number) {\n  if (n < 0) {\n    return -1;\n  }\n  if (n > 0) {\n    return 1;\n  }\n  return 0;\n}\n`,
      'src/unused.ts': `export const one = () => 1;\n`,
      'a.test.ts': checking(-1),
      'b.test.ts': checking(1),
    };
    const app = vitestProject(t, files, 'vitest --coverage run');
    const part = await app.run(['a.test.ts']);
    assert.deepEqual([part.code, app.exists('coverage')], [0, false]);

    const own = await runScript(app);
    const summary = JSON.parse(app.read('coverage/coverage-summary.json'));
    app.remove('coverage');
    const run = await app.perch(['run']);
    assert.deepEqual([own.code, run.code], [1, 1]);
    const [complaint] = /ERROR: Coverage for lines .*/.exec(own.output);
    assert.ok(run.output.includes(complaint), run.output);
    assert.deepEqual(JSON.parse(app.read('coverage/coverage-summary.json')), summary);
    assert.ok(!app.exists('coverage/.tmp'));

    app.edit('vitest.config.mjs', '95', '50');
    assert.equal((await app.run()).code, 0);
  });
}

test('reporters see one run, write their files, and can fail it', async (t) => {
  const app = vitestProject(
    t,
    {
      ...markingFiles('ab'),
      'vitest.config.mjs':
        config(`{ test: { reporters: ['default', ['junit', { outputFile: 'junit.xml' }], {
        onTestCaseResult() { if (process.env.HOW === 'early') process.exitCode = 1; },
        onTestRunEnd(modules) {
          if (process.env.HOW === 'exit') process.exit(modules.length === 2 ? 1 : 0);
        },
      }] } }`),
    },
    'vitest run',
  );
  assert.equal((await app.run()).code, 0);
  assert.equal(app.read('junit.xml').match(/<testcase/g).length, 2);
  await assertBothEnd(app, 1, { env: { HOW: 'early' } });
  await assertBothEnd(app, 1, { env: { HOW: 'exit' } });
});

test('no test file passes only with passWithNoTests', async (t) => {
  const app = vitestProject(t, {}, 'vitest run');
  await assertBothEnd(app, 1);
  setScript(app, 'vitest run --passWithNoTests');
  await assertBothEnd(app, 0);
  setScript(app, 'vitest --config own.mjs run');
  app.write({ 'own.mjs': config(`{ test: { passWithNoTests: true } }`), 'a.test.ts': '' });
  await assertBothEnd(app, 0);
});

test("the script's -u writes snapshots in CI too", async (t) => {
  const files = { 'a.test.ts': `${IMPORTS} test('snaps', () => expect(1).toMatchSnapshot());` };
  const app = vitestProject(t, files, 'vitest run -u');
  assert.equal((await app.run([], { env: { CI: 'true' } })).code, 0);
  app.edit('a.test.ts', 'expect(1)', 'expect(2)');
  await assertBothEnd(app, 0, { env: { CI: 'true' } });
});

test('--shard, --changed and a sequencer choose and order the files', async (t) => {
  const app = vitestProject(t, {
    ...markingFiles('abc'),
    '.gitignore': 'node_modules',
    'backwards.mjs': config(`{ test: { fileParallelism: false, sequence: { sequencer: class {
      sort(files) { return files.sort((x, y) => (x.moduleId < y.moduleId ? 1 : -1)); }
    } } } }`),
  });
  setScript(app, 'vitest run -c backwards.mjs');
  assert.deepEqual(await ranByBoth(app), ['c b a ', 'c b a ']);
  setScript(app, 'vitest run --shard=2/3');
  const [own, perchs] = await ranByBoth(app);
  assert.deepEqual([perchs, own.length], [own, 2]);
  setScript(app, 'vitest run --changed');
  app.commit();
  app.write('b.test.ts', `${marking('b')}\n`);
  assert.deepEqual(await ranByBoth(app), ['b ', 'b ']);
});

test('a group starts when those before it have ended', async (t) => {
  const group = (name, groupOrder) =>
    JSON.stringify({ test: { name, include: [`${name}.test.ts`], sequence: { groupOrder } } });
  const app = vitestProject(
    t,
    {
      'vitest.config.mjs': config(`{ test: { projects: [${group('a', 2)}, ${group('b', 1)}] } }`),
      'a.test.ts': marking('a'),
      'b.test.ts': `import 'jsdom'; ${marking('b')}`,
    },
    'vitest run',
  );
  assert.deepEqual(await ranByBoth(app), ['b a ', 'b a ']);
});

test('an environment that no file uses has to be installed', async (t) => {
  const files = { 'a.test.ts': `// @vitest-environment node\n${marking('a')}` };
  const app = vitestProject(t, files, 'vitest run --environment absent');
  assert.match((await assertBothEnd(app, 1)).output, /vitest-environment-absent/);
});

test('a test that blocks past its limit fails, unless a retry passes', async (t) => {
  const blocks = `Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1600)`;
  const app = vitestProject(
    t,
    {
      'a.test.ts': `${IMPORTS} let tries = 0;
        test('again', { retry: 1, timeout: 300 }, () => { if (tries++ === 0) ${blocks}; });
        test('once', { timeout: 300 }, () => { ${blocks}; });`,
    },
    'vitest run',
  );
  const [own, run] = await Promise.all([runScript(app), app.run()]);
  assert.match(own.output, /1 failed \| 1 passed/);
  assert.deepEqual(run.statuses, { again: 'passed', once: 'failed' });
});

test('a file that the script gives to Vitest stays there, though it imports node:test', async (t) => {
  const files = { 'a.test.ts': `import { mock } from 'node:test'; mock; ${marking('a')}` };
  assert.equal((await assertBothEnd(vitestProject(t, files, 'vitest run'), 0)).idle.passed, 1);
});
