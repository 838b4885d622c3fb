// Modules joined into a script, which knows where each of its positions came from.

import { SourceMap, type SourceMapPayload } from 'node:module';
import type { ProjectModule } from '../protocol';
import type { Converted } from './convert';
import type { Counted } from './counting';
import { LIBRARY } from './messages';

export interface Piece extends Partial<Converted> {
  id: string;
  code: string;
  /** Absent for installed packages and perch's own libraries. */
  module?: ProjectModule;
  /** What was converted, if that had coverage counters. */
  counted?: Counted;
}

export interface Origin {
  path: string;
  line: number;
  column: number;
}

/** What `Registry` passes to a module. `process` is the fourth. */
const PARAMETERS = 'module,exports,require,process,__filename,__dirname,$$load,$$perchMeta';

function countLines(text: string): number {
  return text.split(/\r\n|[\r\n\u2028\u2029]/).length;
}

/** Code that reads `process.env` gets that much, unless it asks whether there is a process. */
function wantsProcess({ id, code, module }: Piece): boolean {
  if (!module) return id.startsWith(LIBRARY);
  return code.includes('process.env') && !code.includes('typeof process');
}

function wrap(piece: Piece): string {
  const parameters = wantsProcess(piece) ? PARAMETERS : PARAMETERS.replace('process', '$$none');
  const head = `${piece.awaits ? 'async ' : ''}function(){${piece.isModule ? '"use strict";' : ''}`;
  return `__perch.define(${JSON.stringify(piece.id)},(${parameters})=>${head}\n${piece.code}\n});\n`;
}

const parsed = new WeakMap<object, SourceMap>();

/** Follows the map that `owner` has, if any. Positions count from 1. */
export function through(owner: { map?: string }, from: Origin): Origin & { source?: string } {
  if (!owner.map) return from;
  const map = parsed.get(owner) ?? new SourceMap(JSON.parse(owner.map) as SourceMapPayload);
  parsed.set(owner, map);
  const entry = map.findEntry(from.line - 1, from.column - 1);
  if (!('originalLine' in entry)) return from;
  const { originalLine, originalColumn, originalSource: source } = entry;
  return { path: from.path, line: originalLine + 1, column: originalColumn + 1, source };
}

export class Script {
  readonly code: string;
  /** The lines that hold each piece's own code. */
  readonly spans: { piece: Piece; first: number; last: number }[] = [];

  /** `name` is how the script's address ends in a stack. */
  constructor(
    readonly name: string,
    pieces: Piece[],
  ) {
    let line = 1;
    for (const piece of pieces) {
      const count = countLines(`${piece.code}\n`) - 1;
      this.spans.push({ piece, first: line + 1, last: line + count });
      line += count + 2;
    }
    this.code = pieces.map(wrap).join('');
  }

  /** The piece at a position, and that position in the emit or the installed file. */
  locate(line: number, column: number): { piece: Piece; origin: Origin } | undefined {
    const span = this.spans.find(({ first, last }) => line >= first && line <= last);
    if (!span) return undefined;
    const { piece, first } = span;
    const converted = through(piece, { path: piece.id, line: line - first + 1, column });
    const origin = through(piece.counted ?? {}, converted);
    if (!piece.module && origin.source) origin.path = `/${origin.source}`;
    return { piece, origin };
  }
}
