// The disk as a compiler sees it. Every look at the project's own files is remembered as an input.

import { readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { inputNow } from '../inputs/stamps';
import type { Aspect, Input } from '../protocol';
import { entriesOf, realPathOf, statOf } from '../util/disk';
import { isInstalled, isWithin } from '../util/paths';

export interface Changes {
  /** Sources whose text may differ, by the names that the compiler used. */
  edited: string[];
  /** Whether options may differ, or imports resolve elsewhere. Nothing compiled before holds. */
  isReshaped: boolean;
}

function decode(bytes: Buffer): string {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[mark];
  return new TextDecoder(encoding).decode(bytes);
}

export class Files {
  /** Files that exist for the compiler alone, by path. */
  readonly virtual = new Map<string, string>();
  private readonly seen = new Map<string, { name: string; input?: Input }>();
  private readonly realFolders = new Map<string, string>();
  private readonly saved = new Set<string>();

  constructor(private readonly root: string) {}

  get inputs(): Input[] {
    return [...this.seen.values()].flatMap(({ input }) => input ?? []);
  }

  /** Call it before the path is looked at. */
  note(name: string, aspect: Aspect): void {
    const key = `${aspect} ${name}`;
    if (this.seen.has(key) || this.virtual.has(name)) return;
    // A workspace's packages are reached through links in node_modules.
    const path = isInstalled('/', name) ? this.realLocation(name) : name;
    const input = isInstalled('/', path) ? undefined : inputNow(path, aspect);
    // Waiting for a file above the project would mean watching busy folders such as /tmp.
    const counts = input?.stamp !== 'absent' || isWithin(this.root, path);
    this.seen.set(key, { name, input: counts ? input : undefined });
  }

  private realLocation(path: string): string {
    const folder = dirname(path);
    if (folder === path) return path;
    let real = this.realFolders.get(folder);
    if (real === undefined) {
      real = realPathOf(this.realLocation(folder));
      this.realFolders.set(folder, real);
    }
    return join(real, basename(path));
  }

  read(path: string): string | undefined {
    this.note(path, 'source');
    try {
      return this.virtual.get(path) ?? decode(readFileSync(path));
    } catch {
      return undefined;
    }
  }

  isFile(path: string): boolean {
    this.note(path, 'exists');
    return this.virtual.has(path) || (statOf(path)?.isFile() ?? false);
  }

  isFolder(path: string): boolean {
    this.note(path, 'exists');
    return statOf(path)?.isDirectory() ?? false;
  }

  list(folder: string): { files: string[]; directories: string[] } {
    this.note(folder, 'listing');
    const files: string[] = [];
    const directories: string[] = [];
    for (const entry of entriesOf(folder)) {
      const kind = entry.isSymbolicLink() ? statOf(join(folder, entry.name)) : entry;
      if (kind?.isFile()) files.push(entry.name);
      else if (kind?.isDirectory()) directories.push(entry.name);
    }
    return { files: files.sort(), directories: directories.sort() };
  }

  /** Two quick writes can share a stamp, so a path that the watcher named is always read again. */
  distrust(paths: string[]): void {
    for (const path of paths) this.saved.add(path);
  }

  /** Looks at every input again. After a reshape it has none. */
  refresh(): Changes {
    const changes: Changes = { edited: [], isReshaped: false };
    for (const each of this.seen.values()) {
      const old = each.input;
      if (!old) continue;
      const { stamp, aspect, path } = (each.input = inputNow(old.path, old.aspect));
      if (stamp === old.stamp && !(aspect === 'source' && this.saved.has(path))) continue;
      const cameOrWent = aspect === 'exists' || [stamp, old.stamp].includes('absent');
      if (cameOrWent || path.endsWith('.json')) changes.isReshaped = true;
      else if (aspect === 'source') changes.edited.push(each.name);
    }
    this.saved.clear();
    if (changes.isReshaped) {
      this.seen.clear();
      this.realFolders.clear();
      this.virtual.clear();
    }
    return changes;
  }
}
