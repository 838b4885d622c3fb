// Runs a loaded file's suites in Mocha's order, down to the turns of the event loop between steps.

import type { HookKind, Run } from '../protocol';
import { asFailure, Attempt } from './attempt';
import type { Platform } from './platform';
import { Results } from './results';
import { LeakCheck, titleFilter } from './rules';
import { Skip } from './runnable';
import { Selection } from './selection';
import { shuffler } from './shuffle';
import { drive, type Steps, until } from './steps';
import { Hook, type Suite, Test } from './suite';

/** The suite whose hook failed, which runs no more tests. Undefined while all is well. */
type Broken = Suite | undefined;

export type Uncaught = 'exception' | 'rejection';

export type RunOptions = Pick<
  Run,
  'inspect' | 'repeat' | 'bail' | 'waiveHooks' | 'seed' | 'root' | 'mocha'
>;

function lineage(suite: Suite | undefined): Suite[] {
  return suite ? [suite, ...lineage(suite.parent)] : [];
}

function failedNativeHook(suite: Suite, kind: HookKind): Hook | undefined {
  const failed = suite.hooks[kind].find((hook) => hook.isFailed());
  return failed?.native ? failed : undefined;
}

export class Runner {
  private readonly selection: Selection;
  private readonly results: Results;
  /** Puts the tests, or the suites, of one suite in the order in which they run. */
  private readonly arrange: <T extends Test | Suite>(nodes: T[]) => T[];
  private readonly leaks?: LeakCheck;
  private latest?: Attempt;
  private cancelled = false;
  private aborted = false;
  /** Why tests are being passed over. */
  private omission?: string;

  constructor(
    private readonly root: Suite,
    private readonly platform: Platform,
    private readonly options: RunOptions,
  ) {
    this.selection = new Selection(root, platform, titleFilter(options.mocha));
    const allowed = options.mocha?.allowedGlobals;
    this.leaks = allowed && new LeakCheck(allowed);
    this.results = new Results(platform, this.selection, options);
    const { seed } = options;
    this.arrange = seed === undefined ? (nodes) => nodes : shuffler(seed, options.root ?? '');
  }

  run(finished: () => void): void {
    drive(this.runFile(), finished);
  }

  /** Abandons the running test and starts no other. The `after` hooks that are due still run. */
  cancel(): void {
    this.cancelled = true;
    if (this.latest?.runnable instanceof Test) this.latest.interrupt();
  }

  /**
   * Blames an error that nobody caught on the code that runs now, or else on the last that ran.
   * As in Mocha, an exception after its test has passed ends the file. A rejection does not.
   */
  uncaught(thrown: unknown, kind: Uncaught): void {
    const error = asFailure(thrown);
    const attempt = this.latest;
    if (kind === 'rejection') this.results.unhandled.add(error);
    if (error instanceof Skip) {
      if (attempt?.runnable.pending) attempt.interrupt();
    } else if (!attempt) {
      this.results.failSuite(this.root, 'uncaught error', error);
    } else if (!attempt.settled) {
      attempt.runnable.pending = false;
      attempt.interrupt(error);
    } else if (!attempt.runnable.isFailed()) {
      if (kind === 'exception' && attempt.runnable.isPassed()) this.abort(attempt.runnable.title);
      this.fail(attempt.runnable as Test | Hook, error);
    }
  }

  private abort(title: string): void {
    this.aborted = true;
    this.omission = `an uncaught error after "${title}" ended the file`;
  }

  private fail(runnable: Test | Hook, error: unknown): void {
    if (runnable instanceof Hook) this.results.failHook(runnable, error);
    else this.results.fail(runnable, error);
  }

  /** Whether the tests that have not run are to go unreported. */
  private get isCutShort(): boolean {
    return this.cancelled || (!!this.options.bail && this.results.failures > 0);
  }

  private stops(suite: Suite): boolean {
    if (this.isCutShort || this.aborted) return true;
    const bails = suite.bails && this.results.failures > 0;
    if (bails) this.omission = 'its suite bails after a failure';
    return bails;
  }

  private *runFile(): Steps {
    yield* this.selection.declare(this.root.children);
    yield* this.runSuite(this.root);
  }

  private *runSuite(suite: Suite): Steps<Broken> {
    let broken: Broken;
    if (this.selection.includes(suite) && !this.stops(suite)) {
      if (yield* this.runHooks(suite, 'before all')) {
        broken = yield* this.runChildren(suite);
      } else {
        this.failDependants(suite);
      }
      this.skipRest(suite);
      yield* this.runHooks(suite, 'after all');
    } else {
      this.skipRest(suite);
    }
    return broken === suite ? undefined : broken;
  }

  private skipRest(suite: Suite): void {
    if (this.isCutShort) return;
    suite.eachTest((test) => {
      if (!this.selection.includes(test)) return;
      this.results.skip(test, test.isPending() ? undefined : this.omission);
    });
  }

  private failDependants(suite: Suite): void {
    const hook = failedNativeHook(suite, 'before all');
    if (!hook) return;
    suite.eachTest((test) => {
      if (this.selection.includes(test) && !test.isPending()) this.results.fail(test, hook.err);
    });
  }

  /** Hooks and tests may declare more as they run, so the suite is read again and again. */
  private *childrenOf(suite: Suite): Generator<Test | Suite> {
    const { arrange } = this;
    const known = suite.suites.length;
    suite.hasBegun = true;
    if (suite.native) yield* arrange([...suite.children]);
    else yield* [...arrange([...suite.tests]), ...arrange([...suite.suites])];
    for (let late = known; late < suite.suites.length; late++)
      yield* suite.suites.slice(late, late + 1);
  }

  private *runChildren(suite: Suite): Steps<Broken> {
    yield* this.selection.declare(suite.children);
    for (const child of this.childrenOf(suite)) {
      yield* this.selection.declare([child]);
      const broken = yield* child instanceof Test ? this.runTest(child) : this.runSuite(child);
      if (broken) return broken;
    }
    return undefined;
  }

  private *runTest(test: Test): Steps<Broken> {
    if (!this.selection.includes(test) || this.stops(test.parent)) return undefined;
    if (test.isPending()) {
      this.results.skip(test);
      return undefined;
    }
    for (let passesDue = this.options.repeat ?? 1; ;) {
      const broken = yield* this.runWithHooks(test, passesDue <= 1);
      if (broken ?? this.stops(test.parent)) return broken;
      if (test.state === undefined) test.retry++;
      else if (test.isPassed() && --passesDue > 0) test.state = undefined;
      else return undefined;
    }
  }

  private *runWithHooks(test: Test, isLastPass: boolean): Steps<Broken> {
    this.platform.assertionCounter?.starting(test);
    const stoppedAt = yield* this.runBeforeEach(test);
    const native = stoppedAt && failedNativeHook(stoppedAt, 'before each');
    if (native) this.results.fail(test, native.err);
    else if (test.pending) this.results.skip(test);
    else if (!stoppedAt && !this.cancelled) yield* this.runBody(test, isLastPass);
    const broken = yield* this.runAfterEach(test, (native ? undefined : stoppedAt) ?? test.parent);
    return broken ?? ((native ?? test.pending) ? undefined : stoppedAt);
  }

  /** Leaves the test without a state if it is to be tried again. */
  private *runBody(test: Test, isLastPass: boolean): Steps {
    this.platform.beforeTest?.(test.fn);
    const thrown = yield* this.attempt(test, test);
    if (this.cancelled) return;
    const counted = this.platform.assertionCounter?.ended();
    const error = thrown ?? counted?.error ?? this.leaks?.find(test.allowedGlobals);
    test.assertions = counted?.assertions ?? 0;
    if (test.pending || (!error && isLastPass)) this.results.hold(test);
    else if (!error) test.state = 'passed';
    else if (test.retry < test.retryLimit) this.results.keep(test, error);
    else this.results.fail(test, error);
  }

  /** Gives the suite whose hook failed or skipped the test. */
  private *runBeforeEach(test: Test): Steps<Broken> {
    for (const suite of lineage(test.parent).reverse()) {
      if (!(yield* this.runHooks(suite, 'before each', test))) return suite;
    }
    return undefined;
  }

  /** Gives the outermost suite whose hook failed. */
  private *runAfterEach(test: Test, innermost: Suite): Steps<Broken> {
    let broken: Broken;
    for (const suite of lineage(innermost)) {
      if (!(yield* this.runHooks(suite, 'after each', test))) broken = suite;
    }
    return broken;
  }

  /** Whether what the hooks lead up to may go ahead. */
  private *runHooks(suite: Suite, kind: HookKind, test?: Test): Steps<boolean> {
    yield (resume) => {
      this.platform.clock.defer(resume);
    };
    this.results.release();
    const hooks = suite.hooks[kind];
    if (hooks.length === 0 || suite.isPending()) return true;
    for (const hook of hooks) {
      const passed = yield* this.runHook(hook, test);
      if (!passed && !(hook.native && kind.startsWith('after'))) return false;
      if (hook.pending) return this.hookSkipped(hook, test);
    }
    return true;
  }

  private *runHook(hook: Hook, surrounded: Test | undefined): Steps<boolean> {
    const { parent, ctx, originalTitle } = hook;
    const test =
      surrounded ?? this.selection.testsOf(parent).at(hook.kind === 'before all' ? 0 : -1);
    const where = test ? `for "${test.title}"` : `in "${parent.root ? '{root}' : parent.title}"`;
    hook.title = `${originalTitle} ${where}`;
    hook.state = hook.testError = undefined;
    ctx.currentTest = test;
    const error = yield* this.attempt(hook, surrounded ?? parent);
    delete ctx.currentTest;
    if (hook.testError) this.fail(surrounded ?? hook, hook.testError);
    const leak = error ? undefined : this.leaks?.find(hook.allowedGlobals);
    if (leak) this.results.failHook(hook, leak);
    if (!error || hook.pending) return true;
    this.results.failHook(hook, error);
    if (!this.aborted) this.omission = `the ${originalTitle} failed`;
    return false;
  }

  private hookSkipped(hook: Hook, test: Test | undefined): boolean {
    hook.pending = false;
    switch (hook.kind) {
      case 'before all':
        for (const child of hook.parent.children) child.pending = true;
        return true;
      case 'before each':
        if (test) test.pending = true;
        return false;
      case 'after each':
        return true;
      case 'after all':
        this.results.failHook(hook, new Error('this.skip() has nothing to skip in an after hook.'));
        return false;
    }
  }

  /** Runs a function on behalf of `owner`, and gives its error, if any. */
  private attempt(runnable: Test | Hook, owner: Test | Suite): Steps<unknown> {
    const n = this.selection.numberOf(owner);
    const hook = runnable instanceof Hook ? runnable.kind : undefined;
    const sink = this.platform.enter(owner === this.root ? undefined : owner.file);
    return until<unknown>((settled) => {
      this.latest = new Attempt(runnable, this.platform.clock, !this.options.inspect, {
        deadline: (timeout) => {
          sink.send({ type: 'begin', n, timeout, hook });
        },
        settled,
        // A turn later, when the first call of done has been acted on.
        misbehaved: (error) => {
          this.platform.clock.defer(() => {
            this.fail(runnable, error);
          });
        },
      });
      this.latest.start(runnable instanceof Test && this.options.mocha?.asyncOnly);
    });
  }
}
