// The lines of an error's stack. It also runs in browsers and workerd, without Node.

export interface Frame {
  /** That of the function, unless it has none. */
  name?: string;
  /** A path or a URL. */
  script: string;
  line: number;
  column: number;
}

const V8_START = /^\s+at /;
const POSITION = /:(\d+):(\d+)\)?$/;
/** A function's name and a path may both hold brackets, so this looks for the start of the path. */
const SCRIPT_START = / \((?:\/|file:)/;

/** Whether a line is a frame in V8's format, with or without a position. */
export function isFrame(text: string): boolean {
  return V8_START.test(text);
}

/** Whether a frame is in Node itself, or in a built-in function. */
export function isNodeFrame(text: string): boolean {
  return /[( ]node:|\(<anonymous>\)$/.test(text);
}

/** Reads a frame that has a position, in the format of V8, or in that of Firefox and Safari. */
export function parseFrame(text: string): Frame | undefined {
  const found = POSITION.exec(text);
  if (!found) return undefined;
  const position = { line: Number(found[1]), column: Number(found[2]) };
  const call = text.slice(0, found.index).replace(V8_START, '');
  const splitAt = (index: number, separator: string): Frame | undefined =>
    index < 0
      ? undefined
      : { name: call.slice(0, index), script: call.slice(index + separator.length), ...position };
  if (!isFrame(text)) return splitAt(call.indexOf('@'), '@');
  if (!text.endsWith(')')) return { script: call.replace(/^async /, ''), ...position };
  return splitAt(SCRIPT_START.exec(call)?.index ?? call.lastIndexOf(' ('), ' (');
}
