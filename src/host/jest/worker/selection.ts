// Makes jest-circus run exactly the chosen tests, at no cost to the others' snapshots.

import type { Circus } from '@jest/types';
import type { SnapshotState } from 'jest-snapshot';
import { earlierTwins } from '../../util/twins';
import { fullNameOf } from './outline';

type Test = Circus.TestEntry;

function twinsWithSnapshots(tests: Test[], chosen: Set<Test>, keys: string[]): Test[] {
  if (keys.length === 0) return [];
  return earlierTwins(tests, (test) => chosen.has(test), fullNameOf).filter((test) =>
    keys.some((key) => key.startsWith(fullNameOf(test))),
  );
}

export function select(
  state: Circus.State,
  tests: Test[],
  chosen: Set<Test>,
  snapshots?: SnapshotState,
): void {
  const needed = new Set(twinsWithSnapshots(tests, chosen, snapshots?.getUncheckedKeys() ?? []));
  for (const test of tests) {
    if (!chosen.has(test)) {
      if (!needed.has(test)) test.mode = 'skip';
    } else if (state.hasFocusedTests && !test.mode && test.parent.mode !== 'skip') {
      test.mode = 'only';
    }
  }
  // Jest takes some snapshots of a test that did not run for obsolete, such as those with a hint.
  if (snapshots && chosen.size < tests.length) snapshots.removeUncheckedKeys = () => undefined;
}
