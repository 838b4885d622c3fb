// One call of a test's or a hook's function, from its start until it is known how it ended.

import type { Clock } from './platform';
import { type Body, type Runnable, type RunnableListener, Skip } from './runnable';

export class TimeoutError extends Error {
  readonly code = 'ERR_MOCHA_TIMEOUT';
}

export interface AttemptListener {
  /** The function is about to start, or has changed its timeout. */
  deadline(ms: number): void;
  /** Called once, with a truthy value if the function failed. */
  settled(error?: unknown): void;
  /** The function called `done` again after it had settled. */
  misbehaved(error: Error): void;
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as Partial<PromiseLike<unknown>> | null | undefined)?.then === 'function';
}

/** Any thrown value as a truthy one. */
export function asFailure(thrown: unknown): unknown {
  if (thrown) return thrown;
  const shown = thrown === '' ? 'an empty string' : String(thrown);
  return new Error(`Failed with ${shown} in place of an Error.`);
}

export class Attempt implements RunnableListener {
  settled = false;
  private readonly takesDone: boolean;
  private startMs = 0;
  private waiting = false;
  private deaf = false;

  constructor(
    readonly runnable: Runnable,
    private readonly clock: Clock,
    private readonly enforcesTimeout: boolean,
    private readonly listener: AttemptListener,
  ) {
    this.takesDone = Boolean(runnable.fn?.length);
  }

  start(mustBeAsync = false): void {
    const { runnable } = this;
    runnable.ctx.test = runnable.ctx._runnable = runnable;
    runnable.listener = this;
    runnable.timedOut = false;
    this.listener.deadline(this.limitMs);
    this.startMs = this.clock.now();
    try {
      if (typeof runnable.fn !== 'function') {
        throw new TypeError(`The ${runnable.title} was given something other than a function.`);
      }
      if (this.takesDone) this.callWithDone(runnable.fn);
      else this.call(runnable.fn, mustBeAsync);
    } catch (thrown) {
      this.interrupt(asFailure(thrown));
    }
    this.waiting = !this.settled;
    if (this.waiting) this.watch();
  }

  /** Ends the attempt without waiting for the function, and ignores what that does later. */
  interrupt(error?: unknown): void {
    this.deaf = true;
    this.settle(error);
  }

  timeoutChanged(): void {
    this.listener.deadline(this.limitMs);
    if (this.waiting) this.watch();
  }

  skipped(): void {
    if (this.takesDone) this.interrupt();
  }

  private get limitMs(): number {
    return this.enforcesTimeout ? this.runnable.timeoutMs : 0;
  }

  private call(body: Body, mustBeAsync: boolean): void {
    const result = body.call(this.runnable.ctx);
    if (!isThenable(result)) {
      this.settle(
        mustBeAsync
          ? new Error('Under --async-only, a test must take done or return a promise.')
          : undefined,
      );
      return;
    }
    result.then(
      () => {
        this.settle();
      },
      (reason: unknown) => {
        this.settle(asFailure(reason));
      },
    );
  }

  private callWithDone(body: Body): void {
    let returnedPromise = false;
    const done = (error?: unknown): void => {
      if (this.settled) this.calledAgain(error);
      else if (error) this.settle(error);
      else if (returnedPromise) this.settle(overspecified());
      else this.settle();
    };
    returnedPromise = isThenable(body.call(this.runnable.ctx, done));
  }

  private calledAgain(error: unknown): void {
    if (this.deaf) return;
    this.deaf = true;
    const options = error ? { cause: error } : undefined;
    this.listener.misbehaved(new Error('done() called multiple times', options));
  }

  private watch(): void {
    const { limitMs } = this;
    const leftMs = limitMs && Math.max(1, limitMs - (this.clock.now() - this.startMs));
    this.clock.watch(
      leftMs,
      () => {
        this.interrupt(this.timeoutError());
      },
      () => {
        this.interrupt(this.stallError());
      },
    );
  }

  private settle(error?: unknown): void {
    if (this.settled) return;
    this.settled = true;
    if (this.waiting) this.clock.unwatch();
    const { runnable, limitMs } = this;
    runnable.listener = undefined;
    runnable.duration = this.clock.now() - this.startMs;
    const overran = !error && limitMs > 0 && Math.floor(runnable.duration) > limitMs;
    if (error instanceof Skip) this.listener.settled();
    else this.listener.settled(overran ? this.timeoutError() : error);
  }

  private timeoutError(): Error {
    this.runnable.timedOut = true;
    const advice = this.takesDone ? 'Call done()' : 'Finish';
    return new TimeoutError(
      `Timeout of ${String(this.limitMs)}ms exceeded.\n` +
        `${advice} sooner, or allow more time with this.timeout() or --timeout.`,
    );
  }

  private stallError(): Error {
    const what = this.takesDone ? 'done() was never called' : 'its promise is still pending';
    return new Error(`It never settled: ${what}, and nothing is left to run that could end it.`);
  }
}

function overspecified(): Error {
  return new Error(
    'Resolution method is overspecified: the function takes done and also returns a promise.\n' +
      'Use one of the two.',
  );
}
