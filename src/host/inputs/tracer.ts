// Connects Node's built-in modules to a recorder. A module is patched when it is first asked for,
// since loading them all would add a third to the start of each process.

import type { AsyncLocalStorage } from 'node:async_hooks';
import { subscribe } from 'node:diagnostics_channel';
import fs from 'node:fs';
import Module, { syncBuiltinESMExports } from 'node:module';
import { resolve } from 'node:path';
import { bindingOf } from '../util/bindings';
import { type Call, wrap } from '../util/wrap';
import { isInCall, traceEnvFiles, traceFs, unrecorded } from './fs-calls';
import { hasJoined, joinTrace, type SpawnOptions, spawnTraced } from './kernel';
import { traceLoads } from './loads';
import type { Recorder } from './recorder';

const getBuiltinModule = process.getBuiltinModule.bind(process);

const NETWORK_CHANNELS = [
  'net.client.socket',
  'udp.socket',
  'http.client.request.start',
  'undici:request:create',
];

function beforeCalls(owner: object, name: string, notice: Call): void {
  wrap(owner, name, {
    apply(target, self, parameters: unknown[]): unknown {
      notice(...parameters);
      return Reflect.apply(target, self, parameters);
    },
  });
}

/** One for each thread. Nothing is recorded while it has no recorder. */
export class Tracer {
  recorder?: Recorder;
  private context?: AsyncLocalStorage<Recorder | null>;

  /** What is patched once one of these modules is asked for. */
  private readonly patches = new Map<string[], () => void>([
    [['fs/promises'], this.tracePromises.bind(this)],
    // Node 20 announces only net.connect(). The other two are slow to load, and end up there.
    [['net', 'tls', 'http2'], this.traceSockets.bind(this)],
    [['child_process', 'cluster'], this.traceSpawns.bind(this)],
    [['worker_threads'], this.traceThreads.bind(this)],
  ]);

  constructor() {
    traceFs(fs, this.current);
    traceEnvFiles(this.current);
    traceLoads(this.current);
    Object.defineProperty(fs, 'promises', {
      get: () => {
        this.prepare('fs/promises');
        return getBuiltinModule('node:fs/promises');
      },
    });
    for (const name of NETWORK_CHANNELS) subscribe(name, () => this.current()?.effect('network'));
    // These come as a child is made, and after a thread has started, whatever patch was missed.
    subscribe('child_process', this.prepare.bind(this, 'child_process'));
    subscribe('worker_threads', () => {
      if (!hasJoined()) this.ofTests()?.effect('thread');
    });
    beforeCalls(process, 'dlopen', (_module, path) => {
      this.beforeAddon(resolve(String(path)));
    });
    beforeCalls(Module, 'register', this.traceProcess.bind(this, 'thread'));
    beforeCalls(process, 'execve', this.traceProcess.bind(this, 'process'));
    beforeCalls(process, 'getBuiltinModule', this.prepare.bind(this));
    beforeCalls(Module, '_load', this.prepare.bind(this));
    syncBuiltinESMExports();
  }

  /** To be called before an `import` of a built-in module. `require` is seen without it. */
  prepare(specifier: unknown): void {
    if (typeof specifier !== 'string') return;
    const name = specifier.startsWith('node:') ? specifier.slice('node:'.length) : specifier;
    if (specifier === 'node:sqlite') this.traceProcess('addon');
    for (const [names, patch] of this.patches) {
      if (names.includes(name) && this.patches.delete(names)) patch();
    }
  }

  /** For a process in which perch does not see imports. */
  prepareAll(): void {
    for (const [name] of this.patches.keys()) this.prepare(name);
    syncBuiltinESMExports();
  }

  /** Gives `recorder` all that `work` and its callbacks do. With null, that is not recorded. */
  within<T>(recorder: Recorder | null, work: () => T): T {
    // It slows every later promise, so it is made only when it is needed.
    if (recorder) this.context ??= new (getBuiltinModule('node:async_hooks').AsyncLocalStorage)();
    return this.context ? this.context.run(recorder, work) : work();
  }

  /** Something is about to run in this process whose reads only the kernel sees. */
  traceProcess(kind: 'addon' | 'thread' | 'process'): void {
    const recorder = this.ofTests();
    if (!recorder) return;
    const { ownsProcess, trace } = recorder.options;
    if (!ownsProcess || !unrecorded(() => joinTrace(trace))) recorder.effect(kind);
  }

  private readonly current = (): Recorder | undefined => {
    const own = this.context?.getStore();
    return own === null ? undefined : (own ?? this.recorder);
  };

  /** There is none while perch's own code runs. */
  private ofTests(): Recorder | undefined {
    return isInCall() ? undefined : this.current();
  }

  private beforeAddon(path: string): void {
    const recorder = this.ofTests();
    unrecorded(() => {
      if (!recorder?.noteInstalled(path)) recorder?.read(path, 'content');
    });
    this.traceProcess('addon');
  }

  private tracePromises(): void {
    traceFs(getBuiltinModule('node:fs/promises'), this.current);
  }

  private traceSockets(): void {
    const { Socket, Server } = getBuiltinModule('node:net');
    beforeCalls(Socket.prototype, 'connect', () => this.current()?.effect('network'));
    // A server's callbacks belong to whoever started it, though Node gives them no context.
    wrap(Server.prototype, 'listen', {
      apply: (target, server: { emit: Call }, parameters: unknown[]): unknown => {
        const recorder = this.context?.getStore();
        const { emit } = server;
        if (recorder) {
          server.emit = (...event) => this.within(recorder, () => emit.apply(server, event));
        }
        return Reflect.apply(target, server, parameters);
      },
    });
  }

  private traceSpawns(): void {
    const apply = (target: Call, self: unknown, [options, ...rest]: unknown[]): unknown => {
      const recorder = this.ofTests();
      const spawn = (given: unknown): unknown => Reflect.apply(target, self, [given, ...rest]);
      if (!recorder) return spawn(options);
      recorder.options.onProcess?.();
      return spawnTraced(recorder.options.trace, options as SpawnOptions, spawn, () => {
        recorder.effect('process');
      });
    };
    const { Process } = bindingOf('process_wrap') as { Process?: { prototype: object } };
    if (!wrap(Process?.prototype ?? {}, 'spawn', { apply })) {
      const { prototype } = getBuiltinModule('node:child_process').ChildProcess;
      wrap(prototype, 'spawn', { apply });
    }
    if (wrap(bindingOf('spawn_sync'), 'spawn', { apply })) return;
    for (const name of ['spawnSync', 'execSync', 'execFileSync']) {
      beforeCalls(getBuiltinModule('node:child_process'), name, () =>
        this.ofTests()?.effect('process'),
      );
    }
  }

  private traceThreads(): void {
    wrap(getBuiltinModule('node:worker_threads'), 'Worker', {
      construct: (target, parameters: unknown[], kind): object => {
        this.traceProcess('thread');
        return Reflect.construct(target, parameters, kind) as object;
      },
    });
    syncBuiltinESMExports();
  }
}
