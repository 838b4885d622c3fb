// What instrumenting gave, on disk, since each test file's process wants the same modules. An entry
// is its checksum, a line break and JSON. Any other content is a miss.

import { createHash, randomUUID } from 'node:crypto';
import { readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { makeCacheFolder } from '../util/cache-folder';

/** Part of every key. Raise it with any change to what is stored, a new istanbul included. */
const VERSION = 3;

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 32);
}

export class CacheEntry<T> {
  private readonly path?: string;

  /** With no `folder`, nothing is kept. */
  constructor(
    private readonly folder: string | undefined,
    inputs: unknown[],
  ) {
    this.path = folder && join(folder, digest(JSON.stringify([VERSION, ...inputs])));
  }

  read(): T | undefined {
    if (!this.path) return undefined;
    try {
      const [checksum, json = ''] = readFileSync(this.path, 'utf8').split('\n');
      if (checksum !== digest(json)) return undefined;
      // Keeps it from the sweep.
      utimesSync(this.path, new Date(), new Date());
      return JSON.parse(json) as T;
    } catch {
      return undefined;
    }
  }

  readOr(make: () => T): T {
    return this.read() ?? this.write(make());
  }

  private write(value: T): T {
    if (!this.folder || !this.path) return value;
    const json = JSON.stringify(value);
    const temporary = `${this.path}.${randomUUID()}`;
    try {
      makeCacheFolder(this.folder);
      try {
        writeFileSync(temporary, `${digest(json)}\n${json}`);
        renameSync(temporary, this.path);
      } finally {
        rmSync(temporary, { force: true });
      }
    } catch {
      // A cache that cannot be written costs only time.
    }
    return value;
  }
}
