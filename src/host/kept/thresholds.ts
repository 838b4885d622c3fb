// perch counts coverage in the runner's place, so the runner's thresholds can fail nothing.

import type { Job } from './job';

let hasWarned = false;

/** Warns in the first job that measures coverage, if the runner's setting of that name has a value. */
export function warnOfThresholds(job: Job, name: string, value: object | undefined): void {
  if (hasWarned || !job.run.coverage || Object.keys(value ?? {}).length === 0) return;
  hasWarned = true;
  const text = `${name} has no effect: only --coverage-threshold fails a run on low coverage.`;
  job.send({ type: 'log', warning: true, text });
}
