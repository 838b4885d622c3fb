// PERCH_TEST_STEPS sets the number of steps, and PERCH_TEST_SEED what they are. PERCH_TEST_PARTS
// names the parts of the project, with commas between. One runner and mode runs alone by its name:
//
//   node --test --test-name-pattern='^vitest cached' tests/e2e/watch/model.test.mjs
import assert from 'node:assert/strict';
import { cpSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';

import { Log } from '../support/log.mjs';
import { predictResults, UNLOADABLE } from '../support/model-oracle.mjs';
import { PARTS } from '../support/model-parts.mjs';
import { RUNNERS } from '../support/model-runners.mjs';
import { Model } from '../support/model.mjs';
import { Random, SEED, steps } from '../support/random.mjs';

const MODES = { plain: [], cached: ['--cached'], untraced: ['--no-tracer'] };

const STEPS_IN_CI = { builtin: 30, node: 20, vitest: 16, jest: 16 };

/** A fresh run is slow. It checks the model, and what that leaves out, such as a loader's errors. */
const COMPARISONS_PER_FRESH_RUN = 25;

/** A slow runner is still starting after the short ones. */
const LONGEST_PAUSES_MS = [40, 40, 40, 400];

const PART_NAMES = process.env.PERCH_TEST_PARTS?.split(',').filter(Boolean) ?? Object.keys(PARTS);
for (const name of PART_NAMES) assert.ok(PARTS[name], `There is no part "${name}".`);

function resultsOf(app, runs, counts) {
  const describe = ({ status, path, errors = [] }) =>
    [status, ...path, ...errors.map(({ message, line }) => `${message} at line ${line}`)].join(
      ': ',
    );
  const files = Object.values(runs)
    .filter(({ file }) => app.exists(file))
    .map(({ file, status, tests }) => [file, [status, ...tests.map(describe).sort()]]);
  return { ...Object.fromEntries(files), counts };
}

/** The model knows that a file cannot be loaded, but not each runner's words for it. */
function asPredicted({ counts: { passed = 0, stale = 0, exitCode }, ...files }) {
  const isLoaded = (lines) => lines.slice(1).some((line) => line.startsWith('passed'));
  const brief = Object.entries(files).map(([file, lines]) => [
    file,
    lines[0] === 'failed' && !isLoaded(lines) ? UNLOADABLE : lines,
  ]);
  return { ...Object.fromEntries(brief), counts: { passed, stale, exitCode } };
}

function withCounts(files) {
  const lines = Object.values(files).flat();
  const passed = lines.filter((line) => line.startsWith('passed:')).length;
  return { ...files, counts: { passed, stale: 0, exitCode: lines.includes('failed') ? 1 : 0 } };
}

/** Two lines for each file that differs, less the results that both have. */
function differences(watched, wanted, source) {
  const only = (own = ['not run'], other = []) =>
    Array.isArray(own)
      ? own.filter((line) => !other.includes(line)).join('; ')
      : JSON.stringify(own);
  return Object.keys({ ...watched, ...wanted })
    .filter((key) => !isDeepStrictEqual(watched[key], wanted[key]))
    .flatMap((key) => [
      `${key}, watch: ${only(watched[key], wanted[key])}`,
      `${key}, ${source}: ${only(wanted[key], watched[key])}`,
    ]);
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
function keepEvidence(app, texts) {
  const dir = mkdtempSync(join(tmpdir(), 'perch-model-'));
  cpSync(app.dir, join(dir, 'project'), { recursive: true, verbatimSymlinks: true });
  for (const [name, text] of Object.entries(texts)) writeFileSync(join(dir, name), text);
  return dir;
}

/** A watch over the model's project, and the last results that it has given for each file. */
class Watch {
  runs = {};
  reused = 0;

  constructor(app, args) {
    Object.assign(this, { app, args });
  }

  async start() {
    this.session = this.app.startWatch(this.args);
    this.runs = {};
    await this.session.waitFor('idle');
  }

  async results() {
    const { app, session, runs } = this;
    const { counts } = await session.settle();
    const events = session.events.splice(0);
    this.reused += events.filter(({ event, cached }) => event === 'file' && cached).length;
    takeRuns(runs, events);
    return resultsOf(app, runs, counts);
  }
}

async function freshResults(app) {
  app.remove('../fresh');
  const fresh = await app.run(['--no-emit-cache', '--cache-dir', app.path('../fresh')]);
  return fresh.idle ? resultsOf(app, fresh.lastRuns, fresh.counts) : { output: fresh.output };
}

/** Throws what differs. Returns whether it took a fresh run. */
async function compare(model, watch, wantsFresh) {
  const watched = await watch.results();
  const predicted = predictResults(model);
  const lines = predicted ? differences(asPredicted(watched), withCounts(predicted), 'model') : [];
  const takesFresh = wantsFresh || !predicted || lines.length > 0;
  if (takesFresh) lines.push(...differences(watched, await freshResults(model.app), 'fresh'));
  if (lines.length > 0) throw new Error(lines.join('\n'));
  return takesFresh;
}

async function recordOfFunctions(app) {
  const [cache] = /\/\S*perch\S*/.exec((await app.perch(['cache', 'info'])).stdout);
  const folders = ['functions', 'texts'].map((name) => join(cache, name)).filter(existsSync);
  return folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
}

/** What may become of that record between two watches. Each run is long enough for the first two. */
const SPOILERS = [
  async (app) => (await recordOfFunctions(app)).forEach((path) => writeFileSync(path, 'prch')),
  async (app) => (await recordOfFunctions(app)).forEach((path) => rmSync(path)),
  () => {},
];
const FIRST_RESTART = 6;

async function followModel(t, model, count, args) {
  const { app, random } = model;
  const watch = new Watch(app, args);
  const story = [];
  let comparisons = 0;
  let freshRuns = 0;
  try {
    await watch.start();
    for (let step = 1; step <= count; step++) {
      const restarts = random.chance(0.01) || step === FIRST_RESTART || step === FIRST_RESTART + 1;
      if (restarts) await watch.session.stop();
      if (restarts) await SPOILERS[step % SPOILERS.length](app);
      story.push(`${step}: ${model.act()}${restarts ? ', between two watches' : ''}`);
      if (restarts) await watch.start();
      if (step === count || random.chance(0.3)) {
        const wantsFresh = ++comparisons % COMPARISONS_PER_FRESH_RUN === 0 || step === count;
        freshRuns += await compare(model, watch, wantsFresh);
        story.push('idle');
      } else if (random.chance(0.7)) {
        // The next step lands while perch is settling, compiling or running this one.
        await pause(random.below(random.pick(LONGEST_PAUSES_MS)));
      }
    }
  } catch (error) {
    const kept = keepEvidence(app, { watch: watch.session.output, story: story.join('\n') });
    const latest = story.slice(Math.max(story.lastIndexOf('idle') - 3, 0));
    const lines = [
      `Seed ${SEED}, kept in ${kept}, after:`,
      ...latest,
      error.message.slice(0, 1500),
    ];
    throw new Error(lines.join('\n'), { cause: error });
  }
  t.diagnostic(
    `seed ${SEED}: ${count} steps, ${comparisons} comparisons, ${freshRuns} with a fresh run, ` +
      `${watch.reused} passes reused`,
  );
}

let stream = 0;
for (const [name, runner] of Object.entries(RUNNERS)) {
  for (const [mode, args] of Object.entries(MODES)) {
    const random = new Random(stream++);
    test(`${name} ${mode}: at idle, the results are those of the files as they are`, (t) => {
      const parts = PART_NAMES.map((part) => PARTS[part]);
      const model = new Model(t, random, runner, parts, { isTraced: mode !== 'untraced' });
      return followModel(t, model, steps(STEPS_IN_CI[name]), args);
    });
  }
}
