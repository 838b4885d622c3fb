// Other runners' snapshot code has no setting for how it writes. While it saves, its calls of
// node:fs become messages to perch, which writes the files if the run still stands.

import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { dirname } from 'node:path';
import { unrecorded } from '../inputs/fs-calls';
import { type SendSnapshot, snapshotMessage } from './message';

type Call = (...parameters: unknown[]) => unknown;

interface Hold {
  send: SendSnapshot;
  /** Without them, every path is held. */
  paths?: string[];
}

const holds = new Set<Hold>();
const intercepted = new WeakSet<object>();

/** Whether a hold has taken the call. perch makes the folders that it needs. */
function take(name: string, [path, content]: unknown[]): boolean {
  if (typeof path !== 'string') return false;
  const covers = (held: string): boolean => (name === 'mkdir' ? dirname(held) : held) === path;
  const hold = [...holds].find(({ paths }) => paths?.some(covers) ?? true);
  if (name === 'writeFile') hold?.send(snapshotMessage(path, content as string | Uint8Array));
  if (name === 'unlink') hold?.send(snapshotMessage(path));
  return hold !== undefined;
}

function intercept(api: object, suffix: string, result: unknown): void {
  if (intercepted.has(api)) return;
  intercepted.add(api);
  for (const name of ['writeFile', 'unlink', 'mkdir']) {
    const apply = (target: Call, self: unknown, parameters: unknown[]): unknown =>
      holds.size > 0 && take(name, parameters) ? result : Reflect.apply(target, self, parameters);
    Reflect.set(api, name + suffix, new Proxy(Reflect.get(api, name + suffix) as Call, { apply }));
  }
}

/** For `holdingWrites`. It must come before the code that saves takes its functions from node:fs. */
export function interceptSyncWrites(): void {
  intercept(fs, 'Sync', undefined);
}

/** Holds back all that the synchronous `save` writes. */
export function holdingWrites<T>(send: SendSnapshot, save: () => T): T {
  const hold = { send };
  holds.add(hold);
  try {
    return unrecorded(save);
  } finally {
    holds.delete(hold);
  }
}

/** Holds back only what is written to `paths`, since other code runs while `save` waits. */
export async function holdingWritesTo<T>(
  paths: string[],
  send: SendSnapshot,
  save: () => Promise<T>,
): Promise<T> {
  if (!intercepted.has(fs.promises)) {
    interceptSyncWrites();
    intercept(fs.promises, '', Promise.resolve());
    syncBuiltinESMExports();
  }
  const hold = { send, paths };
  holds.add(hold);
  try {
    return await save();
  } finally {
    holds.delete(hold);
  }
}
