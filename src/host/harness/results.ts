// Sends each test's one result, and the failures that belong to no test.

import type { Failure, Result, Run } from '../protocol';
import { TimeoutError } from './attempt';
import type { Platform } from './platform';
import type { Selection } from './selection';
import type { Hook, Suite, Test } from './suite';

const UNHANDLED = 'This was an unhandled rejection: a promise failed before anything awaited it.';

export class Results {
  failures = 0;
  private readonly reported = new Set<Test>();
  private readonly errors = new Map<Test, Failure[]>();
  /** Reasons of rejections that nothing handled. Their stacks do not show that. */
  readonly unhandled = new Set<unknown>();
  /** A pass or a skip, kept back so that an error in the same turn still fails its test. */
  private held?: Test;

  constructor(
    private readonly platform: Platform,
    private readonly selection: Selection,
    private readonly options: Pick<Run, 'waiveHooks' | 'mocha'>,
  ) {}

  hold(test: Test): void {
    if (this.refusesPending(test)) return;
    test.state = test.isPending() ? 'pending' : 'passed';
    this.held = test;
  }

  release(): void {
    const test = this.held;
    if (!test) return;
    this.held = undefined;
    this.platform.sink(test.file).queue(this.result(test, test.isPassed() ? 'passed' : 'skipped'));
  }

  skip(test: Test, note?: string): void {
    if (this.reported.has(test) || this.refusesPending(test)) return;
    if (test.isPending()) test.state = 'pending';
    this.platform
      .sink(test.file)
      .queue({ ...this.result(test, test.todo ? 'todo' : 'skipped'), note });
  }

  /** Keeps the error of an attempt for the test's result, whatever that turns out to be. */
  keep(test: Test, error: unknown): void {
    this.errors.set(test, [...(this.errors.get(test) ?? []), this.describe(error)]);
  }

  fail(test: Test, error: unknown): void {
    test.state = 'failed';
    test.err = error;
    if (this.reported.has(test)) {
      this.failSuite(test.parent, `error after "${test.title}" had ended`, error);
      return;
    }
    if (this.held === test) this.held = undefined;
    this.failures++;
    this.keep(test, error);
    this.platform.sink(test.file).send(this.result(test, 'failed'));
  }

  failHook(hook: Hook, error: unknown): void {
    hook.state = 'failed';
    hook.err = error;
    const { parent, title } = hook;
    const namesSuite = parent.root || !title.startsWith(`${hook.originalTitle} for`);
    this.failSuite(parent, namesSuite ? title : `${title} in "${parent.fullTitle()}"`, error, hook);
  }

  failSuite(suite: Suite, title: string, error: unknown, hook?: Hook): void {
    if (!hook || !this.options.waiveHooks) this.failures++;
    const failure = { ...this.describe(error), hook: hook?.kind };
    const sink = this.platform.sink(suite.root ? undefined : suite.file);
    sink.send({ type: 'error', n: this.selection.numberOf(suite), title, error: failure });
  }

  private refusesPending(test: Test): boolean {
    if (!this.options.mocha?.forbidPending || !test.isPending()) return false;
    this.fail(test, new Error('Pending test forbidden'));
    return true;
  }

  private describe(error: unknown): Failure {
    if (error instanceof TimeoutError) {
      return { name: 'Error', message: error.message, timedOut: true };
    }
    const failure = this.platform.describe(error);
    if (this.unhandled.delete(error)) failure.message = `${failure.message}\n${UNHANDLED}`.trim();
    return failure;
  }

  private result(test: Test, status: Result['status']): Result {
    this.reported.add(test);
    return {
      type: 'result',
      n: this.selection.numberOf(test),
      status,
      duration: Math.round((test.duration ?? 0) * 1000) / 1000,
      errors: this.errors.get(test),
      assertions: test.assertions || undefined,
      attempts: test.retry > 0 ? test.retry + 1 : undefined,
    };
  }
}
