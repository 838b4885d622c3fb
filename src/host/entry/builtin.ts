// The process of the built-in runner. It boots, waits for its work, runs it and exits.

import { GlobalJob } from '../builtin/global-job';
import { BuiltinJob } from '../builtin/job';
import { installHandlers } from '../builtin/lifetime';
import { inMochasOrder } from '../builtin/order';
import { serveOneJob } from '../node/serve';
import type { Run } from '../protocol';
import type { Channel } from '../transport/channel';

/** The jobs that share the process with the first. */
function receiveOthers(channel: Channel): Run[] {
  const others: Run[] = [];
  for (;;) {
    const message = channel.receive('run', 'go');
    if (message.type === 'go') return others;
    others.push(message);
  }
}

serveOneJob((testProcess) => {
  const runToExit = installHandlers(testProcess);
  return {
    rehearsal: {
      code: `api.describe('suite', () => { api.beforeEach(() => {}); declareTests(api.it); });`,
      async perform(run, api) {
        const job = new BuiltinJob(testProcess, [run], api);
        await new Promise<void>((resolve) => {
          job.start(resolve);
        });
        job.finish();
      },
    },
    execute(run) {
      if (run.global) {
        runToExit(new GlobalJob(testProcess, run));
        return;
      }
      const runs = inMochasOrder([run, ...(run.shared ? receiveOthers(testProcess.channel) : [])]);
      process.argv.push(...runs.map(({ file }) => file));
      runToExit(new BuiltinJob(testProcess, runs));
    },
  };
});
