// How the model's project is written for each runner.
//
//   project   makes one from `t` and files
//   head      what a test file needs to have `it`
//   settings  its files of settings, for the folder that `@/` means and for a global setup or none
import { jestProject } from './jest.mjs';
import { project } from './project.mjs';
import { config, vitestProject } from './vitest.mjs';

/** No step is meant to time a test out, however busy the machine is. */
const PATIENT_MS = 600_000;

const TYPESCRIPT = {
  extension: 'ts',
  importing: (name, from) => `import { value as ${name} } from '${from}';`,
  exporting: (value) => `export const value: string = ${value};`,
  exportingDefault: 'export default',
  loading: (specifier) => `(await import(${specifier}))`,
};

const COMMON_JS = {
  extension: 'js',
  importing: (name, from) => `const ${name} = require('${from}').value;`,
  exporting: (value) => `exports.value = ${value};`,
  exportingDefault: 'module.exports =',
  loading: (specifier) => `require(${specifier})`,
};

const tsconfig = (dir) => ({ compilerOptions: { paths: { '@/*': [`./${dir}/*`] } } });

export const MOCHARC = { require: './setup.ts', spec: '**/*.test.ts', timeout: 0 };

export const RUNNERS = {
  builtin: {
    ...TYPESCRIPT,
    project: (t, files) => project(t, { '.mocharc.json': MOCHARC, ...files }),
    head: '',
    settings: ({ dir, globalSetup }) => ({
      'tsconfig.json': tsconfig(dir),
      '.perchrc': { globalSetup },
    }),
  },
  node: {
    ...TYPESCRIPT,
    project,
    head: `import { it } from 'node:test';`,
    settings: ({ dir, globalSetup }) => ({
      'tsconfig.json': tsconfig(dir),
      '.perchrc': { globalSetup, require: ['./setup.ts'], timeout: 0 },
    }),
  },
  vitest: {
    ...TYPESCRIPT,
    project: vitestProject,
    head: `import { it } from 'vitest';`,
    settings: ({ dir, globalSetup }) => ({
      'vitest.config.js': config(`{
        resolve: { alias: { '@': process.cwd() + '/${dir}' } },
        test: ${JSON.stringify({ setupFiles: './setup.ts', globalSetup, testTimeout: PATIENT_MS })},
      }`),
    }),
  },
  jest: {
    ...COMMON_JS,
    project: jestProject,
    head: '',
    settings: ({ dir, globalSetup }) => ({
      'jest.config.js': `module.exports = ${JSON.stringify({
        transform: {},
        moduleNameMapper: { '^@/(.*)$': `<rootDir>/${dir}/$1` },
        setupFiles: ['./setup.js'],
        globalSetup,
        testTimeout: PATIENT_MS,
      })};`,
    }),
  },
};
