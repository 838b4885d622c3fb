// Follows the tests under a root of node:test: declares them, leaves out those that perch does not
// select, and reports each as it starts and ends.

import { basename } from 'node:path';
import type { SourcePosition } from '../harness/runnable';
import { unrecorded } from '../inputs/fs-calls';
import type { BaseJob } from '../node/base-job';
import type { DeclaredNode, Status } from '../protocol';
import { statOf } from '../util/disk';
import { earlierTwins } from '../util/twins';
import type { NodeTest, Root } from './internals';
import { describeFailure, isOwnFailure, statusOf, titleOf } from './outcome';

interface Row {
  n: number;
  selected: boolean;
  status?: Status;
}

const isSuite = (test: NodeTest): boolean => test.reportedType === 'suite';

/** The name by which node:test files a test's snapshots. */
const fullNameOf = ({ name, parent }: NodeTest): string =>
  parent?.parent ? `${fullNameOf(parent)} > ${name}` : name;

/** Has `notice` called just before each call of a method of one object. */
function before(
  test: NodeTest,
  name: 'run' | 'runInAsyncScope' | 'pass' | 'fail',
  notice: () => void,
): void {
  const original = test[name] as (...parameters: unknown[]) => never;
  test[name] = (...parameters: unknown[]) => {
    notice();
    return original.apply(test, parameters);
  };
}

export class Observer {
  failures = 0;
  /** Whether perch left out a test. */
  isPartial = false;
  private readonly rows = new Map<NodeTest, Row>();
  /** In the order of the source. A suite takes its place before its function declares its tests. */
  private undeclared: { test?: NodeTest; position?: SourcePosition }[] = [];
  private readonly running = new Set<NodeTest>();
  private cancelled = false;

  /** `progressed` is called whenever a test or suite ends. */
  constructor(
    private readonly job: BaseJob,
    private readonly root: Root,
    private readonly progressed: () => void,
  ) {}

  /** Starts to follow. It goes through the prototype, since a suite is filled as it is made. */
  attach(): () => void {
    const prototype = Object.getPrototypeOf(this.root) as NodeTest;
    const original = prototype.createSubtest;
    const adopt = this.adopt.bind(this);
    prototype.createSubtest = function createSubtest(this: NodeTest, ...parameters) {
      return adopt(() => original.apply(this, parameters), createSubtest);
    };
    return () => {
      prototype.createSubtest = original;
    };
  }

  /** Whether any test or suite has yet to end. */
  get isBusy(): boolean {
    return this.root.subtests.some((test) => !test.finished);
  }

  /** Starts no more tests, and ends those that run in such a way that their teardown runs. */
  cancel(): void {
    this.cancelled = true;
    for (const test of this.running) test.abortController.abort();
  }

  /** `node --test` takes a file that declares nothing, and does not fail, for one test. */
  countFileIfEmpty(): void {
    if (this.rows.size > 0 || this.cancelled) return;
    const title = basename(this.job.run.file);
    this.job.declare([{ n: 1, parent: 0, kind: 'test', title }], () => {
      this.job.queue({ type: 'result', n: 1, status: 'passed', duration: 0 });
    });
  }

  /** Gives a result to the tests that node:test passed over, or that `cause` cut off. */
  close(cause?: Error): void {
    this.declare();
    if (this.cancelled) return;
    for (const [test, row] of this.rows) {
      if (isSuite(test) || !row.selected || row.status) continue;
      const { n } = row;
      if (cause && this.running.has(test)) {
        const errors = [this.job.describe(cause)];
        this.failures++;
        this.job.queue({ type: 'result', n, status: 'failed', duration: 0, errors });
      } else {
        const note = cause && 'the process exited first';
        this.job.queue({ type: 'result', n, status: 'skipped', duration: 0, note });
      }
    }
  }

  private adopt(create: () => NodeTest, entry: NodeTest['createSubtest']): NodeTest {
    const slot: (typeof this.undeclared)[number] = {};
    this.undeclared.push(slot);
    try {
      const test = (slot.test = create());
      const { loc } = test;
      slot.position = loc?.file === this.job.run.file ? loc : this.job.findCaller(entry);
      this.follow(test);
      return test;
    } finally {
      if (!slot.test) this.undeclared.splice(this.undeclared.indexOf(slot), 1);
    }
  }

  private follow(test: NodeTest): void {
    const getReportDetails = test.getReportDetails.bind(test);
    test.getReportDetails = () => {
      const report = getReportDetails();
      this.ended(test, report.details.duration_ms);
      return report;
    };
    if (isSuite(test)) this.guardHooks(test);
    else before(test, 'run', this.starting.bind(this, test));
  }

  /** A suite's own hooks run only if perch wants one of its tests. */
  private guardHooks(suite: NodeTest): void {
    const runHook = suite.runHook.bind(suite);
    let isWanted: boolean | undefined;
    suite.runHook = (kind, parameters) => {
      if (isWanted === undefined) {
        this.declare();
        isWanted = !this.cancelled && (!this.job.run.ask || this.holdsSelected(suite));
        if (isWanted) this.begin(suite);
      }
      return isWanted ? runHook(kind, parameters) : Promise.resolve();
    };
  }

  /** An inner suite that is still empty may be waiting to declare its tests. */
  private holdsSelected(test: NodeTest): boolean {
    if (!isSuite(test)) return this.rows.get(test)?.selected ?? false;
    const isBuilding = !test.buildPhaseFinished;
    return isBuilding || test.subtests.some((each) => this.holdsSelected(each));
  }

  private declare(): void {
    // A suite that is still being made has no test yet, and what is in it must wait for it.
    const unmade = this.undeclared.findIndex(({ test }) => !test);
    const ready = this.undeclared.splice(0, unmade < 0 ? Infinity : unmade);
    const added: Row[] = [];
    const nodes = ready.flatMap(({ test, position }): DeclaredNode[] => {
      if (!test) return [];
      const row = { n: this.rows.size + 1, selected: true };
      this.rows.set(test, row);
      if (!isSuite(test)) added.push(row);
      const kind = isSuite(test) ? 'suite' : 'test';
      const { line, column } = position ?? {};
      return [
        { n: row.n, parent: this.numberOf(test.parent), kind, title: test.name, line, column },
      ];
    });
    if (nodes.length === 0) return;
    this.job.declare(nodes, (tests) => {
      const selected = tests && new Set(tests);
      for (const row of added) row.selected = selected?.has(row.n) ?? true;
      this.isPartial ||= added.some((row) => !row.selected);
      if (this.isPartial && added.some((row) => row.selected)) this.selectTwins();
    });
  }

  private selectTwins(): void {
    const { file } = this.job.run;
    const isUpdating = this.root.harness.config?.updateSnapshots ?? false;
    if (!isUpdating && !unrecorded(() => statOf(`${file}.snapshot`))) return;
    const twins = earlierTwins(
      [...this.rows].filter(([test]) => !isSuite(test)),
      ([, row]) => row.selected,
      ([test]) => fullNameOf(test),
    );
    for (const [test, row] of twins) if (!test.skipped) row.selected = true;
  }

  private numberOf(test: NodeTest | null): number {
    return (test && this.rows.get(test)?.n) ?? 0;
  }

  private begin(test: NodeTest | null, timeout = 0): void {
    this.job.send({ type: 'begin', n: this.numberOf(test), timeout });
  }

  private starting(test: NodeTest): void {
    this.declare();
    if (this.cancelled || this.rows.get(test)?.selected === false) {
      test.skipped = true;
      test.fn = () => undefined;
    }
    if (test.skipped) return;
    this.running.add(test);
    this.begin(test);
    this.limitTime(test);
    this.job.beforeTest(test.fn);
  }

  /** node:test times a test's function without its hooks, and cannot stop one that spins. */
  private limitTime(test: NodeTest): void {
    const { inspect, timeout: given = 0 } = this.job.run;
    test.timeout = inspect ? null : (test.timeout ?? (given || null));
    const { timeout } = test;
    if (timeout === null) return;
    before(test, 'runInAsyncScope', this.begin.bind(this, test, Math.ceil(timeout)));
    for (const name of ['pass', 'fail'] as const) {
      before(test, name, () => {
        if (this.running.has(test)) this.begin(test);
      });
    }
  }

  private ended(test: NodeTest, duration: number): void {
    this.declare();
    this.running.delete(test);
    this.progressed();
    const row = this.rows.get(test);
    const status = statusOf(test.passed, test.skipped, Boolean(test.isTodo));
    if (!row?.selected || this.cancelled || row.status === status) return;
    row.status = status;
    if (isSuite(test)) this.reportSuite(test, row);
    else this.reportTest(test, { n: row.n, status, duration });
    this.begin(test.parent);
  }

  private reportSuite({ error }: NodeTest, { n, status }: Row): void {
    if (status !== 'failed' || !isOwnFailure(error)) return;
    const failure = describeFailure(this.job, error);
    this.failures++;
    this.job.queue({ type: 'error', n, title: titleOf(failure), error: failure });
  }

  private reportTest(
    test: NodeTest,
    result: { n: number; status: Status; duration: number },
  ): void {
    const failed = result.status === 'failed';
    if (failed) this.failures++;
    for (const each of test.diagnostics) {
      this.job.queue({ type: 'output', n: result.n, text: `${String(each)}\n` });
    }
    const errors = failed ? [describeFailure(this.job, test.error)] : undefined;
    const note = typeof test.message === 'string' ? test.message : undefined;
    this.job.queue({ type: 'result', ...result, errors, note });
  }
}
