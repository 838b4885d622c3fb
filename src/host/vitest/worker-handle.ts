// The adapter's handle on one worker, which has an overlay of Vitest to itself. The worker boots,
// sets up its environment and then asks which file to run, so it can be started ahead.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { projectVariables } from '../inputs/variables';
import type { Start } from '../protocol';
import { snapshotMessage } from '../snapshots/message';
import type { ConsoleLog, Reporter, Specification, Task, Vitest } from './api';
import type { Created } from './create';
import type { Graph } from './graph';
import type { Installation } from './installation';
import { WorkerInputs } from './job-inputs';
import type { Assignment, Batch, Forking, Next } from './messages';
import { type Listener, overlayProject, overlayVitest } from './overlay';
import { runsInNode } from './policy';
import type { ActiveJob } from './report';
import { runnerModule } from './scratch';

/** Vitest 3 fails a call that has had no answer for a minute. */
const LONGEST_CALL_MS = 45_000;

/** How a worker comes by more than one file. Those of Vitest 4 and 5 can also just stay on. */
export interface Plan {
  forking?: Forking & { refused(text: string): void };
  /**
   * Vitest 3 sets the environment up anew for each file that shares a worker. So its pool gets a
   * queue of this many turns, and the worker asks in each for the file that it stands for.
   */
  turns?: number;
}

export class WorkerHandle implements Listener {
  /** Settles when the worker has gone. */
  readonly ended: Promise<void>;
  /** The files that it has been given. */
  readonly files = new Set<string>();
  isOver = false;
  private readonly overlay: Vitest;
  private readonly sharedInputs = new WorkerInputs();
  private readonly turns: number;
  private forking: Plan['forking'];
  private active?: ActiveJob;
  private hasStarted = false;
  private isReleased = false;
  private readonly fetches = new Set<Promise<unknown>>();
  private pid?: number;
  /** The answer that the agent will get when it next asks, or its question if it has asked. */
  private pending?: Next;
  private answer?: (next: Next) => void;
  private onFileEnd?: () => void;

  /** `model` has the project, the pool and a file whose pragmas choose the environment. */
  constructor(
    private readonly created: Created,
    private readonly installation: Installation,
    private readonly model: Specification,
    graph: Graph,
    { forking, turns = 1 }: Plan,
  ) {
    this.forking = forking;
    this.turns = turns;
    this.overlay = overlayVitest(created.vitest, installation.major, this, turns > 1);
    const drive = this.drive.bind(this);
    this.ended = runsInNode(model) ? drive() : graph.startingPool(drive, () => !this.hasStarted);
  }

  /** Whether each file leaves it as it was. */
  get forks(): boolean {
    return this.forking !== undefined;
  }

  get isCancelled(): boolean {
    return this.active?.job.cancelled.aborted ?? false;
  }

  get relay(): Reporter | undefined {
    return this.active?.relay;
  }

  /** With `staysOn`, the worker then waits for another file. */
  async run(active: ActiveJob, start: Start, staysOn: boolean): Promise<void> {
    const { job, report, inputs } = active;
    const done = new AbortController();
    this.active = active;
    if (!this.forks) this.files.add(job.run.file);
    job.cancelled.addEventListener('abort', this.cancel.bind(this), done);
    await new Promise<void>((resolve) => {
      this.onFileEnd = resolve;
      job.killed.addEventListener('abort', () => void this.kill().then(resolve), done);
      this.tell(this.assignmentOf(active, start, staysOn));
    });
    done.abort();
    this.active = undefined;
    if (staysOn) inputs.share(this.sharedInputs);
    if (!runsInNode(this.model)) job.send({ type: 'effect', kind: 'pool' });
    const { state } = this.overlay;
    report.conclude(state.getFiles([job.run.file]), state.getUnhandledErrors());
    state.clearErrors();
    if (this.forks) state.filesMap.delete(job.run.file);
  }

  /** Lets a worker that has no file tear down and exit. */
  release(): Promise<void> {
    this.isReleased = true;
    this.dropTurns();
    this.tell('stop');
    return this.ended;
  }

  onBatch({ notices, question }: Batch): unknown {
    for (const notice of notices) {
      if (notice.type === 'forward') this.active?.inputs.forward(notice.message);
      else if (notice.type === 'begin') this.active?.report.begin(notice);
      else if (notice.type === 'result') this.active?.report.result(notice);
      else if (notice.type === 'spent') this.isOver = true;
      else if (notice.type === 'unforked') this.giveUpForking(notice.text);
      else this.active?.job.send(snapshotMessage(notice.path, notice.text));
    }
    if (question?.type === 'next' && this.isReplacement(question)) {
      this.dropTurns();
      return 'stop';
    }
    if (question?.type === 'next')
      return this.forking && !question.isChild
        ? this.nextForParent(this.forking, question.pid)
        : this.next(question.pid);
    if (question?.type === 'leave') return Promise.allSettled(this.fetches).then(() => nextTurn());
    if (!question) return undefined;
    // Cloudflare's pool turns an answer that is an array into a plain object.
    return this.active?.report.declare(question.file).then((ids) => ({ ids })) ?? { ids: [] };
  }

  onSnapshotPath(path: string): void {
    // In Node the agent sees the file being read.
    if (!runsInNode(this.model)) this.active?.inputs.read(path);
  }

  onRawOutput(text: string): void {
    this.active?.job.send({ type: 'output', text });
  }

  onFetch(url: string, outcome: Promise<unknown>): void {
    const settled = (): boolean => this.fetches.delete(outcome);
    this.fetches.add(outcome);
    outcome.then(settled, settled);
    this.active?.inputs.fetched(url, outcome);
  }

  onUserConsoleLog(log: ConsoleLog): void {
    this.active?.report.log(log, this.overlay);
  }

  onTestCaseResult({ task }: { task: Task }): void {
    this.active?.report.result(task);
  }

  private async drive(): Promise<void> {
    const { project, moduleId, pool } = this.model;
    try {
      const runner = runnerModule(
        this.created.scratch,
        this.installation,
        project.config.runner,
        runsInNode(this.model),
      );
      const own = overlayProject(
        project,
        this.overlay,
        runner,
        this,
        this.forking?.packages ? ['--expose-internals'] : [],
      );
      const turn = (): Specification => own.createSpecification(moduleId, undefined, pool);
      await this.overlay.runTestSpecifications(Array.from({ length: this.turns }, turn));
      this.isOver = true;
      await this.overlay.pool?.close?.();
    } catch (error) {
      // A failure before the first pause comes before the worker has been given its job.
      await Promise.resolve();
      this.active?.report.fail('runner error', error);
    }
    this.isOver = true;
    this.onFileEnd?.();
  }

  private assignmentOf({ job: { run } }: ActiveJob, start: Start, staysOn: boolean): Assignment {
    return {
      file: run.file,
      root: start.root,
      watching: start.watching === true,
      worker: String(run.worker ?? 1),
      update: run.update === true,
      inspect: run.inspect === true,
      // V8 tells of a function once, so in a shared worker only for its first file.
      functions: run.functions === true && !staysOn,
      background: run.background === true && !staysOn,
      detailed: run.detailed === true,
      experiment: run.experiment && { ...run.experiment, retries: run.retries ?? 0 },
      variables: projectVariables().namesIf(run.variables),
      staysOn,
      scratch: this.created.scratch.path,
      trace: run.tracer,
    };
  }

  private tell(next: Next): void {
    const { answer } = this;
    this.answer = undefined;
    if (answer) answer(next);
    else this.pending = next;
  }

  private giveUpForking(text: string): void {
    this.forking?.refused(text);
    this.forking = undefined;
  }

  /** Its last child has gone. */
  private nextForParent({ forks, watching, packages }: Forking, pid: number | undefined): Next {
    this.hasStarted = true;
    this.pid = pid;
    if (this.pending === undefined || this.pending === 'stop') this.onFileEnd?.();
    if (this.pending === 'stop' && !this.isReleased) this.pending = undefined;
    return this.isReleased ? 'stop' : { forks, watching, packages };
  }

  private next(pid: number | undefined): Next | Promise<Next> {
    const { pending, hasStarted } = this;
    this.hasStarted = true;
    this.pid = pid;
    this.pending = undefined;
    if (pending) return pending;
    if (this.isReleased) return 'stop';
    if (!hasStarted) return 'wait';
    if (!this.forks) this.onFileEnd?.();
    return new Promise((resolve) => {
      this.answer = resolve;
      if (this.installation.major >= 4) return;
      setTimeout(() => {
        if (this.answer === resolve) this.tell('wait');
      }, LONGEST_CALL_MS).unref();
    });
  }

  private cancel(): void {
    this.isOver ||= !this.forks;
    if (this.pending) this.pending = 'stop';
    else if (this.forks) this.signal('SIGUSR2');
    else this.interrupt();
  }

  /** If the worker dies in its turn, the pool starts another, and tells of it only at the end. */
  private isReplacement({ isUsed }: { isUsed?: boolean }): boolean {
    return this.turns > 1 && !!this.active && !this.pending && !isUsed;
  }

  private dropTurns(): void {
    if (this.turns === 1) return;
    this.isOver = this.isReleased = true;
    this.interrupt();
  }

  private interrupt(): void {
    this.overlay.cancelCurrentRun('keyboard-input').catch(() => undefined);
  }

  private signal(name: string): void {
    try {
      if (this.pid !== undefined) process.kill(this.pid, name);
    } catch {
      // It has just ended.
    }
  }

  private async kill(): Promise<void> {
    this.isOver = true;
    if (this.pid !== undefined && this.pid !== process.pid) {
      this.dropTurns();
      // The pool notices by itself.
      this.signal('SIGKILL');
      return;
    }
    // Closing a pool that is being cancelled stops its workers by force.
    this.interrupt();
    await this.overlay.pool?.close?.().catch(() => undefined);
  }
}
