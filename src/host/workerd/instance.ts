// One workerd process. It has one thread, so it takes one file at a time: an endless loop then
// holds up no other file, and killing it loses none.

import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type ClientRequest, type IncomingMessage, request } from 'node:http';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Refusal, type Session } from '../kept/adapter';
import { within } from '../kept/deadline';
import type { RetryLimit } from '../kept/retry-limit';
import { onLines } from '../util/lines';
import { Scratch } from '../util/scratch';
import { startFiles } from './code';
import { type ToIsolate, TOKEN_HEADER, type WorkerCode } from './messages';

/** How much of its standard error explains why it ended. */
const LAST_OUTPUT_LENGTH = 2000;
const START_S = 30;

export interface Isolate {
  tell(message: ToIsolate): void;
  /** Ends its request, and with that its timers. */
  close(): void;
  /** Settles after `close`. Rejects if it cannot start, or workerd ends. */
  closed: Promise<void>;
}

export class Instance {
  /** Is given each line of its standard output. */
  onLine?: (line: string) => void;
  isAlive = true;
  private readonly token = randomUUID();
  private readonly child: ChildProcess;
  private readonly port: Promise<number>;
  /** Rejects when the process has ended. */
  private readonly lost: Promise<never>;
  private lastOutput = '';

  constructor(binary: string, session: Session, starts: RetryLimit) {
    const { path: dir, remove } = new Scratch(session.start.cacheDir);
    for (const [name, code] of Object.entries(startFiles())) writeFileSync(join(dir, name), code);
    const args = ['serve', '--experimental', '--control-fd=3', join(dir, 'config.capnp')];
    const child = (this.child = spawn(binary, args, {
      env: { ...process.env, PERCH_TOKEN: this.token },
      stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    }));
    const [, output, errors, control] = child.stdio as unknown as [
      null,
      Readable,
      Readable,
      Readable,
    ];
    onLines(output, (line) => this.onLine?.(line));
    onLines(errors, (line) => {
      this.lastOutput = `${this.lastOutput}${line}\n`.slice(-LAST_OUTPUT_LENGTH);
      session.log(`workerd: ${line}`);
    });
    this.lost = this.watch();
    const listening = new Promise<string>((resolve) => {
      onLines(control, resolve);
    });
    this.port = within(START_S, 'workerd did not start', Promise.race([listening, this.lost]))
      .then((line) => (JSON.parse(line) as { port: number }).port)
      .finally(remove);
    this.port.then(starts.reset.bind(starts), (error: unknown) => {
      if (!child.killed) starts.failed(error);
      void this.kill();
    });
  }

  /** Makes a fresh isolate, and starts its one request. From here on the job's deadlines hold. */
  async open(code: WorkerCode): Promise<Isolate> {
    const port = await this.port;
    await this.answerTo(this.request(port, 'PUT').end(JSON.stringify(code)));
    const inbox = this.request(port, 'POST');
    return {
      tell: (message) => {
        if (!inbox.writableEnded) inbox.write(`${JSON.stringify(message)}\n`);
      },
      close: () => inbox.end(),
      closed: this.answerTo(inbox),
    };
  }

  /** Settles when it has ended, and its folder is gone. */
  async kill(): Promise<void> {
    this.isAlive = false;
    this.child.kill('SIGKILL');
    await Promise.allSettled([this.lost, this.port]);
  }

  private async watch(): Promise<never> {
    const how = await once(this.child, 'close').then(
      ([code, signal]) => `ended with ${String(signal ?? `status ${String(code)}`)}`,
      (error: unknown) => `could not be started: ${(error as Error).message}`,
    );
    this.isAlive = false;
    throw new Refusal(
      `workerd ${how}.\nThe next run starts a new one. If this repeats, update the package workerd.\n` +
        this.lastOutput,
    );
  }

  private request(port: number, method: string): ClientRequest {
    const headers = { [TOKEN_HEADER]: this.token };
    return request({ host: '127.0.0.1', port, method, headers, agent: false });
  }

  private async answerTo(sent: ClientRequest): Promise<void> {
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      // The end of the process says more than a broken connection does.
      sent.on('response', resolve).on('error', () => {
        void this.kill();
        this.lost.catch(reject);
      });
    });
    const body = await text(response);
    if (response.statusCode !== 200) throw new Refusal(`workerd could not run the file.\n${body}`);
  }
}
