// Finds the project's own Vitest, and tells what its version allows.

import { join } from 'node:path';
import { Refusal } from '../kept/adapter';
import { findPackage } from '../util/packages';
import { toUrl } from '../util/paths';
import type { NodeApi } from './api';

const OLDEST = { major: 3, minor: 2 };
/** The last major version against whose internals overlays were tested. */
const NEWEST_KNOWN = 5;

export interface Installation {
  api: NodeApi;
  folder: string;
  /** Loads one of Vitest's own dependencies. */
  require: (name: string) => unknown;
  version: string;
  major: number;
  /** Whether its internals are those that overlays lean on. */
  isKnown: boolean;
  /** Whether a specification can name tests by their ids. */
  hasTestIds: boolean;
  /** Where the class that runs a file's tests is exported. */
  runnerClass: { path: string; name: string };
}

export async function loadVitest(folder: string): Promise<Installation> {
  const found = findPackage(folder, 'vitest');
  if (!found) {
    throw new Refusal(
      `Vitest is not installed for ${folder}.\n` +
        "Install the project's packages, or choose another runner with --runner.",
    );
  }
  const { version, major, minor } = found;
  const isAtLeast = (other: typeof OLDEST): boolean =>
    major > other.major || (major === other.major && minor >= other.minor);
  if (!isAtLeast(OLDEST)) {
    throw new Refusal(`Vitest ${version} is not supported.\nUpgrade it to 3.2 or later.`);
  }
  // Vitest's command line sets these before it reads the config.
  process.env.TEST = process.env.VITEST = 'true';
  process.env.NODE_ENV ??= 'test';
  const dist = join(found.folder, 'dist');
  const isRecent = isAtLeast({ major: 4, minor: 1 });
  return {
    api: (await import(toUrl(join(dist, 'node.js')))) as NodeApi,
    folder: found.folder,
    require: found.require,
    version,
    major,
    isKnown: major <= NEWEST_KNOWN,
    hasTestIds: isRecent,
    runnerClass: isRecent
      ? { path: join(dist, 'index.js'), name: 'TestRunner' }
      : { path: join(dist, 'runners.js'), name: 'VitestTestRunner' },
  };
}
