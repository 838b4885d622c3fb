// The Jest runner: it holds the config and the map of files, and hands each job to a worker.

import type { Test, TestResult } from '@jest/test-result';
import { Tracer } from '../inputs/tracer';
import { projectVariables } from '../inputs/variables';
import { type Adapter, checkExitCode, failureOf, Refusal, type Session } from '../kept/adapter';
import { type Job, warnOfThresholds } from '../kept/job';
import { ProjectGlobs } from '../kept/project-globs';
import { Reviewer } from '../kept/review';
import type { Listing } from '../protocol';
import { Choice } from './choice';
import { GlobalHooks } from './global-hooks';
import { HookedRuns } from './hooked-runs';
import { Installation } from './installation';
import type { Reviewed, RunFile } from './messages';
import { runOrphan } from './orphans';
import { Pool } from './pool';
import { Projects } from './projects';
import { JestReview } from './review';
import { readSettings, type Settings } from './settings';
import { Slots } from './slots';
import { Sources } from './sources';

class JestAdapter implements Adapter {
  private readonly choice: Choice;
  private readonly projects: Projects;
  private readonly reviewer: Reviewer<JestReview>;
  private readonly hooks: GlobalHooks;
  private readonly runs: HookedRuns;
  /** The values of JEST_WORKER_ID. Suites keep a database for each, up to `maxWorkers`. */
  private readonly slots: Slots;
  private readonly globs?: ProjectGlobs;
  private sourcePaths?: string[];

  constructor(
    private readonly session: Session,
    private readonly jest: Installation,
    private readonly settings: Settings,
    private readonly sources: Sources,
    private readonly pool: Pool,
    tracer: Tracer,
  ) {
    this.choice = new Choice(jest, settings.ownConfig);
    this.projects = new Projects(jest, settings, this.choice);
    this.reviewer = new Reviewer(session);
    this.hooks = new GlobalHooks(jest, settings.globalConfig, session, tracer, {
      afterSetup: async (wrote) => {
        if (wrote.length > 0) await this.changed(wrote);
      },
      // A connection that a test left open could keep it waiting.
      beforeTeardown: () => pool.endRun(),
    });
    if (session.start.watching) {
      this.globs = new ProjectGlobs(session, settings.expandProjects, performance.timeOrigin);
    }
    this.runs = new HookedRuns(this.hooks);
    this.slots = new Slots(settings.globalConfig.maxWorkers);
  }

  async list(): Promise<Listing> {
    await this.globs?.check();
    const files = await this.projects.list();
    if (!this.sourcePaths) {
      await this.hooks.load(this.projects.withTests());
      this.sourcePaths = this.sources.list(this.settings);
    }
    const { mayBeEmpty } = this.choice;
    const setupFiles = this.settings.configs.flatMap((config) => [
      ...config.setupFiles,
      ...config.setupFilesAfterEnv,
    ]);
    return {
      files,
      mayBeEmpty,
      setupFiles,
      sources: this.sourcePaths,
      triggers: this.projects.triggers(),
    };
  }

  async changed(paths: string[]): Promise<void> {
    this.pool.changed(paths);
    await this.projects.changed(paths);
  }

  openRun(files: string[]): void {
    void this.pool.endRun();
    this.runs.open(this.projects.withTests(files));
    const { files: listed, orphans } = this.projects;
    this.reviewer.open(
      files,
      listed.filter(({ path }) => !orphans.has(path)),
    );
  }

  closeRun(): void {
    void this.pool.endRun();
    void this.runs.close();
  }

  async run(job: Job): Promise<void> {
    const { file, project: name } = job.run;
    const orphan = this.projects.orphans.get(file);
    if (orphan) {
      runOrphan(job, orphan, this.updateSnapshot(job) === 'all');
      return;
    }
    const project = await this.projects.ownerOf(file, name);
    const config = this.settings.configs[project ?? -1];
    if (project === undefined || !config) {
      throw new Refusal(`${file} is not one of Jest's test files.\nCheck testMatch and roots.`);
    }
    if (job.cancelled.aborted) return;
    warnOfThresholds(job, "Jest's coverageThreshold", this.settings.globalConfig.coverageThreshold);
    const { outputs } = this.hooks;
    job.isOutput = (path) => outputs.has(path);
    for (const path of outputs.modules) job.send({ type: 'wrote', path, module: true });
    // In a watch, perch's deadline for the first `begin` covers the setup, and the waits for a slot
    // and a worker.
    if (!this.session.start.watching) job.liftFirstDeadline();
    await this.runs.within(job, config, async () => {
      const slot = await this.slots.take(job.cancelled);
      if (slot === undefined) return;
      try {
        await this.reviewer.around(job, this.startReview.bind(this, job), async (review) => {
          const isIt = (test: Test): boolean =>
            test.path === file && test.context.config === config;
          const test = review && this.projects.tests.find(isIt);
          if (test) await review.startFile(test);
          const result = await this.execute(job, project, slot, review?.request);
          if (test) await review.endFile(test, result);
        });
      } finally {
        this.slots.give(slot);
      }
    });
  }

  async finish(): Promise<void> {
    this.pool.close();
    await this.reviewer.close();
    await this.runs.close();
    this.hooks.check();
    checkExitCode();
  }

  /** perch's own coverage takes the place of Jest's. */
  private async startReview({ run }: Job): Promise<JestReview | undefined> {
    const { ownConfig } = this.settings;
    const { tests } = this.projects;
    const covered = await this.choice.covered([...new Set(tests.map(({ context }) => context))]);
    const collectCoverage = ownConfig.collectCoverage && !run.coverage;
    return JestReview.start(this.jest, ownConfig, tests, { ...covered, collectCoverage });
  }

  private async execute(
    job: Job,
    project: number,
    slot: number,
    reviewed?: Reviewed,
  ): Promise<TestResult | undefined> {
    const { globalConfig, configs } = this.settings;
    this.pool.configure({
      type: 'configure',
      root: this.session.start.root,
      watching: this.session.start.watching ?? false,
      globalConfig,
      configs,
      trace: this.session.start.tracer,
    });
    if (this.settings.cache.wasDeleted()) this.pool.replaceAll();
    // This ends, since a new worker can be stale only through a change that came after its start.
    for (;;) {
      const worker = await this.pool.take(job);
      if (!worker) return undefined;
      const request = { ...this.request(job, project, slot), reviewed };
      request.functions &&= !reviewed?.collectCoverage;
      const { condition, result } = await worker.run(job, request);
      this.pool.give(worker, condition);
      if (condition !== 'stale') return result;
    }
  }

  private updateSnapshot({ run }: Job): RunFile['updateSnapshot'] {
    return run.update ? 'all' : this.settings.globalConfig.updateSnapshot;
  }

  private request(job: Job, project: number, slot: number): Omit<RunFile, 'changes'> {
    const { run } = job;
    return {
      type: 'run',
      file: run.file,
      project,
      variables: { JEST_WORKER_ID: String(slot), PERCH_WORKER_ID: String(run.worker ?? slot) },
      variablesRead: projectVariables().namesIf(run.variables),
      ask: run.ask ?? false,
      inspect: run.inspect ?? false,
      functions: run.functions ?? false,
      detailed: run.detailed ?? false,
      retries: run.retries ?? 0,
      experiment: run.experiment,
      coverage: run.coverage,
      trace: run.tracer,
      updateSnapshot: this.updateSnapshot(job),
      isInBand: this.settings.isInBand(this.projects.size),
      moduleMaps: this.projects.moduleMaps,
    };
  }
}

export async function startJest(session: Session): Promise<Adapter> {
  process.env.NODE_ENV ??= 'test';
  const tracer = new Tracer();
  const sources = new Sources(session, tracer);
  const jest = new Installation(process.cwd());
  if (!jest.isKnown) {
    session.log(`Jest ${jest.version} is newer than perch knows, so only its public API is used.`);
  }
  const pool = new Pool(session);
  projectVariables();
  try {
    const settings = await sources.during(() => readSettings(jest, session));
    return new JestAdapter(session, jest, settings, sources, pool, tracer);
  } catch (error) {
    pool.close();
    const { message } = failureOf(error);
    throw new Refusal(`Jest could not read its configuration.\n${message}`, sources.list());
  }
}
