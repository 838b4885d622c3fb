// Pairs each statement, function and branch of a source file with a counter in its compiled code.
// Starting from the source means that a compiler's helpers, and the branches that it makes of enums
// or imports, never count, and that every runner measures the same things.

import { eachMapping, TraceMap } from '@jridgewell/trace-mapping';
import type { BranchMapping, Location, Range } from 'istanbul-lib-coverage';
import { type Counter, type CounterMap, mapValues, type Shape } from './counters';

interface Region {
  range: Range;
  counter: Counter;
}

function compare(a: Location, b: Location): number {
  return a.line - b.line || a.column - b.column;
}

function contains({ start, end }: Range, position: Location): boolean {
  return compare(start, position) <= 0 && compare(position, end) < 0;
}

function innermost<T extends { range: Range }>(all: T[], ...positions: Location[]): T | undefined {
  let best: T | undefined;
  for (const each of all) {
    const { range } = each;
    if (!positions.every((position) => contains(range, position))) continue;
    if (!best || (compare(range.start, best.range.start) || compare(best.range.end, range.end)) > 0)
      best = each;
  }
  return best;
}

/** Returns a function that tells where the compiled code of a range of the source begins. */
function locator(mappings: string): (range: Range) => Location | undefined {
  const pairs: { from: Location; to: Location }[] = [];
  eachMapping(new TraceMap({ version: 3, sources: [''], names: [], mappings }), (each) => {
    if (each.originalLine === null) return;
    pairs.push({
      from: { line: each.originalLine, column: each.originalColumn },
      to: { line: each.generatedLine, column: each.generatedColumn },
    });
  });
  // Of several places for one token the first is its own, except at the very start of the source,
  // to which compilers also map the code that they put first.
  const order = (from: Location) => (from.line === 1 && from.column === 0 ? -1 : 1);
  pairs.sort((a, b) => compare(a.from, b.from) || order(a.from) * compare(a.to, b.to));
  return (range) => {
    let low = 0;
    for (let high = pairs.length; low < high;) {
      const middle = (low + high) >> 1;
      if (compare(pairs[middle]?.from ?? range.start, range.start) < 0) low = middle + 1;
      else high = middle;
    }
    const first = pairs[low];
    return first && contains(range, first.from) ? first.to : undefined;
  };
}

function regionsOf(compiled: Shape): Record<'statements' | 'functions' | 'arms', Region[]> {
  return {
    statements: Object.entries(compiled.statementMap).map(([id, range]) => ({
      range,
      counter: ['s', id],
    })),
    functions: Object.entries(compiled.fnMap).map(([id, { loc }]) => ({
      range: loc,
      counter: ['f', id],
    })),
    // The arms of an `if` have no ranges of their own.
    arms: Object.entries(compiled.branchMap).flatMap(([id, { type, locations }]) =>
      type === 'if' ? [] : locations.map((range, arm) => ({ range, counter: ['b', id, arm] })),
    ),
  };
}

/** For code that runs as it was written. */
export function mapAsIs({ statementMap, fnMap, branchMap }: Shape): CounterMap {
  const byId = <T, U>(record: Record<string, T>, make: (id: string, value: T) => U) =>
    Object.fromEntries(Object.entries(record).map(([id, value]) => [id, make(id, value)]));
  return {
    shape: { statementMap, fnMap, branchMap },
    s: byId(statementMap, (id): Counter => ['s', id]),
    f: byId(fnMap, (id): Counter => ['f', id]),
    b: byId(branchMap, (id, { locations }) => locations.map((_, arm): Counter => ['b', id, arm])),
  };
}

/** `mappings` leads from the compiled code to the source. */
export function mapCompiled(source: Shape, compiled: Shape, mappings: string): CounterMap {
  const locate = locator(mappings);
  const { statements, functions, arms } = regionsOf(compiled);
  const anyCode = [...statements, ...arms];
  const branches = Object.entries(compiled.branchMap).map(([id, { type, loc, locations }]) => ({
    id,
    type,
    range: loc,
    size: locations.length,
  }));

  function counterOf(regions: Region[], range: Range): Counter {
    const position = locate(range);
    return (position && innermost(regions, position)?.counter) ?? null;
  }

  function countersOf({ type, loc, locations }: BranchMapping): Counter[] {
    const marks = (type === 'if' ? [loc] : locations).flatMap((range) => locate(range) ?? []);
    const alike = branches.filter((each) => each.type === type && each.size === locations.length);
    const isWhole = type === 'if' ? marks.length > 0 : marks.length === locations.length;
    const twin = isWhole ? innermost(alike, ...marks) : undefined;
    // With no twin, the compiler has rewritten the branch, and each arm counts as its code does.
    return locations.map((range, arm) => (twin ? ['b', twin.id, arm] : counterOf(anyCode, range)));
  }

  const { statementMap, fnMap, branchMap } = source;
  return {
    shape: { statementMap, fnMap, branchMap },
    s: mapValues(statementMap, (range) => counterOf(statements, range)),
    f: mapValues(fnMap, ({ loc }) => counterOf(functions, loc)),
    b: mapValues(branchMap, countersOf),
  };
}
