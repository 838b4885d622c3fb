import type { BigIntStats } from 'node:fs';
import type { Aspect, Input } from '../protocol';
import { statOf } from '../util/disk';

export function stampOf(stats: BigIntStats | undefined, aspect: Aspect): string {
  if (!stats) return 'absent';
  if (aspect === 'exists') return stats.isDirectory() ? 'dir' : 'file';
  return [stats.size, stats.ctimeNs, stats.ino].join(':');
}

/** The `input` for a path as it is now. Take it before the path is read. */
export function inputNow(path: string, aspect: Aspect): Input {
  const stamp = stampOf(statOf(path), aspect);
  return { type: 'input', path, aspect, stamp };
}

/** Whether a path is still as it was when its input was taken. */
export function holds({ path, aspect, stamp }: Input): boolean {
  return inputNow(path, aspect).stamp === stamp;
}

export function keyOf({ aspect, path }: Pick<Input, 'aspect' | 'path'>): string {
  return `${aspect}:${path}`;
}
