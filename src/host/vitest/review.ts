// Shows the runs of single files to the project's reporters and its coverage provider as one run.

import { isAbsolute } from 'node:path';
import { format, stripVTControlCharacters } from 'node:util';
import { Refusal } from '../kept/adapter';
import { type Review, survivingExit } from '../kept/review';
import {
  allProjects,
  type CoverageProvider,
  environmentsOf,
  type Project,
  type Reporter,
  type Specification,
  type Task,
  type Vitest,
} from './api';
import { type Created, switchCoverage } from './create';

/** What a reporter hears once for the whole run. */
const RUN_EVENTS = ['onTestRunStart', 'onPathsCollected', 'onSpecsCollected', 'onFinished'];
/** Likewise for a coverage provider. */
const RUN_STEPS = [
  'clean',
  'onTestRunStart',
  'generateCoverage',
  'reportCoverage',
  'onTestFailure',
];
const ENVIRONMENT_PACKAGES: Record<string, string | undefined> = {
  jsdom: 'jsdom',
  'happy-dom': 'happy-dom',
  'edge-runtime': '@edge-runtime/vm',
};

/** Vitest's command line insists on these, even if no file needs them. */
function requiredPackages({ config: { environment, coverage } }: Vitest): string[] {
  const { enabled, provider = 'v8' } = coverage;
  const isPackage =
    environment !== 'node' && !environment.startsWith('.') && !isAbsolute(environment);
  return [
    ...(isPackage
      ? [ENVIRONMENT_PACKAGES[environment] ?? `vitest-environment-${environment}`]
      : []),
    ...(enabled && provider !== 'custom' ? [`@vitest/coverage-${provider}`] : []),
  ];
}

/** Makes those methods do nothing, until the result is called. */
function mute(target: object, names: string[]): () => void {
  const saved = names.map((name) => [name, Reflect.get(target, name)] as const);
  for (const name of names) Reflect.set(target, name, () => undefined);
  return () => {
    for (const [name, method] of saved) Reflect.set(target, name, method);
  };
}

export class VitestReview implements Review {
  private readonly vitest: Vitest;
  private readonly reporters: Reporter[];
  /** Each run clears them. */
  private readonly changes: object;
  private readonly unhandled: unknown[] = [];
  private provider?: CoverageProvider;
  private unmute?: () => void;
  /** One that a reporter set while files were running. */
  private exitCode: typeof process.exitCode;

  private constructor(
    created: Created,
    private readonly specifications: Specification[],
  ) {
    this.vitest = created.vitest;
    this.reporters = created.reporters;
    const { changed, related } = this.vitest.config;
    this.changes = { changed, related };
  }

  static async start(
    created: Created,
    specifications: Specification[],
    mayCover: boolean,
  ): Promise<VitestReview> {
    const review = new VitestReview(created, specifications);
    try {
      switchCoverage(created.vitest, created.isCovering && mayCover);
      await review.begin();
    } catch (error) {
      switchCoverage(created.vitest, false);
      throw error;
    }
    return review;
  }

  /** A reporter for the run of one of the project's files. */
  relayFor(project: Project): Reporter {
    const relay =
      (name: string) =>
      (...parameters: unknown[]) =>
        this.relay(project, name, parameters);
    return new Proxy(
      {},
      { get: (_target, name) => (/^on[A-Z]/.test(String(name)) ? relay(String(name)) : undefined) },
    );
  }

  async conclude(): Promise<string[]> {
    const { vitest, specifications } = this;
    const { logger } = vitest;
    const complaints: string[] = [];
    const error = logger.error.bind(logger);
    logger.error = (...words) => complaints.push(stripVTControlCharacters(format(...words)));
    this.stopCounting();
    Object.assign(vitest.config, this.changes);
    vitest.reporters = this.reporters;
    process.exitCode = this.exitCode;
    try {
      await survivingExit(async () => {
        const coverage = await this.provider?.generateCoverage({ allTestsRun: true });
        await vitest._testRun.end(specifications, this.unhandled, coverage);
        await vitest.reportCoverage(coverage, true);
      });
    } finally {
      logger.error = error;
      this.withdraw();
    }
    const { exitCode } = process;
    // Vitest sets it for a failed file too, which has been reported as that.
    if (!exitCode || vitest.state.getFiles().some(({ result }) => result?.state === 'fail'))
      return [];
    return complaints.length > 0 ? complaints : [`A reporter set the exit code to ${exitCode}.`];
  }

  async abandon(): Promise<void> {
    this.stopCounting();
    await this.provider?.cleanAfterRun?.();
    this.withdraw();
  }

  private async begin(): Promise<void> {
    const { vitest } = this;
    for (const name of requiredPackages(vitest)) {
      if (await vitest.packageInstaller.ensureInstalled(name, vitest.config.root)) continue;
      throw new Refusal(`Vitest's settings need ${name}, which is not installed.`);
    }
    if (vitest.config.coverage.enabled) await this.startCounting();
    vitest.reporters = this.reporters;
    try {
      await vitest.report('onInit', vitest);
      await vitest._testRun.start(this.specifications);
    } finally {
      vitest.reporters = [];
    }
  }

  private async startCounting(): Promise<void> {
    const { vitest } = this;
    // Vitest 3 remembers that it had none at its start.
    if (vitest.coverageProvider === null && Object.hasOwn(vitest, 'coverageProvider')) {
      vitest.coverageProvider = undefined;
    }
    await vitest.initCoverageProvider();
    const provider = (this.provider = vitest.coverageProvider ?? undefined);
    if (!provider) return;
    await provider.clean(vitest.config.coverage.clean);
    await provider.onTestRunStart?.();
    this.unmute = mute(provider, RUN_STEPS);
    // Those that were compiled to find the related tests lack the provider's counters.
    if (!vitest.config.related) return;
    for (const project of allProjects(vitest)) {
      for (const { moduleGraph } of environmentsOf(project)) moduleGraph.invalidateAll();
      for (const cache of Object.values(project.vitenode?.fetchCaches ?? {})) cache.clear();
    }
  }

  /** A worker that is shared sends counts once more as it ends, and they are all zero. */
  private stopCounting(): void {
    this.unmute?.();
    if (this.provider) mute(this.provider, ['onAfterSuiteRun']);
  }

  /** A file may run again, if it has changed meanwhile. */
  private withdraw(): void {
    this.vitest.reporters = [];
    if (this.provider) mute(this.provider, RUN_STEPS);
    switchCoverage(this.vitest, false);
  }

  private async relay(project: Project, name: string, parameters: unknown[]): Promise<void> {
    if (RUN_EVENTS.includes(name)) return;
    if (name === 'onTestRunEnd') {
      this.unhandled.push(...(parameters[1] as unknown[]));
      return;
    }
    if (name === 'onTestModuleQueued' || name === 'onTestModuleCollected') {
      // The tasks are updated in place, so from now on the root knows all that becomes of them.
      this.vitest.state.collectFiles(project, [(parameters[0] as { task: Task }).task]);
    }
    // Vitest's own setting of it, as another file ends, cannot come between these lines.
    process.exitCode = undefined;
    const calls = this.reporters.map((each) =>
      (Reflect.get(each, name) as ((...all: unknown[]) => unknown) | undefined)?.apply(
        each,
        parameters,
      ),
    );
    this.exitCode ||= process.exitCode;
    await Promise.all(calls);
  }
}
