import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';

import { project, REPOSITORY } from '../support/index.mjs';

// The validator that ESLint uses for its own schemas.
const Ajv = createRequire(import.meta.resolve('eslint'))('ajv');

const schemaOf = async (app) => JSON.parse((await app.perch(['schema'])).stdout);

test('the schema in the manual is the one that `perch schema` prints', async (t) => {
  const copy = fs.readFileSync(join(REPOSITORY, 'docs/perchrc.schema.json'), 'utf8');
  assert.deepEqual(JSON.parse(copy), await schemaOf(project(t)));
});

test('the schema and perch agree on which configs are valid', async (t) => {
  const app = project(t);
  const schema = await schemaOf(app);
  const isValid = new Ajv().compile(schema);
  const defaults = Object.entries(schema.properties).filter(([, shape]) => 'default' in shape);
  const good = [
    Object.fromEntries(defaults.map(([key, shape]) => [key, shape.default])),
    { timeout: '1.5s', poll: true, shuffle: 7, changed: false, reporter: 'spec', spec: ['a'] },
    { env: { A: 1 }, groups: { a: { files: 'x', jobs: 1 } }, coverageThreshold: { lines: 80 } },
    { runners: { sh: { files: '*.sh', command: ['sh', '{file}'] } }, tsconfig: { jsx: 'react' } },
  ];
  const bad = [
    { timout: 1 },
    { jobs: 0 },
    { timeout: true },
    { ui: 'qunit' },
    { spec: [1] },
    { groups: { a: { jobs: 1 } } },
    { coverageThreshold: 101 },
  ];
  for (const settings of [...good, ...bad]) {
    app.write('.perchrc', settings);
    const { code } = await app.perch(['config']);
    const expected = good.includes(settings);
    assert.deepEqual(
      [isValid(settings), code === 0],
      [expected, expected],
      JSON.stringify(settings),
    );
  }
});

test('bash completes commands, flags and their choices', async (t) => {
  const { stdout: script } = await project(t, { '.perchrc': '{' }).perch(['completions', 'bash']);
  const driver = 'COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _perch; echo "${COMPREPLY[*]}"';
  const complete = (...words) =>
    execFileSync('bash', ['-c', `${script}\n${driver}`, '-', 'perch', ...words], {
      encoding: 'utf8',
    }).trim();
  assert.equal(complete('wa'), 'watch');
  assert.equal(complete('run', '--no-mo'), '--no-mouse');
  assert.equal(complete('--ui', ''), 'bdd tdd');
  assert.equal(complete('--start', '=', 'n'), 'none');
  assert.equal(complete('cache', 'c'), 'clear');
  assert.equal(complete('run', 'te'), '');
});

test('completions for an unknown shell are refused', async (t) => {
  const { code, stderr } = await project(t).perch(['completions', 'csh']);
  assert.equal(code, 2);
  assert.match(stderr, /bash, zsh or fish/);
});
