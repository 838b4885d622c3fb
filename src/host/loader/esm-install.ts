// The three ways into Node's ES module loader, from the best to the slowest.

import Module, { createRequire } from 'node:module';
import { toPath, toUrl } from '../util/paths';
import type { EsmHooks } from './esm';
import { answerHooksThread } from './esm-thread';
import { commonJsFacade } from './facade';

type Resolve = (specifier: string, parentUrl: string | undefined, ...rest: unknown[]) => unknown;
type Load = (
  url: string,
  context?: { format?: string; importAttributes?: { type?: string } },
) => unknown;

interface Internals {
  loader: Record<'resolve' | 'resolveSync' | 'defaultResolve', Resolve> & {
    load: Load;
    getModuleJobForRequire?: Resolve;
  };
  loading: { defaultLoadSync: Load };
}

/**
 * Once any load hook exists, earlier releases give imported CommonJS a makeshift `require`, with no
 * cache and no extensions. These are the oldest that are known not to.
 */
function hooksSpareCommonJs(): boolean {
  const [major = 0, minor = 0, patch = 0] = process.versions.node.split('.').map(Number);
  if (major === 22) return minor > 22 || (minor === 22 && patch >= 3);
  return major === 24 ? minor >= 16 : major >= 26;
}

function isAtLeast(wantedMajor: number, wantedMinor: number): boolean {
  const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
  return major > wantedMajor || (major === wantedMajor && minor >= wantedMinor);
}

/** Node 22.15 and later. These hooks see `require` too, which has its own. */
function registerInThread(hooks: EsmHooks): void {
  const isRequire = (conditions: Iterable<string> = []): boolean =>
    [...conditions].includes('require');
  Module.registerHooks({
    resolve(specifier, context, next) {
      if (isRequire(context.conditions)) return next(specifier, context);
      const { parentURL } = context;
      const url = hooks.resolve(specifier, parentURL);
      if (url) return hooks.passesOn(url) ? next(url, context) : { url, shortCircuit: true };
      return hooks.resolveByNode(specifier, parentURL, () =>
        next(specifier, { ...context, parentURL: hooks.importer(parentURL) }),
      );
    },
    load(url, context, next) {
      const attributes = context.importAttributes as { type?: string } | undefined;
      if (isRequire(context.conditions)) return next(url, context);
      const source = hooks.load(url, attributes?.type);
      if (source !== undefined) return { format: 'module', source, shortCircuit: true };
      const loaded = next(url, context);
      if (loaded.format !== 'commonjs' || !url.startsWith('file:') || hooksSpareCommonJs())
        return loaded;
      return { format: 'module', source: commonJsFacade(toPath(url), hooks.modules) };
    },
  });
}

/** The loader of the versions that are known to need a patch, if --expose-internals shows it. */
function findInternals(): Internals | undefined {
  if (!process.execArgv.includes('--expose-internals')) return undefined;
  if (Number.parseInt(process.versions.node) > 24) return undefined;
  try {
    const requireInternal = createRequire(__filename);
    const { getOrInitializeCascadedLoader } = requireInternal('internal/modules/esm/loader') as {
      getOrInitializeCascadedLoader: () => Internals['loader'];
    };
    const loader = getOrInitializeCascadedLoader();
    // Node's own order. These two import each other, and the other order leaves a function unset.
    requireInternal('internal/modules/esm/resolve');
    const loading = requireInternal('internal/modules/esm/load') as Internals['loading'];
    return { loader, loading };
  } catch {
    return undefined;
  }
}

function isPatchable({ loader }: Internals): boolean {
  const methods = [loader.resolve, loader.resolveSync, loader.defaultResolve, loader.load];
  return methods.every((each) => typeof each === 'function');
}

function patchInternals(hooks: EsmHooks, { loader, loading }: Internals): void {
  // `import` starts at the first, import.meta.resolve at the second, and `require` at the third.
  for (const name of ['resolve', 'resolveSync', 'defaultResolve'] as const) {
    const original = loader[name];
    loader[name] = (specifier, parentUrl, ...rest) => {
      const url = hooks.resolve(specifier, parentUrl);
      if (url)
        return hooks.passesOn(url) ? original.call(loader, url, parentUrl, ...rest) : { url };
      return hooks.resolveByNode(specifier, parentUrl, () =>
        original.call(loader, specifier, hooks.importer(parentUrl), ...rest),
      );
    };
  }
  const wrap =
    (original: Load): Load =>
    (url, context) => {
      const source = hooks.load(url, context?.importAttributes?.type);
      if (source !== undefined) return { format: 'module', source, responseURL: url };
      // A mock asks Node for the format of the file behind it, which Node cannot tell for TypeScript.
      const format = hooks.passesOn(url) && hooks.modules.emitOf(toPath(url))?.format;
      return original.call(loader, url, format ? { ...context, format } : context);
    };
  loader.load = wrap(loader.load);
  loading.defaultLoadSync = wrap(loading.defaultLoadSync);
}

/** Older releases of Node fail an assertion if a required ES module imports a scheme that it does not know. */
function admitProvidedSchemes(hooks: EsmHooks, { loader }: Internals): void {
  const { getModuleJobForRequire } = loader;
  if (!getModuleJobForRequire) return;
  loader.getModuleJobForRequire = (specifier, ...rest) => {
    const path = hooks.modules.provided.resolve(specifier, false);
    return getModuleJobForRequire.call(loader, path ? toUrl(path) : specifier, ...rest);
  };
}

function registerOffThread(hooks: EsmHooks): void {
  const { port1, port2 } = new (process.getBuiltinModule('node:worker_threads').MessageChannel)();
  answerHooksThread(hooks, port1);
  Module.register(toUrl(`${__dirname}/loader-thread.cjs`), { data: port2, transferList: [port2] });
}

export function hookEsm(hooks: EsmHooks): void {
  const internals = findInternals();
  if (internals && !isAtLeast(24, 16)) admitProvidedSchemes(hooks, internals);
  if (typeof Module.registerHooks === 'function') registerInThread(hooks);
  else if (internals && isPatchable(internals)) patchInternals(hooks, internals);
  else registerOffThread(hooks);
}
