import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { dirname, join } from 'node:path';

import { PERCH } from './environment.mjs';

/**
 * The options for a perch whose user is not root. That user may be unable to reach the build, so it
 * gets a copy, and the project becomes its own.
 */
export function asPlainUser(app, folder = '../build') {
  for (const part of ['bin', 'libexec']) {
    const options = { recursive: true, dereference: true };
    cpSync(join(dirname(PERCH), '..', part), app.path(`${folder}/${part}`), options);
  }
  const binary = app.path(`${folder}/bin/perch`);
  if (process.getuid() !== 0) return { binary, via: [] };
  execFileSync('chown', ['-R', '61000:61000', app.path('..')]);
  return { binary, via: ['setpriv', '--reuid=61000', '--regid=61000', '--clear-groups'] };
}
