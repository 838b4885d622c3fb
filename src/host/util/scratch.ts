// A folder for one process's temporary files. SIGKILL leaves no chance to remove it, so it is in the
// cache, under a name by which the next process can tell that its owner has gone.

import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { makeCacheFolder } from './cache-folder';
import { entriesOf, realPathOf, statOf } from './disk';
import { pidNamespace } from './os';

const NAME = /^perch-(\d+)-([\da-f]{8})-\w{6}$/;
const MARKER = '.in-use';
/** The cache may be shared with another machine or container, whose processes cannot be asked. */
const FOREIGN_LIFE_MS = 7 * 24 * 60 * 60 * 1000;

const machine = createHash('sha1')
  .update(hostname())
  .update(pidNamespace())
  .digest('hex')
  .slice(0, 8);

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}

function removeFolder(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
  } catch {
    // It is another user's, or the next sweep gets it.
  }
}

function sweep(home: string): void {
  for (const { name } of entriesOf(home)) {
    const [, pid, owner] = NAME.exec(name) ?? [];
    if (!pid) continue;
    const path = join(home, name);
    const ageMs = Date.now() - Number(statOf(path)?.mtimeMs);
    if (owner === machine ? hasEnded(Number(pid)) : ageMs > FOREIGN_LIFE_MS) removeFolder(path);
  }
}

function createIn(home: string): string {
  makeCacheFolder(home);
  sweep(home);
  const path = mkdtempSync(join(home, `perch-${String(process.pid)}-${machine}-`));
  try {
    // With content, so that a full disk shows now.
    writeFileSync(join(path, MARKER), String(process.pid));
  } catch (error) {
    removeFolder(path);
    throw error;
  }
  return realPathOf(path);
}

const inUse = new Set<string>();
process.on('exit', () => {
  for (const path of inUse) removeFolder(path);
});

export class Scratch {
  readonly path: string;

  /** A cache that cannot be written must cost only speed, so then it is in the temporary folder. */
  constructor(cacheDir: string | undefined, folder: 'scratch' | 'browser' = 'scratch') {
    try {
      this.path = createIn(cacheDir ? join(cacheDir, folder) : tmpdir());
    } catch {
      this.path = createIn(tmpdir());
    }
    inUse.add(this.path);
  }

  /** False once the cache has been deleted, even if the folder has been made again. */
  get isIntact(): boolean {
    return existsSync(join(this.path, MARKER));
  }

  readonly remove = (): void => {
    inUse.delete(this.path);
    removeFolder(this.path);
  };
}
