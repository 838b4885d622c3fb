// The host's own looks at the disk. None of them throws, and none is recorded.

import fs from 'node:fs';
import { withRealFs } from './real-fs';

const { statSync, readFileSync, readdirSync } = fs;
const realpathSync = fs.realpathSync.native;

/** A file past this size is not kept in memory to see whether a test puts it back. */
const LARGEST_KEPT_BYTES = 64n << 20n;

function attempt<T>(look: () => T): T | undefined {
  try {
    return withRealFs(look);
  } catch {
    return undefined;
  }
}

export function statOf(path: string): fs.BigIntStats | undefined {
  return attempt(() => statSync(path, { bigint: true, throwIfNoEntry: false }));
}

export function realPathOf(path: string): string {
  return attempt(() => realpathSync(path)) ?? path;
}

export function entriesOf(folder: string): fs.Dirent[] {
  return attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function bytesOf(path: string): Buffer | undefined {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > LARGEST_KEPT_BYTES) return undefined;
  return attempt(() => readFileSync(path));
}
