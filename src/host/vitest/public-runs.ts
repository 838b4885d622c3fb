// Runs files one at a time with nothing but Vitest's public API. There is no agent in the worker,
// so there are no deadlines, and no inputs besides the module graph and the snapshot file.

import { holdingWritesTo } from '../snapshots/held-writes';
import { type Specification, type Task, testsOf, type Vitest } from './api';
import type { Installation } from './installation';
import type { ActiveJob, Report } from './report';

/** Outside its own watch mode Vitest checks a project's types once, and later runs report nothing. */
async function dropTypechecker({ project }: Specification): Promise<void> {
  await project.typechecker?.stop();
  project.typechecker = undefined;
}

export class PublicRuns {
  private last: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly vitest: Vitest,
    private readonly installation: Installation,
  ) {}

  run(specifications: Specification[], active: ActiveJob): Promise<void> {
    const running = this.last.then(async () => {
      for (const specification of specifications) {
        if (!active.job.cancelled.aborted) await this.runOne(specification, active);
      }
    });
    this.last = running.catch(() => undefined);
    return running;
  }

  private async runOne(file: Specification, active: ActiveJob): Promise<void> {
    const { vitest } = this;
    const { job, report, inputs } = active;
    const done = new AbortController();
    // The second call stops the workers by force.
    const cancel = (): void =>
      void vitest.cancelCurrentRun('keyboard-input').catch(() => undefined);
    job.cancelled.addEventListener('abort', cancel, done);
    job.killed.addEventListener('abort', cancel, done);
    job.send({ type: 'effect', kind: 'pool' });
    const config = file.project.serializedConfig;
    const stored = vitest.snapshot.resolvePath(file.moduleId, { config });
    inputs.read(stored);
    if (job.run.update) vitest.enableSnapshotUpdate();
    try {
      const narrowed = job.run.ask ? await this.narrow(file, report) : file;
      const execute = async () => (narrowed ? this.execute(narrowed, active) : []);
      // A pool whose tests have no disk writes their snapshots from this process.
      const modules = await holdingWritesTo([stored, file.moduleId], job.send.bind(job), execute);
      report.conclude(modules, vitest.state.getUnhandledErrors(), Boolean(narrowed));
    } finally {
      done.abort();
      if (job.run.update) vitest.resetSnapshotUpdate();
    }
  }

  /** Loads the file once to learn its tests. Gives nothing if none is to run. */
  private async narrow(file: Specification, report: Report): Promise<Specification | undefined> {
    await this.vitest.collectTests([file]);
    const { project, moduleId, pool } = file;
    const module = this.moduleOf(file);
    if (!module || module.result?.state === 'fail') return file;
    const ids = await report.declare(module);
    if (!ids) return file;
    if (ids.length === 0) return undefined;
    if (this.installation.hasTestIds) {
      return project.createSpecification(moduleId, { testIds: ids }, pool);
    }
    // Naming its line would make a skipped test run.
    const chosen = testsOf(module).filter(({ id, mode }) => ids.includes(id) && mode === 'run');
    const lines = chosen.flatMap(({ location }) => location?.line ?? []);
    return project.createSpecification(moduleId, lines, pool);
  }

  private moduleOf({ project, moduleId, pool }: Specification): Task | undefined {
    return this.vitest.state.getFiles([moduleId]).find((module) => {
      const { projectName, meta } = module as { projectName?: string; meta?: { typecheck?: true } };
      return (projectName ?? '') === project.name && !!meta?.typecheck === (pool === 'typescript');
    });
  }

  /** Runs the file, and gives what this run collected: Vitest's own result has earlier runs too. */
  private async execute(file: Specification, { report, relay }: ActiveJob): Promise<Task[]> {
    if (file.pool === 'typescript') await dropTypechecker(file);
    const modules = new Map<string, Task>();
    const isWanted = (task: Task): boolean => task.filepath === file.moduleId;
    this.vitest.reporters = [
      {
        onUserConsoleLog: (log) => {
          report.log(log, this.vitest);
        },
        onTestCaseResult({ task }) {
          report.result(task);
        },
        async onTestModuleCollected({ task }) {
          if (!isWanted(task)) return;
          modules.set(task.id, task);
          await report.declare(task);
        },
      },
      ...(relay ? [relay] : []),
    ];
    try {
      await this.vitest.runTestSpecifications([file]);
    } finally {
      this.vitest.reporters = [];
    }
    return [...modules.values()];
  }
}
