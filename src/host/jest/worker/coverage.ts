// Jest adds istanbul's counters itself. This asks for them, and turns its counts into messages.

import { relative } from 'node:path';
import type { FileCoverageData } from 'istanbul-lib-coverage';
import { unrecorded } from '../../inputs/fs-calls';
import type { CoverageMessage, CoverageRequest } from '../../protocol';
import { library } from '../../util/libraries';

/** What to lay over Jest's global config. */
export function jestCoverageOptions(request: CoverageRequest | undefined, rootDir: string): object {
  if (!request?.files.length) return {};
  const asGlob = (path: string) => relative(rootDir, path).replace(/[!$()*+?@[\]^{|}]/g, '\\$&');
  return {
    collectCoverage: true,
    coverageProvider: 'babel',
    collectCoverageFrom: request.files.map(asGlob),
  };
}

/** `counted` is the `coverage` of Jest's result for a file. */
export function jestCoverage(
  request: CoverageRequest | undefined,
  counted: object | undefined,
): CoverageMessage[] {
  if (!request || !counted) return [];
  const files = Object.values(counted) as FileCoverageData[];
  return unrecorded(() =>
    files.map((file) => library('coverage-instrument').translate(file, request.cacheDir)),
  );
}
