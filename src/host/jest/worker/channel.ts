// The worker's end of its socket. It blocks, so a message is out before a test can spin, and
// nothing that a test left running uses the CPU between jobs.

import { Socket } from '../../transport/channel';
import { toLine } from '../../transport/json-line';
import { type FromWorker, type ToWorker, WORKER_FD } from '../messages';

export class AdapterChannel {
  private readonly socket = new Socket(WORKER_FD);
  private queued: FromWorker[] = [];

  /** A message may still be amended until the next flush. */
  queue(message: FromWorker): void {
    this.queued.push(message);
  }

  send(message: FromWorker): void {
    this.queue(message);
    this.flush();
  }

  flush(): void {
    if (this.queued.length === 0) return;
    const text = this.queued.map(toLine).join('');
    this.queued = [];
    this.socket.write(text);
  }

  receive<T extends ToWorker['type']>(...types: T[]): Extract<ToWorker, { type: T }> {
    this.flush();
    for (;;) {
      const message = JSON.parse(this.socket.readLine()) as ToWorker;
      if (types.includes(message.type as T)) return message as Extract<ToWorker, { type: T }>;
    }
  }
}
