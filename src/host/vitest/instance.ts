// One Vitest, from its config to its global teardown.

import { once } from 'node:events';
import { relative } from 'node:path';
import { serveVariant } from '../explain/variant';
import { checkExitCode, failureOf, Refusal, type Session } from '../kept/adapter';
import { commonRecorder } from '../kept/common';
import { type Job, warnOfThresholds } from '../kept/job';
import type { RetryLimit } from '../kept/retry-limit';
import { Reviewer } from '../kept/review';
import type { ListedFile, Listing } from '../protocol';
import {
  allProjects,
  environmentsOf,
  globalSetupOf,
  type Project,
  type Specification,
  type Vitest,
} from './api';
import { groupOf } from './choice';
import { unmeasured, ViteCoverage } from './coverage';
import type { Created } from './create';
import { Graph } from './graph';
import type { Installation } from './installation';
import { JobInputs } from './job-inputs';
import { recording } from './plugins';
import { isSerial, isTypeTest, needsPublicApi } from './policy';
import { PublicRuns } from './public-runs';
import { Report } from './report';
import { VitestReview } from './review';
import { sourcesOf } from './sources';
import { findTriggers } from './triggers';
import { Workers } from './workers';

const keyOf = ({ run }: Job): string => `${run.project ?? ''}\0${run.file}`;

export class Instance {
  private readonly vitest: Vitest;
  private readonly graph: Graph;
  private readonly coverage: ViteCoverage;
  private readonly workers: Workers;
  private readonly publicRuns: PublicRuns;
  private readonly reviewer: Reviewer<VitestReview>;
  /** The jobs, each with its project's `groupOrder`. */
  private readonly running = new Map<Promise<void>, number>();
  private readonly globalSetups = new Map<Project, Promise<void>>();
  private readonly logged = new Set<string>();
  private specifications = new Map<string, Specification[]>();
  private files: ListedFile[] = [];
  private hasFailedSetup = false;

  constructor(
    private readonly created: Created,
    private readonly installation: Installation,
    private readonly session: Session,
    private readonly setups: RetryLimit,
  ) {
    this.vitest = created.vitest;
    this.graph = new Graph(this.vitest, session);
    this.coverage = new ViteCoverage(allProjects(this.vitest).flatMap(environmentsOf));
    this.workers = new Workers(
      created,
      installation,
      this.graph,
      session.start,
      this.logOnce.bind(this),
    );
    this.publicRuns = new PublicRuns(this.vitest, installation, this.listed.bind(this));
    this.reviewer = new Reviewer(session);
  }

  /** Why its results could differ from those of a new instance, if they could. */
  get outdatedBy(): string | undefined {
    if (!this.created.scratch.isIntact) return 'its temporary files were deleted';
    const mayRetry = this.hasFailedSetup && this.running.size === 0 && this.setups.allows();
    return this.graph.outdatedBy ?? (mayRetry ? 'the global setup failed' : undefined);
  }

  async list(): Promise<Listing> {
    this.vitest.clearSpecificationsCache();
    for (const project of this.vitest.projects) {
      project.testFilesList = project.typecheckFilesList = null;
    }
    const found = new Map<string, Specification[]>();
    const files: ListedFile[] = [];
    const { start } = this.session;
    for (const [specification, place] of await this.created.choice.list(!!start.watching)) {
      const { project, moduleId: path } = specification;
      const key = `${project.name}\0${path}`;
      // A file that is both run and type-checked has two specifications.
      const others = found.get(key) ?? [];
      found.set(key, [...others, specification]);
      if (others.length > 0) continue;
      const serial = isSerial(specification, this.vitest, this.installation);
      files.push({ path, project: project.name, serial, place });
    }
    this.specifications = found;
    this.files = files;
    this.workers.fileCount = files.length;
    this.publicRuns.forgetChecks();
    const sources = sourcesOf(this.vitest, this.created.data);
    return {
      files,
      sources,
      setupFiles: allProjects(this.vitest).flatMap((each) => [
        ...each.config.setupFiles,
        ...globalSetupOf(each),
      ]),
      mayBeEmpty: this.vitest.config.passWithNoTests,
      ...findTriggers(this.vitest.config, this.installation, start),
    };
  }

  async changed(paths: string[]): Promise<void> {
    this.forgetLoaded();
    await this.graph.changed(paths);
  }

  /** What tests have done to a worker that they share ends with their run. */
  openRun(paths: string[]): void {
    this.forgetLoaded();
    this.workers.runSize = paths.length;
    this.reviewer.open(paths, this.files);
  }

  /** Catches up with changes that perch was not yet watching for. */
  async verify({ run }: Job): Promise<void> {
    if (await this.graph.verify(run.project ?? '', run.file)) this.forgetLoaded();
  }

  async run(job: Job): Promise<void> {
    if (!this.session.start.watching) job.liftFirstDeadline();
    const [known] = this.specifications.get(keyOf(job)) ?? [];
    const group = known ? groupOf(known) : 0;
    const running = this.awaitEarlierGroups(job, group).then(() =>
      this.reviewer.around(job, this.startReview.bind(this, job), this.execute.bind(this, job)),
    );
    this.running.set(running, group);
    try {
      await running;
    } finally {
      this.running.delete(running);
    }
  }

  /** Runs a job with other texts for some files. Nothing else may be asked of it meanwhile. */
  async runVariant(job: Job, variant: Record<string, string>): Promise<void> {
    const files = Object.entries(variant).filter(([path]) => this.graph.canForget(path));
    const paths = files.map(([path]) => path);
    const restore = serveVariant.bind(undefined, undefined);
    serveVariant(Object.fromEntries(files));
    // perch closes the texts soon after.
    job.cancelled.addEventListener('abort', restore);
    try {
      await this.changed(paths);
      await this.run(job);
    } finally {
      job.cancelled.removeEventListener('abort', restore);
      restore();
      await this.changed(paths);
    }
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.running.keys(), ...this.globalSetups.values()]);
    await this.workers.close();
    await this.reviewer.close();
    // Vitest sets it after each run that fails. From here on it is the global teardown's.
    process.exitCode = undefined;
    await this.vitest.close().finally(this.created.scratch.remove);
    checkExitCode();
  }

  private listed(): Specification[] {
    return [...this.specifications.values()].flat();
  }

  private forgetLoaded(): void {
    this.workers.forgetModules();
    this.publicRuns.forgetChecks();
  }

  /** perch starts the files in the order of their groups, so those of earlier ones are running. */
  private async awaitEarlierGroups(job: Job, group: number): Promise<void> {
    const earlier = [...this.running].flatMap(([work, other]) => (other < group ? [work] : []));
    if (earlier.length === 0 || job.cancelled.aborted) return;
    job.send({ type: 'wait', on: true });
    await Promise.race([Promise.allSettled(earlier), once(job.cancelled, 'abort')]);
    job.send({ type: 'wait', on: false });
  }

  /** perch's own coverage takes the place of Vitest's. */
  private startReview({ run }: Job): Promise<VitestReview> {
    return VitestReview.start(this.created, this.listed(), !run.coverage);
  }

  private async execute(job: Job, review?: VitestReview): Promise<void> {
    const specifications = await this.specificationsFor(job);
    const [first] = specifications;
    warnOfThresholds(job, "Vitest's coverage.thresholds", this.vitest.config.coverage.thresholds);
    const recounted = this.coverage.follow(job.run.coverage);
    for (const path of recounted) this.vitest.invalidateFile(path);
    if (recounted.length > 0) this.workers.forgetModules();
    const report = new Report(job, this.vitest.config);
    const inputs = new JobInputs(job, first.project, this.graph);
    const active = { job, report, inputs, relay: review?.relayFor(first.project) };
    try {
      if (!(await this.setUp(first, job, inputs))) return;
      const reason = needsPublicApi(specifications, this.installation);
      if (reason === undefined) {
        await this.workers.run(first, active);
        return;
      }
      this.logOnce(`${reason}, so its files run one at a time through Vitest's public API.`);
      // Vite's graph lacks the imports that only bring types.
      if (specifications.some(isTypeTest)) this.graph.external.add(job.run.file);
      if (job.run.coverage) job.send(unmeasured(reason));
      await this.publicRuns.run(specifications, active);
    } finally {
      inputs.end();
    }
  }

  private async specificationsFor(job: Job): Promise<[Specification, ...Specification[]]> {
    const key = keyOf(job);
    if (!this.specifications.has(key)) await this.list();
    const [first, ...others] = this.specifications.get(key) ?? [];
    if (first) return [first, ...others];
    throw new Refusal(
      `Vitest does not count ${relative('.', job.run.file)} among its test files.\n` +
        'Check `include` and `exclude` in its config.',
    );
  }

  /** Runs the global setup that a file needs, unless it has run. Tells whether the job goes on. */
  private async setUp(specification: Specification, job: Job, inputs: JobInputs): Promise<boolean> {
    const { project } = specification;
    const setup = this.globalSetups.get(project) ?? this.startGlobalSetup(specification);
    this.globalSetups.set(project, setup);
    const cancelled = new Promise((resolve) => {
      job.cancelled.addEventListener('abort', resolve);
    });
    try {
      if (!job.cancelled.aborted) await Promise.race([setup, cancelled]);
      return !job.cancelled.aborted;
    } catch (error) {
      job.send({ type: 'error', n: 0, title: 'global setup', error: failureOf(error) });
      return false;
    } finally {
      for (const owner of [this.vitest.getRootProject(), project]) {
        for (const file of globalSetupOf(owner)) inputs.reach(file, owner);
      }
    }
  }

  private startGlobalSetup(specification: Specification): Promise<void> {
    // Projects share the root's setup, which Vitest would not wait for a second time.
    const setup = Promise.allSettled(this.globalSetups.values())
      .then(async (earlier) => {
        const failed = earlier.find((outcome) => outcome.status === 'rejected');
        if (failed) throw failed.reason;
        await this.runGlobalSetup(specification);
        // Beside a later setup files may be running, and Vitest sets the code when one fails.
        if (earlier.length === 0) checkExitCode();
      })
      .finally(() => {
        for (const owner of allProjects(this.vitest)) this.graph.pin(owner, globalSetupOf(owner));
      });
    setup.catch((error: unknown) => {
      if (!this.hasFailedSetup) this.setups.failed(error);
      this.hasFailedSetup = true;
    });
    return setup;
  }

  private async runGlobalSetup(specification: Specification): Promise<void> {
    const run = (): Promise<void> => this.vitest.initializeGlobalSetup([specification]);
    const owners = [this.vitest.getRootProject(), specification.project];
    if (owners.flatMap(globalSetupOf).length === 0) return run();
    const recorder = commonRecorder(this.session);
    await recording(recorder, run).finally(recorder.sendInstalled.bind(recorder));
  }

  private logOnce(text: string): void {
    if (!this.logged.has(text)) this.session.log(text);
    this.logged.add(text);
  }
}
