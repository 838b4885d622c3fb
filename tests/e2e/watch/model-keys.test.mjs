// The model, with a person at the screen: keys and config edits are steps too. It runs on the
// sanitizer build. PERCH_TEST_STEPS sets the number of steps, and PERCH_TEST_SEED what they are.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { REPOSITORY } from '../support/index.mjs';
import { MOCHARC, RUNNERS } from '../support/model-runners.mjs';
import { Model } from '../support/model.mjs';
import { Random, SEED, steps } from '../support/random.mjs';
import { Seat } from '../support/seat.mjs';

const KEYS = [
  'r',
  'R',
  'x',
  'x x',
  'w',
  'F',
  'j',
  'j Enter',
  'j Space',
  'a',
  'BSpace',
  'z',
  '1',
  '2',
];
const BINDINGS = { keys: { reload: '1', 'clear-results': '2' } };

/** Its teardown takes a while, so that steps land in it. */
const globalSetup = (value) => `export default () => {
  process.env.FROM_SETUP = '${value}';
  return () => new Promise((done) => setTimeout(done, 60));
};`;

/** Each gives a file of settings, or of a global setup, and a new content. */
const CONFIG_EDITS = [
  (random) => [
    '.perchrc',
    Object.fromEntries(
      Object.entries({
        jobs: 1 + random.below(3),
        fgrep: random.pick(['imports', 'looks']),
        env: { FROM_CONFIG: String(random.below(2)) },
        globalSetup: './global.ts',
        groups: { serial: { files: 'test', jobs: 1 } },
      }).filter(() => random.chance(0.5)),
    ),
  ],
  (random) => ['.perchrc', random.pick([null, null, { isolation: 'none' }, '{ "jobs": '])],
  (random) => ['global.ts', globalSetup(random.below(3))],
  (random) => [
    '.mocharc.json',
    {
      ...MOCHARC,
      require: random.pick([[], './setup.ts']),
      spec: random.pick(['**/*.test.ts', 'test/*.test.ts']),
    },
  ],
  (random) => ['package.json', { type: 'module', version: `1.${random.below(9)}.0` }],
];

/** Edits one random file of settings, and says what. */
function editConfig(app, random) {
  const [path, content] = random.pick(CONFIG_EDITS)(random);
  app.write(path, content);
  return `write ${path}: ${JSON.stringify(content)}`;
}

/** From the `json` reporter: each test with its failure's message and line. */
function resultsIn(text) {
  const describe = ({ file, fullTitle, err: { message = 'passed', stack = '' } }) =>
    [file, fullTitle, message, /\.ts:(\d+)/.exec(stack)?.[1]].join(' | ');
  const { passes, failures } = JSON.parse(text);
  return [...passes, ...failures].map(describe).sort();
}

async function compare(app, seat) {
  const { exitCode } = await seat.settle();
  app.remove('../fresh');
  const cache = ['--no-emit-cache', '--cache-dir', app.path('../fresh')];
  const fresh = await app.perch(['run', '--reporter', 'json', ...cache]);
  if (fresh.code !== 2)
    assert.deepEqual(resultsIn(app.read('../results')), resultsIn(fresh.stdout));
  assert.equal(exitCode, fresh.code);
  return exitCode;
}

test('whatever keys and config edits come between, a watch ends up as a fresh run', async (t) => {
  const random = new Random();
  const withSetup = () => ({
    files: { 'global.ts': globalSetup(0) },
    shown: ['process.env.FROM_SETUP'],
  });
  const model = new Model(t, random, RUNNERS.builtin, [withSetup]);
  const { app } = model;
  app.write('../home/.perchrc', BINDINGS);
  const seat = await Seat.take(app, ['--reporter', `json=${app.path('../results')}`], {
    binary: join(REPOSITORY, 'build/asan/bin/perch'),
    env: {
      G_SLICE: 'always-malloc',
      ASAN_OPTIONS: `log_path=${app.path('../home/sanitizer')}`,
      UBSAN_OPTIONS: `log_path=${app.path('../home/sanitizer')}`,
    },
  });
  const reports = () =>
    readdirSync(app.home)
      .filter((name) => name.startsWith('sanitizer'))
      .map((name) => app.read(join(app.home, name)));

  const story = [];
  const count = steps(150);
  let comparisons = 0;
  try {
    let code;
    for (let step = 1; step <= count; step++) {
      const kind = random.next();
      if (kind < 0.3) story.push(await seat.press(random.pick(KEYS)));
      else story.push(kind < 0.42 ? editConfig(app, random) : model.act());
      if (step < count && random.chance(0.88)) {
        // The next step lands while perch is settling, compiling, running or tearing down.
        if (random.chance(0.7)) await pause(random.below(80));
        continue;
      }
      code = await compare(app, seat);
      story.push(`idle after step ${step}`);
      comparisons++;
    }
    assert.equal(await seat.finish(), code);
  } catch (error) {
    const evidence = [...story.slice(-30), error.message, await seat.screen(), ...reports()];
    throw new Error(`Seed ${SEED}, after:\n${evidence.join('\n')}`, { cause: error });
  }
  assert.deepEqual(reports(), []);
  t.diagnostic(`seed ${SEED}: ${count} steps, ${comparisons} comparisons`);
});
