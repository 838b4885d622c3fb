// Finds a user's reporter, and the listener in it.
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';

export type Listener = (event: unknown) => unknown;
export type Options = Record<string, string | true>;

/** `import()`, resolving from the working directory. */
export type Import = (specifier: string) => Promise<unknown>;

const PACKAGE_PREFIX = 'module:';

/** `require` knows paths with no extension. A package that it cannot find may be for `import` alone. */
function specifierOf(name: string): string {
  const isPackage = name.startsWith(PACKAGE_PREFIX) || name.startsWith('@');
  const request = isPackage ? name.replace(PACKAGE_PREFIX, '') : resolve(name);
  try {
    return pathToFileURL(createRequire(join(process.cwd(), 'perch')).resolve(request)).href;
  } catch {
    if (isPackage) return request;
    throw new Error(`there is no module at ${request}`);
  }
}

function member(holder: unknown, key: string): unknown {
  return (holder as Record<string, unknown> | null | undefined)?.[key];
}

function listenerIn(value: unknown): Listener | undefined {
  const listener = member(value, 'listener');
  if (typeof listener === 'function') return (listener as Listener).bind(value);
  return typeof value === 'function' ? (value as Listener) : undefined;
}

export async function load(name: string, options: Options, importer: Import): Promise<Listener> {
  const module = await importer(specifierOf(name));
  // CommonJS that was compiled from a module has its default export one level further down.
  const main = member(module, 'default');
  for (const exported of [module, main, member(main, 'default')]) {
    const create = member(exported, 'createReporter');
    const made: unknown =
      typeof create === 'function' ? await create.call(exported, { ...options }) : exported;
    if (typeof made === 'function' && String(made).startsWith('class')) {
      throw new Error("it is a class, as Mocha's reporters are, and perch needs a listener");
    }
    const listener = listenerIn(made);
    if (listener) return listener;
  }
  throw new Error('it exports no listener, { listener } or createReporter(options) that makes one');
}
