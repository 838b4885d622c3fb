// A project's own `resolver` mostly tries other names on Jest's, whose looks at the disk are cached
// or made in native code. So it gets a stand-in for Jest's that first tells what it was asked.

import Module from 'node:module';
import type { Installation } from '../installation';

type Resolve = (name: string, options: Options) => unknown;
type Exports = Resolve | { sync?: Resolve; async?: Resolve; default?: Exports };

export interface Options {
  basedir: string;
  extensions?: string[];
  defaultResolver?: Resolve;
  defaultAsyncResolver?: Resolve;
}

export type OnAttempt = (name: string, options: Options) => void;

/** That of the project whose file is running. Projects may share a resolver. */
let onAttempt: OnAttempt | undefined;
const wrapped = new Set<string>();

function telling(resolve: Resolve | undefined): Resolve | undefined {
  return (
    resolve &&
    ((name, options) => {
      onAttempt?.(name, options);
      return resolve(name, options);
    })
  );
}

function withStandIns(resolve: Resolve): Resolve {
  return (name, options) =>
    resolve(name, {
      ...options,
      defaultResolver: telling(options.defaultResolver),
      defaultAsyncResolver: telling(options.defaultAsyncResolver),
    });
}

function wrap(exports: Exports): Exports {
  if (typeof exports === 'function') return withStandIns(exports);
  const { sync, async, default: inner } = exports;
  if (!sync && !async && inner) return wrap(inner);
  return { sync: sync && withStandIns(sync), async: async && withStandIns(async) };
}

/** Jest takes a resolver that it has not preloaded from `require`. */
export async function watchCustomResolver(
  jest: Installation,
  path: string,
  listener: OnAttempt,
): Promise<void> {
  onAttempt = listener;
  if (wrapped.has(path)) return;
  const exports = wrap(await jest.load('jest-util').requireOrImportModule<Exports>(path, false));
  require.cache[path] = Object.assign(new Module(path), { exports, filename: path, loaded: true });
  wrapped.add(path);
}
