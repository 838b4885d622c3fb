// A module to instrument, and what comes of it.

import { readFileSync } from 'node:fs';
import type { ProjectModule } from '../protocol';
import { Entry } from './cache';

export interface Subject {
  path: string;
  source: string;
  /** What gets the counters, if not the source itself. */
  compiled?: { code: string; mappings: string };
}

export type Outcome = { code: string; mappings: string; isModule: boolean } | { problem: string };

/** Compilers count no column for a byte-order mark. */
export function readSource(path: string): string {
  return new TextDecoder().decode(readFileSync(path));
}

export function subjectOf({ path, code, map = '{}' }: ProjectModule): Subject {
  const { mappings = '' } = JSON.parse(map) as { mappings?: string };
  const compiled = code === undefined ? undefined : { code, mappings };
  return { path, source: readSource(path), compiled };
}

export function entryOf(subject: Subject, cacheDir: string | undefined): Entry<Outcome> {
  return new Entry(cacheDir, ['instrumented', subject]);
}
