// Lets a booted process serve many test files, each in a copy of itself. See src/fork/addon_main.c.

import { join } from 'node:path';
import { type Addon, renew } from './renew';

const dlopen = process.dlopen.bind(process);
const { setTimeout } = globalThis;

/** Those on which forking has been tested. */
const KNOWN_NODES = [20, 22, 24];
const TRIAL_DEADLINE_S = 20;
/** With these, Node or V8 has work to do at the exit, or holds a state that a copy cannot have. */
const UNFIT_FLAG =
  /--(inspect|cpu-prof|heap-prof|prof|perf|trace-event|report|random-seed|(experimental-)?(permission|loader)|import|require)|(^| )-r /;
/** It only hides some warnings, whereas a user's preload has to run anew for each file. */
const VITEST_PRELOAD = /--require\0[^\0]*\/vitest\/suppress-warnings\.cjs/;
const EMPTY_WASM = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0];

/** It needs libuv's pool, V8's threads and a timer. */
async function exercise(): Promise<void> {
  const { stat } = process.getBuiltinModule('node:fs');
  const wasm = Reflect.get(globalThis, 'WebAssembly') as { compile(bytes: Uint8Array): unknown };
  await new Promise((resolve) => {
    stat('/proc', resolve);
  });
  await wasm.compile(new Uint8Array(EMPTY_WASM));
  await new Promise((resolve) => setTimeout(resolve, 1));
}

function findObstacle(): string | undefined {
  const flags = [...process.execArgv, process.env.NODE_OPTIONS].join('\0');
  const flag = UNFIT_FLAG.exec(flags.replace(VITEST_PRELOAD, '').replaceAll('\0', ' '));
  if (flag) return `Node has the flag ${flag[0].trim()}`;
  if (process.env.NODE_V8_COVERAGE) return 'NODE_V8_COVERAGE is set';
  if (!KNOWN_NODES.includes(Number.parseInt(process.versions.node)))
    return `that is untested on Node ${process.versions.node}`;
  return undefined;
}

export class Forker {
  isChild = false;
  private addon?: Addon;

  /** The parent and its children take turns on `channel`. */
  constructor(
    private readonly channel: number,
    private readonly endsOrphans: boolean,
  ) {}

  /** Tries a first fork. Gives why there can be none, if so. */
  async test(): Promise<string | undefined> {
    const obstacle = findObstacle();
    if (obstacle) return obstacle;
    const module = { exports: {} };
    try {
      dlopen(module, join(__dirname, 'fork.node'));
    } catch {
      return 'Node does not load the addon';
    }
    const addon = module.exports as Addon;
    const outcome = addon.fork(this.channel, 0, TRIAL_DEADLINE_S);
    if (typeof outcome === 'string') return outcome;
    if (outcome > 0) {
      await exercise().catch(() => process.kill(outcome, 'SIGKILL'));
      addon.finish();
    }
    this.addon = addon;
    return outcome < 0 ? 'a trial failed' : undefined;
  }

  /**
   * Returns at once in the child, and in the parent when the child has finished. If the child ends in
   * any other way, so does the parent. Gives why there was no fork, if so.
   */
  fork(): string | undefined {
    const { addon } = this;
    if (!addon) return 'it has had no trial';
    const outcome = addon.fork(this.channel, Number(this.endsOrphans), 0);
    if (typeof outcome === 'string') return outcome;
    this.isChild = outcome > 0;
    if (this.isChild) renew(outcome, addon);
    return undefined;
  }

  /** Ends a child, and does nothing elsewhere. */
  finish(): void {
    if (this.isChild) this.addon?.finish();
  }
}

export const refusalText = (why: string): string =>
  `Each file boots a process, with no fork, since ${why}.`;
