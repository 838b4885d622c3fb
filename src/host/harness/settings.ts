import { LONGEST_TIMER_MS } from './limits';

export type Duration = number | string;

const UNITS: [RegExp, number][] = [
  [/^(|ms|msecs?|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, 3_600_000],
  [/^(d|days?)$/, 86_400_000],
];

function toMilliseconds(duration: Duration): number {
  if (typeof duration !== 'string') return duration;
  const [, amount, unit = ''] = /^(-?[\d.]+) *([a-z]*)$/.exec(duration.toLowerCase()) ?? [];
  return Number(amount) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN);
}

/** What suites, tests and hooks inherit from their suite. Each method reads, or sets and chains. */
export class Settings {
  timeoutMs: number;
  slowMs: number;
  retryLimit: number;

  constructor(inherited?: Settings) {
    this.timeoutMs = inherited?.timeoutMs ?? 2000;
    this.slowMs = inherited?.slowMs ?? 75;
    this.retryLimit = inherited?.retryLimit ?? -1;
  }

  timeout(duration?: Duration): number | this {
    if (duration === undefined) return this.timeoutMs;
    const ms = toMilliseconds(duration);
    this.timeoutMs = ms > 0 && ms < LONGEST_TIMER_MS ? Math.ceil(ms) : 0;
    this.timeoutChanged();
    return this;
  }

  slow(duration?: Duration): number | this {
    if (duration === undefined) return this.slowMs;
    this.slowMs = toMilliseconds(duration);
    return this;
  }

  retries(limit?: number | string): number | this {
    if (limit === undefined) return this.retryLimit;
    this.retryLimit = Number(limit) || 0;
    return this;
  }

  protected timeoutChanged(): void {
    // Only subclasses have anyone to tell.
  }
}
