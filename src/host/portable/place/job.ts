// One test file on the built-in harness, in a place that has no Node.

import { TestApi } from '../../api';
import type { Load } from '../../api/doubles';
import { takeCoverage } from '../../coverage/counters';
import { asFailure } from '../../harness/attempt';
import { Builder } from '../../harness/builder';
import { Fixtures } from '../../harness/fixtures';
import { addRootHooks, createInterfaces } from '../../harness/interfaces';
import { STACK_FRAMES } from '../../harness/limits';
import type { Clock, Outlet, Platform } from '../../harness/platform';
import { Skip, type SourcePosition } from '../../harness/runnable';
import { Runner, type Uncaught } from '../../harness/runner';
import { Suite } from '../../harness/suite';
import { Waiter } from '../../harness/waiter';
import type { DeclaredNode } from '../../protocol';
import { parseFrame } from '../../util/frames';
import { type FromPlace, LIBRARY, type Plan, type ToPlace } from '../plan';
import { PlaceClock } from './clock';
import { captureConsole } from './console';
import { flatten } from './flatten';
import { Registry } from './registry';

export interface Surroundings {
  /** Sends messages, as JSON text of an array, before any more of the tests' code runs. */
  post(json: string): void;
  /** A faster way into a later turn of the event loop than a timeout. */
  defer?: Clock['defer'];
  /** Whether someone may be reading the place's own console. */
  echoesConsole?: boolean;
  /** Loads a module that the place itself has, such as `cloudflare:workers`. */
  natives?: Record<string, () => unknown>;
}

const { stringify } = JSON;
const NativeError = Error;

const noSnapshots = {
  starting: () => undefined,
  addSerializer: () => undefined,
  match(): never {
    throw new Error('Snapshots need the target node.\nCompare with toEqual here.');
  },
};

export class PlaceJob implements Platform, Outlet {
  readonly clock: PlaceClock;
  readonly witness: TestApi;
  readonly describe = flatten;
  private readonly root = new Suite();
  private readonly fixtures = new Fixtures();
  private readonly registry: Registry;
  private readonly builder: Builder;
  private readonly waiter: Waiter;
  private readonly queued: FromPlace[] = [];
  private selected?: (tests: number[]) => void;
  private runner?: Runner;
  private cancelled = false;

  constructor(
    private readonly plan: Plan,
    private readonly surroundings: Surroundings,
  ) {
    this.clock = new PlaceClock(surroundings.defer);
    this.waiter = new Waiter(this.clock);
    this.registry = new Registry(plan);
    this.root.file = plan.file;
    this.root.timeout(plan.timeout);
    this.root.retries(plan.retries || undefined);
    this.builder = new Builder(this.root, this.findCaller.bind(this), plan.forbidOnly ?? false);
    const load = ((name: string) => this.registry.require(LIBRARY + name)) as Load;
    this.witness = new TestApi(this.builder, load, noSnapshots);
  }

  /** Settles when `done` has been sent. */
  async run(): Promise<void> {
    NativeError.stackTraceLimit = STACK_FRAMES;
    captureConsole((text) => {
      this.send({ type: 'output', text });
    }, this.surroundings.echoesConsole ?? false);
    const error = await this.waiter.wait('The loading of the file', () => this.load());
    if (error) this.fail('load error', error);
    else if (!this.cancelled) await this.runTests();
    await this.fixtures.tearDown(this.fail.bind(this, 'global teardown'));
    for (const message of takeCoverage()) this.send(message);
    this.send({ type: 'done' });
  }

  receive(message: ToPlace): void {
    const { selected } = this;
    this.selected = undefined;
    if (message.type === 'cancel') {
      this.cancelled = true;
      this.waiter.interrupt();
      this.runner?.cancel();
    }
    selected?.(message.type === 'select' ? message.tests : []);
  }

  uncaught(thrown: unknown, kind: Uncaught): void {
    if (this.waiter.interrupt(asFailure(thrown))) return;
    if (this.runner) this.runner.uncaught(thrown, kind);
    else if (!(thrown instanceof Skip)) this.fail('uncaught error', asFailure(thrown));
  }

  outlet(): this {
    return this;
  }

  enter(): this {
    return this;
  }

  queue(message: FromPlace): void {
    this.queued.push(message);
  }

  send(message: FromPlace): void {
    this.surroundings.post(stringify([...this.queued.splice(0), message]));
  }

  declare(nodes: DeclaredNode[], selected: (tests?: number[]) => void): void {
    this.send({ type: 'declare', nodes });
    if (this.cancelled) selected([]);
    else if (this.plan.ask) this.selected = selected;
    else selected();
  }

  private fail(title: string, error: unknown): void {
    this.send({ type: 'error', n: 0, title, error: flatten(error) });
  }

  private findCaller(): SourcePosition | undefined {
    const { script, first, last } = this.plan.span;
    for (const frame of String(new NativeError().stack).split('\n')) {
      const { script: url, line = 0, column = 0 } = parseFrame(frame) ?? {};
      if (line >= first && line <= last && url?.endsWith(script)) return { line, column };
    }
    return undefined;
  }

  private async load(): Promise<void> {
    const { ui = 'bdd', required, setup, file } = this.plan;
    const { registry } = this;
    const { bdd, tdd } = createInterfaces(this.builder);
    Object.assign(globalThis, ui === 'tdd' ? tdd : bdd);
    registry.provided.set('mocha', () => ({ ...bdd, ...tdd }));
    registry.provided.set('perch:test', () => this.witness.exports);
    registry.provided.set('assert/strict', () =>
      Reflect.get(registry.require(`${LIBRARY}assert`) as object, 'strict'),
    );
    for (const [name, load] of Object.entries(this.surroundings.natives ?? {})) {
      registry.provided.set(name, load);
    }
    for (const edge of required) {
      const { exports } = await registry.import(edge);
      await addRootHooks(this.root, exports);
      this.fixtures.addRequired(exports);
    }
    await this.fixtures.setUp();
    for (const edge of [...setup, file]) await registry.import(edge);
  }

  private async runTests(): Promise<void> {
    const runner = (this.runner = new Runner(this.root, this, this.plan));
    await new Promise<void>((resolve) => {
      runner.run(resolve);
    });
    this.runner = undefined;
    if (this.queued.length > 0) this.surroundings.post(stringify(this.queued.splice(0)));
    if (!this.cancelled) await this.clock.linger();
  }
}
