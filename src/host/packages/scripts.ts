// Installed CommonJS modules, compiled ahead. Node and any loader still read each one, and the text that
// they arrive at is compared with the one that was compiled.

import Module, { createRequire } from 'node:module';
import { Script } from 'node:vm';
import { bytesOf } from '../util/disk';
import { checksum, type Pack, type PackedScript } from './packs';

type Compile = (this: object, text: string, path: string, format?: string) => unknown;
type Resolve = (
  request: string,
  parent?: { filename?: string } | null,
  ...rest: unknown[]
) => string;

const internals = Module as unknown as {
  prototype: { _compile: Compile };
  _resolveFilename: Resolve;
  _pathCache: Record<string, string>;
};

/** Only Node's own compiler can give a script its `import()`. */
const NEEDS_NODE = /^#!|\bimport\s*[(/]/;

const isInPackage = (path: string): boolean => path.includes('/node_modules/');

function compile(path: string, text: string, cachedData?: Uint8Array): Script | undefined {
  const wrapped = `(function (exports, require, module, __filename, __dirname) {\n${text}\n})`;
  try {
    return new Script(wrapped, { filename: path, lineOffset: -1, cachedData });
  } catch {
    // Node says what is wrong with it, or finds that it is an ES module.
    return undefined;
  }
}

export class Scripts {
  private readonly packed = new Map<string, PackedScript>();
  private readonly compiled = new Map<string, { text: string; script: Script }>();
  private readonly fresh = new Set<string>();
  private readonly requests = new Map<string, Pack['requests'][number]>();
  private resolvedKeys: string[] = [];

  /** `beforeFirst` is called when the first such module is loaded. */
  install(beforeFirst: () => void): void {
    const { _compile: original } = internals.prototype;
    const find = this.find.bind(this);
    let hasBegun = false;
    internals.prototype._compile = function _compile(text, path, format) {
      const applies =
        isInPackage(path) && !process.sourceMapsEnabled && (format ?? 'commonjs') === 'commonjs';
      if (applies && !hasBegun) beforeFirst();
      hasBegun ||= applies;
      const script = applies ? find(path, text) : undefined;
      if (!script) return original.call(this, text, path, format);
      // So that it gets the very `require` that Node would give it.
      const given = original.call(this, 'return arguments', path, 'commonjs') as unknown[];
      return Reflect.apply(script.runInThisContext() as () => unknown, given[0], given) as unknown;
    };
    const { _resolveFilename: resolve } = internals;
    internals._resolveFilename = (request, parent, ...rest) => {
      const found = resolve.call(Module, request, parent, ...rest);
      const from = parent?.filename ?? '';
      if (this.fresh.has(from) && isInPackage(found))
        this.requests.set(`${from} ${request}`, [from, request]);
      return found;
    };
  }

  take({ scripts }: Pack): void {
    for (const script of scripts) this.packed.set(script.path, script);
  }

  /** Compiles and resolves all of a pack. Tells whether it still matches the disk. */
  prepare({ scripts, requests }: Pack): boolean {
    let holds = true;
    for (const { path, sum, bytecode } of scripts) {
      if (this.compiled.has(path)) continue;
      const text = bytesOf(path)?.toString();
      const script = text !== undefined && checksum(text) === sum && compile(path, text, bytecode);
      if (script) this.compiled.set(path, { text, script });
      holds &&= Boolean(script);
    }
    const known = new Set(Object.keys(internals._pathCache));
    for (const [from, request] of requests) {
      try {
        createRequire(from).resolve(request);
      } catch {
        holds = false;
      }
    }
    this.resolvedKeys.push(...Object.keys(internals._pathCache).filter((key) => !known.has(key)));
    return holds;
  }

  /** The files that prepared requests lead to. */
  get resolved(): string[] {
    return this.resolvedKeys.flatMap((key) => internals._pathCache[key] ?? []);
  }

  forgetResolutions(): void {
    for (const key of this.resolvedKeys) Reflect.deleteProperty(internals._pathCache, key);
    this.resolvedKeys = [];
  }

  /** What this process has had to compile by itself. */
  learnt(): Omit<Pack, 'modules'> {
    const scripts = [...this.fresh].flatMap((path) => {
      const { text, script } = this.compiled.get(path) ?? {};
      // A loader may have changed it.
      const isAsOnDisk = script && text !== undefined && bytesOf(path)?.toString() === text;
      return isAsOnDisk ? [{ path, sum: checksum(text), bytecode: script.createCachedData() }] : [];
    });
    this.fresh.clear();
    return { scripts, requests: [...this.requests.values()] };
  }

  private find(path: string, text: string): Script | undefined {
    const known = this.compiled.get(path);
    if (known?.text === text) return known.script;
    const packed = this.packed.get(path);
    const bytecode = packed?.sum === checksum(text) ? packed.bytecode : undefined;
    const script = bytecode || !NEEDS_NODE.test(text) ? compile(path, text, bytecode) : undefined;
    if (script) this.compiled.set(path, { text, script });
    if (script && !bytecode) this.fresh.add(path);
    return script;
  }
}
