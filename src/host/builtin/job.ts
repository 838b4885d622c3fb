// Test files on the built-in harness: one, or with --isolation none all of them under one root.

import { relative } from 'node:path';
import { TestApi } from '../api';
import type { Entry } from '../harness/builder';
import { HarnessJob } from '../harness/job';
import type { SourcePosition } from '../harness/runnable';
import type { Uncaught } from '../harness/runner';
import { loadAsMocha, loadEntry } from '../loader/load';
import { BaseJob } from '../node/base-job';
import type { TestProcess } from '../node/test-process';
import type { Failure, Run } from '../protocol';
import { library } from '../util/libraries';
import type { ProcessJob } from './lifetime';
import { createMochaModule } from './mocha-module';
import { SnapshotFiles } from './snapshot-files';

/** The deadline for loading each of several files. perch's own would run for all of them at once. */
const SHARED_LOAD_MS = 60_000;

const ISOLATION_HINT =
  'If another test file sets it, load that one with --file, or use --isolation none.';

export class BuiltinJob extends HarnessJob implements ProcessJob {
  readonly assertionCounter: TestApi;
  private readonly files: Map<string | undefined, BaseJob>;
  private readonly snapshots = new SnapshotFiles(this.root, this.sink.bind(this));
  /** The first file's job, whose settings hold for all. */
  private readonly first: BaseJob;
  private current: BaseJob;
  private hasRun = false;

  /** The functions of the interface go on `globals`. */
  constructor(
    private readonly testProcess: TestProcess,
    [run, ...others]: [Run, ...Run[]],
    private readonly globals: object = globalThis,
  ) {
    super(testProcess.clock, run);
    this.first = this.current = new BaseJob(testProcess, run);
    const jobs = [this.first, ...others.map((each) => new BaseJob(testProcess, each))];
    this.files = new Map(jobs.map((job) => [job.run.file, job]));
    this.first.focus();
    this.assertionCounter = new TestApi(this.builder, library, this.snapshots);
  }

  start(finished: () => void): void {
    void this.perform().then(finished);
  }

  override uncaught(thrown: unknown, kind: Uncaught): void {
    if (kind === 'exception' || !this.first.run.mocha?.passesRejections) {
      super.uncaught(thrown, kind);
      return;
    }
    const { message } = this.current.describe(thrown);
    const name = relative(process.cwd(), this.current.run.file);
    const text = `${name} left a rejection unhandled, which Mocha lets pass: ${message}`;
    this.current.send({ type: 'log', text, warning: true });
  }

  override cancel(): void {
    if (!this.hasRun) super.cancel();
  }

  finish(): void {
    for (const job of this.files.values()) job.finish();
  }

  sink(file?: string): BaseJob {
    return this.files.get(file) ?? this.current;
  }

  enter(file?: string): BaseJob {
    const job = this.sink(file);
    if (job !== this.current) {
      this.current.queue({ type: 'begin', n: 0, timeout: 0 });
      this.current = job;
      job.focus();
    }
    return job;
  }

  describe(thrown: unknown): Failure {
    const failure = this.current.describe(thrown);
    const lacksGlobal =
      failure.name === 'ReferenceError' && failure.message.endsWith(' is not defined');
    if (lacksGlobal && !this.first.run.shared) failure.message += `\n${ISOLATION_HINT}`;
    return failure;
  }

  beforeTest(body: unknown): void {
    this.first.beforeTest(body);
  }

  protected findCaller(entry: Entry): SourcePosition | undefined {
    return this.current.findCaller(entry);
  }

  private async perform(): Promise<void> {
    if (await this.loadAll()) await this.runTests();
    this.hasRun = true;
    const error = await this.waiter.wait('The teardown', async () => {
      await this.snapshots.save().catch(this.fail.bind(this, 'saving snapshots'));
      await this.tearDown();
    });
    if (error) this.fail('uncaught error', error);
  }

  /** Whether there is anything to run. A file that fails to load takes no other with it. */
  private async loadAll(): Promise<boolean> {
    const { channel, modules } = this.testProcess;
    const { shared, timeout, mocha } = this.first.run;
    const jobs = [...this.files.values()];
    if (shared) for (const job of jobs) job.queue({ type: 'begin', n: 0, timeout: 0 });
    channel.flush();

    const setupError = await this.waiter.wait('The setup', () => this.prepare());
    if (setupError) {
      for (const job of jobs) job.fail('load error', setupError);
      return false;
    }
    let loaded = 0;
    for (const { run } of jobs) {
      if (channel.cancelled) break;
      const job = this.enter((this.root.file = run.file));
      if (shared)
        job.send({
          type: 'begin',
          n: 0,
          timeout: timeout === 0 || mocha?.isCalled ? 0 : SHARED_LOAD_MS,
        });
      const undo = this.root.checkpoint();
      const hooksBefore = this.countRootHooks();
      const error = await this.waiter.wait('The loading of the file', () =>
        (mocha?.isCalled ? loadAsMocha : loadEntry)(run.file, modules),
      );
      if (this.countRootHooks() > hooksBefore) job.queue({ type: 'rootHooks' });
      if (error) {
        this.fail('load error', error);
        undo();
      } else loaded++;
    }
    return loaded > 0 && !channel.cancelled;
  }

  private countRootHooks(): number {
    return Object.values(this.root.hooks).flat().length;
  }

  /** Provides the interfaces and modules, and loads what comes before the test files. */
  private async prepare(): Promise<void> {
    const { ui = 'bdd', fixtures = false } = this.first.run;
    if (ui !== 'bdd' && ui !== 'tdd') throw new Error(`No interface "${ui}". Use bdd or tdd.`);
    const { provided } = this.testProcess.modules;
    const mocha = createMochaModule(this.installInterface(this.globals));
    provided.add('mocha', { specifiers: ['mocha'], isForAll: false, exports: () => mocha });
    const specifiers = ['perch:test', 'runtime:test'];
    provided.add('perch-test', {
      specifiers,
      isForAll: true,
      exports: () => this.assertionCounter.exports,
    });

    await this.first.loadPrelude((exports) => this.addRequired(exports, fixtures));
    await this.globalSetup.setUp();
  }
}
