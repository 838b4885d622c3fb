// V8's binary coverage, which tells of each function once that it has run. No code is changed for it.

import type { Profiler as V8, Session } from 'node:inspector';
import { toPath } from '../util/paths';
import { wrap } from '../util/wrap';

const now = process.hrtime.bigint.bind(process.hrtime);

/** V8 optimises no function until it has been reported, so a long run is asked now and then. */
const SHORTEST_PAUSE_NS = 50_000_000n;
const PAUSE_PER_COST = 30n;

/** By their range and name. */
export type Functions = Map<string, V8.FunctionCoverage>;

export class Profiler {
  private session?: Session;
  private post?: Session['post'];
  private isTaken = false;
  private scripts = new Map<string, Functions>();
  private isWanted: (path: string) => boolean = () => false;
  private dueAt = 0n;

  /** Does nothing if the project measures with V8 itself. */
  start(): void {
    if (this.session || this.isTaken || process.env.NODE_V8_COVERAGE || !process.features.inspector)
      return;
    const { Session } = process.getBuiltinModule('node:inspector');
    const session = (this.session = new Session());
    session.connect();
    this.post = session.post.bind(session);
    this.post('Profiler.enable');
    this.post('Profiler.startPreciseCoverage', { callCount: false, detailed: false });
    // Two sessions would take each other's counts.
    wrap(Session.prototype, 'post', {
      apply: (target, self, parameters: unknown[]): unknown => {
        if (String(parameters[0]).endsWith('Coverage')) this.stop();
        return Reflect.apply(target, self, parameters);
      },
    });
  }

  /** For good. */
  stop(): void {
    this.isTaken = true;
    this.post?.('Profiler.stopPreciseCoverage');
    this.session?.disconnect();
    this.session = this.post = undefined;
  }

  /** A test file begins. */
  begin(isWanted: (path: string) => boolean): void {
    this.start();
    this.isWanted = isWanted;
    this.scripts = new Map();
    this.dueAt = now() + 4n * SHORTEST_PAUSE_NS;
  }

  /** Between tests. */
  pause(): void {
    if (this.session && now() > this.dueAt) this.take();
  }

  /** By path, what has been reported since `begin`, unless a test took the profiler over. */
  end(): Map<string, Functions> | undefined {
    this.take();
    return this.session && this.scripts;
  }

  take(): void {
    const started = now();
    this.post?.('Profiler.takePreciseCoverage', (error, answer) => {
      for (const script of error ? [] : answer.result) this.add(script);
    });
    const ended = now();
    this.dueAt = ended + SHORTEST_PAUSE_NS + (ended - started) * PAUSE_PER_COST;
  }

  private add({ url, functions }: V8.ScriptCoverage): void {
    if (url.includes('/node_modules/') || !/^(file:\/\/)?\//.test(url)) return;
    const path = toPath(url);
    if (!this.isWanted(path)) return;
    const known: Functions = this.scripts.get(path) ?? new Map<string, never>();
    this.scripts.set(path, known);
    for (const each of functions) {
      const [range] = each.ranges;
      const key = `${String(range?.startOffset)} ${String(range?.endOffset)} ${each.functionName}`;
      if (range?.count || !known.has(key)) known.set(key, each);
    }
  }
}
