// From V8's offsets in a module's text to lines and columns.

import type { RanFunction, RanModule } from '../protocol';
import { bytesOf } from '../util/disk';
import { library } from '../util/libraries';
import type { Functions } from './profiler';
import type { RunText } from './texts';

type Place = [line: number, column: number];
type Locator = (offset: number) => Place | undefined;

const MAP_MARK = ';base64,';

function lineLocator(code: string): (offset: number) => Place {
  const starts = [0];
  for (let at = code.indexOf('\n'); at >= 0; at = code.indexOf('\n', at + 1)) starts.push(at + 1);
  return (offset) => {
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return [low + 1, offset - (starts[low] ?? 0) + 1];
  };
}

export function inlineMapOf(code: string): string | undefined {
  const comment = code.lastIndexOf('sourceMappingURL=data:');
  const start = comment < 0 ? -1 : code.indexOf(MAP_MARK, comment);
  if (start < 0) return undefined;
  const end = code.indexOf('\n', start);
  const encoded = code.slice(start + MAP_MARK.length, end < 0 ? undefined : end);
  return Buffer.from(encoded, 'base64').toString();
}

/** There is none where a compiler has left no map. */
function locatorOf(path: string, { code, isEmit }: RunText): Locator | undefined {
  const inText = lineLocator(code);
  const json = isEmit ? undefined : inlineMapOf(code);
  if (json === undefined)
    return isEmit || code.includes(bytesOf(path)?.toString().trim() ?? '\0') ? inText : undefined;
  const { originalPositionFor, TraceMap } = library('source-maps');
  const map = new TraceMap(json);
  return (offset) => {
    const [line, column] = inText(offset);
    const found = originalPositionFor(map, { line, column: column - 1 });
    return found.line === null ? undefined : [found.line, found.column + 1];
  };
}

export function placeFunctions(path: string, text: RunText, all: Functions): RanModule | undefined {
  const { length } = text.code;
  const firstLineEnd = text.code.indexOf('\n');
  const lastLineStart = text.code.lastIndexOf('\n');
  const ranges = [...all.values()].flatMap(({ functionName, ranges: [range] }) => {
    if (!range) return [];
    const { startOffset: start, endOffset: end } = range;
    const isModule = start === 0 && functionName === '' && end >= length - 1;
    const isWrapper = text.isWrapped && start < firstLineEnd && end > lastLineStart;
    return isModule || isWrapper ? [] : [{ functionName, ...range }];
  });
  const locate = ranges.length > 0 ? locatorOf(path, text) : () => undefined;
  if (!locate) return undefined;
  const functions = ranges.flatMap(({ functionName, startOffset, endOffset, count }) => {
    const [start, end] = [locate(startOffset), locate(endOffset - 1)];
    const name = functionName.startsWith('<')
      ? ''
      : functionName.replace(/^(module\.)?exports\./, '');
    return start && end ? [[...start, ...end, count > 0 ? 1 : 0, name] satisfies RanFunction] : [];
  });
  return { path, asWritten: !text.isEmit, functions };
}
