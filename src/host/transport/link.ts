// JSON lines on a socket, without blocking: a kept runner listens while its jobs run.

import type { Duplex } from 'node:stream';
import { onLines } from '../util/lines';
import { toLine } from './json-line';

function parseObject(line: string): object | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return typeof value === 'object' && value ? value : undefined;
  } catch {
    return undefined;
  }
}

export class Link<Incoming extends object, Outgoing extends object> {
  /** `receive` is given each line that is a JSON object. Other lines are dropped. */
  constructor(
    private readonly socket: Duplex,
    receive: (message: Incoming) => void,
    private readonly encode: (message: Outgoing) => string = toLine,
  ) {
    onLines(socket, (line) => {
      const message = parseObject(line);
      if (message) receive(message as Incoming);
    });
    // 'close' follows, which is all that an owner needs to know.
    socket.on('error', () => undefined);
  }

  /** Messages sent in one turn of the event loop go in one write. */
  send(message: Outgoing): void {
    if (!this.socket.writable) return;
    this.socket.cork();
    this.socket.write(this.encode(message));
    process.nextTick(() => {
      this.socket.uncork();
    });
  }

  /** Settles once all that was sent has been written. */
  drain(): Promise<void> {
    return new Promise((resolve) => {
      this.socket.write('', () => {
        resolve();
      });
    });
  }
}
