// The files that `forceRerunTriggers` and `watchTriggerPatterns` name. Vitest asks about each file
// as it changes. perch has to know beforehand, so this asks about all that there are.

import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Listing, Start, Trigger } from '../protocol';
import { entriesOf, statOf } from '../util/disk';
import { isWithin } from '../util/paths';
import type { Config } from './api';
import type { Installation } from './installation';
import { preloadsOf } from './policy';

interface Picomatch {
  (patterns: string[]): (path: string) => boolean;
  scan(pattern: string): { base: string };
}

/** perch follows these by itself, as it does the modules that Vitest adds to them. */
const DEFAULT_GLOB = /^\*\*\/(package\.json|\{vitest,vite\}\.config\.\*)(\/\*\*)?$/;
/** Vitest's watcher passes over them too. */
const UNWATCHED = ['node_modules', '.git'];

interface Found {
  path: string;
  isFolder: boolean;
}

function* walk(folder: string, cacheDir: string | undefined): Generator<Found> {
  for (const entry of entriesOf(folder)) {
    const path = join(folder, entry.name);
    if (UNWATCHED.includes(entry.name) || path === cacheDir) continue;
    yield { path, isFolder: entry.isDirectory() };
    if (entry.isDirectory()) yield* walk(path, cacheDir);
  }
}

function testsFor(path: string, { root, watchTriggerPatterns = [] }: Config): string[] {
  return watchTriggerPatterns.flatMap(({ pattern, testsToRun }) => {
    pattern.lastIndex = 0;
    const match = pattern.exec(path);
    const tests = match ? [testsToRun(path, match)].flat() : [];
    return tests.filter((test) => typeof test === 'string').map((test) => resolve(root, test));
  });
}

export function findTriggers(
  config: Config,
  installation: Installation,
  { root, cacheDir }: Start,
): Pick<Listing, 'triggers' | 'mayGainTriggers'> {
  const followed = [...config.setupFiles, ...preloadsOf(config)];
  const globs = config.forceRerunTriggers.filter(
    (glob) => !DEFAULT_GLOB.test(glob) && !followed.includes(glob),
  );
  if (globs.length === 0 && !config.watchTriggerPatterns?.length) return {};
  const picomatch = installation.require('picomatch') as Picomatch;
  const matches = picomatch(globs);
  const outside = globs
    .map((glob) => picomatch.scan(glob).base)
    .filter((base) => isAbsolute(base) && !isWithin(root, base));
  const found = [root, ...outside].flatMap((path) =>
    statOf(path)?.isFile() ? [{ path, isFolder: false }] : [...walk(path, cacheDir)],
  );

  const forAll = new Set<string>();
  const triggers: Trigger[] = [];
  for (const { path, isFolder } of found) {
    if (matches(path) || matches(relative(config.root, path))) {
      // perch watches a folder that is named, though git ignores it and it is still empty.
      if (!isFolder || !forAll.has(dirname(path))) forAll.add(path);
    } else if (!isFolder) {
      const files = testsFor(path, config);
      if (files.length > 0) triggers.push({ paths: [path], files });
    }
  }
  return { triggers: [{ paths: [...forAll] }, ...triggers], mayGainTriggers: true };
}
