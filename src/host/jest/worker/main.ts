// A worker's life: load Jest, take the configuration, then run one file after another.

import { hasJoined } from '../../inputs/kernel';
import { MemoryGrowth } from '../../kept/memory-growth';
import { captureOutput } from '../../util/output';
import { Installation } from '../installation';
import { CANCEL_SIGNAL, type Condition, type RunFile } from '../messages';
import { WorkerCaches } from './caches';
import { AdapterChannel } from './channel';
import { FileRun } from './file-run';
import { Leftovers } from './leftovers';

const exit = process.exit.bind(process);
const chdir = process.chdir.bind(process);

class Worker {
  private readonly channel = new AdapterChannel();
  private readonly growth = new MemoryGrowth();
  private readonly folder = process.cwd();
  private current?: FileRun;

  constructor() {
    captureOutput((text) => {
      this.channel.send({
        type: 'output',
        text,
        n: this.current?.printer(),
        ...this.current?.placeWrite?.(),
      });
    });
    process.on(CANCEL_SIGNAL, () => this.current?.cancellation.poll());
    // Ctrl-C reaches the whole process group. perch follows it with a cancel, which tears down.
    process.on('SIGINT', () => undefined);
    process.on('uncaughtException', this.die.bind(this));
    process.on('beforeExit', () => {
      this.die(new Error('The file never finished: it waits for something that cannot happen.'));
    });
    process.exit = (code) =>
      this.die(new Error(`process.exit(${String(code ?? '')}) was called while tests ran.`));
  }

  async serve(entry: string): Promise<never> {
    const caches = await WorkerCaches.open(new Installation(process.cwd()), this.channel, entry);
    const leftovers = caches.isWatching ? new Leftovers() : undefined;
    this.channel.send({ type: 'configured' });
    for (;;) {
      const request = this.channel.receive('run', 'check');
      this.channel.send(
        request.type === 'run'
          ? { type: 'end', condition: await this.run(request, caches) }
          : { type: 'checked', leftover: await leftovers?.find() },
      );
    }
  }

  private async run(request: RunFile, caches: WorkerCaches): Promise<Condition> {
    if (!caches.catchUp(request)) return 'stale';
    const run = (this.current = new FileRun(request, caches));
    const endExperiment = request.experiment && caches.beginExperiment(request.experiment);
    await run.execute();
    this.current = undefined;
    if (endExperiment?.() === false) return 'spent';
    const limit = caches.globalConfig.workerIdleMemoryLimit ?? Infinity;
    const { rss, heapUsed } = process.memoryUsage();
    const isTooLarge = this.growth.isExcessive(rss) || heapUsed > limit;
    // The tracer's filter cannot be taken off for the next file.
    if (isTooLarge || request.inspect || run.cancellation.hasAbandoned || hasJoined())
      return 'spent';
    chdir(this.folder);
    return 'fit';
  }

  die(error: unknown): never {
    if (this.current) this.current.abort(error);
    else
      this.channel.send({ type: 'output', text: `${String((error as Error).stack ?? error)}\n` });
    return exit(1);
  }
}

/** `entry` is the path of the bundle, whose default export is `createRuntime`. */
export async function work(entry: string): Promise<void> {
  const worker = new Worker();
  await worker.serve(entry).catch(worker.die.bind(worker));
}
