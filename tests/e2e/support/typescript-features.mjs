// One small project for each feature of TypeScript. Its test shows `show` as its title.
//
//   head     the test file's code before that
//   options  compiler options; `config` is the rest of the tsconfig
//   edit     [file, old, new], which turns the title from `before` into `after`
//   why      what the cache line gives as the reason for whole-program emit, if there is one

const commonJs = { 'package.json': { name: 'sample' } };
const NUMBERS = { before: '1', after: '2' };

const jsxRuntime = (name) => ({
  [`node_modules/${name}/package.json`]: { name, exports: { './jsx-runtime': './index.js' } },
  [`node_modules/${name}/index.js`]: `exports.jsx = (tag) => '${name} ' + tag;`,
  [`node_modules/${name}/index.d.ts`]: `export declare function jsx(tag: string): string;
    export namespace JSX { interface IntrinsicElements { b: {} } }`,
});

const container = `
const metadata: [unknown, any[]][] = [];
(Reflect as any).metadata = (key: string, types: any[]) => (target: unknown) => {
  if (key === 'design:paramtypes') metadata.push([target, types]);
};
export const Injectable = () => (target: unknown) => {};
export function make(type: any): any {
  const [found] = metadata.filter(([target]) => target === type);
  return new type(...(found ? found[1].map(make) : []));
}`;

export const FEATURES = {
  'strict mode in a CommonJS module, without `strict`': {
    files: {
      ...commonJs,
      'frozen.ts': `#!/usr/bin/env node
        export function write() {
          try { (Object.freeze({}) as any).key = 0; } catch { return 1; }
        }`,
    },
    options: { strict: false },
    head: `import { write } from './frozen.js';`,
    show: 'write()',
    edit: ['frozen.ts', '1', '2'],
    ...NUMBERS,
  },
  'a global const enum': {
    files: { 'levels.d.ts': 'declare const enum Level { Low = 1 }' },
    show: 'Level.Low',
    edit: ['levels.d.ts', '1', '2'],
    why: 'a.test.ts uses the const enum Level',
    ...NUMBERS,
  },
  'an ambient const enum behind a re-export, beside an ordinary one': {
    files: {
      'levels.ts': 'export declare const enum Level { Low = 1 }\nexport const enum Step { None }',
      'index.ts': `export { Level, Step } from './levels.js';`,
    },
    head: `import { Level, Step } from './index.js';`,
    show: 'Level.Low + Step.None',
    edit: ['levels.ts', '1', '2'],
    why: 'a.test.ts uses the const enum Level',
    ...NUMBERS,
  },
  'a const enum of an installed package': {
    files: {
      'node_modules/codes/package.json': { name: 'codes', types: 'codes.d.ts' },
      'node_modules/codes/codes.d.ts': 'export declare const enum Code { One = 1, Two }',
      'a.ts': `import { Code } from 'codes';\nexport const a = Code.One;`,
    },
    head: `import { a } from './a.js';`,
    show: 'a',
    edit: ['a.ts', 'One', 'Two'],
    why: 'a.ts uses the const enum Code',
    ...NUMBERS,
  },
  'an ordinary const enum and a re-exported value': {
    files: {
      'levels.ts': 'export const enum Level { Low = 1 }\nexport class Box {}',
      'index.ts': `export { Level, Box, type Box as Type } from './levels.js';`,
    },
    head: `import { Level } from './index.js';`,
    show: 'Level.Low',
    edit: ['levels.ts', '1', '2'],
    ...NUMBERS,
  },
  'a re-exported type that becomes a value': {
    files: {
      'shapes.ts': 'export interface Shape {}\nexport const enum Side { Left }',
      'index.ts': `export { Shape, Side } from './shapes.js';`,
    },
    head: `import * as all from './index.js';\nimport { Side } from './index.js';`,
    show: `('Shape' in all) + ' ' + Side.Left`,
    options: { preserveConstEnums: true },
    edit: ['shapes.ts', 'interface', 'class'],
    why: 'index.ts re-exports the type Shape',
    before: 'false 0',
    after: 'true 0',
  },
  'injection by decorator metadata, as in NestJS': {
    files: {
      ...commonJs,
      'container.ts': `declare const Reflect: object;${container}`,
      'stores.ts': `export class Disk { name = 'disk' }\nexport class Memory { name = 'memory' }`,
      'store.ts': `export { Disk as Store } from './stores';`,
      'options.ts': 'export interface Options {}',
      'service.ts': `import { Injectable } from './container';
        import { Options } from './options';
        import { Store } from './store';
        @Injectable()
        export class Service { constructor(readonly store: Store, readonly options: Options) {} }`,
    },
    options: { module: 'commonjs', experimentalDecorators: true, emitDecoratorMetadata: true },
    head: `import { make } from './container';\nimport { Service } from './service';`,
    show: 'make(Service).store.name',
    edit: ['store.ts', 'Disk', 'Memory'],
    why: 'service.ts uses decorator metadata',
    before: 'disk',
    after: 'memory',
  },
  'experimental decorators, by a chain of extends': {
    files: {
      'config/base.json':
        '\ufeff{ // why not\r\n"compilerOptions": { "experimentalDecorators": true, } }',
      'config/middle.json': { extends: ['./base'] },
    },
    config: { extends: './config/middle.json' },
    head: 'let count = 0;\nconst mark = (...all: any[]) => { count = all.length; };\n@mark class A {}',
    show: 'count',
    edit: ['config/base.json', 'true', 'false'],
    ...NUMBERS,
  },
  'standard decorators': {
    files: { 'add.ts': 'export const add = (_: unknown, __: unknown) => (n: number) => n + 1;' },
    head: `import { add } from './add.js';\nclass A { @add n = 0; }`,
    show: 'new A().n',
    edit: ['add.ts', '+ 1', '+ 2'],
    ...NUMBERS,
  },
  using: {
    files: {
      'lock.ts': `export let released = 0;
        export const lock = () => ({ [Symbol.dispose]() { released += 1; } });`,
    },
    options: { lib: ['es2015', 'esnext.disposable'] },
    head: `import { lock, released } from './lock.js';\n{ using held = lock(); }`,
    show: 'released',
    edit: ['lock.ts', '+= 1', '+= 2'],
    ...NUMBERS,
  },
  'a referenced project that was never built': {
    files: {
      'lib/package.json': { name: 'lib', type: 'module', exports: './dist/index.js' },
      'lib/tsconfig.json': {
        compilerOptions: {
          composite: true,
          module: 'nodenext',
          lib: ['es5'],
          rootDir: 'src',
          outDir: 'dist',
        },
      },
      'lib/src/index.ts': 'export const n: number = 1;',
      'node_modules/lib': { link: '../lib' },
    },
    config: { include: ['*.ts'], references: [{ path: 'lib' }] },
    head: `import { n } from 'lib';`,
    show: 'n',
    edit: ['lib/src/index.ts', '1', '2'],
    ...NUMBERS,
  },
  baseUrl: {
    files: { ...commonJs, 'lib/n.ts': 'export const n = 1;' },
    options: { module: 'commonjs', baseUrl: '.', ignoreDeprecations: '6.0' },
    head: `import { n } from 'lib/n';`,
    show: 'n',
    edit: ['lib/n.ts', '1', '2'],
    ...NUMBERS,
  },
  '#imports and a self-reference that name the output': {
    files: {
      'package.json': {
        name: 'sample',
        type: 'module',
        exports: './out/index.js',
        imports: { '#n': './out/one.js' },
      },
      'index.ts': `export { n } from '#n';`,
      'one.ts': 'export const n = 1;',
      'two.ts': 'export const n = 2;',
    },
    head: `import { n } from 'sample';`,
    show: 'n',
    edit: ['package.json', 'one', 'two'],
    ...NUMBERS,
  },
  'JSX settings': {
    files: { ...jsxRuntime('one'), ...jsxRuntime('two'), 'view.tsx': 'export const view = <b />;' },
    options: { jsx: 'react-jsx', jsxImportSource: 'one' },
    head: `import { view } from './view.js';`,
    show: 'view',
    edit: ['tsconfig.json', 'one', 'two'],
    before: 'one b',
    after: 'two b',
  },
  'a JSON module': {
    files: { 'data.json': '{"n":1}' },
    options: { resolveJsonModule: true },
    head: `import data from './data.json' with { type: 'json' };`,
    show: 'data.n',
    edit: ['data.json', '1', '2'],
    ...NUMBERS,
  },
  'top-level await in a package with no type': {
    files: { ...commonJs, 'n.ts': 'const n = await Promise.resolve(1);\nexport default n;' },
    options: { module: 'esnext', moduleResolution: 'bundler', lib: ['es2015'] },
    head: `import n from './n.js';`,
    show: 'n',
    edit: ['n.ts', '1', '2'],
    ...NUMBERS,
  },
  'ES modules mixed with CommonJS': {
    files: {
      'whole.cts': 'export = { n: 1 };',
      'named.cts': 'export const zero = 0;\nexport default 0;',
      'more.mts': `import whole = require('./whole.cjs');\nexport const { n } = whole;`,
    },
    head: `import { n } from './more.mjs';\nimport named, { zero } from './named.cjs';`,
    show: 'n + zero + named.default',
    edit: ['whole.cts', '1', '2'],
    ...NUMBERS,
  },
  'a stub on CommonJS exports, and live ones': {
    files: {
      ...commonJs,
      'clock.ts':
        'export function now() { return 0; }\nexport let ticks = 0;\nexport const tick = () => ticks++;',
      'user.ts': `import * as clock from './clock';\nexport const read = () => clock.now() * clock.ticks;`,
    },
    options: { module: 'commonjs' },
    head: `import * as clock from './clock';
      import { read } from './user';
      const old = Object.getOwnPropertyDescriptor(clock, 'now')!;
      Object.defineProperty(clock, 'now', { ...old, value: () => old.value() + 1 });
      clock.tick();`,
    show: 'read()',
    edit: ['clock.ts', 'return 0', 'return 1'],
    ...NUMBERS,
  },
  'a circle of CommonJS imports': {
    files: {
      ...commonJs,
      'a.ts': `import { seen } from './b';\nexport const early = 0;\nexport const n = seen ?? 1;`,
      'b.ts': `import { early } from './a';\nexport const seen: number | undefined = early;`,
    },
    options: { module: 'commonjs' },
    head: `import { n } from './a';`,
    show: 'n',
    edit: ['a.ts', '1', '2'],
    ...NUMBERS,
  },
  'a namespace import that is called, without esModuleInterop': {
    files: {
      ...commonJs,
      'make.ts':
        'function make() { return 1; }\nnamespace make { export const x = 0; }\nexport = make;',
    },
    options: { module: 'commonjs', esModuleInterop: false, ignoreDeprecations: '6.0' },
    head: `import * as make from './make';`,
    show: 'make()',
    edit: ['make.ts', '1', '2'],
    ...NUMBERS,
  },
  'a function that is sent as text, and one whose name is shadowed': {
    files: {
      'sent.ts': 'export function sent() { const inner = () => 1; return inner(); }',
      'named.ts':
        'export const f = 0;\nexport function name() { const f: any = () => {}; return f.name; }',
    },
    head: `import { name } from './named.js';\nimport { sent } from './sent.js';`,
    show: `name() + new Function('return ' + sent)()()`,
    edit: ['sent.ts', '1', '2'],
    before: 'f1',
    after: 'f2',
  },
};
