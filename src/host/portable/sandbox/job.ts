// One test file on the built-in harness, in a sandbox.

import { TestApi } from '../../api';
import type { Load } from '../../api/doubles';
import { takeCoverage } from '../../coverage/counters';
import { HarnessJob } from '../../harness/job';
import { STACK_FRAMES } from '../../harness/limits';
import type { Clock, MessageSink } from '../../harness/platform';
import type { SourcePosition } from '../../harness/runnable';
import type { DeclaredNode } from '../../protocol';
import { parseFrame } from '../../util/frames';
import { type FromSandbox, LIBRARY, type SandboxRun, type ToSandbox } from '../messages';
import { SandboxClock } from './clock';
import { captureConsole } from './console';
import { Registry } from './registry';
import { serializeError } from './serialize-error';

export interface Surroundings {
  /** Sends messages, as JSON text of an array, before any more of the tests' code runs. */
  post(json: string): void;
  /** A faster way into a later turn of the event loop than a timeout. */
  defer?: Clock['defer'];
  /** Whether someone may be reading the sandbox's own console. */
  echoesConsole?: boolean;
  /** Loads a module that the sandbox itself has, such as `cloudflare:workers`. */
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

export class SandboxJob extends HarnessJob<SandboxClock> implements MessageSink {
  readonly assertionCounter: TestApi;
  readonly describe = serializeError;
  private readonly registry: Registry;
  private readonly queued: FromSandbox[] = [];
  private selected?: (tests: number[]) => void;
  private cancelled = false;

  constructor(
    private readonly sandboxRun: SandboxRun,
    private readonly surroundings: Surroundings,
  ) {
    super(new SandboxClock(surroundings.defer), sandboxRun);
    this.registry = new Registry(sandboxRun);
    const load = ((name: string) => this.registry.require(LIBRARY + name)) as Load;
    this.assertionCounter = new TestApi(this.builder, load, noSnapshots);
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
    await this.tearDown();
    for (const message of takeCoverage()) this.send(message);
    this.send({ type: 'done' });
  }

  receive(message: ToSandbox): void {
    const { selected } = this;
    this.selected = undefined;
    if (message.type === 'cancel') {
      this.cancelled = true;
      this.cancel();
    }
    selected?.(message.type === 'select' ? message.tests : []);
  }

  sink(): this {
    return this;
  }

  enter(): this {
    return this;
  }

  queue(message: FromSandbox): void {
    this.queued.push(message);
  }

  send(message: FromSandbox): void {
    this.surroundings.post(stringify([...this.queued.splice(0), message]));
  }

  declare(nodes: DeclaredNode[], selected: (tests?: number[]) => void): void {
    this.send({ type: 'declare', nodes });
    if (this.cancelled) selected([]);
    else if (this.sandboxRun.ask) this.selected = selected;
    else selected();
  }

  protected findCaller(): SourcePosition | undefined {
    const { script, first, last } = this.sandboxRun.span;
    for (const frame of String(new NativeError().stack).split('\n')) {
      const { script: url, line = 0, column = 0 } = parseFrame(frame) ?? {};
      if (line >= first && line <= last && url?.endsWith(script)) return { line, column };
    }
    return undefined;
  }

  private async load(): Promise<void> {
    const { required, setup, file } = this.sandboxRun;
    const { registry } = this;
    const mocha = this.installInterface(globalThis);
    registry.provided.set('mocha', () => ({ ...mocha }));
    registry.provided.set('perch:test', () => this.assertionCounter.exports);
    registry.provided.set('assert/strict', () =>
      Reflect.get(registry.require(`${LIBRARY}assert`) as object, 'strict'),
    );
    for (const [name, load] of Object.entries(this.surroundings.natives ?? {})) {
      registry.provided.set(name, load);
    }
    for (const edge of required) {
      const { exports } = await registry.import(edge);
      await this.addRequired(exports, true);
    }
    await this.globalSetup.setUp();
    for (const edge of [...setup, file]) await registry.import(edge);
  }

  protected override async runTests(): Promise<void> {
    await super.runTests();
    if (this.queued.length > 0) this.surroundings.post(stringify(this.queued.splice(0)));
    if (!this.cancelled) await this.clock.linger();
  }
}
