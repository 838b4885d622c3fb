// Finds the line at which a module fails to compile or to import. Vite's errors lose their fields on
// the way from a worker, so most say it only in their message.

import { resolve } from 'node:path';
import type { SourceLocation } from '../protocol';
import { bytesOf, statOf } from '../util/disk';
import type { TaskError } from './api';

const OXC_PLACE = /╭─\[ ?([^\n\]╭]+):(\d+):(\d+) ?\]/;
const ESBUILD_PLACE = /^(\/[^\n\r\u2028\u2029:]+):(\d+):(\d+): ERROR/m;
const UNRESOLVED = [
  /^Failed to resolve import "([^"]+)" from "([^"]+)"/,
  /^Cannot find (?:module|package) '([^']+)' imported from '?([^'\n]+)/,
];

type Placed = SourceLocation & { message: string };

/** perch draws the code frame, so only the labels of the compiler's own are kept. */
function withoutFrame(message: string): string {
  return message
    .split('\n')
    .flatMap((line) => {
      if (!/[╭│╯]/.test(line.slice(0, 12))) return line;
      return /(?:╰─+|Help:) (\S.*)/.exec(line)?.[1] ?? [];
    })
    .join('\n')
    .trimEnd();
}

function placeOfImport(message: string, topFrame: string): SourceLocation | undefined {
  const [, specifier = '', importer] =
    UNRESOLVED.map((pattern) => pattern.exec(message)).find(Boolean) ?? [];
  if (importer === undefined || topFrame.includes(importer)) return undefined;
  const file = resolve(importer);
  for (const [index, text] of String(bytesOf(file) ?? '')
    .split('\n')
    .entries()) {
    const at = Math.max(text.indexOf(`'${specifier}'`), text.indexOf(`"${specifier}"`));
    if (at >= 0) return { file, line: index + 1, column: at + 1 };
  }
  return undefined;
}

/** Any other error keeps its message, and gets no place. Vite and esbuild count columns from 0. */
export function placeLoadError({ loc, id }: TaskError, message: string, topFrame = ''): Placed {
  const ofOxc = OXC_PLACE.exec(message);
  const [, path = '', line, column] = ofOxc ?? ESBUILD_PLACE.exec(message) ?? [];
  if (line && statOf(resolve(path))?.isFile()) {
    const place = { line: Number(line), column: Number(column) + (ofOxc ? 0 : 1) };
    return { message: withoutFrame(message), file: resolve(path), ...place };
  }
  const ofImport = placeOfImport(message, topFrame);
  const file = loc?.file ?? id;
  if (ofImport || typeof file !== 'string' || !file.startsWith('/') || !loc?.line)
    return { message, ...ofImport };
  return { message, file, line: loc.line, column: (loc.column ?? 0) + 1 };
}
