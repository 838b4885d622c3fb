// PERCH_TEST_STEPS sets the number of kills, and PERCH_TEST_SEED their moments.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { setTimeout as pause } from 'node:timers/promises';

import { project } from '../support/index.mjs';
import { Random, SEED, steps } from '../support/random.mjs';
import { exporting } from '../support/samples.mjs';

const MODULES = Array.from({ length: 12 }, (_, i) => `m${i}`);

// The title tells which version of each module ran, and the test leaves a daemon behind.
const TEST_FILE = `import { spawn } from 'node:child_process';
${MODULES.map((name) => `import { value as ${name} } from './src/${name}';`).join('\n')}
it([${MODULES}].join(), () => {
  spawn('tail', ['-f', '/dev/null'], { detached: true, stdio: 'ignore' }).unref();
  if (m0 % 2) throw new Error('odd');
});`;

const version = (value) =>
  Object.fromEntries(MODULES.map((name) => [`src/${name}.ts`, exporting(value)]));

async function assertRunSees(app, value, where) {
  const run = await app.run();
  const status = value % 2 ? 'failed' : 'passed';
  const file = { status, tests: [`${status}: ${MODULES.map(() => value)}`] };
  assert.deepEqual(run.files, { 'a.test.ts': file, 'b.test.ts': file }, where);
  assert.equal(run.code, value % 2, where);
}

test('SIGKILL at any moment leaves no process, and nothing that changes a verdict', async (t) => {
  const random = new Random();
  const app = project(t, { ...version(0), 'a.test.ts': TEST_FILE, 'b.test.ts': TEST_FILE });
  const started = performance.now();
  await assertRunSees(app, 0);
  const runMs = performance.now() - started;

  for (let step = 1; step <= steps(12); step++) {
    const where = `seed ${SEED}, step ${step}`;
    app.write(version(step));
    const perch = app.start([random.pick(['run', 'watch'])]);
    await pause(random.next() * runMs); // The moment is the subject.
    await perch.stop('SIGKILL');
    await app.noProcesses();
    assert.deepEqual(readdirSync(app.tmp), [], where);

    // What the killed run wrote must serve both for its own sources and for the ones before.
    const value = random.chance(0.7) ? step : step - 1;
    if (value !== step) app.write(version(value));
    await assertRunSees(app, value, where);
  }
});
