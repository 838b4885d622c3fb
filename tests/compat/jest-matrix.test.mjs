// Runs the Jest runner's end-to-end tests on each supported Jest and Node, with those that need
// ts-jest, jsdom or ES modules. The packages come from npm and Node from conda-forge, once.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { REPOSITORY } from '../e2e/support/index.mjs';
import { CACHE, nodeOf } from '../e2e/support/nodes.mjs';

const TYPESCRIPT = ['ts-jest@29.4.15', 'typescript@5.9.3'];
const FILES = [
  'tests/e2e/jest/run.test.mjs',
  'tests/e2e/jest/verdict.test.mjs',
  'tests/e2e/jest/snapshots.test.mjs',
  'tests/e2e/jest/watch.test.mjs',
  'tests/e2e/jest/workers.test.mjs',
  'tests/e2e/jest/global-setup.test.mjs',
  'tests/compat/jest-ecosystem.mjs',
];

function modulesWith(version) {
  const cwd = join(CACHE, 'jest', version);
  if (!existsSync(join(cwd, 'installed'))) {
    mkdirSync(cwd, { recursive: true });
    writeFileSync(join(cwd, 'package.json'), '{}');
    const packages = [`jest@${version}`, `jest-environment-jsdom@${version}`, ...TYPESCRIPT];
    execFileSync('npm', ['install', '--silent', '--ignore-scripts', '--no-audit', ...packages], {
      cwd,
    });
    writeFileSync(join(cwd, 'installed'), '');
  }
  return join(cwd, 'node_modules');
}

for (const version of ['29.7.0', '30.5.2']) {
  for (const major of [20, 22, 24]) {
    test(`Jest ${version} on Node ${major}`, () => {
      const env = {
        ...process.env,
        NODE_TEST_CONTEXT: undefined,
        PERCH_TEST_NODE: nodeOf(major),
        PERCH_TEST_JEST: modulesWith(version),
      };
      const args = ['--test', '--test-concurrency=2', '--test-reporter=spec', ...FILES];
      const { status, stdout } = spawnSync(process.execPath, args, {
        cwd: REPOSITORY,
        env,
        encoding: 'utf8',
      });
      assert.equal(status, 0, stdout);
    });
  }
}
