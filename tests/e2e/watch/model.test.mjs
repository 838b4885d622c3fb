// PERCH_TEST_STEPS sets the number of steps, and PERCH_TEST_SEED what they are.
import assert from 'node:assert/strict';
import { cpSync, mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { project } from '../support/index.mjs';
import { Log } from '../support/log.mjs';
import { act, begin, START } from '../support/model.mjs';
import { Random, SEED, steps } from '../support/random.mjs';

function resultsOf(app, runs, counts) {
  const describe = ({ status, path, errors = [] }) =>
    [status, ...path, ...errors.map(({ message, line }) => `${message} at line ${line}`)].join(
      ': ',
    );
  const files = Object.values(runs)
    .filter(({ file }) => app.exists(file))
    .map(({ file, status, tests }) => [file, [status, ...tests.map(describe).sort()]]);
  return { files: Object.fromEntries(files), counts };
}

/** A failure may be reported and then tried again alone, in a run with only the tests that failed. */
function takeRuns(runs, events) {
  for (const [index, { event, file }] of events.entries()) {
    if (event !== 'file') continue;
    const run = new Log(events.slice(0, index + 1)).lastRuns[file];
    const { tests: before = [], reason } = runs[file] ?? {};
    const failed = before.filter(({ status }) => status === 'failed').map(({ id }) => id);
    const isRetry =
      run.reason === reason &&
      run.tests.length > 0 &&
      run.tests.every(({ id }) => failed.includes(id));
    if (isRetry) run.tests.push(...before.filter(({ id }) => !failed.includes(id)));
    runs[file] = run;
  }
}

/** Timing plays a part, so a seed may not fail twice. Returns where the evidence is. */
function keepEvidence(app, events) {
  const dir = mkdtempSync(join(tmpdir(), 'perch-model-'));
  cpSync(app.dir, join(dir, 'project'), { recursive: true });
  writeFileSync(join(dir, 'events'), events.map((event) => JSON.stringify(event)).join('\n'));
  return dir;
}

async function followModel(t, count, args) {
  const random = new Random();
  const app = project(t, START);
  begin(app, random);
  const session = await app.watch(args);
  const runs = {};
  const story = [];
  let comparisons = 0;

  for (let step = 1; step <= count; step++) {
    story.push(`${step}: ${act(app, random)}`);
    if (step < count && random.chance(0.75)) {
      // The next step lands while perch is settling, compiling or running this one.
      if (random.chance(0.7)) await pause(random.below(40));
      continue;
    }

    const { counts } = await session.settle();
    const events = session.events.splice(0);
    takeRuns(runs, events);
    app.remove('../fresh');
    const fresh = await app.run(['--no-emit-cache', '--cache-dir', app.path('../fresh')]);
    try {
      assert.deepEqual(resultsOf(app, runs, counts), resultsOf(app, fresh.lastRuns, fresh.counts));
    } catch (error) {
      const latest = story.slice(-20).join('\n');
      const kept = keepEvidence(app, events);
      throw new Error(`Seed ${SEED}, kept in ${kept}, after:\n${latest}\n${error.message}`, {
        cause: error,
      });
    }
    story.push('idle');
    comparisons++;
  }
  t.diagnostic(`seed ${SEED}: ${count} steps, ${comparisons} comparisons`);
}

test('at idle, the results equal those of a fresh run with no cache', (t) =>
  followModel(t, steps(150), []));

test('they do so too when recorded passes are reused', (t) =>
  followModel(t, steps(30), ['--cached']));
