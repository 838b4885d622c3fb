// How the built-in runner loads ES modules, CommonJS and mixtures of the two.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { project } from '../support/index.mjs';

const COMMONJS = { 'package.json': { type: 'commonjs' } };
const REQUIRE = `import { createRequire } from 'node:module';
  const require = createRequire(import.meta.url);`;

/** A test file that prints the value of `expression`. */
const showing = (head, expression) =>
  `${head}\nit('shows', async () => console.log(JSON.stringify(${expression})));`;

async function shown(app) {
  const run = await app.run();
  assert.equal(run.code, 0, run.output);
  return JSON.parse(run.test('shows').output);
}

test('modules keep their own paths and URLs, whatever characters those hold', async (t) => {
  const app = project(
    t,
    {
      'b.cts': `export const file: string = __filename;`,
      'a.test.ts': showing(`import { file } from './b.cjs';`, `[import.meta.url, file]`),
    },
    { name: 'café 100% #1' },
  );
  assert.deepEqual(await shown(app), [
    pathToFileURL(app.path('a.test.ts')).href,
    app.path('b.cts'),
  ]);
});

test('an ES module imports CommonJS emit by name, and shares it with require', async (t) => {
  const app = project(t, {
    'b.cts': `export const b: number = 1; export default 2; export * from './c.cjs';`,
    'c.cts': `export const c: number = 3;`,
    'd.cts': `export = (): number => 4;`,
    'a.test.ts': showing(
      `import all, { b, c } from './b.cjs'; import d from './d.cjs'; ${REQUIRE}`,
      `[b, all.default, c, d(), all === require('./b.cjs')]`,
    ),
  });
  assert.deepEqual(await shown(app), [1, 2, 3, 4, true]);
});

test('import() of CommonJS emit gives the default export as it was written', async (t) => {
  const app = project(t, {
    ...COMMONJS,
    'b.ts': `export default 'default'; export const named: string = 'named';`,
    'a.test.ts': showing('', `await import('./b').then((b) => [b.default, b.named])`),
  });
  assert.deepEqual(await shown(app), ['default', 'named']);
});

test('CommonJS requires an ES module, with the TypeScript that it imports', async (t) => {
  const app = project(t, {
    'b.ts': `import { c } from './c'; export const b: number = c + 1;`,
    'c.ts': `export const c: number = 1;`,
    'a.test.cts': showing(`import { b } from './b.js';`, `[b, require.resolve('./c')]`),
  });
  assert.deepEqual(await shown(app), [2, app.path('c.ts')]);
});

test('JavaScript of both kinds loads TypeScript and keeps the whole of require', async (t) => {
  const app = project(t, {
    'b.cjs': `exports.b = [require('./c').c, typeof require.cache];`,
    'c.ts': `export const c: number = 1;`,
    'a.test.js': showing(`import { b } from './b.cjs'; import { c } from './c.js';`, `[b, c]`),
  });
  assert.deepEqual(await shown(app), [[1, 'object'], 1]);
});

test('a JavaScript test file may await at its top level', async (t) => {
  const app = project(t, { 'a.test.js': showing(`const value = await 1;`, 'value') });
  assert.equal(await shown(app), 1);
});

test('JSON loads with an attribute, without one, and by require', async (t) => {
  const app = project(t, {
    'b.json': '\ufeff{ "n": 1, "not a name": 2 }',
    'c.json': [3],
    'a.test.ts': showing(
      `import b, { n } from './b.json'; import c from './c.json' with { type: 'json' }; ${REQUIRE}`,
      `[n, b['not a name'], c, b === require('./b.json')]`,
    ),
  });
  assert.deepEqual(await shown(app), [1, 2, [3], true]);
});

test('a query or an emptied require.cache gives a fresh instance', async (t) => {
  const app = project(t, {
    'b.ts': `export const id: number = ++globalThis.count;`,
    'c.cts': `export const id: number = ++globalThis.count;`,
    'a.test.ts': showing(
      `globalThis.count = 0; ${REQUIRE}
       const fresh = () => (delete require.cache[require.resolve('./c.cts')], require('./c.cts'));`,
      `[await import('./b.js?1'), await import('./b.js?2'), await import('./b.js?1'), fresh(), fresh()]
         .map(({ id }) => id)`,
    ),
  });
  assert.deepEqual(await shown(app), [1, 2, 1, 3, 4]);
});

test('files that are found only at run time are compiled and watched', async (t) => {
  const app = project(t, {
    'node_modules/finder/index.js': `exports.find = (path) => require(path);`,
    'computed.ts': `export const value: number = 1;`,
    'found.cts': `export const value: number = 2;`,
    'plain.cjs': `exports.value = 3;`,
    'a.test.ts': showing(
      `import { find } from 'finder'; const name = ['.', 'computed.js'].join('/');`,
      `[await import(name), find(process.cwd() + '/found.cts'), find(process.cwd() + '/plain.cjs')]
         .map(({ value }) => value)`,
    ),
  });
  const session = await app.watch();
  assert.equal(session.test('shows').output, '[1,2,3]\n');
  for (const [file, old, output] of [
    ['computed.ts', '1', '[9,2,3]\n'],
    ['found.cts', '2', '[9,9,3]\n'],
    ['plain.cjs', '3', '[9,9,9]\n'],
  ]) {
    const after = await session.change(() => app.edit(file, old, '9'));
    assert.equal(after.test('shows')?.output, output);
  }
});

test('TypeScript that a test writes is compiled each time', async (t) => {
  const app = project(t, {
    'a.test.ts': showing(
      `import fs from 'node:fs';
       const made = (n: number) => {
         const path = process.cwd() + '/made.ts';
         fs.writeFileSync(path, 'export const value: number = ' + n);
         return import(path + '?' + n).then(({ value }) => value);
       };`,
      `[await made(1), await made(2)]`,
    ),
  });
  assert.deepEqual(await shown(app), [1, 2]);
});

for (const [state, files] of [
  ['absent', {}],
  ['older', { 'made.ts': 'export const value = 1;' }],
]) {
  test(`a literal import finds what the test wrote in place of an ${state} file`, async (t) => {
    const write = `import fs from 'node:fs'; fs.writeFileSync('made.ts', 'export const value: number = 2;');`;
    const app = project(t, {
      ...files,
      'a.test.ts': showing(write, `(await import('./made')).value`),
    });
    assert.equal(await shown(app), 2);
  });
}

test('a required package is found from the project, even if it is only for import', async (t) => {
  const app = project(t, {
    '.mocharc.json': { require: ['modern'] },
    'node_modules/modern/package.json': { exports: { import: './index.mjs' } },
    'node_modules/modern/index.mjs': `globalThis.modern = true;`,
    'test/a.js': showing('', 'modern'),
  });
  assert.equal(await shown(app), true);
});

test('a missing module that the code expects may be caught', async (t) => {
  const app = project(t, {
    'a.test.ts': showing('', `await import('./absent.js').catch(({ code }) => code)`),
  });
  assert.equal(await shown(app), 'ERR_MODULE_NOT_FOUND');
});

const BROKEN_IMPORTS = {
  'a missing file': [{}, `import './absent.js';`, /absent/],
  'a missing package': [{}, `import 'absent';`, /absent/],
  'a missing file in CommonJS': [COMMONJS, `import './absent';`, /absent/],
  'a missing export': [{ 'c.ts': 'export {};' }, `export { absent } from './c';`, /absent/],
  'a syntax error': [{}, `const = 1;`, /Expected/],
};

for (const [name, [files, line, message]] of Object.entries(BROKEN_IMPORTS)) {
  test(`${name} is reported at its line`, async (t) => {
    const run = await project(t, {
      ...files,
      'b.ts': `// One\n// Two\n${line}`,
      'a.test.ts': `import './b'; it('a', () => {});`,
    }).run();
    assert.match(run.messages, message);
    assert.deepEqual([run.errors[0].file, run.errors[0].line], ['b.ts', 3]);
    assert.equal(run.code, 1);
  });
}
