// A failed `assert.ok(x)` quotes its own call. Node finds that by position, so for an emitted module
// it quotes the emit, or (before 22.19) whatever the source has at the emit's position.

import fs from 'node:fs';
import { callingScript } from '../util/call-sites';

const { readFileSync } = fs;

const LONGEST_CALL = 2000;
/** A string or a comment that is never closed takes all the rest. */
const STRING_COMMENT_OR_BRACKET =
  /"(?:\\[^]|[^"\\])*"?|'(?:\\[^]|[^'\\])*'?|`(?:\\[^]|[^`\\])*`?|\/\/.*|\/\*[^]*?(?:\*\/|$)|\\.|[()]/g;

/** Stops Node from parsing the source at the emit's position, which can take it minutes. */
export function hideSourceFromAssert(isEmitted: (path: string) => boolean): void {
  const apply = (open: typeof fs.openSync, self: unknown, parameters: unknown[]): unknown => {
    const [path] = parameters;
    if (typeof path === 'string' && isEmitted(path)) {
      if (/^node:(internal\/)?assert/.test(callingScript(apply))) throw new Error('Not the emit');
    }
    return Reflect.apply(open, self, parameters);
  };
  fs.openSync = new Proxy(fs.openSync, { apply });
}

/** The call that `text` starts with, or its first line if the brackets cannot be matched. */
function leadingCall(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_COMMENT_OR_BRACKET)) {
    if (token === '(') depth++;
    else if (token === ')' && --depth === 0) return text.slice(0, index + 1);
  }
  return text.replace(/\n[^]*/, '');
}

function readLines(path: string): string[] {
  try {
    return readFileSync(path, 'utf8')
      .replace(/^\ufeff/, '')
      .split(/\r?\n/);
  } catch {
    return [];
  }
}

/** The message for a failed check at a position in the source, unless it is no `assert.ok()`. */
export function truthCheckMessage(path: string, line: number, column: number): string | undefined {
  const [first = '', ...rest] = readLines(path).slice(line - 1, line + 20);
  let start = Math.min(column - 1, first.length);
  while (/[\w$.]/.test(first.charAt(start - 1))) start--;
  const indent = first.search(/\S|$/);
  const outdented = rest.map((text) => text.slice(Math.min(indent, text.search(/\S|$/))));
  const call = leadingCall([first.slice(start), ...outdented].join('\n').slice(0, LONGEST_CALL));
  if (/^[\w$.]*\bequal\(/.test(call)) return undefined;
  const quoted = call && `:\n\n  ${call.replaceAll('\n', '\n  ')}\n`;
  return `The expression evaluated to a falsy value${quoted}`;
}
