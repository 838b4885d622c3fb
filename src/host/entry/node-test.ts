// The process of the runner for node:test. It boots, waits for one job, runs it and exits.

import { serveOneJob } from '../node/serve';
import { findRoot } from '../node-test/internals';
import { publicService } from '../node-test/public-run';
import { observingService } from '../node-test/service';

serveOneJob((testProcess) => {
  const root = findRoot();
  return root ? observingService(testProcess, root) : publicService(testProcess);
});
