// Keeps each message to perch within the protocol's limit for a line. One that fits is left alone.

import type { DeclaredNode, FromRunner, Result } from '../protocol';
import { cut } from '../util/text';
import { toLine } from './json-line';

/** The limit is 16 MiB. The rest is room for the fields that are added later, such as the job's id. */
const LONGEST_LINE_BYTES = 15 << 20;
/** In UTF-16 units, of which JSON makes six bytes at most. Base64 needs a multiple of four. */
const LONGEST_OUTPUT = 1 << 20;

function fits(line: string): boolean {
  return line.length * 3 <= LONGEST_LINE_BYTES || Buffer.byteLength(line) <= LONGEST_LINE_BYTES;
}

function withTextsCut<T>(value: T): T {
  if (typeof value === 'string') return cut(value) as T;
  if (typeof value !== 'object' || !value) return value;
  if (Array.isArray(value)) return value.map(withTextsCut) as T;
  const entries = Object.entries(value).map(([key, each]) => [key, withTextsCut(each)]);
  return Object.fromEntries(entries) as T;
}

function withFewerErrors(result: Result): Result {
  const { errors = [] } = result;
  let fewer = result;
  for (let kept = errors.length >> 1; kept > 0 && !fits(toLine(fewer)); kept >>= 1) {
    const rest = { message: `${String(errors.length - kept)} more errors are left out.` };
    fewer = { ...result, errors: [...errors.slice(0, kept), rest] };
  }
  return fewer;
}

function shrink(message: FromRunner): FromRunner {
  switch (message.type) {
    case 'declare':
      // splitDeclaration has done all that is to be done.
      return message;
    case 'result':
      return withFewerErrors(withTextsCut(message));
    case 'coverage': {
      const text = `${message.path} is too large for its coverage to be counted.`;
      return { type: 'log', job: message.job, warning: true, text };
    }
    case 'variables':
      return { ...message, names: ['*'] };
    default:
      return withTextsCut(message);
  }
}

/** No piece ends in the middle of a surrogate pair. */
function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  for (let start = 0, end; start < text.length; start = end) {
    end = start + LONGEST_OUTPUT;
    if ((text.codePointAt(end - 1) ?? 0) > 0xffff) end++;
    pieces.push(text.slice(start, end));
  }
  return pieces;
}

/** A message as lines that perch accepts. Output and snapshots are split, and lose nothing. */
export function toPerchLines(message: FromRunner): string {
  if (message.type === 'output' && message.text.length > LONGEST_OUTPUT) {
    return piecesOf(message.text)
      .map((text) => toLine({ ...message, text }))
      .join('');
  }
  if (message.type === 'snapshot' && message.base64) {
    return piecesOf(message.base64)
      .map((base64, index) => toLine({ ...message, base64, append: index > 0 }))
      .join('');
  }
  const line = toLine(message);
  return fits(line) ? line : toLine(shrink(message));
}

function halved(nodes: DeclaredNode[]): DeclaredNode[][] {
  if (nodes.length === 1 || fits(toLine(nodes))) return [nodes];
  const half = nodes.length >> 1;
  return [nodes.slice(0, half), nodes.slice(half)].flatMap(halved);
}

/** The nodes of as many `declare` messages as it takes. perch answers each with its own `select`. */
export function splitDeclaration(nodes: DeclaredNode[]): DeclaredNode[][] {
  if (fits(toLine(nodes))) return [nodes];
  // A title that is past the limit by itself is left to fail its file, with perch's message.
  return halved(nodes.map((node) => (fits(toLine(node)) ? withTextsCut(node) : node)));
}
