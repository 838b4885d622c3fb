// Ties a job on node:test to the process: uncaught errors, process.exit, cancelling, and the end.

import { listenForCancel, type Service } from '../node/serve';
import type { TestProcess } from '../node/test-process';
import type { Rehearsal } from '../node/warm-up';
import { interceptSyncWrites } from '../snapshots/held-writes';
import { createSpareRoot, type Root } from './internals';
import { NodeTestJob } from './job';

/**
 * node:test fails the test that an uncaught error came from. If there is none it keeps one line of
 * the error among the root's diagnostics, or throws it again. Those are reported here, in full.
 */
function reportStrayErrors(root: Root, report: (error: unknown) => void): void {
  const emitter: NodeJS.EventEmitter = process;
  for (const event of ['uncaughtException', 'unhandledRejection']) {
    const blameTest = emitter.listeners(event).at(-1) as (error: unknown) => void;
    emitter.removeListener(event, blameTest);
    emitter.on(event, (error: unknown) => {
      const known = root.diagnostics.length;
      try {
        if (!root.reported) blameTest(error);
        if (root.reported ?? root.diagnostics.length > known) report(error);
      } catch {
        report(error);
      }
    });
  }
}

function rehearsalOn(testProcess: TestProcess, real: Root): Rehearsal {
  return {
    code: `import 'node:test'; declareTests(api.test);`,
    async perform(run, api) {
      const root = createSpareRoot(real);
      const job = new NodeTestJob(testProcess, run, root);
      const detach = job.observer.attach();
      const started: Promise<void>[] = [];
      const test = (name: string, body: unknown): void => {
        started.push(root.createSubtest(root.constructor, name, {}, body, {}).start());
      };
      Object.assign(api, { test });
      await job.load();
      await Promise.all(started);
      detach();
      job.close();
      job.finish();
    },
  };
}

export function observingService(testProcess: TestProcess, root: Root): Service {
  let job: NodeTestJob | undefined;
  interceptSyncWrites();
  reportStrayErrors(root, (error) => job?.fail('uncaught error', error));
  process.removeListener('beforeExit', root.harness.teardown as () => void);
  process.on('beforeExit', () => job?.idle());
  listenForCancel(testProcess, () => job?.observer.cancel());
  return {
    rehearsal: rehearsalOn(testProcess, root),
    execute(run) {
      // What a file finds under `node --test`.
      process.argv.splice(1, Infinity, run.file);
      process.env.NODE_TEST_CONTEXT = 'child-v8';
      job = new NodeTestJob(testProcess, run, root);
      process.exit = job.exit.bind(job);
      job.start();
    },
  };
}
