// The workers. They are kept between jobs, since a warm one runs a file ten times as fast.

import { Refusal, type Session } from '../kept/adapter';
import type { Job } from '../kept/job';
import { RetryLimit } from '../kept/retry-limit';
import type { Condition, Configure } from './messages';
import { WorkerProcess } from './worker-process';

/** With no job for this long, the run is over. */
const QUIET_MS = 250;
/** After this long, the workers of a wide run give their memory back. */
const RESTING_MS = 60_000;
const KEPT_AT_REST = 2;

export class Pool {
  /** The most recently used, and so the warmest, is last. */
  private idle: WorkerProcess[] = [];
  private readonly busy = new Set<WorkerProcess>();
  /** Busy workers that get no further job. */
  private readonly outdated = new WeakSet<WorkerProcess>();
  private readonly starts: RetryLimit;
  private configuration?: Configure;
  /** Moves on as each run ends. */
  private run = 0;
  private timer?: NodeJS.Timeout;

  /** One worker boots while the adapter reads the config. */
  constructor(private readonly session: Session) {
    this.starts = new RetryLimit(session.start.watching);
    this.idle.push(this.start());
    process.on('exit', () => {
      this.close();
    });
  }

  /** To be called whenever the config or a global setup may have set variables. */
  configure(configuration: Configure): void {
    this.configuration = configuration;
    const environment = JSON.stringify(process.env);
    this.discard((worker) => worker.environment !== environment);
  }

  /** A worker that is ready, unless the job is cancelled first or misses perch's first deadline. */
  async take({ cancelled: signal, killed }: Job): Promise<WorkerProcess | undefined> {
    // A check is long over by now, unless this run has followed the last without a pause.
    for (let last; last !== this.idle.at(-1)?.checked;) {
      await (last = this.idle.at(-1)?.checked);
      this.discard((worker) => !!worker.ending);
    }
    clearTimeout(this.timer);
    if (this.idle.length === 0) this.starts.check();
    const worker = this.idle.pop() ?? this.start();
    const { run } = this;
    this.busy.add(worker);
    await new Promise((resolve) => {
      signal.addEventListener('abort', resolve);
      void this.prepare(worker)?.then(resolve);
      if (signal.aborted) resolve(undefined);
    });
    if (signal.aborted) {
      // One that is stuck would be the first choice for the next job too.
      this.give(worker, killed.aborted ? 'spent' : 'fit');
      return undefined;
    }
    worker.usedIn ??= run;
    if (!worker.ending) this.starts.reset();
    else this.starts.failed(new Refusal(`Jest's process ${worker.ending} as it started.`));
    return worker;
  }

  give(worker: WorkerProcess, condition: Condition): void {
    this.busy.delete(worker);
    if (condition !== 'fit' || this.outdated.has(worker)) worker.kill();
    else this.idle.push(worker);
    this.checkUsed();
    this.settleSoon();
  }

  changed(paths: string[]): void {
    this.starts.reset();
    for (const worker of [...this.idle, ...this.busy]) {
      for (const path of paths) worker.changes.add(path);
    }
  }

  /**
   * The files of one run may see what others left in a worker, as in Jest. Those of the next may
   * not, so each worker is checked as soon as it is idle. Settles when the idle ones have been.
   */
  async endRun(): Promise<void> {
    this.run++;
    if (!this.session.start.watching) this.discard((worker) => worker.usedIn !== undefined);
    this.checkUsed();
    await Promise.all(this.idle.map(({ checked }) => checked));
  }

  replaceAll(): void {
    this.discard(() => true);
    for (const worker of this.busy) this.outdated.add(worker);
  }

  close(): void {
    clearTimeout(this.timer);
    for (const worker of [...this.idle, ...this.busy]) worker.kill();
  }

  private checkUsed(): void {
    for (const worker of this.idle) {
      if (worker.usedIn === undefined || worker.usedIn === this.run) continue;
      worker.check();
      void worker.checked.then(this.settleSoon.bind(this));
    }
  }

  private settleSoon(): void {
    clearTimeout(this.timer);
    if (this.busy.size === 0) this.timer = setTimeout(this.settle.bind(this), QUIET_MS);
  }

  private settle(): void {
    this.discard((worker) => !!worker.ending);
    if (this.idle.length === 0 && this.session.start.watching && this.starts.allows()) {
      const spare = this.start();
      this.idle.push(spare);
      void this.prepare(spare);
    }
    this.timer = setTimeout(() => {
      this.discard((_worker, index) => index < this.idle.length - KEPT_AT_REST);
    }, RESTING_MS);
  }

  private start(): WorkerProcess {
    return new WorkerProcess(this.session.log.bind(this.session));
  }

  private prepare(worker: WorkerProcess): Promise<void> | undefined {
    return this.configuration && worker.configure(this.configuration);
  }

  private discard(isUnwanted: (worker: WorkerProcess, index: number) => boolean): void {
    const unwanted = this.idle.filter(isUnwanted);
    for (const worker of unwanted) worker.kill();
    this.idle = this.idle.filter((worker) => !unwanted.includes(worker));
  }
}
