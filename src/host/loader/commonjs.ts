// Serves `require`. It goes through require.extensions, as every compiler for CommonJS does, so
// tools such as proxyquire and rewire find what they expect.

import Module, { isBuiltin } from 'node:module';
import { extname } from 'node:path';
import { COMPILED_EXTENSIONS, type Modules } from './modules';

interface Instance {
  filename?: string | null;
  exports: unknown;
  _compile(code: string, path: string, format?: string): unknown;
}

type Handler = (module: Instance, path: string) => unknown;

interface Internals {
  prototype: { load: (this: Instance, path: string) => void };
  _extensions: Record<string, Handler> & Record<'.js' | '.json', Handler>;
  _resolveFilename: (
    specifier: string,
    parent?: Instance | null,
    isMain?: boolean,
    options?: { paths?: string[] },
  ) => string;
}

const internals = Module as unknown as Internals;

function hookResolution(modules: Modules): void {
  const original = internals._resolveFilename;
  internals._resolveFilename = (specifier, parent, isMain, options) => {
    const from = options?.paths || isBuiltin(specifier) ? undefined : parent?.filename;
    try {
      const path = from ? modules.resolve(from, specifier, 'require') : undefined;
      return path ?? original.call(Module, specifier, parent, isMain, options);
    } catch (error) {
      if (from) modules.blame(error, from, specifier);
      throw error;
    }
  };
}

function hookLoading(modules: Modules): void {
  const { _extensions: handlers } = internals;
  const { '.js': loadScript, '.json': loadJson } = handlers;
  const load: Handler = (module, path) => {
    const provided = modules.provided.at(path);
    if (provided) return (module.exports = provided.exports());
    // A setup file has added a compiler, which now calls this for the source.
    if (modules.loading === 'node' && Object.hasOwn(module, '_compile') && isWrapped(path))
      modules.loading = 'loader';
    const emit = modules.emitOf(path);
    return emit ? module._compile(emit.code, path, emit.format) : loadScript(module, path);
  };
  const isWrapped = (path: string): boolean => (handlers[extname(path)] ?? load) !== load;
  for (const extension of ['.js', ...COMPILED_EXTENSIONS]) {
    if (extension === '.js' || modules.serves(extension)) handlers[extension] = load;
  }
  handlers['.json'] = (module, path) => {
    modules.get(path);
    return loadJson(module, path);
  };
}

/** A loader's own handler need not call the one that it has replaced. */
function observeLoading(modules: Modules): void {
  const { prototype } = internals;
  const original = prototype.load;
  prototype.load = function load(path) {
    if (modules.get(path) && modules.loading === 'loader') modules.onForeign?.(path);
    original.call(this, path);
  };
}

/** Tells whether a module has added a handler of its own since this was called. */
export function watchHandlers(): () => boolean {
  const before = { ...internals._extensions };
  return () => Object.entries(internals._extensions).some(([name, each]) => each !== before[name]);
}

export function hookCommonJs(modules: Modules): void {
  hookResolution(modules);
  hookLoading(modules);
  if (modules.loading !== 'perch') observeLoading(modules);
}
