// Jest keeps compiled modules and its map of files in the temporary folder, unless its config names
// another. perch leaves nothing there, so it gives Jest a folder in its own cache.

import { accessSync, closeSync, constants, openSync } from 'node:fs';
import { join } from 'node:path';
import { inputNow } from '../inputs/stamps';
import { makeCacheFolder } from '../util/cache-folder';

export class JestCache {
  /** The value for `cacheDirectory`. Unset if the cache cannot be written. */
  readonly directory?: string;
  private readonly folder?: string;
  private stamp?: string;

  constructor(cacheDir: string | undefined) {
    this.folder = cacheDir && join(cacheDir, 'jest');
    this.stamp = this.mark();
    // Jest takes a path that starts with `rootDir` for a pattern, and throws on one such as /c++/.
    if (this.folder && this.stamp) this.directory = `/.${this.folder}`;
  }

  /** Since the last call. Workers remember its source maps by path, and so must not go on. */
  wasDeleted(): boolean {
    const before = this.stamp;
    this.stamp = this.directory && this.mark();
    return this.stamp !== before;
  }

  /** Makes sure of the folder and of a marker in it, and gives the marker's stamp. */
  private mark(): string | undefined {
    if (!this.folder) return undefined;
    const marker = join(this.folder, '.created');
    try {
      makeCacheFolder(this.folder);
      accessSync(this.folder, constants.W_OK);
      closeSync(openSync(marker, 'a'));
      return inputNow(marker, 'content').stamp;
    } catch {
      return undefined;
    }
  }
}
