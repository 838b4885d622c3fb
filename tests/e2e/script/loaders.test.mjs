// How modules are compiled and resolved, each against the project's own loader.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertBothEnd, checking, scripted, setScript } from '../support/own-runner.mjs';

const tsconfig = (compilerOptions = {}, more = {}) => ({
  compilerOptions: {
    module: 'commonjs',
    target: 'es2020',
    lib: ['es2020'],
    types: [],
    skipLibCheck: true,
    ignoreDeprecations: '6.0',
    rootDir: '.',
    ...compilerOptions,
  },
  ...more,
});
const typed = (body, head = '') =>
  `${head}\ndeclare const it: (title: string, body: () => unknown) => void;\nit('works', () => { ${body} });\nexport {};`;
const TS_NODE = 'mocha -r ts-node/register test/a.ts';
const FAST = { 'ts-node': { transpileOnly: true } };
const ESM = { type: 'module' };
const NODE_TEST = `import { test } from 'node:test'; import assert from 'node:assert/strict';`;

/** Each is a script, its files, how it ends, and more of the package.json. */
const CASES = {
  'ts-node checks types': [
    TS_NODE,
    { 'tsconfig.json': tsconfig(), 'test/a.ts': typed(`const n: number = 'a';`) },
    1,
  ],
  "a tsconfig's ts-node section": [
    TS_NODE,
    {
      'tsconfig.json': tsconfig(
        {},
        { 'ts-node': { transpileOnly: true, require: ['./first.js'] } },
      ),
      'first.js': 'globalThis.first = 1;',
      'test/a.ts': typed(`const n: string = first;`),
    },
    0,
  ],
  'ts-node emits as tsc does': [
    TS_NODE,
    {
      'tsconfig.json': tsconfig({}, FAST),
      'lib.ts': 'export const n = 1; export const get = () => n;',
      'test/a.ts': typed(
        `const lib = require('../lib'); lib.n = 2; if (lib.get() !== 2) throw new Error('no');`,
      ),
    },
    0,
  ],
  'ts-node maps no paths': [
    TS_NODE,
    {
      'tsconfig.json': tsconfig({ paths: { lib: ['./src/lib.ts'] } }, FAST),
      'src/lib.ts': 'export const n = 1;',
      'test/a.ts': typed('n;', `import { n } from 'lib';`),
    },
    1,
  ],
  'a self-import of a dist that nothing builds': [
    TS_NODE,
    {
      'tsconfig.json': tsconfig({ outDir: 'dist' }, FAST),
      'index.ts': 'export const n = 1;',
      'test/a.ts': typed('n;', `import { n } from 'sample';`),
    },
    1,
    { exports: './dist/index.js' },
  ],
  'ts-node that a setup file registers': [
    'mocha -r ./setup.js test/a.ts',
    {
      'tsconfig.json': tsconfig(),
      'setup.js': `require('ts-node').register();`,
      'test/a.ts': typed(`const n: number = 'a';`),
    },
    1,
  ],
  'Babel compiles import, with its plugins': [
    'mocha -r @babel/register',
    {
      '.babelrc': { presets: ['@babel/preset-env'], plugins: ['./plugin.js'] },
      'plugin.js': `module.exports = () => ({ visitor: { StringLiteral({ node }) { if (node.value === '~') node.value = '../lib'; } } });`,
      'lib/index.js': 'export default 1;',
      'test/a.js': `import n from '../lib'; import m from '~'; it('a', () => { if (n + m !== 2) throw new Error('no'); });`,
    },
    0,
  ],
  'a library that adds module hooks': [
    'mocha',
    {
      'real.js': 'export const n = 1;',
      'user.js': `export { n } from './real.js';`,
      'test/a.js': `import * as td from 'testdouble';
        it('a', async () => { await td.replaceEsm('../real.js', { n: 2 });
          if ((await import('../user.js')).n !== 2) throw new Error('real'); });`,
    },
    0,
    ESM,
  ],
  'a child and a thread inherit the loader': [
    'node --import tsx --test a.test.ts',
    {
      'child.ts': 'enum Code { Fine = 7 } process.exitCode = Code.Fine;',
      'a.test.ts': `${NODE_TEST} import { fork } from 'node:child_process'; import { once } from 'node:events';
        test('a', async () => assert.equal((await once(fork('child.ts'), 'exit'))[0], 7));`,
    },
    0,
    ESM,
  ],
  'a child inherits NODE_OPTIONS': [
    'NODE_OPTIONS=--import=tsx mocha test/a.ts',
    {
      'child.ts': 'enum Code { Fine }',
      'test/a.ts': typed(`require('child_process').execSync('node child.ts');`),
    },
    0,
  ],
  'tsx with a condition': [
    'tsx --conditions=development --test a.test.ts',
    {
      'dev.ts': 'export const n: number = 1;',
      'other.ts': 'export const n: number = 2;',
      'a.test.ts': `${NODE_TEST} import { n } from '#x'; test('a', () => assert.equal(n, 1));`,
    },
    0,
    { ...ESM, imports: { '#x': { development: './dev.js', default: './other.js' } } },
  ],
  'plain JavaScript minds no baseUrl': [
    'mocha',
    {
      'tsconfig.json': tsconfig({ baseUrl: '.', allowJs: true }),
      'config/index.js': 'module.exports = "folder";',
      'node_modules/config/index.js': 'module.exports = "package";',
      'test/a.js': checking(`assert.equal(require('config'), 'package');`),
    },
    0,
  ],
  'an ES module needs its extensions': [
    'mocha',
    { 'lib/index.js': '', 'test/a.js': `import '../lib'; it('a', () => {});` },
    1,
    ESM,
  ],
  'a base that ends in .jsonc, and two paths with one prefix': [
    'mocha -r tsx/cjs test/a.ts',
    {
      'tsconfig.json': { extends: './base.jsonc' },
      'base.jsonc': { compilerOptions: { paths: { '@/*': ['./one/*'], '@/*-x': ['./two/*'] } } },
      'one/a-x.ts': 'export const n = 1;',
      'two/a.ts': 'export const n = 2;',
      'test/a.ts': typed(`if (n !== 1) throw new Error('two');`, `import { n } from '@/a-x';`),
    },
    0,
  ],
  'a condition that is null': [
    'mocha -r tsx/cjs test/a.ts',
    { 'x.ts': 'export const n = 1;', 'test/a.ts': typed('n;', `import { n } from '#x';`) },
    1,
    { imports: { '#x': { node: null, default: './x.ts' } } },
  ],
};
for (const [name, [script, files, code, manifest]] of Object.entries(CASES)) {
  test(name, async (t) => {
    const run = await assertBothEnd(scripted(t, script, files, manifest), code);
    assert.equal(run.ran.length, 1);
  });
}

test('a type that is exported like a value loads under Mocha and tsx', async (t) => {
  const files = {
    'shape.ts': 'export type Shape = 1; export const v = 1;',
    'index.ts': `import { Shape, v } from './shape'; export { Shape, v };`,
    'test/a.ts': typed('v;', `import { v } from '../index';`),
  };
  const app = scripted(t, 'mocha --import=tsx test/a.ts', files, ESM);
  await assertBothEnd(app, 0);
  app.write('tsconfig.json', tsconfig({ module: 'esnext' }));
  await assertBothEnd(app, 0);
  app.remove('node_modules/typescript');
  await assertBothEnd(app, 0);
});

test('Mocha lets ES modules use CommonJS where tsx hooks into require', async (t) => {
  const files = {
    'tsconfig.json': tsconfig({ module: 'nodenext' }),
    'node_modules/modern/package.json': { type: 'module', exports: { import: './index.js' } },
    'node_modules/modern/index.js': 'export const n = 1;',
    'plain.ts': 'export const n: number = 1;',
    'own.ts': `const __dirname: string = 'own'; export const own = __dirname;`,
    'meta.ts': `import { createRequire } from 'node:module';
      const require = createRequire(import.meta.url); export const { sep } = require('node:path');`,
    'place.ts': `export { n } from './plain.js'; export const place: string = __filename;`,
    'test/a.ts': typed(
      `assert.deepEqual([require('../plain.ts').n, n, own, sep], [1, 1, 'own', '/']);
       assert.equal(__dirname + '/a.ts', __filename);`,
      `import assert from 'node:assert'; import { own } from '../own.js';
       import { sep } from '../meta.js'; import { n } from '../place.js';`,
    ),
    'test/b.ts': typed(
      `assert.match(place + n, /place.ts1$/);`,
      `import assert from 'node:assert'; import { place, n } from '../place.js';`,
    ),
    'test/c.ts': typed('n;', `import { n } from 'modern';`),
  };
  const app = scripted(t, 'mocha --import=tsx "test/*.ts"', files, ESM);
  assert.equal((await assertBothEnd(app, 0)).counts.passed, 3);
  setScript(app, 'mocha --import=tsx/esm test/b.ts');
  await assertBothEnd(app, 1);
});

test('--preserve-symlinks keeps the path of a link', async (t) => {
  const app = scripted(t, 'mocha --preserve-symlinks', {
    'real.js': 'module.exports = __filename;',
    'test/a.js': checking(`assert.match(require('../link.js'), /link.js$/);`),
  });
  app.symlink('real.js', 'link.js');
  await assertBothEnd(app, 0);
});

test('under ts-node a watch follows types, and places a failure in the source', async (t) => {
  const app = scripted(t, TS_NODE, {
    'tsconfig.json': tsconfig(),
    'shape.ts': 'export type Size = number;',
    'lib.ts': `import type { Size } from './shape';\n\n\nexport const n: Size = 1;`,
    'test/a.ts': typed(`if (n !== 1) throw new Error('no');`, `import { n } from '../lib';\n\n`),
  });
  const session = await app.watch();
  assert.equal(session.idle.exitCode, 0);
  assert.match(
    (await session.save('shape.ts', 'export type Size = string;')).messages,
    /error TS\d+/,
  );
  assert.equal((await session.save('shape.ts', 'export type Size = number;')).idle.exitCode, 0);
  const broken = await session.change(() => app.edit('lib.ts', 'Size = 1', 'Size = 2'));
  assert.deepEqual([broken.errors[0].file, broken.errors[0].line], ['test/a.ts', 5]);
  assert.match((await app.perch(['list'])).stdout, /works/);
  assert.equal((await app.run(['test/a.ts:5'])).idle.failed, 1);
});
