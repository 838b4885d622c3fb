// Files that Node or a runner reads in its own way, mostly before any test is loaded.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { vitestProject } from '../support/vitest.mjs';

const CHECK = `it('sees', () => { if (process.env.VITE_N !== '1') throw new Error('other'); });`;
const ENV = { path: '.env', text: (n) => `VITE_N=${n}\n` };
const PRELOAD = {
  trust: ['--cached-anyway', '*.js'],
  path: 'pre load.cjs',
  text: (n) => `process.env.VITE_N = '${n}';`,
};

const CASES = {
  'the env file of a node --test script': {
    ...ENV,
    files: {
      'package.json': { scripts: { test: 'node --env-file=.env --test' } },
      'a.test.js': `import { it } from 'node:test'; ${CHECK}`,
    },
  },
  'an env file that a test loads': {
    ...ENV,
    files: { 'a.test.js': `import { loadEnvFile } from 'node:process'; loadEnvFile(); ${CHECK}` },
  },
  'the env file of a Vitest that only an import chose': {
    ...ENV,
    make: (t, files) => vitestProject(t, files, ''),
    files: { 'a.test.js': `import { it } from 'vitest'; ${CHECK}` },
  },
  "a module in Mocha's node-option": {
    ...PRELOAD,
    files: {
      '.mocharc.json': { spec: 'a.test.js', 'node-option': ['import=./pre load.cjs'] },
      'a.test.js': CHECK,
    },
  },
  'a module in NODE_OPTIONS': {
    ...PRELOAD,
    files: {
      '.perchrc': { env: { NODE_OPTIONS: '--require "./pre load.cjs"' } },
      'a.test.js': CHECK,
    },
  },
};

for (const [name, { path, text, files, trust = [], make = project }] of Object.entries(CASES)) {
  test(`${name} counts for --cached and --related`, async (t) => {
    const app = make(t, { ...files, [path]: text(1) });
    assert.equal((await app.run(['--cached', ...trust])).code, 0);
    assert.equal((await app.run(['--cached', ...trust])).test('sees').cached, true);
    assert.deepEqual((await app.run(['--related', path])).ran, ['a.test.js']);
    app.write(path, text(2));
    assert.equal((await app.run(['--cached', ...trust])).test('sees').status, 'failed');
  });

  test(`a save of ${name} reruns in a process that has read it`, async (t) => {
    const session = await make(t, { ...files, [path]: text(1) }).watch();
    assert.equal(session.idle.exitCode, 0);
    assert.equal((await session.save(path, text(2))).test('sees').status, 'failed');
    assert.equal((await session.save(path, text(1))).idle.exitCode, 0);
  });
}
