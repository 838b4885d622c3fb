// The Jest runner: it holds the config and the map of files, and hands each job to a worker.

import { Tracer } from '../inputs/tracer';
import { projectVariables } from '../inputs/variables';
import { type Adapter, checkExitCode, failureOf, Refusal, type Session } from '../kept/adapter';
import { type Job, warnOfThresholds } from '../kept/job';
import { ProjectGlobs } from '../kept/project-globs';
import type { Listing } from '../protocol';
import { GlobalHooks } from './global-hooks';
import { HookedRuns } from './hooked-runs';
import { Installation } from './installation';
import type { RunFile } from './messages';
import { runOrphan } from './orphans';
import { Pool } from './pool';
import { Projects } from './projects';
import { readSettings, type Settings } from './settings';
import { Slots } from './slots';
import { Sources } from './sources';

class JestAdapter implements Adapter {
  private readonly projects: Projects;
  private readonly hooks: GlobalHooks;
  private readonly runs: HookedRuns;
  /** The values of JEST_WORKER_ID. Suites keep a database for each, up to `maxWorkers`. */
  private readonly slots: Slots;
  private readonly globs?: ProjectGlobs;
  private sourcePaths?: string[];

  constructor(
    private readonly session: Session,
    jest: Installation,
    private readonly settings: Settings,
    private readonly sources: Sources,
    private readonly pool: Pool,
    tracer: Tracer,
  ) {
    this.projects = new Projects(jest, settings);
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
    return { files, sources: this.sourcePaths, triggers: this.projects.triggers() };
  }

  async changed(paths: string[]): Promise<void> {
    this.pool.changed(paths);
    await this.projects.changed(paths);
  }

  openRun(files: string[]): void {
    void this.pool.endRun();
    this.runs.open(this.projects.withTests(files));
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
    // perch's deadline for the first `begin` covers the setup, and the waits for a slot and a worker.
    await this.runs.within(job, config, async () => {
      const slot = await this.slots.take(job.cancelled);
      if (slot === undefined) return;
      try {
        await this.execute(job, project, slot);
      } finally {
        this.slots.give(slot);
      }
    });
  }

  async finish(): Promise<void> {
    this.pool.close();
    await this.runs.close();
    this.hooks.check();
    checkExitCode();
  }

  private async execute(job: Job, project: number, slot: number): Promise<void> {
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
      if (!worker) return;
      const condition = await worker.run(job, this.request(job, project, slot));
      this.pool.give(worker, condition);
      if (condition !== 'stale') return;
    }
  }

  private updateSnapshot({ run }: Job): RunFile['updateSnapshot'] {
    if (run.update) return 'all';
    return this.session.start.ci ? 'none' : this.settings.globalConfig.updateSnapshot;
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
