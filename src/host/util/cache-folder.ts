import fs from 'node:fs';

// Taken now, since tests replace such things.
const { mkdirSync } = fs;
const realpathSync = fs.realpathSync.native;

/**
 * Makes a folder of the cache, with its parents. It throws if the working directory has been deleted,
 * since one of those parents would be the project that the user has just removed.
 */
export function makeCacheFolder(path: string): void {
  realpathSync('.');
  mkdirSync(path, { recursive: true });
}
