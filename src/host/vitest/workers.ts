// Gives each job a worker at once: one that waits, or else a new one.

import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn, setTimeout as delay } from 'node:timers/promises';
import type { Start } from '../protocol';
import type { Specification } from './api';
import type { Created } from './create';
import type { Graph } from './graph';
import type { Installation } from './installation';
import { cannotWait, mayFork, pragmasOf, runsInNode, sharesWorkers } from './policy';
import type { ActiveJob } from './report';
import { placeholderFor } from './scratch';
import { type Plan, WorkerHandle } from './worker-handle';

/** Each costs a process, which with jsdom has well over 100 MiB. */
const MOST_KINDS_AHEAD = 3;
/** With fewer, booting a worker for each is as quick. */
const FILES_PER_PARENT = 1;
/** perch sends the next job of a run well within this time. */
const IDLE_AFTER_MS = 15;
/** How long closing waits for Vitest to notice that a worker was killed. */
const KILLED_PATIENCE_MS = 1000;

/** Files of one kind can use each other's workers. */
interface Kind {
  key: string;
  model: Specification;
  forks: boolean;
}

export class Workers {
  private readonly waiting = new Map<WorkerHandle, string>();
  /** Those that hold modules from before the last change. */
  private readonly outdated = new WeakSet<WorkerHandle>();
  private readonly busy = new Map<WorkerHandle, Promise<void>>();
  private readonly leaving = new Set<Promise<void>>();
  /** The latest first. */
  private recent: Kind[] = [];
  private idleTimer?: NodeJS.Timeout;
  private mayFork = true;
  /** How many files the run has. */
  runSize = 0;
  /** How many test files there are. */
  fileCount = 1;

  constructor(
    private readonly created: Created,
    private readonly installation: Installation,
    private readonly graph: Graph,
    private readonly start: Start,
    private readonly log: (text: string) => void,
  ) {}

  async run(file: Specification, active: ActiveJob): Promise<void> {
    clearTimeout(this.idleTimer);
    const { inspect, update, experiment } = active.job.run;
    // A debugger needs a process to itself.
    const model = inspect && runsInNode(file) ? { ...pick(file), pool: 'forks' } : file;
    const kind = inspect ? undefined : this.kindOf(file, !!active.relay);
    const staysOn = !!kind && !update && !experiment && this.shares(file);
    if (kind?.forks) await this.awaitCancelled(kind);
    const worker =
      (kind && this.take(kind, file)) ??
      (kind && (kind.forks || staysOn) ? this.openFor(kind) : this.open(model));
    const running = worker.run(active, this.start, staysOn);
    this.busy.set(worker, running);
    await running;
    this.busy.delete(worker);
    const isFit = worker.forks || (staysOn && !this.outdated.has(worker));
    if (kind && isFit && !worker.isOver) this.waiting.set(worker, kind.key);
    else if (active.job.killed.aborted)
      this.trackExit(Promise.race([worker.ended, delay(KILLED_PATIENCE_MS)]));
    else this.release(worker);
    if (this.busy.size > 0 || !this.start.watching) return;
    this.idleTimer = setTimeout(this.onIdle.bind(this), IDLE_AFTER_MS);
  }

  /** No worker that has loaded a module of the project gets another file. */
  forgetModules(): void {
    for (const worker of this.busy.keys()) this.outdated.add(worker);
    for (const worker of this.waiting.keys()) if (worker.files.size > 0) this.release(worker);
  }

  async close(): Promise<void> {
    clearTimeout(this.idleTimer);
    for (const worker of this.waiting.keys()) this.release(worker);
    await Promise.all(this.leaving);
  }

  private shares(file: Specification): boolean {
    return sharesWorkers(file, this.created.vitest, this.installation);
  }

  /** There is none for a file whose worker has to be started for it. */
  private kindOf(file: Specification, isReviewed: boolean): Kind | undefined {
    const { fork, watching, jobs = 1 } = this.start;
    // Vitest's own coverage is taken as a worker ends.
    const isMeasured = isReviewed && this.created.vitest.config.coverage.enabled;
    const paysOff = !!watching || this.runSize > FILES_PER_PARENT * jobs;
    const forks =
      !!fork && this.mayFork && paysOff && !isMeasured && mayFork(file, this.installation);
    if (!watching && !forks && !this.shares(file)) return undefined;
    const pragmas = pragmasOf(readFileSync(file.moduleId, 'utf8'));
    const reason = cannotWait(file, pragmas);
    if (reason) {
      this.log(`Workers are not started ahead or used again, since ${reason}.`);
      return undefined;
    }
    const key = [file.project.name, file.pool, pragmas].join('\0');
    const kind = {
      key,
      forks,
      model: { ...pick(file), moduleId: placeholderFor(this.created.scratch, pragmas) },
    };
    const others = this.recent.filter((other) => other.key !== key);
    this.recent = [kind, ...others].slice(0, MOST_KINDS_AHEAD);
    return kind;
  }

  private take(kind: Kind, { moduleId }: Specification): WorkerHandle | undefined {
    for (const [worker, key] of this.waiting) {
      if (key !== kind.key || worker.isOver || worker.files.has(moduleId)) continue;
      this.waiting.delete(worker);
      return worker;
    }
    return undefined;
  }

  /** A parent whose child is tearing down is ready long before a new one would be. */
  private async awaitCancelled({ key }: Kind): Promise<void> {
    const soon = [...this.busy].filter(([worker]) => worker.forks && worker.isCancelled);
    if (soon.length === 0 || [...this.waiting.values()].includes(key)) return;
    await Promise.race(soon.map(([, running]) => running));
    await nextTurn();
  }

  private open(model: Specification, plan: Plan = {}): WorkerHandle {
    return new WorkerHandle(this.created, this.installation, model, this.graph, plan);
  }

  private openFor({ model, forks }: Kind): WorkerHandle {
    if (this.installation.major < 4 && this.shares(model)) {
      return this.open(model, { turns: this.fileCount });
    }
    const { watching = false, packages } = this.start;
    const refused = (text: string): void => {
      this.mayFork = false;
      this.log(text);
    };
    const forking = forks && this.mayFork ? { forks, watching, packages, refused } : undefined;
    return this.open(model, { forking });
  }

  private release(worker: WorkerHandle): void {
    this.waiting.delete(worker);
    this.trackExit(worker.release());
  }

  private trackExit(ended: Promise<void>): void {
    const leaving = ended.finally(() => this.leaving.delete(leaving));
    this.leaving.add(leaving);
  }

  /**
   * Workers are started ahead only now, when booting takes no core from a test. One that fails is
   * not replaced before another job has run, and one that hangs meets the deadline of its job.
   */
  private onIdle(): void {
    const [latest, second = latest] = this.recent;
    // A second worker serves a save that reaches two files, or one that follows at once.
    const wanted = latest && second ? [latest, second, ...this.recent.slice(2)] : [];
    for (const [worker, key] of this.waiting) {
      const isFresh = worker.files.size === 0 && !worker.isOver;
      const index = isFresh ? wanted.findIndex((kind) => kind.key === key) : -1;
      if (index < 0) this.release(worker);
      else wanted.splice(index, 1);
    }
    for (const kind of wanted) this.waiting.set(this.openFor(kind), kind.key);
  }
}

function pick({ project, moduleId, pool }: Specification): Specification {
  return { project, moduleId, pool };
}
