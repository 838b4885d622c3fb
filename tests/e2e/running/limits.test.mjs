// The system's limits, and inputs that are very large.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually, project } from '../support/index.mjs';
import { asPlainUser } from '../support/other-user.mjs';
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
  const { via, binary } = asPlainUser(app); // the limit does not bind root
  for (const limit of [2, 10, 30]) {
    const run = await app.run([], {
      via: [...via, 'prlimit', `--nproc=${limit}`],
      binary,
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
