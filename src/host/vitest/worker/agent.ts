// The adapter's agent in a worker: a subclass of the test runner that the project would use. It
// must run wherever a pool does, so it imports nothing of Node's.

import { takeCoverage } from '../../coverage/counters';
import type { JobMessage } from '../../protocol';
import type { Task } from '../api';
import type { Assignment, Forking, Next, Selection } from '../messages';
import { Deadlines } from './deadlines';
import type * as NodeSide from './node-side';
import { Marks, narrow } from './selection';
import { holdSnapshots, twinsWithSnapshots } from './snapshots';
import { AdapterChannel, workerMocker, workerState } from './state';

/** `import()`, which this bundle has from the module that it is a part of. */
type Importer = (url: string) => Promise<unknown>;

interface Runner {
  cancel?(reason: string): unknown;
  onCleanupWorkerContext?(cleanUp: () => unknown): unknown;
  importFile(file: string, source: string): unknown;
  extendTaskContext?(context: { task: Task }): unknown;
  onBeforeCollect?(paths: string[]): unknown;
  onBeforeRunFiles?(files: Task[]): unknown;
  onBeforeRunSuite?(suite: Task): unknown;
  onBeforeRunTask?(test: Task): unknown;
  onTaskFinished?(test: Task): unknown;
  onAfterRunTask?(test: Task): unknown;
  onAfterRunSuite?(suite: Task): unknown;
  onAfterRunFiles?(files: Task[]): unknown;
}

class Agent {
  /** Unset when there is no file to run, and the worker is only to tear down. */
  assignment?: Assignment;
  readonly marks = new Marks();
  /** Of worker-scoped fixtures, which a forked child has to tear down by itself. */
  readonly cleanups: (() => unknown)[] = [];
  readonly deadlines: Deadlines;
  private readonly channel = new AdapterChannel();
  private readonly nodeSide?: typeof NodeSide;
  private holdsSnapshots = false;

  constructor(
    private readonly runner: Runner,
    nodeSide: string | undefined,
    private readonly importModule: Importer,
  ) {
    this.deadlines = new Deadlines(runner, this.channel);
    if (nodeSide === undefined) return;
    // Now, since the worker may have time to spare before its file comes.
    const load = process.getBuiltinModule('node:module').createRequire(nodeSide);
    this.nodeSide = load(nodeSide) as typeof NodeSide;
  }

  /** Waits for a file, and puts it in place of the one that the worker was started for. */
  async takeFile(): Promise<void> {
    // A child has had its one file.
    const next = this.nodeSide?.forking.isChild ? undefined : await this.awaitAssignment();
    this.assignment = next;
    if (!next) {
      await this.leaveIfChild();
      return;
    }
    const state = workerState();
    const { files } = state.ctx;
    const placeholder = { filepath: '', ...files.at(-1) };
    Object.assign(files.at(-1) ?? {}, { filepath: next.file });
    if (next.staysOn || this.nodeSide?.forking.isChild) files.push(placeholder);
    state.filepath = next.file;
    this.apply(next);
  }

  async select(file: Task): Promise<void> {
    if (!this.assignment) return;
    const outline = this.marks.outline(file);
    const { ids } = (await this.channel.ask({ type: 'select', file: outline })) as {
      ids: Selection;
    };
    if (ids) narrow(file, new Set([...ids, ...(await twinsWithSnapshots(file, new Set(ids)))]));
  }

  report(test: Task): void {
    const { id, mode, result } = test;
    this.channel.queue({ type: 'result', id, mode, result });
    this.deadlines.leave(test);
    this.nodeSide?.functions.profiler.pause();
  }

  enter(test: Task): void {
    this.deadlines.enter(test);
    const retries = this.assignment?.experiment?.retries;
    if (retries) test.retry ||= retries;
  }

  endFile(): void {
    this.deadlines.stop();
    for (const message of takeCoverage()) this.forward(message);
    this.nodeSide?.finishRecording();
    if (this.assignment?.functions) this.nodeSide?.functions.end().forEach(this.forward);
    // The tracer's filter cannot be taken off for the next file.
    if (this.nodeSide?.hasJoined() && !this.nodeSide.forking.isChild)
      this.channel.send({ type: 'spent' });
  }

  private async awaitAssignment(): Promise<Assignment | undefined> {
    const isInNode = !Reflect.has(globalThis, 'WebSocketPair');
    for (;;) {
      const next = (await this.channel.ask({
        type: 'next',
        pid: isInNode ? process.pid : undefined,
        isChild: this.nodeSide?.forking.isChild,
        isUsed: this.nodeSide?.isUsed(),
      })) as Next;
      if (next === 'stop') return undefined;
      if (next === 'wait') this.nodeSide?.prepare();
      else if ('file' in next) return next;
      else await this.fork(next);
    }
  }

  private async fork(order: Forking): Promise<void> {
    if (order.watching) this.nodeSide?.prepare();
    const cancel = (): unknown => this.runner.cancel?.('keyboard-input');
    const text = await this.nodeSide?.forking.fork(order, this.importModule, cancel);
    if (text) this.channel.queue({ type: 'unforked', text });
  }

  private async leaveIfChild(): Promise<void> {
    const forking = this.nodeSide?.forking;
    if (!forking?.isChild) return;
    for (const cleanUp of this.cleanups) {
      try {
        await cleanUp();
      } catch (error) {
        const { message, name, stack } = Object(error) as Error;
        this.forward({
          type: 'error',
          n: 0,
          title: 'teardown error',
          error: { message: String(message), name, stack },
        });
      }
    }
    forking.packages?.keep();
    await forking.leave(() => this.channel.ask({ type: 'leave' }));
  }

  private apply(assignment: Assignment): void {
    const { config } = workerState();
    // Each overlay's pool would call its one worker the first.
    for (const name of ['PERCH_WORKER_ID', 'VITEST_POOL_ID', 'VITEST_WORKER_ID']) {
      process.env[name] = assignment.worker;
    }
    if (this.nodeSide?.forking.packages?.verify() === false) this.channel.queue({ type: 'spent' });
    this.deadlines.isPatient = !assignment.watching;
    if (assignment.update) config.snapshotOptions.updateSnapshot = 'all';
    if (assignment.detailed) {
      config.printConsoleTrace = true;
      this.forward({ type: 'loading' });
    }
    if (assignment.inspect) config.testTimeout = config.hookTimeout = 0;
    this.nodeSide?.begin(assignment, workerMocker(), this.forward);
    if (!this.holdsSnapshots) holdSnapshots(this.holdSnapshot.bind(this));
    this.holdsSnapshots = true;
  }

  private readonly forward = (message: JobMessage): void => {
    this.channel.send({ type: 'forward', message });
  };

  /** In Node the project's own `snapshotEnvironment` still decides what is written, and where. */
  private async holdSnapshot(path: string, text: string | undefined, write: () => Promise<void>) {
    if (this.nodeSide) await this.nodeSide.holdingWritesTo([path], this.forward, write);
    else this.channel.send({ type: 'snapshot', path, text });
  }
}

/** `nodeSide` is the path of that bundle, where the worker is Node's. */
export function withAgent(
  Base: new (config: unknown) => Runner,
  nodeSide: string | undefined,
  importModule: Importer,
): new (config: unknown) => Runner {
  return class extends Base {
    readonly #agent: Agent = new Agent(this, nodeSide, importModule);

    override onCleanupWorkerContext(cleanUp: () => unknown) {
      this.#agent.cleanups.push(cleanUp);
      return super.onCleanupWorkerContext?.(cleanUp);
    }

    override async onBeforeCollect(paths: string[]) {
      await this.#agent.takeFile();
      const { assignment } = this.#agent;
      return super.onBeforeCollect?.(assignment ? [assignment.file] : paths);
    }

    override importFile(file: string, source: string) {
      return this.#agent.assignment && super.importFile(file, source);
    }

    override extendTaskContext(context: { task: Task }) {
      this.#agent.marks.note(context.task);
      return super.extendTaskContext?.(context) ?? context;
    }

    override async onBeforeRunFiles(files: Task[]) {
      await super.onBeforeRunFiles?.(files);
      for (const file of files) await this.#agent.select(file);
    }

    override async onBeforeRunSuite(suite: Task) {
      await super.onBeforeRunSuite?.(suite);
      this.#agent.deadlines.enter(suite);
    }

    override async onBeforeRunTask(test: Task) {
      await super.onBeforeRunTask?.(test);
      this.#agent.enter(test);
    }

    override onTaskFinished(test: Task) {
      this.#agent.deadlines.lift();
      return super.onTaskFinished?.(test);
    }

    override async onAfterRunTask(test: Task) {
      await super.onAfterRunTask?.(test);
      this.#agent.report(test);
    }

    override onAfterRunSuite(suite: Task) {
      this.#agent.deadlines.leave(suite);
      return super.onAfterRunSuite?.(suite);
    }

    override async onAfterRunFiles(files: Task[]) {
      await super.onAfterRunFiles?.(files);
      this.#agent.endFile();
    }
  };
}
