// Puts processes under perch's tracer, which sees in the kernel what no patch of Node's can. That
// cannot be undone, so it happens only when a test starts something.

import { join } from 'node:path';
import type { Trace } from '../protocol';

/** See src/trace/addon_main.c. */
interface Addon {
  beginSpawn(address: string): void;
  endSpawn(): boolean;
  join(address: string): boolean;
}

const PRELOAD = 'LD_PRELOAD=';

const dlopen = process.dlopen.bind(process);
let addon: Addon | null | undefined;
let joinedAddress: string | undefined;

/** Null where Node allows no addon. */
function loadAddon(): Addon | null {
  if (addon !== undefined) return addon;
  const module = { exports: {} };
  try {
    dlopen(module, join(__dirname, 'trace.node'));
    return (addon = module.exports as Addon);
  } catch {
    return (addon = null);
  }
}

function withPreload(variables: string[], library: string): string[] {
  const own = variables.find((each) => each.startsWith(PRELOAD));
  if (own === undefined) return [...variables, PRELOAD + library];
  return variables.map((each) => (each === own ? `${own}:${library}` : each));
}

/** What Node gives its native code to start a child with. */
export interface SpawnOptions {
  envPairs?: string[];
  uid?: number;
  gid?: number;
}

/** Calls `spawn`, and then `untraced` if its child has not joined. */
export function spawnTraced<T>(
  trace: Trace | undefined,
  options: SpawnOptions,
  spawn: (options: SpawnOptions) => T,
  untraced: () => void,
): T {
  // Another user may be unable to read the library.
  const native = trace && options.envPairs && options.uid == null ? loadAddon() : null;
  if (!trace || !native) {
    untraced();
    return spawn(options);
  }
  native.beginSpawn(trace.address);
  try {
    return spawn({ ...options, envPairs: withPreload(options.envPairs ?? [], trace.preload) });
  } finally {
    if (!native.endSpawn()) untraced();
  }
}

/** Has all threads of this process traced from now on. Tells whether they are. */
export function joinTrace(trace: Trace | undefined): boolean {
  if (!trace) return false;
  if (joinedAddress === trace.address) return true;
  // A ring that is open already takes file calls past the filter.
  if (Number(process.env.UV_USE_IO_URING) > 0 || !loadAddon()?.join(trace.address)) return false;
  joinedAddress = trace.address;
  return true;
}

/** Whether this process has ever joined a trace. */
export function hasJoined(): boolean {
  return joinedAddress !== undefined;
}
