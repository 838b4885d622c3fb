// Files that import node:test, through the whole of perch.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { NODE } from '../support/environment.mjs';
import { project } from '../support/index.mjs';
import { assertLargeMessagesAreCut, largeMessages } from '../support/large-messages.mjs';
import { testSnapshots } from '../support/snapshots.mjs';

const SAMPLE = {
  'tsconfig.json': { compilerOptions: { paths: { '@/*': ['./src/*'] } } },
  'src/sum.ts': `export enum Sign { Plus = 1 }\nexport const sum = (a: number, b: number) => a + b;`,
  'a.test.ts': `import { test } from 'node:test';
    import { sum } from '@/sum';
    test('sum', async (t) => {
      await t.test('twin', (t) => { console.log('first'); t.assert.equal(sum(1, 2), 3); });
      await t.test('twin', () => console.log('second'));
    });`,
  'b.test.ts': `import test from 'node:test'; test('other', () => {});`,
};

test('TypeScript with paths runs, and a save reruns only what it affects', async (t) => {
  const app = project(t, SAMPLE);
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 4, exitCode: 0 });
  const after = await session.change(() => app.edit('src/sum.ts', 'a + b', 'a - b'));
  assert.deepEqual(after.ran, ['a.test.ts']);
  const { file, line, diff } = after.errors[0];
  assert.deepEqual([file, line, diff], ['a.test.ts', 4, '- 3\n+ -1']);
});

test('one of two subtests with the same name can run alone', async (t) => {
  const app = project(t, SAMPLE);
  const { id } = (await app.run()).of('test').find(({ output }) => output === 'second\n');
  const scoped = await app.run(['--scope', id]);
  assert.equal(scoped.code, 0, scoped.output);
  assert.equal(
    scoped
      .of('test')
      .map(({ output }) => output)
      .join(''),
    'second\n',
  );
});

test('a test that spins past its timeout is killed', async (t) => {
  const source = `import test from 'node:test'; test('spins', { timeout: 10 }, () => { for (;;); });`;
  const run = await project(t, { 'a.test.js': source }).run();
  assert.deepEqual([run.code, run.statuses], [1, { spins: 'failed' }]);
});

test("the script's flags and --runner-arg act in the test's process", async (t) => {
  const app = project(t, {
    'package.json': { scripts: { test: 'node --test --test-force-exit' } },
    'a.test.js': `import { test } from 'node:test';
      test('lingers', () => { setInterval(() => {}, 1000); });
      test('fails', () => { throw new Error('no'); });`,
  });
  assert.deepEqual((await app.run()).statuses, { lingers: 'passed', fails: 'failed' });
  const chosen = await app.run(['--runner-arg=--test-name-pattern=lingers']);
  assert.deepEqual([chosen.statuses.lingers, chosen.code], ['passed', 0]);
});

test("a script's global setup is never skipped in silence", async (t) => {
  const app = project(t, {
    'package.json': { scripts: { test: 'node --test --test-global-setup ./up.mjs' } },
    'up.mjs': `export const globalSetup = () => { process.env.UP = 'yes'; };
      export const globalTeardown = () => { throw new Error('torn'); };`,
    'a.test.js': `import { test } from 'node:test';
      test('sees', () => { if (!process.env.UP) throw new Error('down'); });`,
  });
  assert.match((await app.perch(['config'])).stdout, /Only Node can run its --test-global-setup/);
  app.write('.perchrc', { globalSetup: './up.mjs' });
  const run = await app.run();
  assert.deepEqual([run.statuses, run.code], [{ sees: 'passed' }, 1]);
  assert.match(run.output, /torn/);
});

test('mock.module replaces a TypeScript module', async (t) => {
  const run = await project(t, {
    'real.ts': `export const value: number = 1;`,
    'user.ts': `export { value } from './real.js';`,
    'a.test.ts': `import test from 'node:test';
      test('mocks', async (t) => {
        t.mock.module('./real.js', { namedExports: { value: 2 } });
        t.assert.equal((await import('./user.js')).value, 2);
      });`,
  }).run(['--node-arg=--experimental-test-module-mocks']);
  assert.equal(run.code, 0, run.output);
});

test('output, titles and errors too long for a message are cut', async (t) => {
  await assertLargeMessagesAreCut(project(t, largeMessages(`import { it } from 'node:test';`)));
});

// Node 20 has no snapshots.
if (Number.parseInt(execFileSync(NODE, ['-p', 'process.versions.node'])) >= 22) {
  testSnapshots({
    project,
    head: `import { test } from 'node:test'; import value from './value.js';`,
    exports: 'export default',
    match: (what) => `t.assert.snapshot(${what});`,
    parameters: 't',
    stored: 'a.test.js.snapshot',
    writes: ['-u'],
  });

  test('an update of one test keeps the others, whatever their names', async (t) => {
    const source = (value) => `import { test } from 'node:test';
      for (const name of ['a', 'b \`"']) test(name, (t) => t.assert.snapshot(${value}));
      test('a file', (t) => t.assert.fileSnapshot(${value}, 'out/a.txt'));`;
    const app = project(t, { 'a.test.js': source(1) });
    await app.run(['-u']);
    const before = app.read('a.test.js.snapshot');
    app.write('a.test.js', source(2));
    await app.run(['-u', '--grep', '^a']);
    assert.equal(app.read('a.test.js.snapshot'), before.replace('\n1\n', '\n2\n'));
    assert.equal(app.read('out/a.txt'), '2');
    const { statuses } = await app.run();
    assert.deepEqual(statuses, { a: 'passed', 'b `"': 'failed', 'a file': 'passed' });
  });
}
