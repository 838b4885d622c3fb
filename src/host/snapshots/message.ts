import { resolve } from 'node:path';
import type { Snapshot } from '../protocol';

export type SendSnapshot = (message: Snapshot) => void;

/** Asks perch to give a file this content, or without one to remove it. */
export function snapshotMessage(path: string, content?: string | Uint8Array): Snapshot {
  const base64 = content === undefined ? undefined : Buffer.from(content).toString('base64');
  return { type: 'snapshot', path: resolve(path), base64 };
}
