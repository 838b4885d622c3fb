// The main loop of a kept runner's process: it turns perch's messages into calls of an adapter.
// perch has a deadline for `list`, which covers the start, for `run` and for `finish`.

import { Socket } from 'node:net';
import { type FromPerch, type FromRunner, type Run, type Start, VERSION } from '../protocol';
import { Link } from '../transport/link';
import { toPerchLines } from '../transport/size-limit';
import { type Adapter, failureOf, Refusal, type StartAdapter } from './adapter';
import { within } from './deadline';
import { Job } from './job';
import { MemoryGrowth } from './memory-growth';

// Taken now, since runners replace it.
const exit = process.exit.bind(process);

/** Jobs wait behind `changed`, for which perch has no deadline. This is within theirs. */
const CHANGED_S = 90;

class Server {
  private readonly link: Link<FromPerch, FromRunner>;
  private readonly jobs = new Map<string, Job>();
  private readonly growth = new MemoryGrowth();
  private adapter?: Promise<Adapter>;
  /** Set while the adapter's caches cannot be trusted. */
  private doubt?: { cause: unknown };
  /** Settles when the requests so far have been carried out, and the jobs so far have started. */
  private turn = Promise.resolve();
  private hasRetired = false;

  constructor(
    socket: Socket,
    private readonly startAdapter: StartAdapter,
  ) {
    this.link = new Link(socket, this.receive.bind(this), toPerchLines);
    socket.on('close', () => exit(1));
  }

  private receive(message: FromPerch): void {
    const job = 'job' in message ? this.jobs.get(message.job) : undefined;
    switch (message.type) {
      case 'start':
        this.adapter ??= this.start(message);
        this.inTurn(() => this.ready().catch(() => undefined));
        break;
      case 'list':
        this.inTurn(() => this.list());
        break;
      case 'changed':
        this.inTurn(() => this.changed(message.paths));
        break;
      case 'open':
        this.withAdapter((adapter) => adapter.openRun?.(message.files));
        break;
      case 'close':
        this.withAdapter((adapter) => adapter.closeRun?.());
        break;
      case 'run':
        this.accept(message);
        break;
      case 'select':
        job?.select(message.tests);
        break;
      case 'cancel':
        job?.cancel();
        break;
      case 'kill':
        job?.kill();
        break;
      case 'finish':
        this.inTurn(() => this.finish());
        break;
    }
  }

  private inTurn(work: () => unknown): void {
    this.turn = this.turn.then(async () => {
      await work();
    });
  }

  private withAdapter(work: (adapter: Adapter) => void): void {
    this.inTurn(() => this.ready().then(work, () => undefined));
  }

  private async start(start: Start): Promise<Adapter> {
    if (start.version !== VERSION) {
      throw new Refusal('perch and its libexec folder are of different versions.\nReinstall it.');
    }
    const announce = (message: FromRunner): Promise<void> => {
      this.link.send(message);
      return this.link.drain();
    };
    return this.startAdapter({ start, log: this.log.bind(this), announce });
  }

  private async ready(): Promise<Adapter> {
    if (this.doubt) throw this.doubt.cause;
    if (!this.adapter) throw new Refusal('The first message must be "start".');
    return this.adapter;
  }

  private async list(): Promise<void> {
    try {
      this.link.send({ type: 'listed', ...(await (await this.ready()).list()) });
    } catch (error) {
      const sources = error instanceof Refusal ? error.sources : undefined;
      this.link.send({ type: 'listed', error: failureOf(error), sources });
    }
  }

  private async changed(paths: string[]): Promise<void> {
    const adapter = await this.ready().catch(() => undefined);
    try {
      const work = Promise.resolve(adapter?.changed(paths));
      await within(CHANGED_S, 'The runner did not catch up with a change', work);
    } catch (cause) {
      this.doubt = { cause };
      this.retire();
    }
  }

  private accept(run: Run): void {
    const job = new Job(run, this.link.send.bind(this.link));
    this.jobs.set(run.job, job);
    // The adapter may be busy for long, and a job that it has not seen has nothing to tear down.
    const withdraw = this.end.bind(this, job);
    job.cancelled.addEventListener('abort', withdraw);
    this.inTurn(async () => {
      const adapter = this.ready();
      await adapter.catch(() => undefined);
      job.cancelled.removeEventListener('abort', withdraw);
      if (!job.cancelled.aborted) void this.execute(adapter, job);
    });
  }

  private async execute(adapter: Promise<Adapter>, job: Job): Promise<void> {
    try {
      await (await adapter).run(job);
    } catch (error) {
      job.send({ type: 'error', n: 0, title: 'runner error', error: failureOf(error) });
    }
    this.end(job);
    if (this.jobs.size === 0 && this.growth.isExcessive(process.memoryUsage.rss())) this.retire();
  }

  private end(job: Job): void {
    job.end();
    this.jobs.delete(job.run.job);
  }

  private async finish(): Promise<void> {
    let status = 0;
    try {
      await (await this.adapter?.catch(() => undefined))?.finish();
    } catch (error) {
      const { message, stack = message } = failureOf(error);
      this.log(`The global teardown failed: ${stack}`);
      status = 1;
    }
    await this.link.drain();
    exit(status);
  }

  private log(text: string): void {
    this.link.send({ type: 'log', text });
  }

  /** Asks perch to replace this process when its jobs have ended. */
  private retire(): void {
    if (!this.hasRetired) this.link.send({ type: 'retire' });
    this.hasRetired = true;
  }
}

/** Serves perch until it says `finish` or goes away, and then ends the process. */
export function serve(startAdapter: StartAdapter): void {
  const fd = process.env.PERCH_FD;
  if (fd === undefined) throw new Error('PERCH_FD is not set. This program is started by perch.');
  delete process.env.PERCH_FD;
  // Ctrl-C reaches the whole process group, and perch still wants the global teardown.
  process.on('SIGINT', () => undefined);
  new Server(new Socket({ fd: Number(fd) }), startAdapter);
}
