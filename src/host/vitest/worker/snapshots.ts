// Has perch write the snapshots that Vitest would.

import type { Task } from '../api';
import { earlierTwins } from '../../util/twins';
import { workerState } from './state';

/** Takes a file's new content, or none for its removal. `write` is how Vitest would do that. */
type Hold = (path: string, text: string | undefined, write: () => Promise<void>) => Promise<void>;

export function holdSnapshots(hold: Hold): void {
  const environment = workerState().config.snapshotOptions.snapshotEnvironment;
  const save = environment.saveSnapshotFile.bind(environment);
  const remove = environment.removeSnapshotFile.bind(environment);
  environment.saveSnapshotFile = (path, text) => hold(path, text, () => save(path, text));
  environment.removeSnapshotFile = (path) => hold(path, undefined, () => remove(path));
}

function namedTests({ tasks = [] }: Task, prefix = ''): { id: string; name: string }[] {
  return tasks.flatMap((task) =>
    task.tasks
      ? namedTests(task, `${prefix}${task.name} > `)
      : { id: task.id, name: prefix + task.name },
  );
}

/** The ids of the tests that must run for the chosen ones to find their own snapshots. */
export async function twinsWithSnapshots(file: Task, chosen: Set<string>): Promise<string[]> {
  const twins = earlierTwins(
    namedTests(file),
    ({ id }) => chosen.has(id),
    ({ name }) => name,
  );
  if (twins.length === 0) return [];
  const environment = workerState().config.snapshotOptions.snapshotEnvironment;
  const path = await environment.resolvePath(file.filepath ?? '');
  const stored = ((await environment.readSnapshotFile(path)) ?? '').replace(/\\([`\\$])/g, '$1');
  return twins.filter(({ name }) => stored.includes(`exports[\`${name} `)).map(({ id }) => id);
}
