import Module, { createRequire } from 'node:module';
import { dirname, isAbsolute, join } from 'node:path';
import { bytesOf } from '../util/disk';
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
  if (format && modules.serves(path)) return format === 'module';
  if (path.endsWith('.cjs')) return false;
  return /\.m[jt]s$/.test(path) || imports.some(({ kind }) => kind === 'import');
}

type Loader = (path: string) => Promise<unknown>;

/** Whether `import` or `require` comes first decides which hooks see a file, and Mocha's releases differ. */
function mochasLoader(): Loader | undefined {
  const require = createRequire(`${process.cwd()}/`);
  for (const name of ['nodejs/esm-utils.cjs', 'nodejs/esm-utils.js', 'esm-utils.js']) {
    try {
      const path = join(dirname(require.resolve('mocha/package.json')), 'lib', name);
      const { requireOrImport } = require(path) as { requireOrImport?: Loader };
      if (requireOrImport) return requireOrImport;
    } catch {
      // This release has it under another name.
    }
  }
  return undefined;
}

/** Loads a test or setup file of a package whose script calls Mocha. */
export async function loadAsMocha(path: string, modules: Modules): Promise<unknown> {
  const load = modules.loading === 'loader' ? mochasLoader() : undefined;
  return load ? load(path) : loadEntry(path, modules);
}

/** Loads a file, or a package as the working directory sees it, and gives its exports. */
export async function loadEntry(name: string, modules: Modules): Promise<{ exports: unknown }> {
  const isPath = isAbsolute(name);
  if (!isPath || modules.loading === 'loader' || !looksLikeEsm(name, modules)) {
    try {
      return { exports: createRequire(isPath ? __filename : `${process.cwd()}/`)(name) };
    } catch (error) {
      if (!NEEDS_IMPORT.has((error as { code?: unknown } | null)?.code)) throw error;
    }
  }
  return { exports: await starter.import(isPath ? toUrl(name) : name) };
}

/** As Node decides for its main file, where the syntax may be a loader's to compile. */
function startsWithEsm(path: string): boolean {
  const flags = [...process.execArgv, process.env.NODE_OPTIONS].join(' ');
  if (/--(import|(experimental-)?loader)\b/.test(flags) || /\.m[jt]s$/.test(path)) return true;
  for (let dir = dirname(path); dir !== '/' && !/\.c[jt]s$/.test(path); dir = dirname(dir)) {
    const text = bytesOf(join(dir, 'package.json'))?.toString();
    if (text !== undefined) return /"type"\s*:\s*"module"/.test(text);
  }
  return false;
}

/** Loads a file as `node FILE` would, so that in CommonJS it is `require.main`. */
export async function loadMain(path: string, modules: Modules): Promise<void> {
  const loader = Module as unknown as { _load(path: string, parent: null, isMain: true): unknown };
  if (modules.loading === 'loader' ? startsWithEsm(path) : looksLikeEsm(path, modules))
    await starter.import(toUrl(path));
  else loader._load(path, null, true);
}
