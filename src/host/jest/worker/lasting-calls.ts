// Calls by which a test changes the process in ways that no property shows.

import { callingScript } from '../../util/call-sites';

type Call = (...parameters: unknown[]) => unknown;
type Handle = Record<string, unknown>;

/** Of a module's own functions. Nothing undoes them, or nothing shows that it has. */
const LASTING =
  /^(set(?!Timeout|Interval|Immediate)[A-Z]|set(e?[ug]id|groups)$|(umask|dlopen|loadEnvFile|register|registerHooks|subscribe|createHook)$)/;

/** Node does not count a handle after its `unref`. These tell whether one is still open. */
const UNCOUNTED: Record<string, Record<string, (handle: Handle) => unknown> | undefined> = {
  net: { Server: (server) => server.listening, Socket: (socket) => !socket.destroyed },
  dgram: { Socket: (socket) => (socket.address as Call)() },
  child_process: { ChildProcess: (child) => (child.exitCode ?? child.signalCode) === null },
  worker_threads: { Worker: (worker) => worker.threadId !== -1 },
};

/** Jest's tools are in Node's own cache of modules, and what a sandbox loads is not. */
function isInSandbox(script: string): boolean {
  return script.startsWith('/') && !(script in require.cache);
}

const wrappers = new WeakMap<object, unknown>();

/** The function that one of this module's own wrappers stands for. Any other value is itself. */
export function unwrapped(value: unknown): unknown {
  return typeof value === 'function' ? (wrappers.get(value) ?? value) : value;
}

function afterCallsOfTests(
  owner: object,
  name: string,
  notice: (self: unknown, parameters: unknown[]) => void,
): void {
  const call: unknown = Reflect.getOwnPropertyDescriptor(owner, name)?.value;
  if (typeof call !== 'function') return;
  const apply = (target: Call, self: unknown, parameters: unknown[]): unknown => {
    const result = Reflect.apply(target, self, parameters);
    if (isInSandbox(callingScript(apply))) notice(self, parameters);
    return result;
  };
  const wrapper = new Proxy(call as Call, { apply });
  wrappers.set(wrapper, call);
  Reflect.set(owner, name, wrapper);
}

export class LastingCalls {
  private called?: string;
  private readonly uncounted = new Map<Handle, { name: string; isOpen: Call }>();

  constructor() {
    const timer = setTimeout(() => undefined);
    clearTimeout(timer);
    this.watchUnref('Timeout', timer.constructor, (each) => !each._destroyed);
  }

  /** To be called once for each of Node's modules, before a test gets it. */
  watch(name: string, exports: object): void {
    const watchCalls = (owner: object, key: string): void => {
      afterCallsOfTests(owner, key, (_self, parameters) => {
        // Without a parameter, `umask` only tells.
        if (parameters.length > 0) this.called ??= `${name}.${key}()`;
      });
    };
    for (const key of Object.keys(exports)) if (LASTING.test(key)) watchCalls(exports, key);
    if (name === 'diagnostics_channel') {
      watchCalls((Reflect.get(exports, 'Channel') as Call).prototype as object, 'subscribe');
    }
    for (const [kind, isOpen] of Object.entries(UNCOUNTED[name] ?? {})) {
      this.watchUnref(kind, Reflect.get(exports, kind) as object, isOpen);
    }
  }

  /** What a test has done that lasts, in words that follow "a test". */
  find(): string | undefined {
    if (this.called) return `called ${this.called}`;
    for (const [handle, { name, isOpen }] of this.uncounted) {
      try {
        if (isOpen(handle)) return `left a ${name} open`;
      } catch {
        // Only a closed one throws.
      }
    }
    this.uncounted.clear();
    return undefined;
  }

  private watchUnref(name: string, kind: object, isOpen: (handle: Handle) => unknown): void {
    afterCallsOfTests(Reflect.get(kind, 'prototype') as object, 'unref', (handle) => {
      this.uncounted.set(handle as Handle, { name, isOpen: isOpen as Call });
    });
  }
}
