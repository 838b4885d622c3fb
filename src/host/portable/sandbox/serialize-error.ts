// Whatever was thrown, as plain data from which the Node side can make the protocol's error.

import { inspect } from 'node-inspect-extracted';
import type { SourceLocation } from '../../protocol';
import type { SerializedError } from '../messages';

const DEEPEST_CAUSE = 5;
const MOST_MEMBERS = 10;
const LONGEST_VALUE = 200_000;
const ONE_MEMBER_A_LINE = { compact: false, sorted: true, depth: 30, maxArrayLength: 10_000 };

const textIn = (value: unknown): string | undefined =>
  typeof value === 'string' ? value.slice(0, LONGEST_VALUE) : undefined;

function comparedIn(error: Record<string, unknown>): Partial<SerializedError> {
  const { expected, actual, operator, showDiff, generatedMessage } = error;
  if (!('expected' in error && 'actual' in error) || showDiff === false) return {};
  if (operator === '==' && expected === true && !actual) {
    return { checksTruth: generatedMessage === true || String(error.message).endsWith(' == true') };
  }
  const areTexts = typeof expected === 'string' && typeof actual === 'string';
  const show = (value: unknown) => textIn(areTexts ? value : inspect(value, ONE_MEMBER_A_LINE));
  return {
    expected: show(expected),
    actual: show(actual),
    operator: textIn(operator),
    showDiff: showDiff === true || undefined,
  };
}

function serializeAt(thrown: unknown, depth: number): SerializedError {
  const error = Object(thrown) as Record<string, unknown>;
  const message = textIn(error.message);
  if (message === undefined) {
    const prefix = depth === 0 ? 'Failed with a value that is not an Error: ' : '';
    return { message: prefix + inspect(thrown) };
  }
  const deeper = (other: unknown): SerializedError => serializeAt(other, depth + 1);
  const { cause, errors } = depth < DEEPEST_CAUSE ? error : ({} as typeof error);
  return {
    message,
    name: textIn(error.name) ?? 'Error',
    stack: textIn(error.stack),
    cause: cause === undefined ? undefined : deeper(cause),
    errors: Array.isArray(errors) ? errors.slice(0, MOST_MEMBERS).map(deeper) : undefined,
    perchLocation: error.perchLocation as SourceLocation | undefined,
    ...comparedIn(error),
  };
}

export function serializeError(thrown: unknown): SerializedError {
  try {
    return serializeAt(thrown, 0);
  } catch {
    return { message: 'Failed with a value that throws when it is examined.' };
  }
}
