// A worker that runs each file in a copy of itself. To Vitest it is one worker with many files, since
// the parent and its children take turns on the same channel.

import { Forker, refusalText } from '../../fork/forker';
import { PreparedPackages } from '../../packages/prepared';
import type { Forking } from '../messages';

const CANCEL_SIGNAL = 'SIGUSR2';
const IPC_FD = 3;

export class WorkerForking {
  packages?: PreparedPackages;
  private readonly forker = new Forker(IPC_FD, false);
  private trial?: Promise<string | undefined>;

  get isChild(): boolean {
    return this.forker.isChild;
  }

  /** Returns in the child, and later in the parent. Gives a line for the log if there was no fork. */
  async fork(
    { packages }: Forking,
    importModule: (url: string) => Promise<unknown>,
    cancel: () => void,
  ): Promise<string | undefined> {
    let obstacle = await (this.trial ??= this.forker.test());
    if (obstacle === undefined) {
      if (packages) this.packages ??= new PreparedPackages(packages, 'vitest');
      await this.packages?.prepare(importModule);
      obstacle = this.forker.fork();
    }
    if (this.isChild) process.on(CANCEL_SIGNAL, cancel);
    return obstacle && refusalText(obstacle);
  }

  /** Ends a child. What its leftover timers go on to send would reach the channel in pieces. */
  async leave(sayLast: () => Promise<unknown>): Promise<void> {
    const channel = process as unknown as { _send: (...message: unknown[]) => boolean };
    const { _send: send } = channel;
    channel._send = (...message) => {
      channel._send = () => true;
      return send.apply(process, message);
    };
    await sayLast();
    this.forker.finish();
  }
}
