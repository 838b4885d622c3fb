// Finds and loads the project's own TypeScript.

import { dirname } from 'node:path';
import { Refusal } from '../kept/adapter';
import { findPackage } from '../util/packages';
import { loadClassic } from './classic';
import { commandCompiler } from './command';
import type { StartCompiler } from './compiler';
import { loadNative } from './native';

const OLDEST_MAJOR = 5;
const FIRST_NATIVE_MAJOR = 7;

/** Loads the `typescript` package that the folder of a tsconfig would import. */
export async function loadTypeScript(tsconfig: string): Promise<StartCompiler> {
  const found = findPackage(dirname(tsconfig), 'typescript');
  if (!found) {
    throw new Refusal(
      `TypeScript is not installed for ${dirname(tsconfig)}.\n` +
        'Install it with `npm install --save-dev typescript`.',
    );
  }
  const { version, major } = found;
  if (major < OLDEST_MAJOR) {
    throw new Refusal(`TypeScript ${version} is not supported.\nUpgrade it to 5.0 or later.`);
  }
  if (major < FIRST_NATIVE_MAJOR) return loadClassic(found);
  return (await loadNative(found)) ?? commandCompiler(found);
}
