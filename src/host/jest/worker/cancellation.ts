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
