// A module to instrument, and what comes of it.

import { readFileSync } from 'node:fs';
import type { ProjectModule } from '../protocol';
import { CacheEntry } from './cache';

export interface ModuleSource {
  path: string;
  source: string;
  /** What gets the counters, if not the source itself. */
  compiled?: { code: string; mappings: string };
}

export type Instrumented =
  { code: string; mappings: string; isModule: boolean } | { problem: string };

/** Compilers count no column for a byte-order mark. */
export function readSource(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

export function toModuleSource({ path, code, map = '{}' }: ProjectModule): ModuleSource {
  const { mappings = '' } = JSON.parse(map) as { mappings?: string };
  const compiled = code === undefined ? undefined : { code, mappings };
  return { path, source: readSource(path), compiled };
}

export function entryOf(
  source: ModuleSource,
  cacheDir: string | undefined,
): CacheEntry<Instrumented> {
  return new CacheEntry(cacheDir, ['instrumented', source]);
}
