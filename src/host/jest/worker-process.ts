// The adapter's handle on one worker.

import { type ChildProcess, spawn } from 'node:child_process';
import { join } from 'node:path';
import type { Duplex } from 'node:stream';
import type { TestResult } from '@jest/test-result';
import type { SerializableModuleMap } from 'jest-haste-map';
import type { Job } from '../kept/job';
import { Link } from '../transport/link';
import {
  CANCEL_SIGNAL,
  type Condition,
  type Configure,
  type FromWorker,
  type RunFile,
  type ToWorker,
  WORKER_FD,
} from './messages';

/** What a dying worker printed gets this long to arrive. A child of its own may hold the pipes. */
const LAST_OUTPUT_MS = 100;

/** A check takes milliseconds, unless code that a test left running is spinning. */
const CHECK_MS = 2000;

export interface Outcome {
  condition: Condition;
  /** Jest's own, if the file is reviewed and came to an end. */
  result?: TestResult;
}

interface Assignment {
  job: Job;
  end: (outcome: Outcome) => void;
  result?: TestResult;
  hasFailed?: boolean;
}

export class WorkerProcess {
  /** The variables that it was started with. */
  readonly environment = JSON.stringify(process.env);
  /** How it ended, once it has. */
  ending?: string;
  /** The run of which it has served files since its last check, if any. */
  usedIn?: number;
  /** Settles when its last check has ended. */
  checked = Promise.resolve();
  readonly changes = new Set<string>();
  private readonly child: ChildProcess;
  private readonly link: Link<FromWorker, ToWorker>;
  private configured?: Promise<void>;
  private onConfigured?: () => void;
  private onChecked?: (leftover?: string) => void;
  private moduleMaps?: SerializableModuleMap[];
  private assignment?: Assignment;

  constructor(private readonly log: (text: string) => void) {
    const args = [...process.execArgv, join(__dirname, 'jest-worker.cjs')];
    this.child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe', 'pipe'] });
    this.link = new Link(this.child.stdio[WORKER_FD] as Duplex, this.receive.bind(this));
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.setEncoding('utf8').on('data', this.print.bind(this));
    }
    this.child.on('error', (error) => {
      this.lose(`could not be started: ${error.message}`);
    });
    this.child.on('exit', (code, signal) => {
      this.ending = signal ? `was ended by ${signal}` : `exited with code ${String(code)}`;
      const lose = this.lose.bind(this, this.ending);
      this.child.on('close', lose);
      setTimeout(lose, LAST_OUTPUT_MS);
    });
  }

  /** Settles when it has loaded the transformers and environments, or has ended. */
  configure(message: Configure): Promise<void> {
    return (this.configured ??= new Promise((resolve) => {
      this.onConfigured = resolve;
      if (this.ending) resolve();
      else this.link.send(message);
    }));
  }

  /** Runs one file. A worker that dies meanwhile fails the job, and is `spent`. */
  async run(job: Job, request: Omit<RunFile, 'changes'>): Promise<Outcome> {
    const moduleMaps = request.moduleMaps === this.moduleMaps ? undefined : request.moduleMaps;
    this.moduleMaps = request.moduleMaps;
    this.link.send({ ...request, moduleMaps, changes: [...this.changes] });
    this.changes.clear();
    const cancel = (): void => void this.child.kill(CANCEL_SIGNAL);
    const kill = (): void => {
      this.kill();
      this.release('spent');
    };
    job.cancelled.addEventListener('abort', cancel);
    job.killed.addEventListener('abort', kill);
    try {
      return await new Promise((end) => {
        this.assignment = { job, end };
        if (this.ending) this.lose(this.ending);
      });
    } finally {
      job.cancelled.removeEventListener('abort', cancel);
      job.killed.removeEventListener('abort', kill);
    }
  }

  /** Ends it, unless it shows that the tests have left nothing in it. */
  check(): void {
    if (this.ending) return;
    this.usedIn = undefined;
    this.link.send({ type: 'check' });
    this.checked = new Promise((resolve) => {
      const timer = setTimeout(() => this.onChecked?.('left code running'), CHECK_MS);
      this.onChecked = (leftover) => {
        clearTimeout(timer);
        this.onChecked = undefined;
        if (leftover) {
          this.log(`A worker of Jest is replaced, since a test ${leftover}.`);
          this.ending ??= 'was replaced';
          this.kill();
        }
        resolve();
      };
    });
  }

  kill(): void {
    this.child.kill('SIGKILL');
  }

  private receive(message: FromWorker): void {
    const { assignment } = this;
    if (message.type === 'configured') this.onConfigured?.();
    else if (message.type === 'checked') this.onChecked?.(message.leftover);
    else if (message.type === 'end') this.release(message.condition);
    else if (message.type === 'poll') {
      this.link.send({ type: 'polled', cancelled: assignment?.job.cancelled.aborted ?? false });
    } else if (message.type === 'ask') {
      void assignment?.job.declare(message.nodes).then((tests = []) => {
        this.link.send({ type: 'selected', tests });
      });
    } else if (message.type === 'declare') {
      void assignment?.job.declare(message.nodes);
    } else if (message.type === 'tested') {
      if (assignment) assignment.result = message.result;
    } else if (assignment) {
      assignment.hasFailed ||= message.type === 'error';
      assignment.job.send(message);
    } else if ('text' in message) this.log(message.text);
  }

  private print(text: string): void {
    this.receive({ type: 'output', text });
  }

  private lose(ending: string): void {
    this.ending = ending;
    this.onConfigured?.();
    this.onChecked?.();
    if (this.assignment && !this.assignment.hasFailed) {
      const error = { message: `Jest's process ${ending} before the file was done.` };
      this.assignment.job.send({ type: 'error', n: 0, title: 'process ended', error });
    }
    this.release('spent');
  }

  private release(condition: Condition): void {
    this.assignment?.end({ condition, result: this.assignment.result });
    this.assignment = undefined;
  }
}
