// The files that have a say in how a module is found. They are worked out here, since Vite's
// resolver may be native code, whose looks at the disk cannot be seen.

import { dirname, extname, join, resolve } from 'node:path';
import { bytesOf, statOf } from '../util/disk';
import { isJavaScript, isPathSpecifier } from '../util/paths';

const RELATIVE_IMPORT = /\b(?:from|import|require)\s*(?:\(\s*)?['"](\.\.?\/[^'"\n]+)['"]/g;
const UNBUNDLED_EXTENSIONS = ['.js', '.json', '.ts', '.tsx', '.d.ts'];

/** A module's id without its query. */
export function fileOf(id: string): string {
  return id.replace(/[?#].*$/s, '');
}

/** The files that an import of the absolute path `base` could mean, the strongest first. */
export function candidatesFor(base: string, extensions: string[]): string[] {
  const typed = isJavaScript(base) ? base.replace(/js(x?)$/, 'ts$1') : undefined;
  return [
    base,
    ...(typed ? [typed, ...(base.endsWith('.js') ? [`${typed}x`] : [])] : []),
    ...extensions.map((extension) => base + extension),
    ...extensions.map((extension) => join(base, `index${extension}`)),
  ];
}

/** The paths whose creation would change what an import means. `found` is what it means now. */
export function rivalsOf(
  specifier: string,
  importer: string,
  found: string | undefined,
  extensions: string[],
): string[] {
  if (found === undefined) {
    if (!isPathSpecifier(specifier)) return [];
    return candidatesFor(resolve(dirname(importer), specifier), extensions);
  }
  // Only the last part of an alias can be trusted to match the file.
  const stem = found.slice(0, found.length - extname(found).length);
  const name = specifier.slice(specifier.lastIndexOf('/') + 1);
  const isIndex = stem.endsWith('/index') && !/^index(\.|$)/.test(name);
  const spelled = isJavaScript(name) || found.endsWith(`/${name}`) ? extname(name) : '';
  const candidates = candidatesFor(isIndex ? dirname(stem) : stem + spelled, extensions);
  const stronger = candidates.slice(0, Math.max(0, candidates.indexOf(found)));
  return stronger.filter((path) => extname(path) !== '');
}

/** The project files that a module seems to import, for one that is read without Vite. */
export function importsIn(file: string): string[] {
  const imports = [...String(bytesOf(file) ?? '').matchAll(RELATIVE_IMPORT)];
  return imports.flatMap(([, specifier = '']) => {
    const candidates = candidatesFor(resolve(dirname(file), specifier), UNBUNDLED_EXTENSIONS);
    return candidates.find((path) => statOf(path)?.isFile()) ?? [];
  });
}
