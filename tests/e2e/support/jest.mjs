import { existsSync } from 'node:fs';
import { join } from 'node:path';

import { project, REPOSITORY } from './index.mjs';

/** The node_modules with the Jest to test. The version matrix names others. */
const PACKAGES = process.env.PERCH_TEST_JEST ?? join(REPOSITORY, 'node_modules');

/** A project whose test script is `script`, with Jest installed. `config` is its jest.config.js. */
export function jestProject(
  t,
  files,
  { config = { transform: {} }, script = 'jest', link = [] } = {},
) {
  const app = project(t, {
    'package.json': { name: 'sample', scripts: { test: script } },
    'jest.config.js': `module.exports = ${JSON.stringify(config)};`,
    ...files,
  });
  for (const name of ['jest', ...link]) {
    if (!existsSync(join(PACKAGES, name))) throw new Error(`${name} is not in ${PACKAGES}`);
    app.symlink(join(PACKAGES, name), `node_modules/${name}`);
  }
  app.symlink(join(PACKAGES, 'jest/bin/jest.js'), 'node_modules/.bin/jest');
  return app;
}
