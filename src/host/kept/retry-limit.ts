// Each file of a run would start anew what has failed to start, and wait for the same failure. After
// two alike, the rest get that error without a try.

import { failureOf } from './adapter';

const MOST_TRIES = 2;
/** The files of a run follow each other closely. After this long, someone has asked for a new one. */
const PAUSE_MS = 500;

export class RetryLimit {
  private last?: { error: unknown; summary: string; count: number };
  private usedAtMs = 0;

  constructor(private readonly isWatching: boolean | undefined) {}

  /** Whether another try is allowed now. */
  allows(): boolean {
    const nowMs = performance.now();
    if (this.isWatching && nowMs - this.usedAtMs > PAUSE_MS) this.reset();
    this.usedAtMs = nowMs;
    return (this.last?.count ?? 0) < MOST_TRIES;
  }

  /** Throws the last error unless another try is allowed. */
  check(): void {
    if (!this.allows()) throw this.last?.error;
  }

  /** Errors are alike if their first lines are. */
  failed(error: unknown): void {
    const [summary = ''] = failureOf(error).message.split('\n', 1);
    this.last = { error, summary, count: summary === this.last?.summary ? this.last.count + 1 : 1 };
    this.usedAtMs = performance.now();
  }

  /** After a success, or a change that may have been the cure. */
  reset(): void {
    this.last = undefined;
  }

  async attempt<T>(work: () => Promise<T>): Promise<T> {
    this.check();
    try {
      const result = await work();
      this.reset();
      return result;
    } catch (error) {
      this.failed(error);
      throw error;
    }
  }
}
