// Finds the project's own copy of a tool.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

export interface Package {
  /** The real path of its folder. */
  folder: string;
  version: string;
  major: number;
  minor: number;
  /** Loads what its own code would. */
  require: NodeJS.Require;
}

function resolveFrom(file: string, specifier: string): string | undefined {
  try {
    return createRequire(file).resolve(specifier);
  } catch {
    return undefined;
  }
}

/**
 * The package `name` as a module in `folder` would import it. Under pnpm, a package that came with
 * another can be reached only through that one, which `via` then names.
 */
export function findPackage(folder: string, name: string, via?: string): Package | undefined {
  const own = join(folder, 'package.json');
  // A package need not export its manifest.
  const from = via ? (resolveFrom(own, `${via}/package.json`) ?? resolveFrom(own, via)) : own;
  const manifest = from && resolveFrom(from, `${name}/package.json`);
  if (!manifest) return undefined;
  const { version = '' } = JSON.parse(readFileSync(manifest, 'utf8')) as { version?: string };
  const [major = 0, minor = 0] = version.split('.').map(Number);
  return { folder: dirname(manifest), version, major, minor, require: createRequire(manifest) };
}
