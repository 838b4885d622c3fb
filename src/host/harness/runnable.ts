// What tests and hooks share: the properties that Mocha shows through `this.test`, and their `this`.

import { type Duration, Settings } from './settings';

export type Body = (this: Context, done?: (error?: unknown) => void) => unknown;

export interface SourcePosition {
  line: number;
  column: number;
}

/** Thrown by `this.skip()` to leave the function that called it. */
export class Skip extends Error {}

/** Hears what the running function asks for. */
export interface RunnableListener {
  timeoutChanged(): void;
  skipped(): void;
}

/** What a test or a hook takes from its suite. */
interface Owner extends Settings {
  readonly ctx: Context;
  readonly file: string | undefined;
  isPending(): boolean;
  titlePath(): string[];
}

export class Runnable<Parent extends Owner = Owner> extends Settings {
  readonly ctx: Context;
  readonly file: string | undefined;
  pending = false;
  timedOut = false;
  retry = 0;
  state?: 'passed' | 'failed' | 'pending';
  duration?: number;
  err?: unknown;
  listener?: RunnableListener;
  allowedGlobals?: string[];

  constructor(
    readonly parent: Parent,
    public title: string,
    public fn: Body | undefined,
  ) {
    super(parent);
    this.ctx = parent.ctx;
    this.file = parent.file;
  }

  get body(): string {
    return this.fn?.toString() ?? '';
  }

  skip(): never {
    this.pending = true;
    this.listener?.skipped();
    throw new Skip('this.skip() was called');
  }

  isPending(): boolean {
    return this.pending || this.parent.isPending();
  }

  /** Names globals that it may leak. */
  globals(names: string[]): void {
    this.allowedGlobals = names;
  }

  isFailed(): boolean {
    return this.state === 'failed';
  }

  isPassed(): boolean {
    return this.state === 'passed';
  }

  currentRetry(): number {
    return this.retry;
  }

  titlePath(): string[] {
    return [...this.parent.titlePath(), this.title];
  }

  fullTitle(): string {
    return this.titlePath().join(' ');
  }

  protected override timeoutChanged(): void {
    this.listener?.timeoutChanged();
  }
}

/** The `this` of tests and hooks. A suite's context inherits from that of its parent. */
export class Context {
  declare test: Runnable;
  declare currentTest?: Runnable;
  // Suites store values of their own under `test`, so the methods go by Mocha's private name.
  declare _runnable: Runnable;

  runnable(): Runnable {
    return this._runnable;
  }

  timeout(duration?: Duration): number | this {
    return chain(this, this._runnable.timeout(duration));
  }

  slow(duration?: Duration): number | this {
    return chain(this, this._runnable.slow(duration));
  }

  retries(limit?: number): number | this {
    return chain(this, this._runnable.retries(limit));
  }

  skip(): never {
    return this._runnable.skip();
  }
}

function chain<T>(context: T, answer: number | Runnable): number | T {
  return typeof answer === 'number' ? answer : context;
}
