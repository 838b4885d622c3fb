// Finds and loads the project's own TypeScript.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { Refusal } from '../kept/adapter';
import { loadClassic } from './classic';
import type { StartCompiler } from './compiler';
import { loadNative } from './native';

const OLDEST_MAJOR = 5;
const FIRST_NATIVE_MAJOR = 7;

function resolveManifest(tsconfig: string): string {
  try {
    return createRequire(tsconfig).resolve('typescript/package.json');
  } catch {
    throw new Refusal(
      `TypeScript is not installed for ${dirname(tsconfig)}.\n` +
        'Install it with `npm install --save-dev typescript`.',
    );
  }
}

/** Loads the `typescript` package that the folder of a tsconfig would import. */
export async function loadTypeScript(tsconfig: string): Promise<StartCompiler> {
  const manifest = resolveManifest(tsconfig);
  const { version } = JSON.parse(readFileSync(manifest, 'utf8')) as { version: string };
  const major = Number.parseInt(version);
  if (major < OLDEST_MAJOR) {
    throw new Refusal(`TypeScript ${version} is not supported.\nUpgrade it to 5.0 or later.`);
  }
  return major < FIRST_NATIVE_MAJOR ? loadClassic(manifest) : loadNative(manifest, version);
}
