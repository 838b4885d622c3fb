// V8's bytecode for a bundle, kept in perch's cache. Compiling the bundle anew is a seventh of all
// that a short test file's process does.
//
// V8 trusts the bytes that it is given, and a hash would cost the loading of node:crypto. So an
// entry is the bytecode twice over, and halves that differ are a miss. Its name, which perch makes,
// stands for the bundle's text, the Node and its flags.

import fs from 'node:fs';
import { dirname } from 'node:path';
import { Script } from 'node:vm';
import { makeCacheFolder } from '../util/cache-folder';

// Taken now, since tests replace such things.
const { readFileSync, renameSync, writeFileSync } = fs;

function read(entry: string): Buffer | undefined {
  try {
    const bytes = readFileSync(entry);
    const first = bytes.subarray(0, bytes.length >> 1);
    return first.length > 0 && first.equals(bytes.subarray(first.length)) ? first : undefined;
  } catch {
    return undefined;
  }
}

function write(entry: string, bytecode: Buffer): void {
  const draft = `${entry}.${String(process.pid)}`;
  try {
    makeCacheFolder(dirname(entry));
    writeFileSync(draft, Buffer.concat([bytecode, bytecode]));
    renameSync(draft, entry);
  } catch {
    // perch itself reports a cache that cannot be written, and its sweep removes a draft.
  }
}

/**
 * Without `entry`, nothing is cached. V8 compiles a function when it is first called, so `keep` is
 * best called late. It does nothing after a hit.
 */
export function compileCached(
  source: string,
  filename: string,
  entry?: string,
): { script: Script; keep: () => void } {
  const cachedData = entry === undefined ? undefined : read(entry);
  const script = new Script(source, { filename, cachedData });
  let isKept = cachedData !== undefined && !script.cachedDataRejected;
  const keep = (): void => {
    if (entry !== undefined && !isKept) write(entry, script.createCachedData());
    isKept = true;
  };
  return { script, keep };
}
