import Module, { createRequire } from 'node:module';
import { isAbsolute } from 'node:path';
import { toUrl } from '../util/paths';
import type { Modules } from './modules';
import { starter } from './starter';

/** Codes with which `require` turns down a module that `import` can load. */
const NEEDS_IMPORT = new Set<unknown>([
  'ERR_REQUIRE_ESM',
  'ERR_REQUIRE_ASYNC_MODULE',
  'ERR_PACKAGE_PATH_NOT_EXPORTED',
]);

function looksLikeEsm(path: string, modules: Modules): boolean {
  const { format, imports = [] } = modules.get(path) ?? {};
  if (format) return format === 'module';
  if (path.endsWith('.cjs')) return false;
  return path.endsWith('.mjs') || imports.some(({ kind }) => kind === 'import');
}

/** Loads a file, or a package as the working directory sees it, and gives its exports. */
export async function loadEntry(name: string, modules: Modules): Promise<{ exports: unknown }> {
  const isPath = isAbsolute(name);
  if (!isPath || !looksLikeEsm(name, modules)) {
    try {
      return { exports: createRequire(isPath ? __filename : `${process.cwd()}/`)(name) };
    } catch (error) {
      if (!NEEDS_IMPORT.has((error as { code?: unknown } | null)?.code)) throw error;
    }
  }
  return { exports: await starter.import(isPath ? toUrl(name) : name) };
}

/** Loads a file as `node FILE` would, so that in CommonJS it is `require.main`. */
export async function loadMain(path: string, modules: Modules): Promise<void> {
  const loader = Module as unknown as { _load(path: string, parent: null, isMain: true): unknown };
  if (looksLikeEsm(path, modules)) await starter.import(toUrl(path));
  else loader._load(path, null, true);
}
