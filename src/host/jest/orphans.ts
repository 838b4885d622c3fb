// Snapshot files whose test file has gone. Jest fails a run for one, so each is listed as a file
// that fails.

import { existsSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import type { TestContext } from '@jest/test-result';
import { inputNow } from '../inputs/stamps';
import type { Job } from '../kept/job';
import { snapshotMessage } from '../snapshots/message';
import type { Installation } from './installation';

export interface Orphan {
  snapshot: string;
  test: string;
}

/** jest-snapshot is slow to load, so only a resolver of the project's own goes through it. */
async function testFinder(
  jest: Installation,
  { config }: TestContext,
): Promise<(snapshot: string) => string> {
  if (!config.snapshotResolver) return (path) => join(path, '../..', basename(path, '.snap'));
  const resolver = await jest.load('jest-snapshot').buildSnapshotResolver(config);
  return (path) => resolver.resolveTestPath(path);
}

export async function findOrphans(jest: Installation, context: TestContext): Promise<Orphan[]> {
  // Unchecked pattern: it is the user's own, which Jest runs on the same paths.
  const ignored = context.config.testPathIgnorePatterns.map((pattern) => new RegExp(pattern));
  const testOf = await testFinder(jest, context);
  return context.hasteFS
    .matchFiles(/\.snap$/)
    .sort()
    .map((snapshot) => ({ snapshot, test: testOf(snapshot) }))
    .filter(({ test }) => !ignored.some((pattern) => pattern.test(test)) && !existsSync(test));
}

export function runOrphan(job: Job, { snapshot, test }: Orphan, mayRemove: boolean): void {
  job.send(inputNow(test, 'exists'));
  if (existsSync(test) || !existsSync(snapshot)) return;
  if (mayRemove) {
    job.send(snapshotMessage(snapshot));
    return;
  }
  const message = `There is no ${relative('.', test)} to take these snapshots. --update removes them.`;
  job.send({ type: 'error', n: 0, title: 'obsolete snapshots', error: { message } });
}
