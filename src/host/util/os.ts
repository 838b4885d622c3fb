// All that the host knows of Linux.

import { readlinkSync } from 'node:fs';
import { entriesOf } from './disk';

/** The folders whose files the kernel makes up. */
export const SYSTEM_FOLDERS = ['/proc', '/sys', '/dev'];

/** What to give to `setPriority` to reach all of this process. A priority belongs to one thread. */
export function ownThreadIds(): number[] {
  return entriesOf('/proc/self/task').map(({ name }) => Number(name));
}

/** A short path by which a child reaches the folder that this process has open as `fd`. */
export function shortPathTo(fd: number): string {
  return `/proc/${String(process.pid)}/fd/${String(fd)}`;
}

/** Differs between containers, each of which has process ids of its own. Empty if unknown. */
export function pidNamespace(): string {
  try {
    return readlinkSync('/proc/self/ns/pid');
  } catch {
    return '';
  }
}

const BACKGROUND_NICENESS = 5;

/** It cannot be undone, so it is only for a process that ends with its job. */
export function yieldProcessor(): void {
  const os = process.getBuiltinModule('node:os');
  os.setPriority(Math.max(os.getPriority(), BACKGROUND_NICENESS));
}
