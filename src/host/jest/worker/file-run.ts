// One test file, run by the project's own `runner`.

import { createRequire } from 'node:module';
import type { Test, TestResult } from '@jest/test-result';
import type { Config } from '@jest/types';
import type { CallbackTestRunner, EmittingTestRunner } from 'jest-runner';
import type Runtime from 'jest-runtime';
import { projectVariables, Variables } from '../../inputs/variables';
import { waitForDebugger } from '../../util/debugger';
import { writePlacer } from '../../util/output';
import { ENDLESS_MS, type RunFile } from '../messages';
import type { Project, WorkerCaches } from './caches';
import { Cancellation } from './cancellation';
import { CircusReport } from './circus';
import { jestCoverage, jestCoverageOptions } from './coverage';
import { Deadline } from './deadline';
import { describeFailure } from './failures';
import { OwnResult } from './own-result';
import { reportAfterwards } from './plain-report';
import { provideRuntime, type RuntimeParameters } from './runtime';
import { holdSnapshots } from './snapshots';

type Runner = CallbackTestRunner | EmittingTestRunner;
type RunnerClass = new (config: Config.GlobalConfig, context: object, options?: unknown) => Runner;

export class FileRun {
  readonly cancellation: Cancellation;
  readonly placeWrite?: ReturnType<typeof writePlacer>;
  private readonly report: CircusReport;
  /** Until the sandbox exists, all that is read is read by Jest's tools. */
  private leaveTools?: () => void;
  private sandboxVariables?: Variables;
  private readonly ownResult?: OwnResult;

  constructor(
    private readonly request: RunFile,
    private readonly caches: WorkerCaches,
  ) {
    this.cancellation = new Cancellation(caches.channel);
    this.report = new CircusReport(
      request,
      caches.channel,
      this.cancellation,
      new Deadline(caches.channel, caches.isWatching),
    );
    this.report.onTestStart = caches.functions.profiler.pause.bind(caches.functions.profiler);
    if (request.detailed) this.placeWrite = writePlacer();
    if (request.reviewed) this.ownResult = new OwnResult();
  }

  /** The test that is printing, where that is not simply the last to begin. */
  printer(): number | undefined {
    return this.report.printer();
  }

  async execute(): Promise<void> {
    const { inputs, channel, scripts, functions } = this.caches;
    const { file, inspect, variables } = this.request;
    Object.assign(process.env, variables);
    process.exitCode = undefined;
    if (inspect) functions.profiler.stop();
    if (this.request.functions) functions.begin(file);
    inputs.start(this.request);
    inputs.onProcess = this.report.deadline.lift.bind(this.report.deadline);
    // Loading has no deadline: Jest has none, and a cold transformer may need minutes.
    channel.send({ type: 'begin', n: 0, timeout: 0 });
    if (inspect) {
      waitForDebugger((url) => {
        channel.send({ type: 'inspector', url });
      });
    }
    this.leaveTools = inputs.enterTools(({ path }) => path === file);
    try {
      this.conclude(await this.runTest());
    } catch (error) {
      this.fail(this.report.hasStarted ? 'runner error' : 'load error', error);
    } finally {
      this.leaveTools();
      provideRuntime(undefined);
      scripts?.release();
      inputs.finish();
      this.reportVariables();
      this.reportFunctions();
    }
  }

  /** Reports why the process is about to end. */
  abort(error: unknown): void {
    this.report.failCurrent(error);
    this.fail('process ended', error);
    this.caches.inputs.finish();
    this.caches.channel.flush();
  }

  private async runTest(): Promise<TestResult> {
    const { jest, globalConfig } = this.caches;
    const { file, inspect, updateSnapshot, reviewed } = this.request;
    const { collectCoverage = false, changedFiles, relatedFiles } = reviewed ?? {};
    const project = await this.caches.project(this.request.project);
    const { config } = project.context;
    provideRuntime(this.createRuntime.bind(this, project));
    const transformer = await jest.load('@jest/transform').createScriptTransformer(config);
    const Runner = await transformer.requireAndTranspileModule<RunnerClass>(config.runner);
    const testTimeout = inspect ? ENDLESS_MS : globalConfig.testTimeout;
    const coverage = jestCoverageOptions(this.request.coverage, globalConfig.rootDir);
    const runner = new Runner(
      { ...globalConfig, collectCoverage, ...coverage, updateSnapshot, testTimeout },
      {
        changedFiles: changedFiles && new Set(changedFiles),
        sourcesRelatedToTestsInChangedFiles: relatedFiles && new Set(relatedFiles),
      },
      config.runnerOptions,
    );
    return this.drive(runner, { context: project.context, path: file });
  }

  private async drive(runner: Runner, test: Test): Promise<TestResult> {
    const { TestWatcher } = this.caches.jest.load('jest-watcher');
    const watcher = new TestWatcher({ isWatchMode: false });
    const options = { serial: true };
    let outcome: { result: TestResult } | { error: unknown } | undefined;
    // Jest numbers the worker 1 when it runs in band.
    const started = async (): Promise<void> =>
      void Object.assign(process.env, this.request.variables);
    const passed = async (_test: Test, result: TestResult) => void (outcome = { result });
    const failed = async (_test: Test, error: unknown) => void (outcome = { error });
    if (runner.supportsEventEmitters) {
      runner.on('test-file-start', started);
      runner.on('test-file-success', (event) => passed(...event));
      runner.on('test-file-failure', (event) => failed(...event));
      await runner.runTests([test], watcher, options);
    } else await runner.runTests([test], watcher, started, passed, failed, options);
    if (!outcome) throw new Error(`The runner ${test.context.config.runner} gave no result.`);
    if ('error' in outcome) throw outcome.error;
    return outcome.result;
  }

  private createRuntime({ probes }: Project, ...parameters: RuntimeParameters): Runtime {
    const { jest, transforms, scripts, configs, channel } = this.caches;
    const [config, environment, , transformer] = parameters;
    const own = configs[this.request.project]?.runtime;
    const loaded = own ? (createRequire(own)(own) as object) : jest.load('jest-runtime');
    const Base = ('default' in loaded ? loaded.default : loaded) as typeof Runtime;
    const { deadline } = this.report;
    transforms.watch(transformer, { config, probes, pause: deadline.pause.bind(deadline) });
    if (scripts) scripts.context = environment.getVmContext.bind(environment);
    this.report.listenTo(environment);
    this.ownResult?.listenTo(environment);
    // The screen gives each line its place, which Jest's console would spend four more lines on.
    if (this.request.detailed)
      Reflect.set(environment.global.console, '_formatBuffer', (_: string, text: string) => text);
    const runtime = new Base(...parameters);
    holdSnapshots(runtime, environment, channel.queue.bind(channel));
    if (this.request.variablesRead)
      this.sandboxVariables = new Variables(environment.global.process);
    this.leaveTools?.();
    if (this.request.detailed) channel.send({ type: 'loading' });
    return runtime;
  }

  private conclude(result: TestResult): void {
    const { channel } = this.caches;
    if (!this.report.hasStarted) reportAfterwards(result, this.request, channel);
    else if ((result.numFailingTests > 0 || result.testExecError) && !this.report.hasFailed) {
      this.fail('runner error', new Error(result.failureMessage ?? 'Jest failed the file.'));
    }
    if (result.testResults.length === 0 && !result.testExecError) {
      this.fail('no tests', { message: 'Your test suite must contain at least one test.' });
    }
    this.checkSnapshots(result);
    this.checkExitCode();
    for (const message of jestCoverage(this.request.coverage, result.coverage))
      channel.queue(message);
    if (result.leaks) this.fail('memory leak', { message: 'The test file leaks memory.' });
    if (this.ownResult) channel.queue({ type: 'tested', result: this.ownResult.of(result) });
  }

  /** Jest fails a run for a snapshot that differs or that no test took, even if all tests pass. */
  private checkSnapshots({ snapshot, numFailingTests }: Partial<TestResult>): void {
    if (numFailingTests || this.report.hasFailed || this.request.updateSnapshot === 'all') return;
    if (snapshot?.unmatched) {
      this.fail('snapshots', { message: 'A snapshot did not match, though its test passed.' });
    }
    if (!snapshot?.unchecked || !this.report.isWhole) return;
    const names = snapshot.uncheckedKeys.map((key) => `  ${key}`);
    const lines = ['No test took these snapshots. --update removes them.', ...names];
    this.fail('obsolete snapshots', { message: lines.join('\n') });
  }

  private checkExitCode(): void {
    const { exitCode } = process;
    if (!exitCode || !this.request.isInBand || this.report.hasFailed) return;
    const message =
      `The exit code was set to ${String(exitCode)}.\n` +
      'Jest does that when code logs or loads a module after its test file has ended.';
    this.fail('exit code', { message });
  }

  /** What a run of some tests leaves in V8 must not count for the next file. */
  private reportFunctions(): void {
    const { channel, functions } = this.caches;
    channel.flush();
    const messages = functions.end();
    if (this.request.functions) for (const message of messages) channel.queue(message);
  }

  private reportVariables(): void {
    const { variablesRead: ofConfig } = this.request;
    const ofTools = projectVariables().namesIf(ofConfig !== undefined);
    if (!ofConfig || !ofTools || !this.sandboxVariables) return;
    const names = [...ofConfig, ...ofTools, ...this.sandboxVariables.names];
    this.caches.channel.queue({ type: 'variables', names });
  }

  private fail(title: string, error: unknown): void {
    this.caches.channel.queue({ type: 'error', n: 0, title, error: describeFailure(error) });
  }
}
