// Tells perch what Vitest's tasks say about one job.

import type { Job } from '../kept/job';
import type { DeclaredNode, Failure, HookKind, Status } from '../protocol';
import { placeInStack } from '../util/output';
import type { Config, ConsoleLog, Reporter, Task, TaskError, Vitest } from './api';
import { describeError } from './failure';
import type { JobInputs } from './job-inputs';
import { type Outline, type Selection, unfinishedHook } from './messages';

/** A job, with all that speaks for it. */
export interface ActiveJob {
  job: Job;
  report: Report;
  inputs: JobInputs;
  /** Passes Vitest's events on to the project's reporters. */
  relay?: Reporter;
}

type Outcome = Pick<Task, 'id' | 'mode' | 'result'>;

const LONGEST_TITLE = 100;

const STATUSES: Record<string, Status> = {
  pass: 'passed',
  fail: 'failed',
  skip: 'skipped',
  todo: 'todo',
};

function failuresOf(errors: unknown[] = [], hook?: HookKind): Failure[] {
  return errors.map((error) => ({ ...describeError(error), hook }));
}

export class Report {
  private readonly numbers = new Map<string, number>();
  /** The selected tests that have no result yet. */
  private readonly awaited = new Set<string>();
  private readonly byTitle = new Map<string, number>();
  private count = 0;

  constructor(
    private readonly job: Job,
    private readonly rootConfig: Config,
  ) {}

  /** A file that has been declared is not declared again. */
  async declare(file: Outline): Promise<Selection> {
    if (this.numbers.has(file.id)) return null;
    const nodes: DeclaredNode[] = [];
    const tests = new Map<number, string>();
    const add = (task: Outline, parent: number): void => {
      const { id, name: title, location, only, leftOut, tasks } = task;
      const n = ++this.count;
      this.numbers.set(id, n);
      const { line, column } = location ?? {};
      nodes.push({ n, parent, kind: tasks ? 'suite' : 'test', title, line, column, only, leftOut });
      if (tasks) for (const child of tasks) add(child, n);
      else tests.set(n, id);
      if (!tasks) this.byTitle.set(title, n);
    };
    this.numbers.set(file.id, 0);
    for (const task of file.tasks ?? []) add(task, 0);
    // Without a question the results may come at once, and must find their tests awaited.
    if (!this.job.run.ask) for (const id of tests.values()) this.awaited.add(id);
    const selected = await this.job.declare(nodes);
    const ids = selected?.flatMap((n) => tests.get(n) ?? []);
    for (const id of ids ?? []) this.awaited.add(id);
    return ids ?? null;
  }

  begin({ id, timeout, hook }: { id: string; timeout: number; hook?: HookKind }): void {
    this.job.send({ type: 'begin', n: this.numbers.get(id) ?? 0, timeout, hook });
  }

  result({ id, mode, result }: Outcome): void {
    const n = this.numbers.get(id);
    const status = STATUSES[mode === 'todo' ? mode : (result?.state ?? mode)];
    if (n === undefined || !status || !this.awaited.has(id)) return;
    // Vitest marks as skipped all that a cancelled run leaves undone.
    if (this.job.cancelled.aborted && status === 'skipped') return;
    this.awaited.delete(id);
    const { duration = 0, errors, retryCount, note } = result ?? {};
    this.job.send({
      type: 'result',
      n,
      status,
      duration,
      errors: status === 'failed' ? failuresOf(errors, unfinishedHook(result)) : undefined,
      attempts: retryCount ? retryCount + 1 : undefined,
      note,
    });
  }

  log({ type, content, taskId = '', origin = '' }: ConsoleLog, { state }: Vitest): void {
    const { silent, onConsoleLog } = this.rootConfig;
    const task = state.idMap.get(taskId);
    const author = task && state.getReportedEntity(task);
    if (silent === true || onConsoleLog?.(content, type, author) === false) return;
    this.job.send({
      type: 'output',
      text: content,
      n: this.numbers.get(taskId) ?? 0,
      ...placeInStack(origin),
    });
  }

  fail(title: string, error: unknown): void {
    this.job.send({ type: 'error', n: 0, title, error: describeError(error) });
  }

  /** Sends all that is still untold, once Vitest has finished with the file. */
  conclude(files: Task[], unhandled: unknown[], wasRun = true): void {
    if (this.job.killed.aborted) return;
    for (const file of files) this.concludeTask(file);
    if (wasRun && files.length === 0 && unhandled.length === 0) {
      this.fail('failed to load', new Error('Vitest reported nothing for this file.'));
    }
    const mayIgnore = this.rootConfig.dangerouslyIgnoreUnhandledErrors;
    if (mayIgnore && files.length > 0 && this.awaited.size === 0) return;
    this.concludeUnhandled(unhandled);
  }

  /** One row for each that differs. The test during which one came has it in its output. */
  private concludeUnhandled(errors: unknown[]): void {
    const told = new Set<string | undefined>();
    for (const thrown of errors) {
      const { type, VITEST_TEST_NAME: test } = Object(thrown) as TaskError;
      const kind = typeof type === 'string' ? type.toLowerCase() : 'unhandled error';
      const error = describeError(thrown);
      const title = `${kind}: ${error.message.split('\n', 1).join('').slice(0, LONGEST_TITLE)}`;
      const cause = error.stack?.split('\n', 2).join();
      const n = this.byTitle.get(String(test));
      if (n) this.job.send({ type: 'output', n, text: `${kind}: ${error.stack ?? ''}\n` });
      if (!told.has(cause)) this.job.send({ type: 'error', n: 0, title, error });
      told.add(cause);
    }
  }

  private concludeTask(task: Task): void {
    if (!task.tasks) {
      this.result(task);
      return;
    }
    const hook = unfinishedHook(task.result);
    const hasLoaded = task.filepath === undefined || task.tasks.length > 0;
    const title = hook ? `"${hook}" hook` : hasLoaded ? 'suite failed' : 'failed to load';
    for (const error of failuresOf(task.result?.errors, hook)) {
      this.job.send({ type: 'error', n: this.numbers.get(task.id) ?? 0, title, error });
    }
    for (const child of task.tasks) this.concludeTask(child);
  }
}
