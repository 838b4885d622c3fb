// The process of the built-in runner. It boots, waits for its work, runs it and exits.

import { GlobalJob } from '../builtin/global-job';
import { Job } from '../builtin/job';
import { superviseProcess } from '../builtin/lifetime';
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

serveOneJob((host) => {
  const supervise = superviseProcess(host);
  return {
    rehearsal: {
      code: `api.describe('suite', () => { api.beforeEach(() => {}); declareTests(api.it); });`,
      async perform(run, api) {
        const job = new Job(host, [run], api);
        await new Promise<void>((resolve) => {
          job.start(resolve);
        });
        job.finish();
      },
    },
    execute(run) {
      if (run.global) {
        supervise(new GlobalJob(host, run));
        return;
      }
      const runs: [Run, ...Run[]] = [run, ...(run.shared ? receiveOthers(host.channel) : [])];
      process.argv.push(...runs.map(({ file }) => file));
      supervise(new Job(host, runs));
    },
  };
});
