// A module to instrument, and what comes of it.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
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

const INSTRUMENTER_BASE_MS = 60_000;
const INSTRUMENTER_MS_PER_KIB = 100;

/** How to run the instrumenter as a child. perch's deadline is lifted meanwhile, so it has its own. */
export function instrumenterCall(sources: ModuleSource[], cacheDir: string | undefined) {
  const input = JSON.stringify({ sources, cacheDir });
  const timeout = INSTRUMENTER_BASE_MS + INSTRUMENTER_MS_PER_KIB * (input.length >> 10);
  return {
    args: [join(__dirname, 'coverage-instrument.cjs')],
    input,
    options: { env: {}, maxBuffer: Infinity, timeout, killSignal: 'SIGKILL' } as const,
  };
}
