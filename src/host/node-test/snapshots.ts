// Has perch write the snapshots that node:test would, which it does only when it updates them.

import { resolve } from 'node:path';
import { unrecorded } from '../inputs/fs-calls';
import type { BaseJob } from '../node/base-job';
import { holdingWrites } from '../snapshots/held-writes';
import type { Root, SnapshotFile, SnapshotManager } from './internals';

/** A name as node:test spells it inside the template literal of a snapshot file. */
function escapeName(name: string): string {
  return JSON.stringify(name)
    .slice(1, -1)
    .replace(/`|\$\{/g, '\\$&');
}

/** node:test writes only the snapshots that were taken. This adds those of the tests left out. */
function keepOthers(file: SnapshotFile): void {
  const taken = file.snapshots;
  Object.assign(file, { snapshots: {}, loaded: false });
  try {
    file.readFile();
  } catch {
    // There is no file yet, or none from which anything could be kept.
  }
  const kept = Object.entries(file.snapshots).map(
    ([name, value]) => [escapeName(name), value] as const,
  );
  file.snapshots = { ...Object.fromEntries(kept), ...taken };
}

function hold(manager: SnapshotManager, job: BaseJob, isPartial: () => boolean): void {
  // An update reads nothing, but perch must know what it replaces.
  const noteInput = (path: string): void => {
    unrecorded(() => {
      job.recorder.read(resolve(path), 'content');
    });
  };
  const { cache } = manager;
  const add = cache.set.bind(cache);
  Object.defineProperty(cache, 'set', {
    value(testFile: string, file: SnapshotFile) {
      noteInput(file.snapshotFile);
      return add(testFile, file);
    },
  });

  const write = manager.writeSnapshotFiles.bind(manager);
  manager.writeSnapshotFiles = () => {
    if (isPartial()) cache.forEach(keepOthers);
    holdingWrites(job.queue, write);
  };

  const assertFile = manager.createFileAssert?.();
  if (!assertFile) return;
  manager.createFileAssert = () =>
    function (...parameters) {
      if (typeof parameters[1] === 'string') noteInput(parameters[1]);
      holdingWrites(job.queue, assertFile.bind(this, ...parameters));
    };
}

/** node:test makes its manager of snapshots when a test first uses `t.assert`. */
export function holdSnapshots({ harness }: Root, job: BaseJob, isPartial: () => boolean): void {
  let manager: SnapshotManager | undefined;
  Object.defineProperty(harness, 'snapshotManager', {
    get: () => manager,
    set(made: SnapshotManager) {
      hold((manager = made), job, isPartial);
    },
  });
}
