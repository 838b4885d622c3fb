// Turns the events of jest-circus into perch's messages, as they happen.

import { AsyncLocalStorage } from 'node:async_hooks';
import type { JestEnvironment } from '@jest/environment';
import type { Circus } from '@jest/types';
import type { SnapshotState } from 'jest-snapshot';
import { HOOK_KINDS, type HookKind, type Status } from '../../protocol';
import { breakOnCall } from '../../util/debugger';
import { ENDLESS_MS, type RunFile } from '../messages';
import { type Cancellation, wrapBody } from './cancellation';
import type { AdapterChannel } from './channel';
import type { Deadline } from './deadline';
import { describeFailure, TestErrors } from './failures';
import { Outline } from './outline';
import { select } from './selection';

type Test = Circus.TestEntry;

const STATUSES: Record<string, Status | undefined> = { skip: 'skipped', todo: 'todo' };
const RETRY_TIMES = Symbol.for('RETRY_TIMES');

const now = performance.now.bind(performance);
/** The number of the concurrent test whose code is running. */
const concurrentTest = new AsyncLocalStorage<number>();

export class CircusReport {
  onTestStart?: () => void;
  hasStarted = false;
  hasFailed = false;
  /** Whether perch selected all the tests that Jest would run. */
  isWhole = true;
  private readonly outline: Outline;
  private readonly errors = new TestErrors();
  private chosen = new Set<Test>();
  /** How many errors each test had when its result was sent. */
  private readonly reported = new Map<Test, number>();
  private readonly startedAt = new Map<Test, number>();
  private readonly durations = new Map<Test, number>();
  private current?: Test;
  /** With concurrent tests, any step may be waiting for the slowest. */
  private leastTimeout = 0;
  private sandbox?: object;
  private snapshots?: () => SnapshotState | undefined;

  constructor(
    private readonly request: RunFile,
    private readonly channel: AdapterChannel,
    private readonly cancellation: Cancellation,
    readonly deadline: Deadline,
  ) {
    this.outline = new Outline(request.file);
  }

  printer(): number | undefined {
    return concurrentTest.getStore();
  }

  /** The environment's own handler goes first, since it may skip a test or clear its errors. */
  listenTo(environment: JestEnvironment): void {
    this.sandbox = environment.global;
    const own = environment.handleTestEvent?.bind(environment) as Circus.EventHandler | undefined;
    environment.handleTestEvent = (event: Circus.Event, state: Circus.State) => {
      const pending = own?.(event as Circus.AsyncEvent, state) as Promise<void> | undefined;
      if (pending?.then && !event.name.endsWith('_definition')) {
        return pending.then(this.handle.bind(this, event, state));
      }
      this.handle(event, state);
      return undefined;
    };
  }

  failCurrent(error: unknown): void {
    if (!this.current) return;
    const n = this.outline.numberOf(this.current);
    this.channel.queue({
      type: 'result',
      n,
      status: 'failed',
      duration: 0,
      errors: [describeFailure(error)],
    });
  }

  private handle(event: Circus.Event, state: Circus.State): void {
    switch (event.name) {
      case 'setup': {
        const { expect } = event.runtimeGlobals as { expect: { getState(): object } };
        this.snapshots = () => Reflect.get(expect.getState(), 'snapshotState') as SnapshotState;
        break;
      }
      case 'start_describe_definition':
        this.outline.noteOrigin(state.currentDescribeBlock, event.asyncError);
        break;
      case 'run_start':
        this.start(state);
        break;
      case 'run_describe_start':
      case 'test_start':
        this.onTestStart?.();
        this.stopIfCancelled();
        break;
      case 'hook_start':
        this.beginHook(event.hook, state);
        break;
      case 'test_fn_start':
        this.begin(event.test, event.test.timeout, state);
        break;
      case 'test_started':
        this.current = event.test;
        this.startedAt.set(event.test, now());
        break;
      case 'hook_failure':
        this.errors.noteHook(
          event.error,
          HOOK_KINDS[event.hook.type],
          this.outline.numberOf(event.describeBlock),
        );
        this.errors.keep(event.test?.errors);
        break;
      case 'test_fn_failure':
      case 'test_fn_success':
        this.errors.keep(event.test.errors);
        break;
      case 'test_skip':
      case 'test_todo':
      case 'test_done':
        this.endTest(event.test, state);
        break;
      case 'test_retry':
      case 'describe_retry':
      case 'run_finish':
        this.deadline.begin(0, 0);
        break;
      case 'teardown':
        this.finish(state);
        break;
      default:
    }
  }

  private start(state: Circus.State): void {
    const { outline, channel } = this;
    this.hasStarted = true;
    const { sandbox = {}, request } = this;
    if (request.retries > 0 && !(RETRY_TIMES in sandbox))
      Reflect.set(sandbox, RETRY_TIMES, request.retries);
    const nodes = outline.declare(state);
    const { tests } = outline;
    const usual = tests.filter((test) => !nodes[outline.numberOf(test) - 1]?.leftOut);
    if (this.request.ask) {
      channel.queue({ type: 'ask', nodes });
      const numbers = new Set(channel.receive('selected').tests);
      this.chosen = new Set(tests.filter((test) => numbers.has(outline.numberOf(test))));
      this.isWhole = usual.every((test) => this.chosen.has(test));
      select(state, tests, this.chosen, this.snapshots?.());
    } else {
      channel.queue({ type: 'declare', nodes });
      this.chosen = new Set(usual);
    }
    if (tests.some((test) => test.concurrent)) {
      this.leastTimeout = tests.reduce(
        (most, { timeout = 0 }) => Math.max(most, timeout),
        state.testTimeout,
      );
    }
    if (this.request.inspect) this.prepareToDebug(state);
    for (const test of this.chosen) {
      const n = outline.numberOf(test);
      const around = (call: () => unknown) =>
        test.concurrent ? concurrentTest.run(n, call) : call();
      wrapBody(test, around, this.cancellation);
    }
  }

  private prepareToDebug(state: Circus.State): void {
    state.testTimeout = ENDLESS_MS;
    for (const each of [...this.outline.tests, ...this.outline.hooks]) each.timeout = ENDLESS_MS;
    const first = [...this.chosen].find(({ mode }) => mode !== 'skip' && mode !== 'todo');
    if (first) breakOnCall(first.fn);
  }

  private stopIfCancelled(): void {
    this.cancellation.pollIfDue();
    if (!this.cancellation.isCancelled || this.chosen.size === 0) return;
    this.chosen.clear();
    for (const test of this.outline.tests) test.mode = 'skip';
  }

  private beginHook(hook: Circus.Hook, state: Circus.State): void {
    // The first of all is Jest's own, which resets mocks.
    if (hook === this.outline.hooks[0] && hook.type === 'beforeEach') return;
    const owner = hook.type.endsWith('All') ? hook.parent : this.current;
    this.begin(owner, hook.timeout, state, HOOK_KINDS[hook.type]);
  }

  private begin(
    node: Test | Circus.DescribeBlock | undefined,
    timeout: number | null | undefined,
    state: Circus.State,
    hook?: HookKind,
  ): void {
    // A twin that runs only for its snapshots' sake is not shown.
    const n = node?.type === 'test' && !this.chosen.has(node) ? 0 : this.outline.numberOf(node);
    this.deadline.begin(n, Math.max(timeout || state.testTimeout, this.leastTimeout), hook);
  }

  private endTest(test: Test, state: Circus.State): void {
    this.current = undefined;
    this.durations.set(test, now() - (this.startedAt.get(test) ?? now()));
    if (!this.mayRunAgain(test, state)) this.report(test);
  }

  private mayRunAgain(test: Test, state: Circus.State): boolean {
    const { describeRetryOptions } = state as Partial<Circus.State>;
    for (let block: Test['parent'] | undefined = test.parent; block; block = block.parent) {
      if (describeRetryOptions?.has(block)) return true;
    }
    const retries = Number.parseInt(String(Reflect.get(this.sandbox ?? {}, RETRY_TIMES)));
    return test.errors.length > 0 && test.invocations <= retries;
  }

  private report(test: Test): void {
    if (!this.chosen.has(test) || this.cancellation.isCancelled) return;
    const status = STATUSES[test.status ?? ''] ?? (test.errors.length > 0 ? 'failed' : 'passed');
    const hasFailed = status === 'failed';
    this.reported.set(test, test.errors.length);
    this.hasFailed ||= hasFailed;
    this.channel.queue({
      type: 'result',
      n: this.outline.numberOf(test),
      status,
      duration: this.durations.get(test) ?? 0,
      attempts: test.invocations,
      assertions: test.numPassingAsserts,
      errors: hasFailed ? this.errors.describe(test.errors) : undefined,
    });
    if (hasFailed) this.channel.flush();
  }

  /** An error may reach a test after its end. */
  private finish(state: Circus.State): void {
    if (this.cancellation.isCancelled) {
      // Jest counts an abandoned test as failed, which is nothing to report.
      this.hasFailed = true;
      return;
    }
    for (const test of this.outline.tests) {
      if (this.reported.get(test) !== test.errors.length) this.report(test);
      this.hasFailed ||= !this.chosen.has(test) && test.status === 'done' && test.errors.length > 0;
    }
    for (const entry of state.unhandledErrors) {
      this.hasFailed = true;
      this.channel.queue(this.errors.describeUnhandled(entry));
    }
  }
}
