// Runs files one at a time with nothing but Vitest's public API. There is no agent in the worker,
// so there are no deadlines, and no inputs besides the module graph and the snapshot file.

import { holdingWritesTo } from '../snapshots/held-writes';
import {
  type Project,
  type Reporter,
  type Specification,
  type Task,
  testsOf,
  type Vitest,
} from './api';
import type { Installation } from './installation';
import { isTypeTest } from './policy';
import type { ActiveJob, Report } from './report';

/** What one start of the type checker said about all of a project's type tests. */
interface Check {
  modules: Task[];
  unhandled: unknown[];
}

export class PublicRuns {
  private last: Promise<unknown> = Promise.resolve();
  private readonly checks = new Map<Project, Promise<Check>>();

  constructor(
    private readonly vitest: Vitest,
    private readonly installation: Installation,
    private readonly listed: () => Specification[],
  ) {}

  /** The next type test gets a new check. */
  forgetChecks(): void {
    this.checks.clear();
  }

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
    const { job } = active;
    const done = new AbortController();
    // The second call stops the workers by force.
    const cancel = (): void => {
      this.forgetChecks();
      this.vitest.cancelCurrentRun('keyboard-input').catch(() => undefined);
    };
    job.cancelled.addEventListener('abort', cancel, done);
    job.killed.addEventListener('abort', cancel, done);
    job.send({ type: 'effect', kind: 'pool' });
    try {
      await (isTypeTest(file) ? this.reportTypes(file, active) : this.runTests(file, active));
    } finally {
      done.abort();
    }
  }

  private async reportTypes(file: Specification, { report, relay }: ActiveJob): Promise<void> {
    const { project, moduleId } = file;
    const check = this.checks.get(project) ?? this.checkTypes(project, relay);
    this.checks.set(project, check);
    const { modules, unhandled } = await check;
    const own = modules.filter(({ filepath }) => filepath === moduleId);
    for (const module of own) await report.declare(module);
    report.conclude(own, unhandled);
  }

  /** The checker reads the whole project anyway, so all type tests share its one start. */
  private async checkTypes(project: Project, relay?: Reporter): Promise<Check> {
    // Outside its own watch mode Vitest checks a project once, and later runs report nothing.
    await project.typechecker?.stop();
    project.typechecker = undefined;
    const files = this.listed().filter((file) => file.project === project && isTypeTest(file));
    const modules = await this.execute(files, {}, relay);
    return { modules, unhandled: this.vitest.state.getUnhandledErrors() };
  }

  private async runTests(file: Specification, active: ActiveJob): Promise<void> {
    const { vitest } = this;
    const { job, report, inputs, relay } = active;
    const config = file.project.serializedConfig;
    const stored = vitest.snapshot.resolvePath(file.moduleId, { config });
    inputs.read(stored);
    const listener: Reporter = {
      onUserConsoleLog: (log) => {
        report.log(log, vitest);
      },
      onTestCaseResult({ task }) {
        report.result(task);
      },
      async onTestModuleCollected({ task }) {
        if (task.filepath === file.moduleId) await report.declare(task);
      },
    };
    if (job.run.update) vitest.enableSnapshotUpdate();
    try {
      const narrowed = job.run.ask ? await this.narrow(file, report) : file;
      const execute = async () => (narrowed ? this.execute([narrowed], listener, relay) : []);
      // A pool whose tests have no disk writes their snapshots from this process.
      const modules = await holdingWritesTo([stored, file.moduleId], job.send.bind(job), execute);
      report.conclude(modules, vitest.state.getUnhandledErrors(), Boolean(narrowed));
    } finally {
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

  private moduleOf({ project, moduleId }: Specification): Task | undefined {
    return this.vitest.state.getFiles([moduleId]).find((module) => {
      const { projectName, meta } = module as { projectName?: string; meta?: { typecheck?: true } };
      return (projectName ?? '') === project.name && !meta?.typecheck;
    });
  }

  /** Runs the files, and gives what this run collected: Vitest's own result has earlier runs too. */
  private async execute(
    files: Specification[],
    listener: Reporter,
    relay?: Reporter,
  ): Promise<Task[]> {
    const modules = new Map<string, Task>();
    const wanted = new Set<string | undefined>(files.map(({ moduleId }) => moduleId));
    const collector: Reporter = {
      onTestModuleCollected({ task }) {
        if (wanted.has(task.filepath)) modules.set(task.id, task);
      },
    };
    this.vitest.reporters = [collector, listener, ...(relay ? [relay] : [])];
    try {
      await this.vitest.runTestSpecifications(files);
    } finally {
      this.vitest.reporters = [];
    }
    return [...modules.values()];
  }
}
