// The runner's end of the protocol. It is synchronous, so it works inside `require` and inside a
// stack trace's getter, costs nothing while it waits, and never keeps the event loop alive.

import fs from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import type { FromPerch, FromRunner } from '../protocol';
import { LineReader } from '../util/lines';
import { withRealFs } from '../util/real-fs';
import { toPerchLines } from './size-limit';

// Taken now, since tests replace such things.
const { readSync, writeSync } = fs;
const { parse } = JSON;
const exit = process.exit.bind(process);

export interface Transport {
  write(text: string): void;
  readLine(): string;
}

type Incoming<T extends FromPerch['type']> = Extract<FromPerch, { type: T }>;

/** A blocking socket. It has no deadline: the other end owns this process, which ends with it. */
export class Socket implements Transport {
  private readonly chunk = Buffer.allocUnsafeSlow(256 * 1024);
  private readonly decoder = new StringDecoder();
  private readonly reader = new LineReader();
  private unread: string[] = [];

  constructor(private readonly fd: number) {}

  write(text: string): void {
    const bytes = Buffer.from(text);
    for (let sent = 0; sent < bytes.length;) {
      sent += this.transfer(() => writeSync(this.fd, bytes, sent));
    }
  }

  readLine(): string {
    for (;;) {
      const line = this.unread.shift();
      if (line !== undefined) return line;
      const size = this.transfer(() => readSync(this.fd, this.chunk, 0, this.chunk.length, null));
      this.unread = this.reader.push(this.decoder.write(this.chunk.subarray(0, size)));
    }
  }

  private transfer(call: () => number): number {
    for (;;) {
      try {
        return withRealFs(call) || exit(1);
      } catch (error) {
        const { code } = error as NodeJS.ErrnoException;
        // No code means that the call never started, as when the stack is full.
        if (code === undefined) throw error;
        if (code !== 'EINTR') exit(1);
      }
    }
  }
}

export class Channel {
  /** The job that messages belong to, unless they name another. */
  job?: string;
  cancelled = false;
  /** Called when `cancel` is read, which may be in the middle of any request. */
  onCancel?: () => void;
  private queued = '';

  constructor(public transport: Transport) {}

  queue(message: FromRunner, job = this.job): void {
    this.queued += toPerchLines({ ...message, job } as FromRunner);
  }

  send(message: FromRunner, job = this.job): void {
    this.queue(message, job);
    this.flush();
  }

  flush(): void {
    if (!this.queued) return;
    this.transport.write(this.queued);
    this.queued = '';
  }

  /** Waits for a message of one of the given types. */
  receive<T extends FromPerch['type']>(...types: T[]): Incoming<T> {
    for (;;) {
      const message = this.read();
      if (types.includes(message.type as T)) return message as Incoming<T>;
    }
  }

  /** Waits for the answer to `declare`. A cancelled job may get none, and runs no test. */
  receiveSelection(): number[] {
    while (!this.cancelled) {
      const message = this.read();
      if (message.type === 'select') return message.tests;
    }
    return [];
  }

  /** Reads what perch has sent unasked. An empty request makes sure that the read returns. */
  poll(): void {
    if (this.cancelled) return;
    this.send({ type: 'locate', positions: [] });
    this.receive('located');
  }

  private read(): FromPerch {
    const message = parse(this.transport.readLine()) as FromPerch;
    if (message.type === 'cancel') {
      this.cancelled = true;
      this.onCancel?.();
    }
    return message;
  }
}
