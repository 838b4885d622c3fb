// The part of a job on the harness that is the same on every target.

import type { Failure, Run } from '../protocol';
import { asFailure } from './attempt';
import { Builder, type Entry } from './builder';
import { GlobalSetup } from './global-setup';
import { addRootHooks, createInterfaces } from './interfaces';
import type { Clock, MessageSink, Platform } from './platform';
import { Skip, type SourcePosition } from './runnable';
import { Runner, type RunOptions, type Uncaught } from './runner';
import { Suite } from './suite';
import { Waiter } from './waiter';

type JobOptions = RunOptions & Pick<Run, 'file' | 'timeout' | 'retries' | 'forbidOnly' | 'ui'>;

export abstract class HarnessJob<OwnClock extends Clock = Clock> implements Platform {
  protected readonly root = new Suite();
  protected readonly globalSetup = new GlobalSetup();
  protected readonly waiter: Waiter;
  protected readonly builder: Builder;
  private runner?: Runner;

  constructor(
    readonly clock: OwnClock,
    private readonly options: JobOptions,
  ) {
    this.waiter = new Waiter(clock);
    this.root.file = options.file;
    this.root.timeout(options.timeout);
    this.root.retries(options.retries || undefined);
    this.builder = new Builder(this.root, this.findCaller.bind(this), options.forbidOnly ?? false);
  }

  abstract sink(file?: string): MessageSink;
  abstract enter(file?: string): MessageSink;
  abstract describe(thrown: unknown): Failure;
  /** Where in the test file `entry` was called, directly or through helpers. */
  protected abstract findCaller(entry: Entry): SourcePosition | undefined;

  cancel(): void {
    if (this.runner) this.runner.cancel();
    else this.waiter.interrupt();
  }

  uncaught(thrown: unknown, kind: Uncaught): void {
    if (this.waiter.interrupt(asFailure(thrown))) return;
    if (this.runner) this.runner.uncaught(thrown, kind);
    else if (!(thrown instanceof Skip)) this.fail('uncaught error', asFailure(thrown));
  }

  /** Reports a failure of the file as a whole. */
  protected fail(title: string, error: unknown): void {
    this.sink().send({ type: 'error', n: 0, title, error: this.describe(error) });
  }

  /** Puts the functions of the job's interface on `globals`, and gives those of all interfaces. */
  protected installInterface(globals: object): object {
    const { bdd, tdd } = createInterfaces(this.builder);
    Object.assign(globals, this.options.ui === 'tdd' ? tdd : bdd);
    return { ...bdd, ...tdd };
  }

  /** Takes the root hooks that a required module exports, and if asked its global fixtures. */
  protected async addRequired(exports: unknown, withGlobalSetup: boolean): Promise<void> {
    await addRootHooks(this.root, exports);
    if (withGlobalSetup) this.globalSetup.addRequired(exports);
  }

  protected async runTests(): Promise<void> {
    const runner = (this.runner = new Runner(this.root, this, this.options));
    await new Promise<void>((resolve) => {
      runner.run(resolve);
    });
    this.runner = undefined;
  }

  protected tearDown(): Promise<void> {
    return this.globalSetup.tearDown(this.fail.bind(this, 'global teardown'));
  }
}
