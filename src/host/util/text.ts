import { inspect } from 'node:util';

/** The most characters of a message, a value or a diff that are sent. */
const LONGEST_TEXT = 20_000;

/** Keeps the head and the tail of a text that is too long. */
export function cut(text: string): string {
  if (text.length <= LONGEST_TEXT) return text;
  const omitted = String(text.length - LONGEST_TEXT);
  const half = LONGEST_TEXT / 2;
  return `${text.slice(0, half)}\n… ${omitted} more characters …\n${text.slice(-half)}`;
}

/** A value on few lines. */
export function brief(value: unknown): string {
  return inspect(value, { depth: 3, breakLength: 100 });
}

/** A value with one member a line and its keys sorted, so that two can be compared line by line. */
export function spread(value: unknown): string {
  return inspect(value, {
    compact: false,
    sorted: true,
    depth: 30,
    breakLength: Infinity,
    maxArrayLength: 10_000,
    maxStringLength: LONGEST_TEXT,
  });
}
