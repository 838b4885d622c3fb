import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { REPOSITORY } from '../support/index.mjs';
import { FEATURES } from '../support/typescript-features.mjs';
import { spyOnStarts, tsconfig, typeScriptProject } from '../support/typescript.mjs';

const CHECK = ['--type-check'];
const WRONG = 'export const wrong: string = 1;';

const FILES = {
  'globals.d.ts': 'declare function it(title: string, body: () => void): void;',
  'src/user.ts': 'export interface User { name: string }',
  'src/a.test.ts': `import type { User } from './user.js';
const user: User = { name: 'a' };
it('has a name', () => user);`,
};

const MORE_REQUIRED = { 'src/user.ts': 'export interface User { name: string; age: number }' };

const errorsOf = (log) =>
  log.errors.map(({ file, line, column, name }) => `${file}:${line}:${column} ${name}`);

test('a clean check is cached, and a warm run reports what a cold one does', async (t) => {
  const app = typeScriptProject(t, FILES);
  const spy = spyOnStarts(app);
  assert.equal((await app.run([], spy.options)).code, 0);
  assert.doesNotMatch(spy.take(), /types\.cjs/);
  assert.equal((await app.run(CHECK, spy.options)).code, 0);
  assert.match(spy.take(), /types\.cjs/);
  assert.equal((await app.run(CHECK, spy.options)).code, 0);
  assert.doesNotMatch(spy.take(), /types\.cjs/);

  app.write(MORE_REQUIRED);
  for (const attempt of ['first', 'again']) {
    const run = await app.run(CHECK, spy.options);
    assert.equal(run.code, 1, attempt);
    assert.deepEqual(errorsOf(run), ['src/a.test.ts:2:7 TS2741']);
    assert.match(run.messages, /Property 'age' is missing/);
    assert.equal(run.statuses['has a name'], 'passed');
  }
});

test('while watching, the check follows edits, new files and the tsconfig', async (t) => {
  const app = typeScriptProject(t, FILES, { name: 'my café' });
  const session = await app.watch(CHECK);
  assert.equal(session.idle.exitCode, 0, session.messages);

  const broken = await session.save(MORE_REQUIRED);
  assert.deepEqual(errorsOf(broken), ['src/a.test.ts:2:7 TS2741']);
  assert.deepEqual(broken.ran, ['tsconfig.json']);
  assert.equal(broken.idle.exitCode, 1);
  assert.equal((await session.save(FILES)).idle.exitCode, 0);

  const added = await session.save(
    'src/new/b.ts',
    `\ufeffexport { c } from '../../.hidden/c.js';\r\n`,
  );
  assert.deepEqual(errorsOf(added), ['src/new/b.ts:1:19 TS2307']);
  const found = await session.save('.hidden/c.ts', 'export const c = (loose) => loose;');
  assert.deepEqual(errorsOf(found), ['.hidden/c.ts:1:19 TS7006']);
  assert.equal((await session.save('tsconfig.json', tsconfig({ strict: false }))).idle.exitCode, 0);
});

test('the scope "run" checks what the matched files reach, with the globals', async (t) => {
  const app = typeScriptProject(t, {
    ...FILES,
    'src/answer.ts': 'declare global { const answer: number }\nexport {};',
    'src/user.ts': `${FILES['src/user.ts']}\nexport const wrong: string = answer;`,
    'src/b.test.ts': WRONG,
  });
  const run = await app.run([...CHECK, '--type-check-scope', 'run', 'src/a.test.ts']);
  assert.deepEqual(errorsOf(run), ['src/user.ts:2:14 TS2322']);
});

test('--transpile-only turns off a check that the config asks for', async (t) => {
  const app = typeScriptProject(t, { ...FILES, ...MORE_REQUIRED, '.perchrc': { typeCheck: true } });
  assert.deepEqual(errorsOf(await app.run()), ['src/a.test.ts:2:7 TS2741']);
  assert.deepEqual((await app.run(['--transpile-only'])).counts, { passed: 1, exitCode: 0 });
});

test('what goes unchecked is a warning, and an error when strict', async (t) => {
  const app = typeScriptProject(t, {
    ...FILES,
    'tsconfig.json': tsconfig({}, { include: ['src/user.ts'] }),
  });
  const run = await app.perch(['run', ...CHECK]);
  assert.equal(run.code, 0);
  assert.match(run.output, /tsconfig\.json leaves out src\/a\.test\.ts/);
  assert.match((await app.perch(['run', ...CHECK])).output, /leaves out/, 'and again');
  for (const attempt of ['first', 'again']) {
    const cached = await app.perch(['run', '--cached', ...CHECK]);
    assert.match(cached.output, /leaves out/, `under --cached, ${attempt}`);
  }
  const strict = [...CHECK, '--strict-type-check'];
  const failed = await app.run(strict);
  assert.equal(failed.code, 1);
  assert.match(failed.messages, /leaves out src\/a\.test\.ts/);
  app.write('tsconfig.json', tsconfig({}, { include: ['nothing'] }));
  assert.match((await app.run(strict)).messages, /tsconfig\.json takes in no files/);
});

test('referenced projects are checked from their sources, and nothing is written', async (t) => {
  const { files, config, head } = FEATURES['a referenced project that was never built'];
  const app = typeScriptProject(t, {
    ...files,
    'tsconfig.json': tsconfig({ incremental: true }, config),
    'globals.d.ts': FILES['globals.d.ts'],
    'a.test.ts': `${head}\nit('adds', () => n.toFixed());`,
  });
  const session = await app.watch(CHECK);
  assert.equal(session.idle.exitCode, 0, session.messages);
  const after = await session.save('lib/src/index.ts', 'export const n: {} = 1;\n' + WRONG);
  assert.deepEqual(errorsOf(after), ['a.test.ts:2:20 TS2339', 'lib/src/index.ts:2:14 TS2322']);
  const names = [...readdirSync(app.dir), ...readdirSync(app.path('lib'))];
  assert.deepEqual(
    names.filter((name) => /dist|tsbuildinfo|\.js$/.test(name)),
    [],
  );
});

test('--incremental reports an edit, and keeps reporting it', async (t) => {
  const app = typeScriptProject(t, FILES);
  const args = [...CHECK, '--incremental'];
  assert.equal((await app.run(args)).code, 0);
  app.write(MORE_REQUIRED);
  assert.deepEqual(errorsOf(await app.run(args)), ['src/a.test.ts:2:7 TS2741']);
  assert.deepEqual(errorsOf(await app.run(args)), ['src/a.test.ts:2:7 TS2741']);
});

test('errors past the limit are counted, and those of the tsconfig have their place', async (t) => {
  const many = Array.from({ length: 204 }, (_, n) => `export const n${n}: string = 1;`).join('\n');
  const app = typeScriptProject(t, {
    ...FILES,
    'many.ts': many,
    'tsconfig.json': tsconfig({ bogus: 1 }),
  });
  const run = await app.run(CHECK);
  const rows = errorsOf(run);
  assert.equal(rows.length, 201);
  assert.match(rows[0], /^tsconfig\.json:1:\d+ TS5023$/);
  assert.match(run.messages, /Only the first 200 of 205 type errors/);
});

test('a missing TypeScript or tsconfig fails the check', async (t) => {
  const bare = typeScriptProject(t, { ...FILES, 'node_modules/typescript': null });
  const { stderr, code } = await bare.run(CHECK);
  assert.match(stderr, /needs TypeScript.*\nInstall it/);
  assert.equal(code, 2);
  const run = await typeScriptProject(t, { ...FILES, 'tsconfig.json': null }).run(CHECK);
  assert.equal(run.code, 1);
  assert.match(run.messages, /tsconfig\.json does not exist/);
});

test('perch:test has its types, with or without a copy of them in the project', async (t) => {
  const app = typeScriptProject(t, {
    'tsconfig.json': tsconfig({ lib: ['es2015'], skipLibCheck: false }),
    'a.test.ts': `import { test } from 'perch:test';\ntest('runs', () => {});\nexport const n: number = test;`,
  });
  const session = await app.watch(CHECK);
  assert.deepEqual(errorsOf(session), ['a.test.ts:3:14 TS2322']);
  const copy = readFileSync(join(REPOSITORY, 'src/host/api/perch.d.ts'));
  assert.deepEqual(errorsOf(await session.save('types/api.d.ts', copy)), ['a.test.ts:3:14 TS2322']);
});
