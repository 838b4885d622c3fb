// Ends a cancelled job early, also in the middle of a test that waits.

import { types } from 'node:util';
import type { Circus } from '@jest/types';
import type { AdapterChannel } from './channel';

/** Asking takes a round trip, which is too slow to make before each of a thousand quick tests. */
const POLL_EVERY_MS = 20;
/** A test gets this long to end by itself, which keeps the worker fit for the next job. */
const PATIENCE_MS = 150;

const { setTimeout } = globalThis;
const now = performance.now.bind(performance);

/** Whether perch has cancelled the job. */
export class Cancellation {
  isCancelled = false;
  /** Set if a test was left running so that the teardown could start. */
  hasAbandoned = false;
  private polledAt = now();
  private readonly pending = new Set<(error: Error) => void>();

  constructor(private readonly channel: AdapterChannel) {}

  poll(): void {
    if (this.isCancelled) return;
    this.channel.queue({ type: 'poll' });
    this.isCancelled = this.channel.receive('polled').cancelled;
    this.polledAt = now();
    if (this.isCancelled) setTimeout(this.abandon.bind(this), PATIENCE_MS).unref();
  }

  /** Tests that never wait give the signal no chance to arrive. */
  pollIfDue(): void {
    if (now() - this.polledAt >= POLL_EVERY_MS) this.poll();
  }

  /** `giveUp` is called if the job is cancelled, unless the result is called first. */
  whileWaiting(giveUp: (error: Error) => void): () => void {
    this.pending.add(giveUp);
    return () => this.pending.delete(giveUp);
  }

  private abandon(): void {
    this.hasAbandoned = this.pending.size > 0;
    for (const giveUp of this.pending) giveUp(new Error('The test was cancelled.'));
  }
}

type Body = (this: unknown, ...parameters: unknown[]) => unknown;
type Around = (call: () => unknown) => unknown;

function awaiting(body: Body, around: Around, cancellation: Cancellation): Body {
  return function () {
    const result = around(() => body.call(this));
    if (!types.isPromise(result)) return result;
    return new Promise((resolve, reject) => {
      const ended = cancellation.whileWaiting(reject);
      result.then(resolve, reject).finally(ended);
    });
  };
}

function callingBack(body: Body, around: Around, cancellation: Cancellation): Body {
  return function (done) {
    // In Jest 29 a concurrent test gets no callback.
    if (typeof done !== 'function') return around(() => body.call(this));
    const ended = cancellation.whileWaiting(done as Body);
    const apply = (target: Body, self: unknown, parameters: unknown[]): unknown => {
      ended();
      return Reflect.apply(target, self, parameters);
    };
    return around(() => body.call(this, new Proxy(done as Body, { apply })));
  };
}

/** Wraps a test's function, so that a cancelled job need not wait for it. */
export function wrapBody(test: Circus.TestEntry, around: Around, cancellation: Cancellation): void {
  const body = test.fn as Body;
  if (types.isGeneratorFunction(body)) return;
  // Jest tells the two kinds apart by their number of parameters.
  const wrap = body.length > 0 ? callingBack : awaiting;
  test.fn = wrap(body, around, cancellation) as Circus.TestFn;
}
