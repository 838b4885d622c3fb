// The system's limits, and inputs that are very large.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { dirname } from 'node:path';
import { test } from 'node:test';

import { eventually, PERCH, project } from '../support/index.mjs';
import { memoryOf } from '../support/processes.mjs';
import { checking, exporting, TWO_MODULES } from '../support/samples.mjs';

test('too few descriptors give an error that names the limit', async (t) => {
  const app = project(t, TWO_MODULES);
  const codes = new Set();
  for (let limit = 8; limit <= 64; limit += 4) {
    const run = await app.run([], { via: ['prlimit', `--nofile=${limit}`] });
    if (run.code === 0) assert.equal(run.idle.passed, 2);
    else assert.match(run.stderr, new RegExp(`descriptors. The limit is ${limit} \\(ulimit -n\\)`));
    codes.add(run.code);
  }
  assert.deepEqual([...codes], [2, 0]);
});

test('more --jobs than there are descriptors for are refused', async (t) => {
  const run = await project(t, TWO_MODULES).run(['-j', '50'], { via: ['prlimit', '--nofile=100'] });
  assert.equal(run.code, 2);
  assert.match(run.stderr, /ulimit -n\)\.\nRaise it, or lower --jobs/);
});

test('too few processes give an error that names the limit', async (t) => {
  const app = project(t, TWO_MODULES);
  // The limit does not bind root, and another user may not be able to reach the build.
  cpSync(dirname(PERCH), app.path('../bin'), { recursive: true });
  execFileSync('chmod', ['-R', 'a+rX', app.path('..')]);
  const user =
    process.getuid() === 0 ? ['setpriv', '--reuid=61000', '--regid=61000', '--clear-groups'] : [];
  for (const limit of [2, 10, 30]) {
    const run = await app.run([], {
      via: [...user, 'prlimit', `--nproc=${limit}`],
      binary: app.path('../bin/perch'),
      env: { ASAN_OPTIONS: 'detect_leaks=0' }, // that check needs a thread
    });
    assert.equal(run.code, 2, run.output);
    assert.match(run.stderr, new RegExp(`processes.*The limit is ${limit} \\(ulimit -u\\)`));
  }
});

test('a source file of 10 MB runs, and its memory is given back', async (t) => {
  const lines = Array.from(
    { length: 200_000 },
    (_, n) => `export function f${n}() { return ${n} + value; }\n`,
  );
  const app = project(t, {
    'a.ts': exporting(1) + lines.join(''),
    'a.test.ts': checking('a', './a'),
  });
  const session = await app.watch(['--timeout', '0']);
  assert.deepEqual(session.counts, { passed: 1, exitCode: 0 });
  const largest = () =>
    Math.max(
      ...app
        .processes()
        .filter(({ pid }) => pid !== session.pid)
        .map(({ pid }) => memoryOf(pid)),
    );
  await eventually(
    () => largest() < 100 * 1024,
    () => `${largest()} KiB to be given back`,
  );
});
