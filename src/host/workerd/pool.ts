// The workerd processes that wait for a file.

import type { Session } from '../kept/adapter';
import { RetryLimit } from '../kept/retry-limit';
import { Instance } from './instance';

export class Pool {
  readonly starts: RetryLimit;
  private readonly all = new Set<Instance>();
  private waiting: Instance[] = [];

  constructor(
    private readonly binary: string,
    private readonly session: Session,
  ) {
    this.starts = new RetryLimit(session.start.watching);
  }

  take(): Instance {
    this.waiting = this.waiting.filter(({ isAlive }) => isAlive);
    if (this.waiting.length === 0) this.starts.check();
    return this.waiting.pop() ?? this.start();
  }

  /** `isSound` says that its isolate closed in good order. */
  release(instance: Instance, isSound: boolean): void {
    const { jobs = 1, watching } = this.session.start;
    instance.onLine = undefined;
    if (isSound && this.waiting.length < jobs) {
      this.waiting.push(instance);
      return;
    }
    void instance.kill().then(() => this.all.delete(instance));
    if (watching && this.waiting.length === 0 && this.starts.allows())
      this.waiting.push(this.start());
  }

  async stop(): Promise<void> {
    await Promise.all([...this.all].map((instance) => instance.kill()));
  }

  private start(): Instance {
    const instance = new Instance(this.binary, this.session, this.starts);
    this.all.add(instance);
    return instance;
  }
}
