// Jest's sandbox does not hold timers, sockets or changes to Node's own modules. What a test leaves
// of those would make a later run differ from that of a fresh Jest.

import Module, { isBuiltin } from 'node:module';
import { setImmediate } from 'node:timers/promises';
import { LastingCalls } from './lasting-calls';
import { SharedObjects } from './shared-objects';

type Load = (name: unknown, parent?: { filename?: string }) => unknown;

/** Requests, which end by themselves. */
const PASSING = /Req|^Immediate$/;
/** A test gets their objects through other modules, without asking for these. */
const REACHED_INDIRECTLY = ['events', 'net', 'crypto', 'fs/promises', 'module', 'process'];

const activeResources = process.getActiveResourcesInfo.bind(process);
const timeline = performance.getEntries.bind(performance);

/** The others are of requests, which `fetch` records by itself. */
function marks(): number {
  return timeline().filter(({ entryType }) => entryType !== 'resource').length;
}

function openHandles(): number {
  return activeResources().filter((kind) => !PASSING.test(kind)).length;
}

export class Leftovers {
  private readonly handles = openHandles();
  private readonly marks = marks();
  private readonly modules = new Set<string>();
  private readonly objects = new SharedObjects();
  private readonly calls = new LastingCalls();
  private addon?: string;

  /** To be made before the first test runs. */
  constructor() {
    this.watchLoads(Module, '_load');
    this.watchLoads(process, 'getBuiltinModule');
    for (const name of REACHED_INDIRECTLY) process.getBuiltinModule(name);
    this.objects.remember('globalThis', globalThis);
  }

  /** What a test has left, in words that follow "a test". */
  async find(): Promise<string | undefined> {
    // A handle takes a turn of the loop to close.
    await setImmediate();
    await setImmediate();
    if (openHandles() > this.handles) return 'left a timer, a socket or a process open';
    if (this.addon) return `loaded ${this.addon}, whose state cannot be seen`;
    if (marks() > this.marks) return 'left marks in `performance`';
    const changed = this.objects.findChange();
    return this.calls.find() ?? (changed && `changed ${changed}`);
  }

  private watchLoads(owner: object, method: string): void {
    const apply = (load: Load, self: unknown, parameters: Parameters<Load>): unknown => {
      const exports = Reflect.apply(load, self, parameters);
      const [name, parent] = parameters;
      if (typeof name !== 'string') return exports;
      if (isBuiltin(name)) this.take(name.replace(/^node:/, ''), exports as object);
      else if (name.endsWith('.node') && parent?.filename?.includes('/jest-runtime/')) {
        this.addon ??= name;
      }
      return exports;
    };
    Reflect.set(owner, method, new Proxy(Reflect.get(owner, method) as Load, { apply }));
  }

  private take(name: string, exports: object): void {
    if (this.modules.has(name)) return;
    this.modules.add(name);
    this.calls.watch(name, exports);
    this.objects.remember(name, exports);
  }
}
