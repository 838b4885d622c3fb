// The texts that V8 was given for the project's modules, in which its offsets count.

import Module from 'node:module';
import vm from 'node:vm';
import { bytesOf } from '../util/disk';
import { isJavaScript, toPath } from '../util/paths';
import { wrap } from '../util/wrap';

export interface RunText {
  code: string;
  /** It is perch's own emit, whose map perch has. */
  isEmit?: boolean;
  /** A function of the runner's surrounds the module. */
  isWrapped?: boolean;
}

const nameIn = (options: unknown): unknown =>
  typeof options === 'object' ? (options as { filename?: unknown } | null)?.filename : options;

export class Texts {
  private readonly compiled = new Map<string, RunText>();
  private readonly watched = new Set<string>();
  private copies = 0;

  /** For Vitest and Jest. Call it before they take these functions. */
  watchVm(): void {
    if (!this.isNew('vm')) return;
    const noting = (at: number): ProxyHandler<never> => ({
      apply: (target, self, parameters: unknown[]): unknown => {
        this.note(parameters[0], nameIn(parameters[at]), true);
        return Reflect.apply(target, self, parameters);
      },
      construct: (target, parameters: unknown[], kind): object => {
        this.note(parameters[0], nameIn(parameters[at]), true);
        return Reflect.construct(target, parameters, kind) as object;
      },
    });
    wrap(vm, 'runInThisContext', noting(1));
    wrap(vm, 'runInContext', noting(2));
    wrap(vm, 'Script', noting(1));
    wrap(vm, 'compileFunction', {
      apply: (target, self, [code, ...rest]: unknown[]): unknown => {
        // From Node 24, V8 reuses an equal text's functions, and tells of each only once.
        const isNoted = this.note(code, nameIn(rest[1]), false);
        const own = isNoted ? `${String(code)}\n//${String(++this.copies)}` : code;
        return Reflect.apply(target, self, [own, ...rest]);
      },
    });
  }

  /** For a loader of CommonJS. */
  watchRequire(): void {
    if (!this.isNew('require')) return;
    wrap(Module.prototype, '_compile', {
      apply: (target, self, parameters: unknown[]): unknown => {
        this.note(parameters[0], parameters[1], false);
        return Reflect.apply(target, self, parameters);
      },
    });
  }

  /** Takes the text out, if it was seen. */
  take(path: string): RunText | undefined {
    const text = this.compiled.get(path);
    this.compiled.delete(path);
    return text;
  }

  private isNew(way: string): boolean {
    return this.watched.size < this.watched.add(way).size;
  }

  private note(code: unknown, name: unknown, isWrapped: boolean): boolean {
    if (typeof code !== 'string' || typeof name !== 'string' || name.includes('/node_modules/'))
      return false;
    this.compiled.set(toPath(name), { code, isWrapped });
    return true;
  }
}

/** Of a module that Node has loaded by itself. */
export function textOnDisk(path: string): RunText | undefined {
  const code = isJavaScript(path) ? bytesOf(path)?.toString() : undefined;
  return code === undefined ? undefined : { code };
}
