// Puts each of perch's runs between a global setup and a teardown, as `jest --watch` does. Runs
// overlap in perch, so here a later one waits for the files and the teardown of those before it.

import { once } from 'node:events';
import type { Config } from '@jest/types';
import type { Job } from '../kept/job';
import type { GlobalHooks } from './global-hooks';

interface Run {
  /** The projects that have files in it. */
  configs: Config.ProjectConfig[];
  jobs: Promise<unknown>[];
  /** Started by the first job that needs it. */
  setup?: Promise<void>;
}

export class HookedRuns {
  private current: Run = { configs: [], jobs: [] };
  /** These settle when the earlier runs' jobs have ended, and when their teardowns have. */
  private drained: Promise<unknown> = Promise.resolve();
  private tornDown: Promise<unknown> = Promise.resolve();

  constructor(private readonly hooks: GlobalHooks) {}

  open(configs: Config.ProjectConfig[]): void {
    void this.close();
    this.current = { configs, jobs: [] };
  }

  /** Settles when all runs so far have been torn down. */
  close(): Promise<unknown> {
    const run = this.current;
    this.current = { configs: [], jobs: [] };
    this.drained = Promise.allSettled([this.drained, ...run.jobs]).then(() => undefined);
    this.tornDown = Promise.all([this.drained, this.tornDown]).then(() =>
      // As in Jest, there is no teardown after a setup that failed.
      run.setup?.then(
        () => this.hooks.tearDown(run.configs),
        () => undefined,
      ),
    );
    return this.tornDown;
  }

  /** Calls `work` once the open run is set up, unless the job is cancelled first. */
  within(job: Job, config: Config.ProjectConfig, work: () => Promise<void>): Promise<void> {
    const { configs } = this.current;
    if (!configs.includes(config)) this.open([...configs, config]);
    const run = this.current;
    if (!this.hooks.existIn(run.configs)) return work();
    const working = this.awaitSetup(job, run).then(work);
    run.jobs.push(working);
    return working;
  }

  private async awaitSetup(job: Job, run: Run): Promise<void> {
    const { drained, tornDown } = this;
    const cancelled = once(job.cancelled, 'abort');
    // The files that are running have deadlines of their own. The job's covers the hooks.
    job.send({ type: 'wait', on: true });
    await Promise.race([drained, cancelled]);
    job.send({ type: 'wait', on: false });
    await Promise.race([tornDown, cancelled]);
    if (job.cancelled.aborted) return;
    await Promise.race([(run.setup ??= this.hooks.setUp(run.configs)), cancelled]);
  }
}
