// Puts streams in place of stdout and stderr that keep writes in order with the protocol's messages.

import type { Writable } from 'node:stream';
import { StringDecoder } from 'node:string_decoder';
import { parseFrame } from './frames';
import { isOwnFile, toPath } from './paths';

/** A buffer may be larger than any string can be. */
const LONGEST_PIECE_BYTES = 1 << 20;

function createStream(fd: number, emit: (text: string) => void): Writable {
  const stream = process.getBuiltinModule('node:stream');
  const decoder = new StringDecoder();
  const writable = new stream.Writable({
    write(chunk: Buffer, _encoding, written) {
      for (let start = 0; start < chunk.length; start += LONGEST_PIECE_BYTES) {
        const text = decoder.write(chunk.subarray(start, start + LONGEST_PIECE_BYTES));
        if (text) emit(text);
      }
      written();
    },
  });
  // With its descriptor, the stream can be handed to a child process.
  return Object.assign(writable, { fd, _isStdio: true });
}

/** The streams are made on first use, which spares a silent file the loading of node:stream. */
export function captureOutput(emit: (text: string) => void): void {
  for (const [name, fd] of Object.entries({ stdout: 1, stderr: 2 })) {
    let stream: Writable | undefined;
    Object.defineProperty(process, name, {
      configurable: true,
      enumerable: true,
      get: () => (stream ??= createStream(fd, emit)),
    });
  }
}

/** A stack takes a millisecond, so only the first writes of a file get one. */
const MOST_PLACED = 200;
const FRAMES_TO_WRITER = 16;

/** The first frame that is the user's. */
export function placeInStack(stack: string): { file: string; line: number } | undefined {
  for (const { script = '', line = 0 } of stack
    .split('\n')
    .map((text) => ({ ...parseFrame(text) }))) {
    const file = toPath(script);
    if (file.startsWith('/') && !file.includes('/node_modules/') && !isOwnFile(file))
      return { file, line };
  }
  return undefined;
}

/** Makes a function for one file's run, which tells where the present write comes from. */
export function writePlacer(): () => ReturnType<typeof placeInStack> {
  let left = MOST_PLACED;
  return () => {
    if (left-- <= 0) return undefined;
    const limit = Error.stackTraceLimit;
    Error.stackTraceLimit = FRAMES_TO_WRITER;
    const holder = new Error();
    Error.stackTraceLimit = limit;
    return placeInStack(String(holder.stack));
  };
}
