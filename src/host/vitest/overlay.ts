// A Vitest runs one set of files at a time, and pools their errors and their cancelling. An overlay
// is an object that inherits from it and has those parts to itself, so any number can run at once
// on the same Vite servers. This leans on internals: see NEWEST_KNOWN in installation.ts.

import { Writable } from 'node:stream';
import type { Config, Project, Reporter, Vitest } from './api';
import type { Batch } from './messages';

export interface Listener extends Reporter {
  /** Another that hears the events of the file that is running. */
  readonly relay?: Reporter;
  /** Takes a batch from the agent, and gives the answer to its question. */
  onBatch(batch: Batch): unknown;
  onSnapshotPath(path: string): void;
  /** Text that a worker wrote to its standard output or standard error. */
  onRawOutput(text: string): void;
  /** The worker asked for a module. `outcome` is Vitest's answer. */
  onFetch(url: string, outcome: Promise<unknown>): void;
}

type Fetch = (url: string, ...rest: unknown[]) => Promise<unknown>;

function inherit<T extends object>(base: T, own: object): T {
  const heir = Object.create(base) as T;
  extend(heir, own);
  return heir;
}

/** Unlike an assignment, this works where the base has only a getter. */
function extend(heir: object, own: object): void {
  Object.defineProperties(heir, Object.getOwnPropertyDescriptors(own));
}

function another(instance: object, parameter: unknown): object {
  return Reflect.construct(instance.constructor, [parameter]) as object;
}

/**
 * Keeps Vitest 3 from starting a worker beside or after the one that gets the file. Only a pool with
 * files in its queue replaces a worker that dies, since it would otherwise wait for ever.
 */
function withOneWorker(config: Config, hasQueue: boolean): Config {
  const least = hasQueue ? 1 : 0;
  const limits = { minForks: least, maxForks: 1, minThreads: least, maxThreads: 1 };
  const poolOptions = Object.fromEntries(
    ['forks', 'threads', 'vmForks', 'vmThreads'].map((pool) => [
      pool,
      { ...config.poolOptions?.[pool], ...limits, singleFork: false, singleThread: false },
    ]),
  );
  // Either serial setting would put the minimum back to one.
  return { ...config, fileParallelism: true, poolOptions };
}

export function overlayVitest(
  vitest: Vitest,
  major: number,
  listener: Listener,
  hasQueue: boolean,
): Vitest {
  const stream = new Writable({
    write(chunk: Buffer, _encoding, done) {
      listener.onRawOutput(chunk.toString());
      done();
    },
  });
  // Vitest 4 pipes two streams into this one, and the first to end would close it.
  stream.end = () => stream;
  const resolvePath = (file: string | Batch, context: unknown): unknown => {
    if (typeof file !== 'string') return listener.onBatch(file);
    const path = vitest.snapshot.resolvePath(file, context);
    listener.onSnapshotPath(path);
    return path;
  };
  const overlay = inherit(vitest, {
    config: major < 4 ? withOneWorker(vitest.config, hasQueue) : vitest.config,
    state: another(vitest.state, { onUnhandledError: vitest.config.onUnhandledError }),
    snapshot: inherit(vitest.snapshot, { resolvePath }),
    logger: inherit(vitest.logger, { outputStream: stream, errorStream: stream }),
    get reporters() {
      return listener.relay ? [listener, listener.relay] : [listener];
    },
    pool: undefined,
    runningPromise: undefined,
    cancelPromise: undefined,
    _onCancelListeners: new Set(),
    initializeGlobalSetup: () => Promise.resolve(),
  });
  extend(overlay, { _testRun: another(vitest._testRun, overlay) });
  return overlay;
}

/** The members through which each version's RPC fetches a module, made to tell the listener. */
function observedFetchers(project: Project, listener: Listener): object {
  const observe = (owner: object, name: string): object => ({
    [name](url: string, ...rest: unknown[]) {
      const outcome = (Reflect.get(owner, name) as Fetch).call(owner, url, ...rest);
      listener.onFetch(url, outcome);
      return outcome;
    },
  });
  const { vitenode } = project;
  const service = Reflect.get(project, '_transformService') as object | undefined;
  if (vitenode) return { vitenode: inherit(vitenode, observe(vitenode, 'fetchResult')) };
  if (service) return { _transformService: inherit(service, observe(service, 'fetch')) };
  return observe(project, '_fetcher');
}

/** The project as part of `overlay`, with the module `runner` in place of its test runner. */
export function overlayProject(
  project: Project,
  overlay: Vitest,
  runner: string,
  listener: Listener,
  nodeFlags: string[],
): Project {
  const serialized = { ...project.serializedConfig, runner };
  return inherit(project, {
    vitest: overlay,
    config:
      nodeFlags.length === 0
        ? project.config
        : { ...project.config, execArgv: [...(project.config.execArgv ?? []), ...nodeFlags] },
    _serializeOverriddenConfig: () => serialized,
    ...observedFetchers(project, listener),
  });
}
