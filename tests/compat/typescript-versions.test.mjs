// Runs the TypeScript tests again with the other versions that projects have.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { project, REPOSITORY } from '../e2e/support/index.mjs';

const VERSIONS = ['5.9.3', '7.1.2'];
const FILES = ['tests/e2e/typescript/emit.test.mjs', 'tests/e2e/typescript/type-check.test.mjs'];

function install(version) {
  const dir = join(homedir(), '.cache/perch-bench', `typescript-${version}`);
  const installed = join(dir, 'node_modules/typescript');
  if (!existsSync(installed)) {
    mkdirSync(dir, { recursive: true });
    const flags = ['--silent', '--ignore-scripts', '--no-audit', '--no-fund', '--prefix', dir];
    execFileSync('npm', ['install', ...flags, `typescript@${version}`]);
  }
  return installed;
}

for (const version of VERSIONS) {
  test(`checks and emits with TypeScript ${version}`, () => {
    const env = {
      ...process.env,
      PERCH_TEST_TYPESCRIPT: install(version),
      NODE_TEST_CONTEXT: undefined,
    };
    const args = ['--test', '--test-reporter=spec', ...FILES];
    const { status, stdout } = spawnSync(process.execPath, args, {
      cwd: REPOSITORY,
      env,
      encoding: 'utf8',
    });
    assert.equal(status, 0, stdout);
    assert.match(stdout, /^ℹ pass [1-9]/m);
  });
}

test('checks with TypeScript 7.0, which has no API, through its tsc', async (t) => {
  const app = project(t, {
    'tsconfig.json': { compilerOptions: { strict: true, types: [] } },
    'price.ts': "export const net: number = 'ninety';\n",
    'a.test.ts':
      "import './price';\ndeclare const it: (...all: unknown[]) => void;\nit('a', () => {});",
  });
  app.symlink(install('7.0.2'), 'node_modules/typescript');
  const terminal = await app.terminal(['--type-check'], { columns: 160 });
  await terminal.waitFor(/TS2322[^]*price\.ts:1/);
  app.write('price.ts', 'export const net: number = 90;\n');
  await terminal.waitFor((screen) => /\d passed/.test(screen) && !/failed {2}|TS2322/.test(screen));
  await terminal.keys('q');
  assert.equal(await terminal.exitCode(), 0);
});
