// The expected and actual values that an assertion library put on its error, and their diff.

import type { Failure } from '../protocol';
import { library } from '../util/libraries';
import { cut, spread } from '../util/text';

export interface Compared {
  expected?: unknown;
  actual?: unknown;
  operator?: unknown;
  showDiff?: unknown;
}

const CONTEXT_LINES = 4;
/** The search for a diff takes the square of this many steps at worst. */
const MOST_EDITS = 500;
/** Operators of node:assert whose two values were not meant to be equal. */
const NOT_EQUALITY = /^(not|doesNot|!=|match$|fail$|ifError$)/;

/** Whether this has the shape of a failed `assert.ok()`. */
export function isTruthCheck(error: Compared): boolean {
  return error.operator === '==' && error.expected === true && !error.actual;
}

function comparesValues(error: Compared): boolean {
  if (error.showDiff === false || !('expected' in error && 'actual' in error)) return false;
  if (error.showDiff === true || typeof error.operator !== 'string') return true;
  const isAboutThrowing = error.operator === 'throws' || error.operator === 'rejects';
  return !isTruthCheck(error) && !isAboutThrowing && !NOT_EQUALITY.test(error.operator);
}

/** For texts with too little in common to align: both of them, from where they part. */
function coarseDiff(expected: string[], actual: string[]): string[] {
  let same = 0;
  while (same < expected.length && expected[same] === actual[same]) same++;
  return [
    ...expected.slice(Math.max(0, same - CONTEXT_LINES), same).map((line) => `  ${line}`),
    ...expected.slice(same, same + MOST_EDITS).map((line) => `- ${line}`),
    ...actual.slice(same, same + MOST_EDITS).map((line) => `+ ${line}`),
  ];
}

function diffLines(expected: string, actual: string): string[] {
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const { structuredPatch } = library('diff');
  const patch = structuredPatch('', '', `${expected}\n`, `${actual}\n`, '', '', options);
  if (!patch) return coarseDiff(expected.split('\n'), actual.split('\n'));
  return patch.hunks.flatMap(({ oldStart, lines }) => [
    ...(oldStart > 1 ? [`@@ line ${String(oldStart)} @@`] : []),
    ...lines.map((line) => `${line.charAt(0)} ${line.slice(1)}`),
  ]);
}

/** Cuts a diff so that each line still starts with its mark. */
function cutDiff(lines: string[]): string {
  return cut(lines.join('\n')).replace(/\n(… \d+ more characters …)\n.*/, '\n@@ $1 @@');
}

export function compare(error: Compared): Pick<Failure, 'expected' | 'actual' | 'diff'> {
  if (!comparesValues(error)) return {};
  const areTexts = typeof error.expected === 'string' && typeof error.actual === 'string';
  const show = (value: unknown): string =>
    areTexts ? String(value).replaceAll('\r', '\\r') : spread(value);
  const expected = show(error.expected);
  const actual = show(error.actual);
  if (expected === actual) return {};
  return {
    expected: cut(expected),
    actual: cut(actual),
    diff: cutDiff(diffLines(expected, actual)),
  };
}
