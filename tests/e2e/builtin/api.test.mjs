// The module perch:test.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { HostProcess } from '../support/host.mjs';
import { project, REPOSITORY } from '../support/index.mjs';

const FIXTURES = join(REPOSITORY, 'tests/fixtures/test-api');
const IMPORT = `import { test, describe, beforeAll, afterAll, beforeEach, afterEach, expect,
  assert, assertEquals } from 'perch:test';\n`;

const run = (t, source, args) => project(t, { 'a.test.ts': IMPORT + source }).run(args);

test('the whole API works, and has the types that are declared for it', async (t) => {
  const app = project(t, {
    'a.test.ts': fs.readFileSync(join(FIXTURES, 'tour.ts')),
    'perch.d.ts': fs.readFileSync(join(REPOSITORY, 'src/host/api/perch.d.ts')),
    'tsconfig.json': {
      compilerOptions: { strict: true, noEmit: true, module: 'nodenext', lib: ['es2022', 'dom'] },
    },
  });
  const { code, output, idle } = await app.run();
  assert.equal(code, 0, output);
  assert.ok(idle.passed > 10);
  const tsc = join(REPOSITORY, 'node_modules/typescript/bin/tsc');
  execFileSync(process.execPath, [tsc, '--project', app.dir], { stdio: 'inherit' });
});

test('both names serve ES modules, CommonJS and helpers with one instance', async (t) => {
  const { statuses } = await project(t, {
    'helper.ts': `import api from 'runtime:test'; export const check = api.test;`,
    'a.test.cts': `import api, { test, assert } from 'perch:test'; import { check } from './helper.js';
      check('shared', () => assert(check === test && api.test === test));`,
  }).run();
  assert.deepEqual(statuses, { shared: 'passed' });
});

test('tests run as declared, and teardown runs from last to first', async (t) => {
  const { code, output } = await run(
    t,
    `const seen: string[] = [];
     const note = (word: string) => () => void seen.push(word);
     beforeEach(note('before')); afterEach(note('outer 1')); afterEach(note('outer 2'));
     describe('suite', () => { afterEach(note('inner')); test('first', note('first')); });
     test('second', note('second'));
     afterAll(() => assertEquals(seen.join(), 'before,first,inner,outer 2,outer 1,before,second,outer 2,outer 1'));`,
  );
  assert.equal(code, 0, output);
});

test('a failed hook fails the tests that needed it, and stops nothing else', async (t) => {
  const result = await run(
    t,
    `const fail = () => assert(false, 'hook');
     describe('all', () => { beforeAll(fail); test('a', () => {}); test.skip('b'); });
     describe('each', () => {
       let calls = 0;
       beforeEach(() => assert(calls++ > 0, 'hook'));
       describe('inner', () => { afterEach(() => console.log('torn down')); test('a', () => {}); });
       test('b', () => {});
     });
     describe('after', () => {
       afterEach(() => console.log('still')); afterEach(fail); afterAll(fail);
       test('a', () => {}); test('b', () => {});
     });`,
  );
  assert.deepEqual(result.statuses, {
    'all > a': 'failed',
    'all > b': 'skipped',
    'each > inner > a': 'failed',
    'each > b': 'passed',
    'after > a': 'passed',
    'after > b': 'passed',
  });
  assert.equal(result.of('file')[0].errors.length, 5);
});

test('every only counts, and todo is a status of its own', async (t) => {
  const { statuses } = await run(
    t,
    `test('a', () => {}); test.only.each([1])('b %i', () => {});
     describe.only('c', () => { test('d', () => {}); test.todo('e'); });`,
  );
  assert.deepEqual(statuses, { 'b 1': 'passed', 'c > d': 'passed', 'c > e': 'todo' });
});

test('the rows of a table give the titles', async (t) => {
  const { statuses } = await run(
    t,
    `test.each([['a', 1.5, { k: 1 }]])('%# %s %i %j 100%% %s', () => {});
     test.each([{ user: { name: 'Ann' } }])('$user.name pays $5', () => {});
     describe.each\`
       a    | b
       \${1} | \${'x'}
     \`('$a and $b', () => test('inside', () => {}));`,
  );
  assert.deepEqual(Object.keys(statuses), [
    '0 a 1 {"k":1} 100% %s',
    'Ann pays $5',
    '1 and x > inside',
  ]);
});

test('failures name the line, and say what differs', async (t) => {
  const result = await run(
    t,
    `test('equals', () => assertEquals({ a: 1 }, { a: 2 }));
     test('assert', () => assert(1 + 1 === 3));
     test('expect', () => expect([1]).toEqual([2]));
     test('count', () => { expect.assertions(1); });
     test('unaffected', () => {});`,
  );
  const error = (title) => result.test(title).errors[0];
  assert.deepEqual(
    ['equals', 'assert', 'expect'].map((title) => error(title).line),
    [3, 4, 5],
  );
  assert.equal(error('equals').diff, '  {\n-   a: 2\n+   a: 1\n  }');
  assert.match(error('assert').message, /assert\(1 \+ 1 === 3\)$/);
  assert.match(error('expect').message, /- {3}2,\n\+ {3}1,/);
  assert.match(error('count').message, /Expected one assertion/);
  assert.equal(result.test('unaffected').status, 'passed');
});

test('a test without a function, an async suite, an empty table and a generator are errors', async (t) => {
  const { messages } = await project(t, {
    'a.test.ts': `${IMPORT}test('a');`,
    'b.test.ts': `${IMPORT}describe('b', async () => {});`,
    'c.test.ts': `${IMPORT}test.each([])('c', () => {});`,
    'd.test.ts': `${IMPORT}test('d', function* () {});`,
  }).run();
  for (const pattern of [
    /generator would never run/,
    /"a" has no function/,
    /"b" is async/,
    /"c" has no rows/,
  ]) {
    assert.match(messages, pattern);
  }
});

test('a test that is declared inside another fails it', async (t) => {
  const { statuses, messages } = await run(t, `test('outer', () => test('inner', () => {}));`);
  assert.deepEqual(statuses, { outer: 'failed' });
  assert.match(messages, /"inner" is declared while tests run/);
});

test('assertions are counted, and no library loads before it is used', async (t) => {
  const app = project(t, {
    'a.test.js': `${IMPORT}import { createRequire } from 'node:module';
      const loaded = () => Object.keys(createRequire(import.meta.url).cache).join().includes('expect.cjs');
      test('a', () => assert(!loaded()));
      test('b', () => { expect(1).toBe(1); expect(2).toBe(2); assert(loaded()); });`,
  });
  const host = await new HostProcess(t, app, 'a.test.js').done();
  assert.deepEqual(
    host.of('result').map(({ status, assertions }) => [status, assertions]),
    [
      ['passed', 1],
      ['passed', 3],
    ],
  );
});
