// When perch should kill the worker. Jest times out a test that waits, but not one that computes: that
// passes however long it took. So the deadline only ends a spin, and lies well beyond Jest's own.
// A single run has none, since nothing tells a spin from a long computation.

import type { HookKind } from '../../protocol';
import { ENDLESS_MS } from '../messages';
import type { AdapterChannel } from './channel';

const TIMEOUTS_ALLOWED = 6;
const SHORTEST_MS = 3000;

export class Deadline {
  private step: { n: number; timeout: number; hook?: HookKind } = { n: 0, timeout: 0 };
  private pauses = 0;

  constructor(
    private readonly channel: AdapterChannel,
    private readonly isWatching: boolean,
  ) {}

  /** `timeout` is Jest's, or 0 for none. */
  begin(n: number, timeout: number, hook?: HookKind): void {
    const allowed = Math.max(timeout * TIMEOUTS_ALLOWED, SHORTEST_MS);
    const isLimited = this.isWatching && timeout > 0 && allowed < ENDLESS_MS;
    this.step = { n, hook, timeout: isLimited ? allowed : 0 };
    this.announce();
  }

  /** For the rest of this step, as when it may be blocked on another process. */
  lift(): void {
    if (this.step.timeout > 0) this.begin(this.step.n, 0, this.step.hook);
  }

  /** Stops the clock until the result is called. A compiler's time is not the test's. */
  pause(): () => void {
    if (this.pauses++ === 0 && this.step.timeout > 0) this.announce();
    return () => {
      if (--this.pauses === 0 && this.step.timeout > 0) this.announce();
    };
  }

  private announce(): void {
    this.channel.send({ type: 'begin', ...this.step, ...(this.pauses > 0 && { timeout: 0 }) });
  }
}
