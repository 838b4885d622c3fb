// A long day's saving. PERCH_TEST_STEPS sets the number of saves.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import { project, REPOSITORY } from '../support/index.mjs';
import { countDescriptors, memoryOf } from '../support/processes.mjs';
import { steps } from '../support/random.mjs';
import { exporting, testing, WAYS_TO_SAVE } from '../support/samples.mjs';

const SAVES = steps(40);

// ASan keeps freed memory aside, so each build answers its own question.
const PLAIN = { binary: join(REPOSITORY, 'build/bin/perch') };
const SANITIZED = {
  binary: join(REPOSITORY, 'build/asan/bin/perch'),
  env: { G_SLICE: 'always-malloc' },
};

const FILES = {
  'a.ts': exporting(0),
  'data.json': '0',
  'a.test.ts': testing(
    'a',
    `globalThis.kept = Buffer.alloc(20 << 20, 1);
     console.log(value, fs.readFileSync('data.json', 'utf8'));
     assert.equal(value % 3, 0);`,
    `import { value } from './a';`,
  ),
};

/** Makes saves of every kind, each unlike all before it, and measures after each. */
async function keepSaving(app, session, measure = () => {}) {
  const ways = Object.values(WAYS_TO_SAVE);
  const samples = [];
  for (let step = 1; step <= SAVES; step++) {
    const isBroken = step % 7 === 0;
    const after = await session.change(() => {
      if (step % 5 === 0) app.write('data.json', String(step));
      ways[step % ways.length](app, 'a.ts', exporting(isBroken ? `${step} +` : step));
    });
    assert.equal(
      after.idle.exitCode,
      step % 3 === 0 && !isBroken ? 0 : 1,
      `save ${step}: ${after.messages}`,
    );
    samples.push(measure());
  }
  return samples;
}

/** The median of a figure in the second and the last quarter. Processes come and go meanwhile. */
function levels(samples, figure) {
  return [1, 3].map((quarter) => {
    const part = samples.slice(
      (samples.length * quarter) / 4,
      (samples.length * (quarter + 1)) / 4,
    );
    return part.map((sample) => sample[figure]).sort((a, b) => a - b)[part.length >> 1];
  });
}

test('memory and descriptors level off, though each run keeps 20 MB', async (t) => {
  const app = project(t, FILES);
  const session = await app.watch(['--timeout', '0'], PLAIN);
  const samples = await keepSaving(app, session, () => ({
    coreKiB: memoryOf(session.pid),
    treeKiB: app.processes().reduce((sum, { pid }) => sum + memoryOf(pid), 0),
    descriptors: countDescriptors(session.pid),
  }));
  for (const [figure, slack] of Object.entries({
    coreKiB: 512,
    treeKiB: 100_000,
    descriptors: 8,
  })) {
    const [early, late] = levels(samples, figure);
    t.diagnostic(`${figure}: ${early}, then ${late}`);
    assert.ok(late <= early + slack, `${figure} grew from ${early} to ${late}`);
  }
});

test('ASan and UBSan find no fault and no leak', async (t) => {
  const app = project(t, FILES);
  const session = await app.watch(['--timeout', '0'], SANITIZED);
  await keepSaving(app, session);
  await session.save('a.ts', exporting(0));
  await session.stop();
  assert.doesNotMatch(session.stderr, /Sanitizer/);
  assert.equal(session.code, 0);
});
