import { readFileSync } from 'node:fs';
import { join } from 'node:path';

import { REPOSITORY } from './environment.mjs';
import { project } from './project.mjs';

/** The node_modules with the Vitest to test. The version matrix names others. */
const PACKAGES = process.env.PERCH_TEST_VITEST ?? join(REPOSITORY, 'node_modules');

export const MAJOR = parseInt(
  JSON.parse(readFileSync(join(PACKAGES, 'vitest/package.json'))).version,
);

export const IMPORTS = `import { afterAll, beforeAll, beforeEach, describe, expect, inject, test, vi } from 'vitest';`;

export const config = (object) => `export default ${object};`;

/** A project whose test script is `script`, with Vitest, its coverage and jsdom installed. */
export function vitestProject(t, files, script = 'vitest') {
  const manifest = { name: 'sample', type: 'module', scripts: { test: script } };
  const app = project(t, { 'package.json': manifest, ...files });
  for (const name of ['vitest', 'jsdom', '@vitest/coverage-v8', '@vitest/coverage-istanbul'])
    app.symlink(join(PACKAGES, name), `node_modules/${name}`);
  app.symlink(join(REPOSITORY, 'node_modules/typescript/bin/tsc'), 'node_modules/.bin/tsc');
  app.symlink(join(PACKAGES, 'vitest/vitest.mjs'), 'node_modules/.bin/vitest');
  return app;
}
