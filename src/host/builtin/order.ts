// The order in which Mocha loads the files that share a process.

import type { Run } from '../protocol';

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b);

/** Mocha walks a folder entry by entry, and sorts what a glob finds as an English reader would. */
function compareWithinSpec(a: Run, b: Run): number {
  if ((a.place ?? 0) % 2 === 1) return a.file.localeCompare(b.file, 'en');
  return compare(a.file.replaceAll('/', '\0'), b.file.replaceAll('/', '\0'));
}

export function inMochasOrder(runs: [Run, ...Run[]]): [Run, ...Run[]] {
  const { mocha } = runs[0];
  if (!mocha?.isCalled) return runs;
  return runs.sort((a, b) =>
    mocha.sort
      ? compare(a.file, b.file)
      : (a.place ?? 0) - (b.place ?? 0) || compareWithinSpec(a, b),
  );
}
