// Splits a stream into lines. Node's readline would also split at a carriage return and, in later
// versions, at U+2028, which JSON leaves as it is. It also runs in workerd, without Node.

import type { Readable } from 'node:stream';

export class LineReader {
  private partial = '';

  /** Takes the next chunk of text, and gives the lines that it completes. */
  push(chunk: string): string[] {
    const lines = chunk.split('\n');
    lines[0] = this.partial + (lines[0] ?? '');
    this.partial = lines.pop() ?? '';
    return lines;
  }
}

/** Calls `take` with each whole line of a stream of UTF-8. */
export function onLines(stream: Readable, take: (line: string) => void): void {
  const reader = new LineReader();
  stream.setEncoding('utf8').on('data', (chunk: string) => {
    for (const line of reader.push(chunk)) take(line);
  });
}
