// The same small project for each of the four runners, for what must hold on all of them.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { jestProject } from './jest.mjs';
import { project } from './project.mjs';
import { vitestProject } from './vitest.mjs';

const NAMES = `const assert = require('node:assert/strict'), fs = require('node:fs');
  const cp = require('node:child_process'), { once } = require('node:events');
  const { Worker } = require('node:worker_threads');`;

const withHeader =
  (header) =>
  (body, imports = '') =>
    `${header}\n${NAMES}\n${imports}\nit('works', async () => { ${body} }, 60_000);\n`;

const own = (script) => (t, files) =>
  project(t, {
    'package.json': { scripts: { test: script } },
    '.perchrc': { timeout: 0, ...('setup.cjs' in files && { globalSetup: './setup.cjs' }) },
    ...files,
  });

/**
 * `testing(body)` is a test file, with `assert`, `fs`, `cp`, `once`, `Worker` and `require` at hand.
 * `make(t, files)` is a project. Test files end in `.test.js`, other scripts in `.cjs` or `.mjs`, and
 * a `setup.cjs` is the global setup.
 */
export const RUNNERS = {
  mocha: { testing: withHeader(''), make: own("mocha '*.test.js'") },
  node: {
    testing: withHeader(`const { it } = require('node:test');`),
    make: own('node --test *.test.js'),
  },
  vitest: {
    testing: withHeader(`import { it } from 'vitest';`),
    make(t, files) {
      const test = 'setup.cjs' in files ? { globalSetup: './setup.mjs' } : {};
      return vitestProject(t, {
        'vitest.config.js': `export default ${JSON.stringify({ test })};`,
        'setup.mjs': `import { createRequire } from 'node:module';
          export default () => createRequire(import.meta.url)('./setup.cjs')();`,
        ...files,
      });
    },
  },
  jest: {
    testing: withHeader(''),
    make(t, files) {
      const setup = 'setup.cjs' in files && { globalSetup: './setup.cjs' };
      return jestProject(t, files, { config: { transform: {}, ...setup } });
    },
  },
};

/** Compiles C text to a file in the project. */
export function compile(app, name, text, ...flags) {
  execFileSync('cc', ['-x', 'c', '-', '-o', app.path(name), ...flags], { input: text });
}

/** The options for a perch under a kernel that gives no seccomp listener, as gVisor does. */
export function refusing(app) {
  const program = app.path('../no-listener');
  execFileSync('cc', ['-o', program, join(import.meta.dirname, 'no_listener.c')]);
  return { via: [program] };
}
