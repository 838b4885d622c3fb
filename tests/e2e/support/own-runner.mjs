// The project's own test script as the oracle.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';

import { REPOSITORY } from './environment.mjs';
import { project } from './project.mjs';

const TOOLS = join(REPOSITORY, 'node_modules');

/** `npm test`, to its end. */
export function runScript(app, options = {}) {
  const env = { NO_COLOR: '1', npm_config_update_notifier: 'false', ...options.env };
  return app.perch(['test', '--silent'], { ...options, env, binary: 'npm' });
}

/** Asserts that the script and `perch run` both pass, with 0, or fail, with 1. Gives perch's run. */
export async function assertBothEnd(app, code, options) {
  const own = await runScript(app, options);
  assert.equal(Math.min(own.code, 1), code, `npm test: ${own.output}`);
  await options?.between?.();
  const run = await app.run([], options);
  assert.equal(run.code, code, `perch: ${run.output}`);
  return run;
}

export function setScript(app, test) {
  const manifest = JSON.parse(app.read('package.json'));
  app.write('package.json', { ...manifest, scripts: { ...manifest.scripts, test } });
}

/** A CommonJS project with these scripts, in which perch's own tools are installed. */
export function scripted(t, scripts, files = {}, manifest = {}) {
  const app = project(t, {
    'package.json': {
      name: 'sample',
      version: '1.2.3',
      scripts: typeof scripts === 'string' ? { test: scripts } : scripts,
      ...manifest,
    },
    ...files,
  });
  for (const name of readdirSync(TOOLS)) {
    const isOwn = name.startsWith('.') && name !== '.bin';
    if (!isOwn && !app.exists(`node_modules/${name}`)) {
      app.symlink(join(TOOLS, name), `node_modules/${name}`);
    }
  }
  return app;
}

/** A Mocha file with one test, in which `assert` and `fs` are at hand. */
export const checking = (body, title = 'works') =>
  `const assert = require('node:assert/strict'), fs = require('node:fs');
it('${title}', function () { ${body} });\n`;

/** The steps that ended, in their order: ['passed: tsc']. */
export const stepsOf = (log) =>
  log.of('step').map(({ status, command }) => `${status}: ${command}`);
