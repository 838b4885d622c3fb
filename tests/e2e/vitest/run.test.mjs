import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import {
  assertLargeMessagesAreCut,
  LARGE_ERROR,
  largeMessages,
  TOO_MANY,
} from '../support/large-messages.mjs';
import { config, IMPORTS, vitestProject } from '../support/vitest.mjs';

test('reports results, output, diffs and the failures of no single test', async (t) => {
  const app = vitestProject(t, {
    'a.test.ts': `${IMPORTS}
      test('talks', () => console.log('hello'));
      test('differs', () => expect({ a: 1, b: 2 }).toEqual({ a: 2, b: expect.any(Number) }));
      test.skip('skips', () => {});
      test('skips itself', ({ skip }) => skip());
      test.todo('waits');
      let tries = 0;
      test('retries', { retry: 2 }, () => expect(++tries).toBe(2));
      test('exits', () => process.exit(0));
      test('rejects', () => void Promise.reject(new Error('unheard')));
      describe('suite', () => {
        beforeAll(() => { throw new Error('no setup'); });
        test('inside', () => {});
      });`,
    'b.test.ts': `import './absent';`,
    'c.test.ts': `${IMPORTS} test('dies', () => process.kill(process.pid, 'SIGKILL'));`,
  });
  const run = await app.run();
  assert.equal(run.code, 1);
  assert.deepEqual(run.files['a.test.ts'].tests, [
    'failed: differs',
    'failed: exits',
    'passed: rejects',
    'passed: retries',
    'passed: talks',
    'skipped: skips',
    'skipped: skips itself',
    'skipped: suite > inside',
    'todo: waits',
  ]);
  assert.equal(run.test('talks').output, 'hello\n');
  assert.equal(run.test('retries').attempts, 2);
  const [{ diff, line }] = run.test('differs').errors;
  assert.match(diff, /^- +"a": 2,\n\+ +"a": 1,$/m);
  assert.equal(line, 3);
  const messages = (file) => run.lastRuns[file].errors.map(({ message }) => message).join('\n');
  assert.match(messages('a.test.ts'), /no setup/);
  assert.match(messages('a.test.ts'), /unheard/);
  assert.match(messages('b.test.ts'), /absent/);
  assert.equal(run.files['c.test.ts'].status, 'failed');
});

test('selects exactly one test among twins, rows and odd titles', async (t) => {
  const app = vitestProject(t, {
    'a.test.ts': `${IMPORTS}
      import { appendFileSync } from 'node:fs';
      const mark = (text) => appendFileSync('../ran', text + ' ');
      describe('other', () => { beforeAll(() => mark('hook')); test('sumab x', () => mark('plain')); });
      test('sum(a+b) [x]', () => mark('odd'));
      test('twin', () => mark('first')); test('twin', () => mark('second'));
      test.each([1, 2])('row', (n) => mark('row' + n));`,
  });
  const all = await app.run();
  const ids = ['sum(a+b) [x]', 'twin', 'row'].map((title) => all.test(title).id);
  app.remove('../ran');
  assert.equal((await app.run(['--scope', ids.join()])).code, 0);
  assert.equal(app.read('../ran'), 'odd second row2 ');
});

test('follows the config: projects, environments, setup, mocks, runners and flags', async (t) => {
  const app = vitestProject(
    t,
    {
      'vitest.config.mjs': config(`{ test: { globalSetup: './global.ts', projects: [
        { test: { name: 'dom', include: ['both.test.ts'], environment: 'jsdom', setupFiles: './setup.ts' } },
        { test: { name: 'own', include: ['both.test.ts'], pool: 'threads', runner: './runner.ts' } },
        { test: { name: 'unasked', include: ['never.test.ts'] } },
      ] } }`),
      'global.ts': `import { appendFileSync } from 'node:fs';
        export default ({ provide }) => {
          appendFileSync('../global', 'up ');
          provide('port', 81);
          return () => appendFileSync('../global', 'down');
        };`,
      'setup.ts': `globalThis.via = typeof document === 'object' && 'dom';`,
      'runner.ts': `import * as vitest from 'vitest';
        const name: string = 'vitest/runners';
        const Base = vitest.TestRunner ?? (await import(name)).VitestTestRunner;
        export default class extends Base {
          onBeforeRunFiles() { globalThis.via = 'own'; }
        }`,
      'a.ts': `export const a = 'real';`,
      'both.test.ts': `${IMPORTS} import { a } from './a';
        vi.mock('./a', () => ({ a: 'mock' }));
        test('sees', ({ task }) => {
          expect([a, inject('port'), globalThis.via]).toEqual(['mock', 81, task.file.projectName]);
          expect(process.env.VITEST_POOL_ID).toBe(process.env.PERCH_WORKER_ID);
        });`,
      'never.test.ts': `throw new Error('not asked for');`,
    },
    'vitest --project dom --project own',
  );
  const run = await app.run();
  assert.deepEqual(run.counts, { passed: 2, exitCode: 0 }, run.messages);
  assert.equal(app.read('../global'), 'up down');
});

test('only the root config can ignore unhandled errors', async (t) => {
  const ignoring = `{ test: { dangerouslyIgnoreUnhandledErrors: true } }`;
  const app = vitestProject(t, {
    'vitest.config.mjs': config(ignoring),
    'a.test.ts': `${IMPORTS} test('rejects', async () => {
      void Promise.reject(new Error('unheard'));
      await new Promise(setImmediate);
    });`,
  });
  assert.equal((await app.run()).code, 0);
  app.write('vitest.config.mjs', config(`{ test: { projects: [${ignoring}] } }`));
  assert.equal((await app.run()).code, 1);
});

test('a global setup or teardown that sets an exit code fails the run', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { globalSetup: './global.ts' } }`),
    'global.ts': `export function teardown() { process.exitCode = 3; }`,
    'a.test.ts': `${IMPORTS} test('passes', () => {});`,
  });
  const run = await app.run();
  assert.deepEqual([run.code, run.statuses], [1, { passes: 'passed' }]);
  app.write('global.ts', `export function setup() { process.exitCode = 3; }`);
  assert.equal((await app.run()).code, 1);
});

test('onConsoleLog is told which test logged', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': config(
      `{ test: { onConsoleLog: (text, type, by) => by?.name === 'heard' } }`,
    ),
    'a.test.ts': `${IMPORTS} test.for(['heard', 'muted'])('%s', (text) => console.log(text));`,
  });
  const run = await app.run();
  assert.equal(run.test('heard').output, 'heard\n');
  assert.ok(!run.test('muted').output);
});

test('writes snapshots when asked, keeps those out of scope, and writes none in CI', async (t) => {
  const source = (word) => `${IMPORTS}
    test('one', () => expect('${word} 1').toMatchSnapshot());
    test('two', () => expect('${word} 2').toMatchSnapshot());`;
  const stored = () => app.read('__snapshots__/a.test.ts.snap').match(/(old|new) \d/g);
  const app = vitestProject(t, { 'a.test.ts': source('old') });
  assert.equal((await app.run([], { env: { CI: 'true' } })).code, 1);
  assert.equal(app.exists('__snapshots__'), false);
  assert.equal((await app.run()).code, 0);
  app.write('a.test.ts', source('new'));
  assert.equal((await app.run(['--update', '--grep', 'two'])).code, 0);
  assert.deepEqual(stored(), ['old 1', 'new 2']);
});

test('ends a test that spins, but not a blocking hook that has no limit', async (t) => {
  const block = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1600)';
  const app = vitestProject(t, {
    'spin.test.ts': `${IMPORTS} test('first', () => {}); test('spins', () => { for (;;); }, 100);`,
    'slow.test.ts': `${IMPORTS}
      test('hangs', () => new Promise(() => {}), 50);
      afterAll(() => void ${block}, 0);`,
    'together.test.ts': `${IMPORTS}
      test.concurrent('long', async () => { await new Promise(setImmediate); ${block}; }, 30_000);
      test.concurrent('short', () => new Promise(() => {}), 50);`,
  });
  const run = await app.run(['--jobs', '3']);
  assert.deepEqual(run.statuses, {
    first: 'passed',
    spins: 'failed',
    hangs: 'failed',
    long: 'passed',
    short: 'failed',
  });
  assert.match(run.test('short').errors[0].message, /^Test timed out in 50ms/);
  assert.deepEqual(run.lastRuns['slow.test.ts'].errors, []);
  await app.noProcesses();
});

test('checks types through the public API when a pool has its own runner', async (t) => {
  const app = vitestProject(
    t,
    {
      'tsconfig.json': { compilerOptions: { strict: true, skipLibCheck: true, types: [] } },
      'a.test-d.ts': `declare function test(title: string, body: () => void): void;
        test('fits', () => { const n: number = 1; });
        test('clashes', () => { const n: number = 'one'; });`,
    },
    'vitest --typecheck.only',
  );
  const run = await app.run();
  assert.deepEqual(run.statuses, { fits: 'passed', clashes: 'failed' }, run.messages);
});

test('checks the types of every file, and again after a save', async (t) => {
  const uses = (title, type) => `import type { value } from './value';
    declare function test(title: string, body: () => void): void;
    test('${title}', () => (given: typeof value): ${type} => given);`;
  const app = vitestProject(
    t,
    {
      'tsconfig.json': {
        compilerOptions: { strict: true, skipLibCheck: true, types: [], lib: ['es5'] },
      },
      'value.ts': 'export const value = 1;',
      'a.test-d.ts': uses('number', 'number'),
      'b.test-d.ts': uses('string', 'string'),
    },
    'vitest --typecheck.only',
  );
  const session = await app.watch();
  assert.deepEqual(session.statuses, { number: 'passed', string: 'failed' }, session.messages);
  const after = await session.save('value.ts', `export const value = 'one';`);
  assert.deepEqual(after.statuses, { number: 'failed', string: 'passed' }, after.messages);
});

test('type tests share one start of the checker, and keep their errors apart', async (t) => {
  const file = (title, type) => `declare function test(title: string, body: () => void): void;
    test('${title}', () => (given: Global): ${type} => given); export {};`;
  const app = vitestProject(t, {
    'tsconfig.json': {
      compilerOptions: { strict: true, skipLibCheck: true, types: [], lib: ['es5'] },
    },
    'vitest.config.mjs': config(
      `{ test: { typecheck: { enabled: true, only: true, checker: 'checker' } } }`,
    ),
    'node_modules/.bin/checker': `#!/bin/sh\necho >>"$TMPDIR/checks"\nexec tsc "$@"`,
    'global.d.ts': 'type Global = number;',
    'a.test-d.ts': file('a', 'number'),
    'b.test-d.ts': file('b', 'string'),
    'c.test-d.ts': file('c', 'number'),
  });
  chmodSync(app.path('node_modules/.bin/checker'), 0o755);
  const session = await app.watch();
  assert.deepEqual(session.statuses, { a: 'passed', b: 'failed', c: 'passed' }, session.messages);
  assert.deepEqual(session.counts, { passed: 2, failed: 1, exitCode: 1 });
  assert.equal(app.read(`${app.tmp}/checks`), '\n');
  const after = await session.save('global.d.ts', 'type Global = string;');
  assert.deepEqual(after.statuses, { a: 'failed', b: 'passed', c: 'failed' }, after.messages);
  const scoped = await app.run(['--grep', '^b$']);
  assert.deepEqual(scoped.counts, { passed: 1, exitCode: 0 }, scoped.messages);
});

test('says what is wrong with a missing, old or misconfigured Vitest', async (t) => {
  const files = { 'a.test.ts': `${IMPORTS} test('a', () => {});` };
  const bare = project(t, { ...files, 'package.json': { scripts: { test: 'vitest' } } });
  const refusal = async (app) => {
    const run = await app.perch(['run', '--runner', 'vitest']);
    assert.notEqual(run.code, 0);
    return run.output;
  };
  assert.match(await refusal(bare), /need vitest, which is not in node_modules/);
  bare.write('node_modules/vitest/package.json', { name: 'vitest', version: '2.1.9' });
  assert.match(await refusal(bare), /Vitest 2\.1\.9 is not supported/);
  const broken = vitestProject(t, { ...files, 'vitest.config.mjs': `throw new Error('typo');` });
  assert.match(await refusal(broken), /Vitest could not start: typo/);
});

test('output, titles and errors too long for a message are cut', async (t) => {
  const failsOften = `it('chosen: fails often', { retry: ${TOO_MANY - 1} }, () => { throw ${LARGE_ERROR}; });`;
  const files = largeMessages(`import { it } from 'vitest';`, failsOften);
  await assertLargeMessagesAreCut(vitestProject(t, files));
});

test('a global setup that fails is tried twice, and fails every file', async (t) => {
  const app = vitestProject(t, {
    ...Object.fromEntries(
      [...'abcd'].map((name) => [`${name}.test.js`, `${IMPORTS} test('a', () => {});`]),
    ),
    'vitest.config.mjs': config(`{ test: { globalSetup: './setup.js' } }`),
    'setup.js': `import { appendFileSync } from 'node:fs';
      export default () => { appendFileSync('../starts', 'start '); throw new Error('no database'); };`,
  });
  const run = await app.run(['--jobs', '1']);
  assert.equal(run.messages.match(/no database/g).length, 4);
  assert.equal(app.read('../starts'), 'start '.repeat(2));
});
