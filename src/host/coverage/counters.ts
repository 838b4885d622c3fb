// Reads the counters of instrumented code. It runs wherever tests do, so it imports nothing.

import type { FileCoverageData } from 'istanbul-lib-coverage';
import type { CoverageMessage } from '../protocol';

/** The global in which instrumented modules keep their counters, by path. */
export const COUNTERS = '__perch_coverage__';

export type Shape = Pick<FileCoverageData, 'statementMap' | 'fnMap' | 'branchMap'>;
export type Counts = Pick<FileCoverageData, 's' | 'f' | 'b'>;

/** A counter in the code that runs. Null where the compiler left nothing to run. */
export type Counter = ['s' | 'f', id: string] | ['b', id: string, arm: number] | null;

/** The statements, functions and branches of a source file, and the counter that tells of each. */
export interface CounterMap {
  shape: Shape;
  s: Record<string, Counter>;
  f: Record<string, Counter>;
  b: Record<string, Counter[]>;
}

export function mapValues<T, U>(
  record: Record<string, T>,
  change: (value: T) => U,
): Record<string, U> {
  return Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));
}

export function toMessage(path: string, counterMap: CounterMap, counts: Counts): CoverageMessage {
  const read = (counter: Counter): number => {
    if (!counter) return 0;
    const hits =
      counter[0] === 'b' ? counts.b[counter[1]]?.[counter[2]] : counts[counter[0]][counter[1]];
    return hits ?? 0;
  };
  return {
    type: 'coverage',
    path,
    ...counterMap.shape,
    s: mapValues(counterMap.s, read),
    f: mapValues(counterMap.f, read),
    b: mapValues(counterMap.b, (arms) => arms.map(read)),
  };
}

/** What has run since the last call. A process that stays on starts the next file from zero. */
export function takeCoverage(): CoverageMessage[] {
  const all = Reflect.get(globalThis, COUNTERS) as
    Record<string, Counts & { counterMap: string }> | undefined;
  return Object.entries(all ?? {}).map(([path, counts]) => {
    const message = toMessage(path, JSON.parse(counts.counterMap) as CounterMap, counts);
    counts.s = mapValues(counts.s, () => 0);
    counts.f = mapValues(counts.f, () => 0);
    counts.b = mapValues(counts.b, (arms) => arms.map(() => 0));
    return message;
  });
}
