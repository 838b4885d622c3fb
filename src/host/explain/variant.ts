// Has this thread read other texts in place of some files. It is done beneath node:fs, so it holds
// for Node's loader, for compilers and for the tests alike.

import { basename, resolve } from 'node:path';
import { unrecorded } from '../inputs/fs-calls';
import { bindingOf } from '../util/bindings';
import { realPathOf } from '../util/disk';
import { wrap } from '../util/wrap';

const OPENING = ['open', 'openFileHandle', 'readFileUtf8'];
/** Caches trust a file's time and size, so those must be the other text's too. */
const LOOKING = ['stat', 'copyFile'];
const WRITES = 3;

let standIns: Map<string, string> | undefined;
let names = new Set<string>();
let isInstalled = false;

function redirect(given: unknown): unknown {
  if (!standIns || typeof given !== 'string' || !names.has(basename(given))) return given;
  return standIns.get(resolve(given)) ?? standIns.get(unrecorded(() => realPathOf(given))) ?? given;
}

function install(): void {
  const binding = bindingOf('fs');
  for (const name of [...OPENING, ...LOOKING]) {
    wrap(binding, name, {
      apply(target, self, [path, ...rest]: unknown[]): unknown {
        const writes = OPENING.includes(name) && Number(rest[0]) & WRITES;
        return Reflect.apply(target, self, [writes ? path : redirect(path), ...rest]);
      },
    });
  }
}

/** Without a variant, the disk holds again. */
export function serveVariant(variant?: Record<string, string>): void {
  standIns = variant && new Map(Object.entries(variant));
  names = new Set(Object.keys(variant ?? {}).map((path) => basename(path)));
  if (variant && !isInstalled) install();
  isInstalled ||= variant !== undefined;
}
