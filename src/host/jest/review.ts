// Gives the files' results to the project's reporters, to Jest's coverage and to the
// `testResultsProcessor`, as Jest's scheduler would.

import { writeFileSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { Reporter, ReporterContext } from '@jest/reporters';
import type { AggregatedResult, Test, TestResult } from '@jest/test-result';
import type { Config } from '@jest/types';
import { failureOf } from '../kept/adapter';
import { type Review, survivingExit } from '../kept/review';
import type { Installation } from './installation';
import type { Reviewed } from './messages';

type ReporterClass = new (
  config: Config.GlobalConfig,
  options: unknown,
  context: ReporterContext,
) => Partial<Reporter>;
type Processor = (results: AggregatedResult) => Promise<AggregatedResult | undefined>;

/** Jest's own reporters go by a name, and only print. */
function customReporters({ reporters = [] }: Config.GlobalConfig): Config.ReporterConfig[] {
  return reporters.filter(([path]) => isAbsolute(path));
}

export class JestReview implements Review {
  private readonly reporters: Partial<Reporter>[] = [];
  private readonly results: AggregatedResult;

  private constructor(
    private readonly jest: Installation,
    private readonly config: Config.GlobalConfig,
    private readonly tests: Test[],
    /** What the workers have to know. */
    readonly request: Reviewed,
  ) {
    this.results = {
      ...jest.load('@jest/test-result').makeEmptyAggregatedTestResult(),
      numTotalTestSuites: tests.length,
      startTime: Date.now(),
      success: false,
    };
  }

  /** Gives none if nothing in the config would read the results. */
  static async start(
    jest: Installation,
    config: Config.GlobalConfig,
    tests: Test[],
    request: Reviewed,
  ): Promise<JestReview | undefined> {
    const { testResultsProcessor, json, outputFile } = config;
    const isRead = request.collectCoverage || !!testResultsProcessor || (json && !!outputFile);
    if (!isRead && customReporters(config).length === 0) return undefined;
    const review = new JestReview(jest, config, tests, request);
    await review.startReporters();
    return review;
  }

  async startFile(test: Test): Promise<void> {
    for (const each of this.reporters) {
      await (each.onTestFileStart ? each.onTestFileStart(test) : each.onTestStart?.(test));
    }
  }

  /** There is no result if the file did not load, or its worker died. */
  async endFile(test: Test, given: TestResult | undefined): Promise<void> {
    const { addResult, buildFailureTestResult } = this.jest.load('@jest/test-result');
    const message = 'Test suite failed to run';
    const result = given?.testResults.length
      ? given
      : {
          ...buildFailureTestResult(test.path, { message, stack: undefined }),
          failureMessage: message,
        };
    addResult(this.results, result);
    for (const each of this.reporters) {
      for (const testCase of result.testResults) await each.onTestCaseResult?.(test, testCase);
      const parameters = [test, result, this.results] as const;
      await (each.onTestFileResult
        ? each.onTestFileResult(...parameters)
        : each.onTestResult?.(...parameters));
    }
    // They are large, and the coverage reporter has added them up.
    result.coverage = result.v8Coverage = result.console = undefined;
  }

  async conclude(): Promise<string[]> {
    const faults: string[] = [];
    await survivingExit(() => this.judge(faults));
    const { exitCode } = process;
    process.exitCode = undefined;
    if (exitCode) faults.push(`A reporter or a global setup set the exit code to ${exitCode}.`);
    return faults;
  }

  private async startReporters(): Promise<void> {
    const { config, request } = this;
    const context: ReporterContext = {
      firstRun: true,
      previousSuccess: true,
      changedFiles: request.changedFiles && new Set(request.changedFiles),
      sourcesRelatedToTestsInChangedFiles: request.relatedFiles && new Set(request.relatedFiles),
    };
    for (const [path, options] of customReporters(config)) {
      const Class = await this.jest.load('jest-util').requireOrImportModule<ReporterClass>(path);
      this.reporters.push(new Class(config, options, context));
    }
    if (request.collectCoverage) {
      this.reporters.push(
        new (this.jest.load('@jest/reporters').CoverageReporter)(config, context),
      );
    }
    for (const each of this.reporters) {
      await each.onRunStart?.(this.results, { estimatedTime: 0, showStatus: false });
    }
  }

  private async judge(faults: string[]): Promise<void> {
    const { results, config } = this;
    const { snapshot } = results;
    snapshot.didUpdate = config.updateSnapshot === 'all';
    snapshot.failure = !snapshot.didUpdate && snapshot.unchecked + snapshot.unmatched > 0;
    const contexts = new Set(this.tests.map(({ context }) => context));
    for (const each of this.reporters) await each.onRunComplete?.(contexts, results);
    for (const each of this.reporters) {
      const error = each.getLastError?.();
      if (error) faults.push(failureOf(error).message);
    }
    const failures = results.numFailedTests + results.numRuntimeErrorTestSuites + faults.length;
    const hasPassed = (results.success = failures === 0 && !snapshot.failure);
    const processed = await this.process();
    if (hasPassed && processed && !processed.success) {
      faults.push(`The testResultsProcessor ${config.testResultsProcessor ?? ''} failed the run.`);
    }
    if (config.json && config.outputFile) {
      const { formatTestResults } = this.jest.load('@jest/test-result');
      writeFileSync(
        config.outputFile,
        `${JSON.stringify(formatTestResults(processed ?? results))}\n`,
      );
    }
  }

  private async process(): Promise<AggregatedResult | undefined> {
    const path = this.config.testResultsProcessor;
    if (!path) return this.results;
    return (await this.jest.load('jest-util').requireOrImportModule<Processor>(path))(this.results);
  }
}
