// Turns Jest's errors into the protocol's.

import { stripVTControlCharacters } from 'node:util';
import { describeThrown } from '../../errors/describe';
import { unrecorded } from '../../inputs/fs-calls';
import type { Failure, HookKind, JobMessage, SourceLocation } from '../../protocol';
import { isFrame } from '../../util/frames';
import { cut } from '../../util/text';

const FRAMEWORK_PATH =
  /\/node_modules\/(@jest\/|jest-[a-z-]+\/build\/|expect\/build\/)|\/jest-worker\.cjs:/;
const DIFF_LINE = /^([-+ ] |@@|[-+]?$)/;
const EQUALITY =
  /^expect\(\w+\)(\.re(solves|jects))?\.(toBe|toEqual|toStrictEqual|toMatch\w*Snapshot)\(/;
/** Where Babel, TypeScript, SWC and V8 say that a file does not compile. */
const COMPILE_LOCATIONS = [
  /^(?:SyntaxError: )?(\/(?:[^:]|:[^ ])+): .*\((\d+):(\d+)\)$/,
  /^(.+?):(\d+):(\d+) - error TS\d+/,
  /^(.+?)\((\d+),(\d+)\): error TS\d+/,
  /^[^[]*[,╭][-─]\[(\/.+?):(\d+):(\d+)\]/,
];

function locationOf({ message }: { message: string }): SourceLocation | undefined {
  const lines = stripVTControlCharacters(message).split(/\r?\n/);
  for (const [index, pattern] of COMPILE_LOCATIONS.entries()) {
    const [, path, line, column] =
      pattern.exec(lines.find((each) => pattern.test(each)) ?? '') ?? [];
    if (!path) continue;
    const file = path.startsWith('/') ? path : `${process.cwd()}/${path}`;
    // Babel counts columns from 0.
    return { file, line: Number(line), column: Number(column) + (index === 0 ? 1 : 0) };
  }
  return undefined;
}

/** Takes out the diff that ends a matcher's message, under a legend of two lines and an empty one. */
function liftDiff(lines: string[]): Partial<Failure> | undefined {
  const lastProse = lines.findLastIndex((line) => !DIFF_LINE.test(line));
  const legend = lines.findIndex(
    (line, index) =>
      index > Math.max(lastProse, 0) &&
      /^- (Expected|Snapshot)\b/.test(line) &&
      /^\+ Received\b/.test(lines[index + 1] ?? '') &&
      lines[index + 2] === '',
  );
  if (legend < 0) return undefined;
  const diff = lines.slice(legend + 3).map((line) => line.padEnd(2));
  return { message: lines.slice(0, legend).join('\n').trimEnd(), diff: diff.join('\n') };
}

/** Takes out the two values that end the message of a matcher for equality. */
function liftValues(lines: string[]): Partial<Failure> | undefined {
  const expected = /^(?:Expected|Snapshot): (.*)$/.exec(lines.at(-2) ?? '')?.[1];
  const actual = /^Received: (.*)$/.exec(lines.at(-1) ?? '')?.[1];
  if (expected === undefined || actual === undefined) return undefined;
  if (!EQUALITY.test(lines[0] ?? '') || expected.startsWith('not ')) return undefined;
  const message = lines.slice(0, -2).join('\n').trimEnd();
  return { message, expected, actual, diff: `- ${expected}\n+ ${actual}` };
}

/** Jest's own diff knows about asymmetric matchers and serializers, so it is lifted from the text. */
function liftComparison(message: string): Partial<Failure> | undefined {
  const lines = message.split('\n');
  return liftDiff(lines) ?? liftValues(lines);
}

function withoutFramework(stack: string): string {
  const lines = stripVTControlCharacters(stack).split('\n');
  return lines
    .filter((line) => !(isFrame(line) && FRAMEWORK_PATH.test(line)))
    .join('\n')
    .trimEnd();
}

/** The frames that end a stack, each after a line break. */
function lastFramesOf(stack: string): string {
  const lines = stack.split('\n');
  const frames = lines.slice(lines.findLastIndex((line) => !isFrame(line)) + 1);
  return frames.map((frame) => `\n${frame}`).join('');
}

export function describeFailure(thrown: unknown): Failure {
  const failure = unrecorded(() => describeThrown(thrown, { isEmitted: () => false, locationOf }));
  const message = stripVTControlCharacters(failure.message);
  return {
    ...failure,
    message,
    stack: failure.stack && withoutFramework(failure.stack),
    ...(!failure.diff && liftComparison(message)),
  };
}

/** jest-circus pairs what was thrown with an error from where the test or hook was declared. */
function unpair(entry: unknown): [thrown: unknown, origin?: Error] {
  return Array.isArray(entry) ? (entry as [unknown, Error?]) : [entry];
}

function describeEntry(entry: unknown): Failure {
  const [thrown, origin] = unpair(entry);
  const failure = describeFailure(thrown);
  if (failure.name !== undefined || !origin) return failure;
  const timedOut = typeof thrown === 'string' && thrown.startsWith('Exceeded timeout of ');
  const { stack } = describeFailure(origin);
  return { ...(timedOut ? { message: cut(thrown), timedOut } : failure), stack };
}

/** What is known about the errors of one file beyond what jest-circus keeps. */
export class TestErrors {
  private readonly hooks = new Map<unknown, { hook: HookKind; n: number }>();
  /** Assertion errors by their message. jest-circus replaces each with a text that quotes it. */
  private readonly assertions: Error[] = [];

  noteHook(thrown: unknown, hook: HookKind, n: number): void {
    this.hooks.set(thrown, { hook, n });
    this.keep([thrown]);
  }

  keep(entries: unknown[] = []): void {
    for (const [thrown] of entries.map(unpair)) {
      const { name, code } = Object(thrown) as { name?: unknown; code?: unknown };
      const isAssertion = name === 'AssertionError' || code === 'ERR_ASSERTION';
      if (isAssertion && !this.assertions.includes(thrown as Error))
        this.assertions.push(thrown as Error);
    }
  }

  describe(entries: unknown[]): Failure[] {
    return entries.map((given) => {
      const entry = this.originalOf(given) ?? given;
      return { ...describeEntry(entry), hook: this.hooks.get(unpair(entry)[0])?.hook };
    });
  }

  describeUnhandled(entry: unknown): JobMessage {
    const { hook, n = 0 } = this.hooks.get(unpair(entry)[0]) ?? {};
    const title = hook ? `"${hook}" hook` : 'uncaught error';
    return { type: 'error', n, title, error: { ...describeEntry(entry), hook } };
  }

  /** The replacement ends with the frames of the original. */
  private originalOf(entry: unknown): Error | undefined {
    const { message, stack } = Object(entry) as Partial<Error>;
    if (typeof message !== 'string' || stack !== undefined) return undefined;
    return this.assertions.findLast((error) => {
      const frames = lastFramesOf(String(error.stack));
      return !!frames && message.endsWith(frames.replace(/AssertionError.*/g, ''));
    });
  }
}
