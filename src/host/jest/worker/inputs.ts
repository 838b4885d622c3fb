// Sorts what a worker reads into two kinds. What a test reads is an input of that file. What Jest's
// tools read (transformers, environments, resolvers) they also remember, so it is an input of every
// file, and a change to it needs a new worker.

import { AsyncLocalStorage } from 'node:async_hooks';
import { dirname, resolve } from 'node:path';
import { unrecorded } from '../../inputs/fs-calls';
import { Recorder, scratchFilter, type Sink } from '../../inputs/recorder';
import { holds, keyOf } from '../../inputs/stamps';
import { Tracer } from '../../inputs/tracer';
import type { Input, InputMessage, Trace } from '../../protocol';
import { callersOf } from '../../util/call-sites';
import { isOwnFile, isScript, isWithin } from '../../util/paths';
import type { Configure, RunFile } from '../messages';
import type { AdapterChannel } from './channel';

/**
 * Sees each read of a tool first, and returns true if it has dealt with it. With `remembered` it has
 * told the files that it concerns, but the tool may not look again.
 */
export type Claim = (input: Input) => boolean | 'remembered';

/** From the recorder's sink to the code that called node:fs. */
const FRAMES_TO_CALLER = 10;

/** TypeScript lists all that a tsconfig includes, and `TypedTsJest` knows when that matters. */
function isCalledByTypeScript(): boolean {
  return callersOf(isCalledByTypeScript, FRAMES_TO_CALLER).some((site) =>
    site.getFileName()?.includes('/node_modules/typescript/'),
  );
}

interface Job {
  recorder: Recorder;
  /** The files that were read. Those that turn out to be modules are relabelled. */
  contents: Map<string, Input>;
  sent: Set<string>;
}

export class Inputs {
  /** Whether a path is no concern of perch's. */
  isScratch: (path: string) => boolean = () => true;
  /** Called when a test starts a process. */
  onProcess?: () => void;
  private job?: Job;
  private tool?: Recorder;
  private readonly asyncTool = new AsyncLocalStorage<Recorder>();
  private readonly toolFiles = new Map<string, Input>();
  /** What tools read for some modules only, or what is followed in another way. */
  private readonly toolProbes = new Map<string, Input>();
  /** Set once a tool has started a process that is not traced. */
  private toolEffect?: InputMessage;
  private root?: string;
  /** What a tool starts may stay for many files, so it is the whole runner's. */
  private toolTrace?: Trace;

  constructor(private readonly channel: AdapterChannel) {
    const tracer = new Tracer();
    tracer.prepareAll();
    Object.defineProperty(tracer, 'recorder', {
      get: () => this.tool ?? this.asyncTool.getStore() ?? this.job?.recorder,
    });
  }

  configure({ root, configs, trace }: Configure): void {
    this.root = root;
    this.toolTrace = trace;
    const isForeign = scratchFilter(root, process.cwd());
    const caches = [...new Set(configs.map(({ cacheDirectory }) => resolve(cacheDirectory)))];
    this.isScratch = (path) =>
      isForeign(path) || isOwnFile(path) || caches.some((cache) => isWithin(cache, path));
  }

  start({ file, trace }: RunFile): void {
    const recorder = new Recorder(this.receive.bind(this), this.isScratch, {
      root: this.root,
      trace,
      ownsProcess: true,
      onProcess: () => this.onProcess?.(),
    });
    this.job = { recorder, contents: new Map(), sent: new Set() };
    unrecorded(() => {
      recorder.read(file, 'content');
    });
    this.addSource(file);
  }

  finish(): void {
    unrecorded(() => this.job?.recorder.finish());
    this.add(this.toolFiles.values());
    if (this.toolEffect) this.channel.queue(this.toolEffect);
    this.job = undefined;
  }

  add(inputs: Iterable<Input>): void {
    for (const input of inputs) {
      const key = keyOf(input);
      if (!this.job || this.job.sent.has(key)) continue;
      this.job.sent.add(key);
      this.channel.queue(input);
    }
  }

  /** Says that a file which the job has just read is a module. */
  addSource(path: string): void {
    const read = this.job?.contents.get(path);
    if (!read) return;
    read.aspect = 'source';
    this.job?.contents.delete(path);
    if (!isScript(path)) this.channel.queue(read);
  }

  /** Sends what is known, since the code that runs next may never return. */
  flush(): void {
    this.channel.flush();
  }

  /** Counts all reads as those of tools, until the function that it returns is called. */
  enterTools(claim?: Claim): () => void {
    const outer = this.tool;
    const own = (this.tool = this.toolRecorder(claim));
    return () => {
      if (this.tool === own) this.tool = outer;
    };
  }

  /** The tool that is at work looks for a path in a way that cannot be seen. */
  probeAsTool(path: string): void {
    unrecorded(() => (this.tool ?? this.asyncTool.getStore())?.read(path, 'exists'));
  }

  /** For a tool that works while nothing else does. */
  async asTools<T>(work: () => Promise<T>): Promise<T> {
    const leave = this.enterTools();
    return work().finally(leave);
  }

  /** For a tool that works beside the tests. */
  alongside<T>(claim: Claim, work: () => T): T {
    return this.asyncTool.run(this.toolRecorder(claim), work);
  }

  outdatesTools(changes: string[]): boolean {
    if (changes.length === 0) return false;
    if (this.toolEffect) return true;
    const isOutdated = (input: Input): boolean =>
      changes.some((change) => isWithin(change, input.path) || dirname(change) === input.path) &&
      !holds(input);
    return [...this.toolFiles.values(), ...this.toolProbes.values()].some(isOutdated);
  }

  private receive(message: InputMessage): void {
    this.channel.queue(message);
    if (message.type === 'input' && message.aspect === 'content') {
      this.job?.contents.set(message.path, message);
      if (isScript(message.path)) return;
    }
    this.channel.flush();
  }

  private toolRecorder(claim?: Claim): Recorder {
    const sink: Sink = (message) => {
      if (message.type === 'effect' && message.kind === 'process') this.toolEffect = message;
      if (message.type !== 'input') return;
      if (message.aspect === 'listing' && isCalledByTypeScript()) return;
      const claimed = claim?.(message);
      if (claimed === true) return;
      const known = claimed ? this.toolProbes : this.toolFiles;
      if (!known.has(keyOf(message))) known.set(keyOf(message), message);
    };
    return new Recorder(sink, this.isScratch, { trace: this.toolTrace });
  }
}
