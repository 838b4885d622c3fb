// Turns Jest's errors into the protocol's.

import { stripVTControlCharacters } from 'node:util';
import { describeThrown } from '../../errors/describe';
import { unrecorded } from '../../inputs/fs-calls';
import type { Failure, HookKind, JobMessage, SourceLocation } from '../../protocol';
import { cut } from '../../util/text';

const FRAMEWORK_FRAME =
  /^\s+at .*(\/node_modules\/(@jest\/|jest-[a-z-]+\/build\/|expect\/build\/)|\/jest-worker\.cjs:).*\n?/gm;
/** The heading of the diff that ends a matcher's message. */
const DIFF =
  /\n+- (?:Expected|Snapshot)\b.*\n\+ Received\b.*\n\n((?:(?:[-+ ] |@@|[-+]$).*\n?|\n)*)$/;
const TWO_VALUES = /\n+(?:Expected|Snapshot): (?!not )(.*)\nReceived: (.*)$/;
const EQUALITY =
  /^expect\(\w+\)(\.re(solves|jects))?\.(toBe|toEqual|toStrictEqual|toMatch\w*Snapshot)\(/;
/** Where Babel, TypeScript, SWC and V8 say that a file does not compile. */
const COMPILE_LOCATIONS = [
  /^(?:SyntaxError: )?(\/.+?): .*\((\d+):(\d+)\)$/m,
  /^(.+?):(\d+):(\d+) - error TS\d+/m,
  /^(.+?)\((\d+),(\d+)\): error TS\d+/m,
  /[,╭][-─]\[(\/.+?):(\d+):(\d+)\]/,
];

function locationOf({ message }: { message: string }): SourceLocation | undefined {
  const text = stripVTControlCharacters(message);
  for (const [index, pattern] of COMPILE_LOCATIONS.entries()) {
    const [, path, line, column] = pattern.exec(text) ?? [];
    if (!path) continue;
    const file = path.startsWith('/') ? path : `${process.cwd()}/${path}`;
    // Babel counts columns from 0.
    return { file, line: Number(line), column: Number(column) + (index === 0 ? 1 : 0) };
  }
  return undefined;
}

/** Jest's own diff knows about asymmetric matchers and serializers, so it is lifted from the text. */
function liftComparison(message: string): Partial<Failure> {
  const diff = DIFF.exec(message);
  if (diff?.[1]) {
    const lines = diff[1].split('\n').map((line) => line.padEnd(2));
    return { message: message.slice(0, diff.index), diff: lines.join('\n') };
  }
  const values = EQUALITY.test(message) ? TWO_VALUES.exec(message) : null;
  if (!values) return {};
  const [, expected = '', actual = ''] = values;
  return {
    message: message.slice(0, values.index),
    expected,
    actual,
    diff: `- ${expected}\n+ ${actual}`,
  };
}

export function describeFailure(thrown: unknown): Failure {
  const failure = unrecorded(() => describeThrown(thrown, { isEmitted: () => false, locationOf }));
  const message = stripVTControlCharacters(failure.message);
  const stack =
    failure.stack && stripVTControlCharacters(failure.stack).replace(FRAMEWORK_FRAME, '');
  return {
    ...failure,
    message,
    stack: stack?.trimEnd(),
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
      const frames = /(\n +at .*)+$/.exec(String(error.stack))?.[0];
      return !!frames && message.endsWith(frames.replace(/AssertionError.*/g, ''));
    });
  }
}
