// One file on node:test. As under `node --test`, it lasts until nothing keeps the process alive,
// since a test may be declared at any time.

import { loadMain } from '../loader/load';
import { BaseJob } from '../node/base-job';
import { endProcess } from '../node/serve';
import type { TestProcess } from '../node/test-process';
import type { Run } from '../protocol';
import { nodeMajor, type Root } from './internals';
import { Observer } from './observer';
import { describeFailure } from './outcome';
import { holdSnapshots } from './snapshots';

const { setTimeout, clearTimeout } = globalThis;

/** How long after its last test a file may stay alive before perch says what holds it. */
const LINGER_NOTICE_MS = 2000;

export class NodeTestJob extends BaseJob {
  readonly observer: Observer;
  private isLoading = true;
  private hasFailed = false;
  private isEnding = false;
  private notice?: NodeJS.Timeout;

  constructor(
    testProcess: TestProcess,
    run: Run,
    private readonly root: Root,
  ) {
    super(testProcess, run);
    this.observer = new Observer(this, root, this.progressed.bind(this));
  }

  async load(): Promise<void> {
    await this.loadPrelude();
    await loadMain(this.run.file, this.testProcess.modules);
    this.isLoading = false;
  }

  start(): void {
    const { root, run } = this;
    const { config } = root.harness;
    root.entryFile = run.file;
    if (config) {
      config.updateSnapshots ||= run.update ?? false;
      // Without --test, Node would honour `only` unasked.
      root.harness.isFilteringByOnly = config.only;
    }
    if (config?.updateSnapshots) holdSnapshots(root, this, () => this.observer.isPartial);
    this.observer.attach();
    this.load().catch((error: unknown) => {
      this.fail('load error', error);
      this.end();
    });
  }

  override fail(title: string, error: unknown): void {
    this.hasFailed = true;
    super.fail(title, error);
  }

  /** To be called when the event loop has run empty. */
  idle(): void {
    this.dropNotice();
    if (this.root.reported) this.end();
    else if (nodeMajor >= 24 && this.observer.isBusy) this.waitUnlessStalled();
    else this.sumUp();
  }

  /** In place of process.exit, which node:test itself calls for --test-force-exit. */
  exit(code: typeof process.exitCode): never {
    if (code !== undefined) process.exitCode = code;
    const error = new Error(`process.exit(${String(code ?? '')}) was called while tests ran.`);
    const cutsShort = !this.root.reported && (this.isLoading || this.observer.isBusy);
    this.isLoading = false;
    return this.end(cutsShort ? error : undefined);
  }

  /** Reports what is known only at the end. `cause` is what cut the run short, if anything did. */
  close(cause?: Error): void {
    this.dropNotice();
    const failuresBefore = this.observer.failures;
    if (!this.isLoading) this.observer.close(cause);
    if (cause && this.observer.failures === failuresBefore) this.fail('process.exit', cause);
    for (const { error } of this.root.hooks.after) {
      if (!error) continue;
      const failure = { ...describeFailure(this, error), hook: 'after all' as const };
      this.hasFailed = true;
      this.send({ type: 'error', n: 0, title: '"after all" hook', error: failure });
    }
  }

  override finish(): void {
    const code = Number(process.exitCode ?? 0);
    if (
      code !== 0 &&
      !this.hasFailed &&
      this.observer.failures === 0 &&
      !this.testProcess.channel.cancelled
    ) {
      const diagnostics = this.root.diagnostics.map(String);
      const message = [`The process ended with exit code ${String(code)}.`, ...diagnostics].join(
        '\n',
      );
      this.fail('exit code', { message });
    }
    if (this.run.countsFile && !this.hasFailed) this.observer.countFileIfEmpty();
    super.finish();
  }

  /** Node 24 gives unreferenced timers their time, but then also waits for what can never come. */
  private waitUnlessStalled(): void {
    const sumUp = this.sumUp.bind(this);
    this.clock.watch(0, sumUp, sumUp);
    this.testProcess.clock.idle();
  }

  private sumUp(): void {
    if (this.isLoading) {
      this.fail(
        'load error',
        new Error('The file never finished loading: an await never settled.'),
      );
      this.isLoading = false;
    }
    void this.root.harness.teardown(true);
    // One more turn, so that the loop runs empty again.
    this.clock.defer(() => undefined);
  }

  private progressed(): void {
    this.clock.unwatch();
    if (this.notice) this.notice.refresh();
    else this.notice = this.noticeLater();
  }

  private dropNotice(): void {
    // Node keeps the slot of an unreferenced timer after it is cleared, which would hide a stall.
    clearTimeout(this.notice?.ref());
    this.notice = undefined;
  }

  private noticeLater(): NodeJS.Timeout {
    return setTimeout(() => {
      if (this.observer.isBusy) return;
      const holders = [...new Set(process.getActiveResourcesInfo())].join(', ');
      const text =
        `perch: the tests have ended, but this keeps their process alive: ${holders}.\n` +
        'Close it, or pass --node-arg=--test-force-exit.\n';
      this.send({ type: 'output', n: 0, text });
    }, LINGER_NOTICE_MS).unref();
  }

  private end(cause?: Error): never {
    // An exit handler may call process.exit again.
    if (this.isEnding) process.removeAllListeners('exit');
    else this.close(cause);
    this.isEnding = true;
    return endProcess(this, this.fail.bind(this, 'error in an exit handler'));
  }
}
