// What a job does in a process of its own, whichever harness runs its tests.

import { syncBuiltinESMExports } from 'node:module';
import { dirname } from 'node:path';
import { describeThrown } from '../errors/describe';
import { beginExperiment } from '../explain/experiment';
import type { RunText } from '../functions/texts';
import type { SourcePosition } from '../harness/runnable';
import { unrecorded } from '../inputs/fs-calls';
import { hasJoined } from '../inputs/kernel';
import { Recorder, scratchFilter, type Sink } from '../inputs/recorder';
import { Variables } from '../inputs/variables';
import { watchHandlers } from '../loader/commonjs';
import { loadEntry } from '../loader/load';
import type { DeclaredNode, Failure, JobMessage, Run } from '../protocol';
import { splitDeclaration } from '../transport/size-limit';
import { callersOf } from '../util/call-sites';
import { breakOnCall } from '../util/debugger';
import { writePlacer } from '../util/output';
import { toPath, toUrl } from '../util/paths';
import { withRealFs } from '../util/real-fs';
import type { TestProcess } from './test-process';

/** How many helpers may lie between a test file and the `it` that it calls. */
const DEEPEST_DECLARATION = 30;

/** Only the text of a stack goes through the source maps of a loader. */
function positionByStack(
  entry: (...parameters: never[]) => unknown,
  file: string,
): SourcePosition | undefined {
  const holder = new Error();
  Error.captureStackTrace(holder, entry);
  const frame = String(holder.stack)
    .split('\n')
    .find((line) => line.includes(file) || line.includes(toUrl(file)));
  const [, line, column] = /:(\d+):(\d+)\)?$/.exec(frame ?? '') ?? [];
  return line === undefined ? undefined : { line: Number(line), column: Number(column) };
}

export class BaseJob {
  readonly clock;
  readonly send;
  readonly queue;
  readonly recorder: Recorder;
  private readonly variables?: Variables;
  private hasBroken = false;

  constructor(
    readonly testProcess: TestProcess,
    readonly run: Run,
  ) {
    const { channel, modules, tracer } = testProcess;
    this.clock = testProcess.clock;
    this.send = (message: JobMessage): void => {
      channel.send(message, run.job);
    };
    this.queue = (message: JobMessage): void => {
      channel.queue(message, run.job);
    };
    const root = run.root ?? dirname(run.file);
    const isScratch = scratchFilter(root, run.file);
    const sink: Sink = (message) => {
      if (message.type === 'wrote') modules.noteWrite(message.path);
      this.send(message);
    };
    this.recorder = tracer.recorder = new Recorder(sink, isScratch, {
      root,
      trace: run.tracer,
      ownsProcess: true,
      knowsModules: true,
      onProcess: modules.noteUnknownWrites.bind(modules),
    });
    if (testProcess.hasThreads) tracer.traceProcess('thread');
    modules.start(run, isScratch);
    testProcess.placeWrite = run.detailed ? writePlacer() : undefined;
    if (run.detailed) this.queue({ type: 'loading' });
    if (run.experiment) beginExperiment(run.experiment, root, this.send);
    if (run.functions && modules.loading !== 'perch') testProcess.functions.texts.watchRequire();
    // A compiler may mind what perch's own would drop, such as a type.
    modules.onForeign = (path) => tracer.recorder?.read(path, 'content');
    if (!run.variables) return;
    this.variables = new Variables(process);
    syncBuiltinESMExports();
  }

  /** Among jobs that share the process, makes this the one that output and reads belong to. */
  focus(): void {
    this.testProcess.channel.job = this.run.job;
    this.testProcess.tracer.recorder = this.recorder;
    if (hasJoined()) this.testProcess.tracer.traceProcess('thread');
  }

  finish(): void {
    if (this.variables) this.queue({ type: 'variables', names: this.variables.names });
    unrecorded(() => {
      for (const path of this.testProcess.packages?.used ?? []) this.recorder.noteInstalled(path);
      this.recorder.finish();
    });
    this.testProcess.tracer.recorder = undefined;
    this.testProcess.modules.coverage.report(this);
    if (this.run.functions) this.reportFunctions();
    this.testProcess.channel.flush();
    this.testProcess.packages?.keep();
    this.send({ type: 'done' });
  }

  private reportFunctions(): void {
    const { channel, functions, modules } = this.testProcess;
    channel.flush();
    const emitOf = (path: string): RunText | undefined => {
      const emit = modules.isEmitted(path) ? modules.emitOf(path) : undefined;
      if (emit) return { code: emit.code, isEmit: true };
      // A loader's thread keeps its texts to itself.
      return modules.loading === 'loader'
        ? (functions.texts.take(path) ?? { code: '' })
        : undefined;
    };
    for (const message of functions.end(emitOf)) this.queue(message);
  }

  /** Calls back at once, with the tests to run, or with nothing if perch has no wish. */
  declare(nodes: DeclaredNode[], selected: (tests?: number[]) => void): void {
    const { channel, modules } = this.testProcess;
    if (!modules.isEmitted(this.run.file)) for (const node of nodes) node.asWritten = true;
    const tests = splitDeclaration(nodes).flatMap((part) => {
      this.queue({ type: 'declare', nodes: part });
      if (!this.run.ask) return [];
      channel.flush();
      return channel.receiveSelection();
    });
    selected(this.run.ask ? tests : undefined);
  }

  describe(thrown: unknown): Failure {
    return withRealFs(() => unrecorded(() => describeThrown(thrown, this.testProcess.modules)));
  }

  /** Reports a failure of the file as a whole. */
  fail(title: string, error: unknown): void {
    this.send({ type: 'error', n: 0, title, error: this.describe(error) });
  }

  beforeTest(body: unknown): void {
    this.testProcess.functions.profiler.pause();
    if (!this.run.inspect || this.hasBroken) return;
    this.hasBroken = true;
    breakOnCall(body);
  }

  /** Where in the test file `entry` was called, directly or through helpers. */
  findCaller(entry: (...parameters: never[]) => unknown): SourcePosition | undefined {
    if (this.testProcess.modules.loading === 'loader') return positionByStack(entry, this.run.file);
    const isInFile = (site: NodeJS.CallSite): boolean =>
      toPath(site.getFileName() ?? '') === this.run.file;
    const site =
      callersOf(entry, 1).find(isInFile) ?? callersOf(entry, DEEPEST_DECLARATION).find(isInFile);
    return site && { line: site.getLineNumber() ?? 1, column: site.getColumnNumber() ?? 1 };
  }

  /** Loads the required modules, and shows `inspect` the exports of each. */
  async loadRequired(inspect?: (exports: unknown) => unknown): Promise<void> {
    const { modules } = this.testProcess;
    for (const name of this.run.require ?? []) {
      const hasAddedCompiler = watchHandlers();
      const { exports } = await loadEntry(name, modules);
      if (modules.loading === 'node' && hasAddedCompiler()) modules.loading = 'loader';
      await inspect?.(exports);
    }
  }

  /** The same, and then the setup files. */
  async loadPrelude(inspect?: (exports: unknown) => unknown): Promise<void> {
    const { require: required = [], setup = [] } = this.run;
    await this.loadRequired(inspect);
    for (const name of setup) await loadEntry(name, this.testProcess.modules);
    // Warming up imported some built-in modules before these files could patch them.
    if (required.length + setup.length > 0) syncBuiltinESMExports();
  }
}
