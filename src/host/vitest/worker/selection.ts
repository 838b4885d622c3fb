// Describes a collected file, and narrows it to the tests that perch selects.

import type { Task } from '../api';
import type { Outline } from '../messages';

/** Vitest resolves `.only` into `run` and `skip` before it shows a file, so the marks are kept here. */
export class Marks {
  private readonly modes = new WeakMap<Task, string>();
  private hasOnly = false;

  /** To be called as a test is declared. */
  note(test: Task): void {
    for (let task: Task | undefined = test; task && !this.modes.has(task); task = task.suite) {
      this.modes.set(task, task.mode);
      this.hasOnly ||= task.mode === 'only';
    }
  }

  outline(file: Task): Outline {
    const outline = this.describe(file, true);
    this.hasOnly = false;
    return outline;
  }

  private describe(task: Task, wasToRun: boolean): Outline {
    const { id, type, name, mode, location } = task;
    const declared = this.modes.get(task) ?? 'run';
    const isWanted = wasToRun && declared !== 'skip' && declared !== 'todo';
    const tasks = task.tasks?.map((child) => this.describe(child, isWanted));
    const leftOut = !tasks && this.hasOnly && isWanted && mode === 'skip';
    const only = declared === 'only';
    return {
      id,
      type,
      name,
      mode,
      location,
      tasks,
      only: only || undefined,
      leftOut: leftOut || undefined,
    };
  }
}

/** Skips all else, which also keeps its snapshots. Tells whether anything is left to run. */
export function narrow(task: Task, ids: Set<string>): boolean {
  const isLive = task.mode === 'run' || task.mode === 'queued';
  const kept = task.tasks?.filter((child) => narrow(child, ids));
  const stays = kept ? kept.length > 0 : isLive && ids.has(task.id);
  // A file that failed to load has no tasks, and must still fail.
  if (isLive && !stays && task.tasks?.length !== 0) task.mode = 'skip';
  return stays;
}
