// The project's own workerd.

import { Refusal } from '../kept/adapter';
import { findPackage } from '../util/packages';

export interface Installation {
  binary: string;
  /** The latest compatibility date that it accepts. */
  latestDate: string;
}

export function findInstallation(dir: string): Installation {
  const workerd =
    findPackage(dir, 'workerd') ??
    findPackage(dir, 'workerd', 'wrangler') ??
    findPackage(dir, 'workerd', 'miniflare');
  if (!workerd) {
    throw new Refusal(
      `The target workerd needs the package workerd, which is not installed for ${dir}.\n` +
        'Install it with: npm install --save-dev workerd',
    );
  }
  const found = workerd.require(workerd.folder) as { default: string; compatibilityDate: string };
  // A release knows dates that have yet to come, and refuses them until then.
  const today = new Date().toISOString().slice(0, 'YYYY-MM-DD'.length);
  const latestDate = found.compatibilityDate < today ? found.compatibilityDate : today;
  return { binary: found.default, latestDate };
}
