import { LATE_ERROR_MS } from '../../harness/limits';
import type { Clock } from '../../harness/platform';

type Timer = ReturnType<typeof globalThis.setTimeout>;

// Taken now, since tests fake them.
const setTimeout = globalThis.setTimeout.bind(globalThis);
const setInterval = globalThis.setInterval.bind(globalThis);
const clearTimeout = globalThis.clearTimeout.bind(globalThis);
const now = performance.now.bind(performance);

export class SandboxClock implements Clock {
  readonly now = now;
  private timer?: Timer;
  /** When each of the tests' timeouts is due. */
  private readonly dueMs = new Map<unknown, number>();
  private readonly intervals = new Set<unknown>();

  constructor(readonly defer: Clock['defer'] = (callback) => void setTimeout(callback)) {
    const start = (...parameters: Parameters<typeof setTimeout>): Timer => {
      const timer = setTimeout(...parameters);
      this.dueMs.set(timer, now() + (Number(parameters[1]) || 0));
      return timer;
    };
    const repeat = (...parameters: Parameters<typeof setInterval>): Timer => {
      const timer = setInterval(...parameters);
      this.intervals.add(timer);
      return timer;
    };
    const clear = (timer: Timer): void => {
      this.dueMs.delete(timer);
      this.intervals.delete(timer);
      clearTimeout(timer);
    };
    Object.assign(globalThis, {
      setTimeout: start,
      clearTimeout: clear,
      setInterval: repeat,
      clearInterval: clear,
    });
  }

  watch(ms: number, expired: () => void): void {
    this.unwatch();
    if (ms) this.timer = setTimeout(expired, ms);
  }

  unwatch(): void {
    if (this.timer !== undefined) clearTimeout(this.timer);
    this.timer = undefined;
  }

  /** Settles when the timers that are due soon have fired, and those that they set. */
  async linger(): Promise<void> {
    const endMs = now() + LATE_ERROR_MS;
    while (this.dueMs.size + this.intervals.size > 0 && now() < endMs) {
      let lastMs = this.intervals.size > 0 ? endMs : now();
      for (const dueMs of this.dueMs.values()) if (dueMs < endMs) lastMs = Math.max(lastMs, dueMs);
      this.dueMs.clear();
      await new Promise((resolve) => setTimeout(resolve, lastMs - now() + 1));
    }
    await new Promise<void>((resolve) => {
      this.defer(resolve);
    });
  }
}
