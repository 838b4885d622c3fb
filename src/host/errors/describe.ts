// Turns whatever was thrown into the protocol's error.

import type { Failure, Position, SourceLocation } from '../protocol';
import { isFrame, isNodeFrame, parseFrame } from '../util/frames';
import { isOwnFile, toPath } from '../util/paths';
import { brief, cut } from '../util/text';
import { truthCheckMessage } from './assert-message';
import { compare, type Compared, isTruthCheck } from './comparison';

interface ErrorLike extends Compared {
  message: string;
  name?: unknown;
  stack?: unknown;
  cause?: unknown;
  errors?: unknown;
  generatedMessage?: unknown;
}

/** What the loader knows about errors and files. */
export interface ErrorContext {
  /** Whether stacks keep the frames of Node and perch. */
  showsAllFrames?: boolean;
  /** Undoes the shifts that coverage counters make. */
  coverage?: { trace(position: Position): Position };
  isEmitted(path: string): boolean;
  /** The import or the syntax error behind a failure to load. */
  locationOf(error: { message: string; stack?: unknown }): SourceLocation | undefined;
}

const MOST_RELATED = 10;

function isErrorLike(value: unknown): value is ErrorLike {
  return typeof (value as Partial<ErrorLike> | null | undefined)?.message === 'string';
}

function nameOf(error: ErrorLike): string {
  return typeof error.name === 'string' ? cut(error.name) : 'Error';
}

/** The lines of the stack that are frames. Node's own are left out, unless `all` is set. */
function framesOf({ stack, message }: ErrorLike, all = false): string[] {
  if (typeof stack !== 'string') return [];
  // The message may quote another stack.
  const start = message.includes('\n') ? stack.indexOf(message) : -1;
  const lines = stack.slice(start < 0 ? 0 : start + message.length).split('\n');
  return lines.filter((line) => isFrame(line) && (all || !isNodeFrame(line)));
}

/** Causes and the members of an AggregateError, depth first, each with its label. */
function relatedTo(error: ErrorLike, found = new Map<unknown, string>()): Map<unknown, string> {
  const members: unknown[] = Array.isArray(error.errors) ? error.errors.filter(isErrorLike) : [];
  const causes = error.cause === undefined ? [] : [error.cause];
  for (const other of [...members, ...causes]) {
    if (found.has(other) || found.size >= MOST_RELATED) continue;
    found.set(other, other === error.cause ? 'Caused by' : 'Includes');
    if (isErrorLike(other)) relatedTo(other, found);
  }
  return found;
}

function relatedLines(error: ErrorLike): { heading: string; frames: string[] }[] {
  return [...relatedTo(error)]
    .filter(([other]) => other !== error)
    .map(([other, label]) =>
      isErrorLike(other)
        ? { heading: `${label}: ${nameOf(other)}: ${cut(other.message)}`, frames: framesOf(other) }
        : { heading: `${label}: ${cut(brief(other))}`, frames: [] },
    );
}

/** Where in the user's code an error was made, as its stack says. */
export function originOf(error: Error): Required<SourceLocation> | undefined {
  for (const frame of framesOf(error)) {
    const { script = '', line = 0, column = 0 } = parseFrame(frame) ?? {};
    const file = toPath(script);
    if (file.startsWith('/') && !isOwnFile(file)) return { file, line, column };
  }
  return undefined;
}

function messageOf(error: ErrorLike, topFrame: string, context: ErrorContext): string {
  if (error.generatedMessage !== true || !isTruthCheck(error)) return error.message;
  const frame = parseFrame(topFrame);
  if (!frame?.script.startsWith('/') || !context.isEmitted(frame.script)) return error.message;
  return truthCheckMessage(frame.script, frame.line, frame.column) ?? error.message;
}

function describeError(error: ErrorLike, context: ErrorContext): Failure {
  const name = nameOf(error);
  const frames = framesOf(error, context.showsAllFrames);
  const comparison = compare(error);
  const related = relatedLines(error);
  let message = messageOf(error, framesOf(error)[0] ?? '', context);
  // node:assert writes a diff of its own into the message.
  if (comparison.diff) message = message.replace(/\n\+ actual - expected[^]*/, '');
  message = cut(message.trimEnd());
  const stack = [`${name}: ${message}`, cut(frames.join('\n'))];
  for (const other of related) stack.push(other.heading, cut(other.frames.join('\n')));
  return {
    name,
    message: [message, ...related.map(({ heading }) => heading)].filter(Boolean).join('\n'),
    stack: stack.filter(Boolean).join('\n'),
    ...comparison,
    ...context.locationOf(error),
  };
}

export function describeThrown(thrown: unknown, context: ErrorContext): Failure {
  try {
    if (isErrorLike(thrown)) return describeError(thrown, context);
    return { message: `Failed with a value that is not an Error: ${cut(brief(thrown))}` };
  } catch {
    return { message: 'Failed with a value that throws when it is examined.' };
  }
}
