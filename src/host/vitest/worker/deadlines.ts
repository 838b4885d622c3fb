// Vitest times out a test that waits, but cannot stop one that spins. So perch is told of each
// limit that Vitest sets, and told again while the event loop turns: its deadline passes only when
// the worker has been blocked for longer than Vitest allows.

import type { Task } from '../api';
import { unfinishedHook } from '../messages';
import { type AdapterChannel, workerState } from './state';

// Taken before any test can fake them.
const { setInterval, clearInterval } = globalThis;

/** Well within perch's grace of a second. */
const HEARTBEAT_MS = 400;

/** Vitest 5's record of a limit. */
interface Deadline {
  startTime: number;
  endTime: number;
  clear(): void;
}

function isConcurrent(task: Task | undefined): boolean {
  return !!task && (task.concurrent === true || isConcurrent(task.suite));
}

function mayOutliveTimeout(task: Task | undefined): boolean {
  return !!task?.retry || !!task?.fails;
}

function onAssignment(runner: object, name: string, notice: (value: unknown) => void): void {
  let held: unknown;
  Object.defineProperty(runner, name, {
    get: () => held,
    set(value: unknown) {
      held = value;
      notice(value);
    },
  });
}

export class Deadlines {
  /** Whether to spare a test that could still pass after Vitest has timed it out. */
  isPatient = false;
  private limit = 0;
  /** The longest limit since concurrent tasks began. They cannot be told apart. */
  private longest = 0;
  private readonly concurrent = new Set<Task>();
  private heartbeat?: ReturnType<typeof setInterval>;

  constructor(
    runner: object,
    private readonly channel: AdapterChannel,
  ) {
    onAssignment(runner, '_currentTaskTimeout', (ms) => {
      this.set(Number(ms ?? 0));
    });
    const seen = new WeakSet<Deadline>();
    onAssignment(runner, '_deadline', (value) => {
      const deadline = value as Deadline | undefined;
      // When a limit ends, the one before it is put back. After a throw it is only cleared.
      if (!deadline || seen.has(deadline)) return;
      seen.add(deadline);
      const clear = deadline.clear.bind(deadline);
      deadline.clear = () => {
        clear();
        this.set(0);
      };
      this.set(Math.round(deadline.endTime - deadline.startTime));
    });
  }

  enter(task: Task): void {
    if (task.mode !== 'run' && task.mode !== 'queued') return;
    if (isConcurrent(task)) this.concurrent.add(task);
    this.limit = 0;
    // A test with a limit is announced when that is set.
    if (task.tasks || !Number.isFinite(task.timeout) || !task.timeout) this.announce();
  }

  /** Code after a timeout has no limit, though Vitest leaves the old one in place. */
  lift(): void {
    if (this.limit > 0) this.set(0);
  }

  leave(task: Task): void {
    if (this.concurrent.delete(task) && this.concurrent.size === 0) this.set(0);
    else this.lift();
  }

  stop(): void {
    clearInterval(this.heartbeat);
    this.heartbeat = undefined;
    this.concurrent.clear();
    this.limit = this.longest = 0;
  }

  private set(limit: number): void {
    this.limit = limit;
    this.announce();
    this.heartbeat ??= setInterval(this.announce.bind(this), HEARTBEAT_MS);
  }

  private timeout(): number {
    // A test that skips itself does not say when it leaves.
    for (const task of this.concurrent) if (task.mode === 'skip') this.concurrent.delete(task);
    if (this.concurrent.size === 0) {
      this.longest = 0;
      return this.limit;
    }
    const tests = [...this.concurrent].filter(({ tasks }) => !tasks);
    const limits = tests.map(({ timeout }) => (timeout && timeout > 0 ? timeout : Infinity));
    this.longest = Math.max(this.longest, this.limit);
    const longest = Math.max(this.longest, workerState().config.hookTimeout, ...limits);
    return Number.isFinite(longest) ? longest : 0;
  }

  private announce(): void {
    const { current } = workerState();
    const hook = unfinishedHook(current?.result);
    const isSpared = this.isPatient && [current, ...this.concurrent].some(mayOutliveTimeout);
    const timeout = isSpared ? 0 : this.timeout();
    this.channel.send({ type: 'begin', id: current?.id ?? '', timeout, hook });
  }
}
