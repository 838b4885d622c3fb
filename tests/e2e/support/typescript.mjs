// Projects with TypeScript installed, and what tsc and Node make of them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

import { NODE } from './environment.mjs';
import { project, REPOSITORY } from './index.mjs';

/** The package that projects get as their own. */
export const TYPESCRIPT =
  process.env.PERCH_TEST_TYPESCRIPT ?? join(REPOSITORY, 'node_modules/typescript');

/** A small library keeps each start of the compiler short. */
export function tsconfig(options, rest) {
  const base = {
    target: 'es2022',
    module: 'nodenext',
    lib: ['es5'],
    types: [],
    skipLibCheck: true,
  };
  return { compilerOptions: { ...base, strict: true, ...options }, ...rest };
}

/** As `project`. A value `{ link }` in `files` is a symlink. */
export function typeScriptProject(t, files, options) {
  const app = project(t, {}, options);
  const all = {
    'tsconfig.json': tsconfig(),
    'node_modules/typescript': { link: TYPESCRIPT },
    ...files,
  };
  for (const [name, content] of Object.entries(all)) {
    if (typeof content?.link === 'string') app.symlink(content.link, name);
    else app.write(name, content);
  }
  return app;
}

/** `options` has perch's children note their scripts. `take` gives those since the last call. */
export function spyOnStarts(app) {
  app.write({
    '../starts': '',
    '../spy.cjs': `require('fs').appendFileSync(__dirname + '/starts', process.argv[1] + '\\n');`,
  });
  return {
    options: { env: { NODE_OPTIONS: `--require ${app.path('../spy.cjs')}` } },
    take() {
      const starts = app.read('../starts');
      app.write('../starts', '');
      return starts;
    },
  };
}

/** Builds as `tsc -b` does, runs a file of the output, and gives the titles that it passed to `it`. */
export async function titlesUnderTsc(app, built) {
  const { default: ts } = await import('typescript');
  const errors = [];
  const host = ts.createSolutionBuilderHost(ts.sys, undefined, ({ messageText }) =>
    errors.push(ts.flattenDiagnosticMessageText(messageText, '\n')),
  );
  ts.createSolutionBuilder(host, [app.dir], { force: true }).build();
  assert.deepEqual(errors, []);
  app.write('../it.cjs', 'globalThis.it = (title) => console.log(title);');
  const printed = execFileSync(
    NODE,
    ['--no-warnings', '-r', app.path('../it.cjs'), app.path(built)],
    {
      env: { NODE_PATH: app.path('out') },
    },
  );
  return printed.toString().trim().split('\n');
}
