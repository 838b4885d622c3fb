// Has perch write the snapshots that Jest would.

import type { JestEnvironment } from '@jest/environment';
import type Runtime from 'jest-runtime';
import type { SnapshotState } from 'jest-snapshot';
import { holdingWrites } from '../../snapshots/held-writes';
import type { SendSnapshot } from '../../snapshots/message';

/** Where `expect` keeps its state in the sandbox. */
const MATCHERS = Symbol.for('$$jest-matchers-object');

type Matchers = { state?: { snapshotState?: SnapshotState } } | undefined;

/**
 * jest-circus and jest-jasmine2 share no event. But each makes its snapshot state, and then asks the
 * runtime in which format the first file is.
 */
export function holdSnapshots(
  runtime: Runtime,
  environment: JestEnvironment,
  send: SendSnapshot,
): void {
  const isEsm = runtime.unstable_shouldLoadAsEsm.bind(runtime);
  runtime.unstable_shouldLoadAsEsm = (path) => {
    const state = (Reflect.get(environment.global, MATCHERS) as Matchers)?.state?.snapshotState;
    if (state) {
      const save = state.save.bind(state);
      state.save = () => holdingWrites(send, save);
      runtime.unstable_shouldLoadAsEsm = isEsm;
    }
    return isEsm(path);
  };
}
