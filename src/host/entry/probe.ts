// Loaded into each Node that a wrapper starts. If perch takes this program for a test runner, it
// never runs: the process waits here until the tests are over, and exits with their code.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { isMainThread } from 'node:worker_threads';

/** HELPER_DECLINED in script/helper.h. */
const declined = 125;

if (isMainThread && process.env.PERCH_PROBE) {
  const words = ['node', ...process.execArgv, ...process.argv.slice(1)];
  const { status, error } = spawnSync(join(__dirname, 'script'), ['probe', ...words], {
    stdio: 'inherit',
  });
  if (!error && status !== declined) process.exit(status ?? 1);
}
