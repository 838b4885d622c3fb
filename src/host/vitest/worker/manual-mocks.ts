// Vitest looks for a manual mock with functions of node:fs that it took before they were traced. So
// the places where it looks are worked out here.

import { basename, dirname, isAbsolute, join } from 'node:path';
import { unrecorded } from '../../inputs/fs-calls';
import type { Tracer } from '../../inputs/tracer';
import { isPathSpecifier } from '../../util/paths';

/**
 * `external` is the name of an installed package. Without it, `path` is a file or one of Node's
 * modules. Vitest 5 adds the specifier, which may name a linked package.
 */
type Search = [path: string, external: string | null, specifier?: string];
type Find = (this: Mocker, ...search: Search) => unknown;

export interface Mocker {
  root: string;
  findMockRedirect?: Find;
  /** The same, in Vitest 3. */
  resolveMockPath?: Find;
}

const MOCKS = '__mocks__';
const traced = new WeakSet<Mocker>();

function noteSearch({ recorder }: Tracer, root: string, [path, external, specifier]: Search): void {
  const isFile = !external && isAbsolute(path);
  if (isFile) recorder?.read(join(dirname(path), MOCKS, basename(path)), 'exists');
  const name = isFile ? specifier : (external ?? path);
  if (!name || (isFile && isPathSpecifier(name))) return;
  // The mock may have any extension, or be the index of a folder.
  const stem = join(root, MOCKS, name);
  for (const folder of [dirname(stem), stem]) recorder?.read(folder, 'listing');
}

export function traceManualMocks(mocker: Mocker, tracer: Tracer): void {
  const name = mocker.resolveMockPath ? 'resolveMockPath' : 'findMockRedirect';
  const find = mocker[name];
  if (!find || traced.has(mocker)) return;
  traced.add(mocker);
  mocker[name] = function (...search) {
    unrecorded(() => {
      noteSearch(tracer, this.root, search);
    });
    return find.call(this, ...search);
  };
}
