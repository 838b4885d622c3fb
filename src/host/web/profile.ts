// The browser's profile folder. It is named for this process, so one that a kill left can be swept.

import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

export function removeProfile(path: string): void {
  rmSync(path, { recursive: true, force: true, maxRetries: 5, retryDelay: 20 });
}

export function makeProfile(cacheDir: string): string {
  const home = join(cacheDir, 'browser');
  const profile = join(home, String(process.pid));
  mkdirSync(home, { recursive: true });
  for (const pid of readdirSync(home)) {
    if (pid === String(process.pid) || !existsSync(`/proc/${pid}`)) removeProfile(join(home, pid));
  }
  mkdirSync(profile, { mode: 0o700 });
  return profile;
}
