// The limits that are the same on every target.

/** A timer that is set for longer fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** How long timers and handles that outlive the last test get to show an error. */
export const LATE_ERROR_MS = 200;

/** Deep enough to reach the test from inside most libraries. */
export const STACK_FRAMES = 40;

const LOAD_BASE_MS = 10_000;
const LOAD_TIMEOUTS = 5;

/** The deadline for loading a file, as src/exec/job.c sets it. 0 is none, for both. */
export function loadTimeout(testTimeoutMs: number): number {
  return testTimeoutMs && LOAD_BASE_MS + LOAD_TIMEOUTS * testTimeoutMs;
}
