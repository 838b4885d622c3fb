// The model, with a person at the screen: keys and config edits are steps too. It runs on the
// sanitizer build. PERCH_TEST_STEPS sets the number of steps, and PERCH_TEST_SEED what they are.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { project, REPOSITORY } from '../support/index.mjs';
import { act, begin, editConfig, START } from '../support/model.mjs';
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
  const app = project(t, { ...START, '../home/.perchrc': BINDINGS });
  begin(app, random);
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
      else story.push(kind < 0.42 ? editConfig(app, random) : act(app, random));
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
