// Runs one package's files on the target `workerd`.

import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { isBuiltin } from 'node:module';
import { pathToFileURL } from 'node:url';
import { inputNow } from '../inputs/stamps';
import { type Adapter, Refusal, type Session } from '../kept/adapter';
import type { Job } from '../kept/job';
import { Linker } from '../portable/linker';
import { Relay } from '../portable/relay';
import { Script } from '../portable/script';
import type { Listing } from '../protocol';
import { workerCode } from './code';
import { findInstallation, type Installation } from './installation';
import type { Instance } from './instance';
import type { Compatibility } from './messages';
import { Pool } from './pool';
import { readWrangler } from './wrangler';

/** Those that Wrangler bundles with. */
const CONDITIONS = ['workerd', 'worker', 'browser'];
/** perch brings its own, so that it needs no flag and fails as on the other targets. */
const ASSERT = /^(node:)?assert(\/strict)?$/;
/** From this compatibility date on, `nodejs_compat` is on unless it is turned off. */
const NODE_BY_DEFAULT = '2026-08-04';

function hasNode({ compatibilityDate: date, compatibilityFlags: flags }: Compatibility): boolean {
  if (flags.includes('nodejs_compat') || flags.includes('nodejs_compat_v2')) return true;
  return date >= NODE_BY_DEFAULT && !flags.includes('no_nodejs_compat');
}

/** Without Node's modules in workerd, a bare `buffer` or `events` is an installed package. */
function createLinker(withNode: boolean): Linker {
  const isNative = (name: string): boolean =>
    !ASSERT.test(name) && (/^(cloudflare|node):/.test(name) || (withNode && isBuiltin(name)));
  const urlOf = (path: string): string => pathToFileURL(path).href;
  return new Linker({ target: 'workerd', conditions: CONDITIONS, isNative, urlOf });
}

export class WorkerdAdapter implements Adapter {
  private readonly linkers = { withNode: createLinker(true), plain: createLinker(false) };
  private installation?: Installation;
  private pool?: Pool;

  constructor(private readonly session: Session) {}

  list(): Promise<Listing> {
    return Promise.resolve({ files: [], sources: [] });
  }

  changed(): void {
    // Each job brings its modules, and reads the Wrangler config anew.
    this.pool?.starts.reset();
  }

  async run(job: Job): Promise<void> {
    const { inspect, dir = process.cwd() } = job.run;
    if (inspect) throw new Refusal('perch cannot debug in workerd.\nDebug it with --target node.');
    const installation = (this.installation ??= findInstallation(dir));
    const compatibility = this.compatibilityOf(job, dir, installation);
    const pool = (this.pool ??= new Pool(installation.binary, this.session));
    const instance = pool.take();
    let isSound = false;
    try {
      isSound = await Promise.race([
        this.perform(job, instance, compatibility).then(() => true),
        once(job.killed, 'abort').then(() => false),
      ]);
    } finally {
      pool.release(instance, isSound);
    }
  }

  async finish(): Promise<void> {
    await this.pool?.stop();
  }

  /** As Wrangler does, it falls back from a date that this workerd does not know yet. */
  private compatibilityOf(job: Job, dir: string, { latestDate }: Installation): Compatibility {
    const { compatibilityDate: date = latestDate, compatibilityFlags = [] } = readWrangler(
      dir,
      this.session.start.root,
      (path) => {
        job.send(inputNow(path, 'content'));
      },
    );
    if (date <= latestDate) return { compatibilityDate: date, compatibilityFlags };
    this.session.log(`This workerd knows no compatibility date after ${latestDate}, and uses that`);
    return { compatibilityDate: latestDate, compatibilityFlags };
  }

  private async perform(job: Job, instance: Instance, compatibility: Compatibility): Promise<void> {
    const linker = this.linkers[hasNode(compatibility) ? 'withNode' : 'plain'];
    const linked = await linker.link(job.run);
    const scripts = [
      new Script('perch-shared.js', linked.shared),
      new Script('perch-tests.js', linked.project),
    ];
    const sandboxRun = linked.sandboxRun(scripts);
    const isolate = await instance.open(workerCode(scripts, compatibility));
    const relay = new Relay(job, sandboxRun, scripts, isolate.tell.bind(isolate));
    const mark = randomUUID();
    instance.onLine = (line) => {
      const [printed, post] = line.split(mark);
      if (post === undefined) job.send({ type: 'output', text: `${line}\n` });
      else if (printed) job.send({ type: 'output', text: printed });
      if (post !== undefined) relay.receive(post);
    };
    if (!job.cancelled.aborted) {
      job.send({ type: 'effect', kind: 'network' });
      isolate.tell({ type: 'run', sandboxRun, natives: linked.natives, mark });
      await Promise.race([relay.done, isolate.closed]);
    }
    isolate.close();
    await isolate.closed;
  }
}
