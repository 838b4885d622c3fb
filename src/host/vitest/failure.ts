// Turns an error as Vitest hands it over into the protocol's error.

import { stripVTControlCharacters } from 'node:util';
import { compare } from '../errors/comparison';
import type { Failure } from '../protocol';
import { isFrame, isNodeFrame } from '../util/frames';
import { brief, cut } from '../util/text';
import type { TaskError } from './api';
import { placeLoadError } from './load-error';

const MOST_CAUSES = 5;
const FRAMEWORK_FRAME =
  /\/node_modules\/(@vitest|vitest|vite|vite-node|tinypool|tinyspy|chai)\/|\/perch-vitest-/;
const TIMED_OUT = /^(Test|Hook) timed out in \d+ms/;

function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? stripVTControlCharacters(value) : undefined;
}

function messageOf(error: TaskError): string {
  return cut((textOf(error.message) ?? brief(error.message ?? error)).trimEnd());
}

function framesOf({ stack, stacks, message }: TaskError): string[] {
  // Only Vitest can map the stack of a browser.
  if (stacks?.length && /https?:\/\/localhost/.test(String(stack))) {
    return stacks.map(
      ({ method, file, line, column }) => `    at ${method} (${[file, line, column].join(':')})`,
    );
  }
  const lines =
    textOf(stack)
      ?.replace(textOf(message) ?? '', '')
      .split('\n') ?? [];
  return lines
    .filter((line) => isFrame(line) && !isNodeFrame(line))
    .filter((line) => !FRAMEWORK_FRAME.test(line) && !line.includes(__dirname))
    .map((line) => line.replace('file://', ''));
}

function causesOf(error: TaskError): string[] {
  const causes: string[] = [];
  for (let { cause } = error; cause && causes.length < MOST_CAUSES;) {
    const next = asError(cause);
    causes.push(`Caused by: ${textOf(next.name) ?? 'Error'}: ${messageOf(next)}`);
    ({ cause } = next);
  }
  return causes;
}

/** Vitest's own diff knows about asymmetric matchers, so its lines are kept, less their legend. */
function marksOf(diff: string): string | undefined {
  const legend = /^\n*- Expected.*\n\+ Received.*\n\n/.exec(diff);
  if (!legend) return undefined;
  const lines = diff.slice(legend[0].length).trimEnd().split('\n');
  return cut(
    lines
      .map((line) =>
        /^([-+ ] |@@)/.test(line) ? line : /^[-+]$/.test(line) ? `${line} ` : `  ${line}`,
      )
      .join('\n'),
  );
}

function comparisonOf(error: TaskError): Pick<Failure, 'expected' | 'actual' | 'diff'> {
  const [expected, actual, diff] = [error.expected, error.actual, error.diff].map(textOf);
  if (!diff || expected === undefined || actual === undefined) return {};
  const marks = marksOf(diff);
  if (!marks) return compare({ expected, actual });
  return { expected: cut(expected), actual: cut(actual), diff: marks };
}

function asError(thrown: unknown): TaskError {
  return typeof thrown === 'object' && thrown ? thrown : { message: String(thrown) };
}

export function describeError(thrown: unknown): Failure {
  const error = asError(thrown);
  const name = textOf(error.name) ?? 'Error';
  const frames = framesOf(error);
  const { message, ...place } = placeLoadError(error, messageOf(error), frames[0]);
  return {
    name,
    message: [message, ...causesOf(error)].join('\n'),
    stack: [`${name}: ${message}`, cut(frames.join('\n'))].join('\n').trimEnd(),
    timedOut: TIMED_OUT.test(message) || undefined,
    ...comparisonOf(error),
    ...place,
  };
}
