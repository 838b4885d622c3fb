// The `vitest` runner. It keeps one instance of the project's Vitest, and replaces it when a change
// is beyond what Vite can forget.

import { projectVariables } from '../inputs/variables';
import { type Adapter, failureOf, type Session } from '../kept/adapter';
import type { Job } from '../kept/job';
import { ProjectGlobs } from '../kept/project-globs';
import { RetryLimit } from '../kept/retry-limit';
import type { Listing } from '../protocol';
import { createVitest } from './create';
import { type Installation, loadVitest } from './installation';
import { Instance } from './instance';
import { projectExpander } from './project-globs';

class VitestAdapter implements Adapter {
  /** Settles with the instance, or with nothing if there is none yet or it could not start. */
  private latest: Promise<Instance | undefined> = Promise.resolve(undefined);
  private readonly starts: RetryLimit;
  private readonly setups: RetryLimit;
  /** As the first instance found them, whose config files perch was told of. */
  private globs?: ProjectGlobs;

  constructor(
    private readonly installation: Installation,
    private readonly session: Session,
  ) {
    this.starts = new RetryLimit(session.start.watching);
    this.setups = new RetryLimit(session.start.watching);
  }

  async list(): Promise<Listing> {
    const listing = await this.withInstance((instance) => instance.list());
    await this.globs?.check();
    return listing;
  }

  async changed(paths: string[]): Promise<void> {
    this.starts.reset();
    this.setups.reset();
    await (await this.latest)?.changed(paths);
  }

  openRun(files: string[]): void {
    void this.latest.then((instance) => instance?.openRun(files));
  }

  async run(job: Job): Promise<void> {
    const variant = job.run.experiment?.variant;
    const running = this.withInstance(
      (instance) => (variant ? instance.runVariant(job, variant) : instance.run(job)),
      job,
    );
    const { latest } = this;
    if (variant) this.latest = Promise.allSettled([running]).then(() => latest);
    await running;
  }

  async finish(): Promise<void> {
    await (await this.latest)?.close();
  }

  /** Starts `work` on an instance that is up to date, before any later call can replace it. */
  private async withInstance<T>(work: (instance: Instance) => Promise<T>, job?: Job): Promise<T> {
    const ready = this.latest.then(async (old) => {
      if (job) await old?.verify(job);
      return old && !old.outdatedBy ? old : this.replace(old);
    });
    const result = ready.then(work);
    this.latest = ready.catch(() => undefined);
    return result;
  }

  /** The deadline of the `list` or the job that waits for this covers it. */
  private async replace(old: Instance | undefined): Promise<Instance> {
    if (old) this.session.log(`Restarting Vitest: ${old.outdatedBy ?? ''}.`);
    // It is no fault of the job that waits, and the last teardown still counts.
    await old?.close().catch((error: unknown) => {
      this.session.log(`The global teardown failed: ${failureOf(error).message}`);
    });
    const startMs = Date.now();
    const created = await this.starts.attempt(() => createVitest(this.installation, this.session));
    if (this.session.start.watching && !this.globs) {
      const expand = await projectExpander(created.vitest, this.installation);
      this.globs = new ProjectGlobs(this.session, expand, startMs);
    }
    return new Instance(created, this.installation, this.session, this.setups);
  }
}

export async function startVitest(session: Session): Promise<Adapter> {
  const installation = await loadVitest(process.cwd());
  session.log(`Vitest ${installation.version}`);
  projectVariables();
  return new VitestAdapter(installation, session);
}
