// The files from which Vite takes the settings for a module. Its compiler may be native code, whose
// looks at the disk cannot be seen.

import { dirname, join, resolve } from 'node:path';
// Its main file loads its parts in a way that cannot be bundled.
import * as jsonc from 'jsonc-parser/lib/esm/main.js';
import { bytesOf, statOf } from '../util/disk';
import { isWithin } from '../util/paths';

/** The relative paths that a tsconfig extends or refers to, as far as it can be parsed. */
function linksIn(path: string): string[] {
  const text = new TextDecoder().decode(bytesOf(path));
  const { extends: bases, references } = Object(jsonc.parse(text)) as Record<string, unknown>;
  const referred = [references].flat().map((each) => (Object(each) as { path?: unknown }).path);
  return [bases, referred]
    .flat()
    .filter((link): link is string => typeof link === 'string' && link.startsWith('.'));
}

function addTsconfig(path: string, found: Set<string>): void {
  if (found.has(path)) return;
  found.add(path);
  for (const link of linksIn(path)) {
    const target = resolve(dirname(path), link);
    if (statOf(target)?.isDirectory()) addTsconfig(join(target, 'tsconfig.json'), found);
    else addTsconfig(target.endsWith('.json') ? target : `${target}.json`, found);
  }
}

/** The manifests and TypeScript configs, present or not, that govern the modules of a folder. */
export function settingsFor(start: string, root: string): string[] {
  const found = new Set<string>();
  for (let folder = start; isWithin(root, folder); folder = dirname(folder)) {
    found.add(join(folder, 'package.json'));
    addTsconfig(join(folder, 'tsconfig.json'), found);
    if (folder === root) break;
  }
  return [...found];
}
