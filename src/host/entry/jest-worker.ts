// A process that runs Jest's test files, one at a time.

import { work } from '../jest/worker/main';
import { interceptSyncWrites } from '../snapshots/held-writes';

// Jest loads this very module as its `runtime`.
export { createRuntime as default } from '../jest/worker/runtime';

interceptSyncWrites();
void work(__filename);
