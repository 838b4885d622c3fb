// Decides which of the paths that a run touches are its inputs and which its outputs.

import { dirname, join, resolve } from 'node:path';
import type { Aspect, Effect, InputMessage, Trace } from '../protocol';
import { bytesOf, entriesOf, realPathOf, statOf } from '../util/disk';
import { SYSTEM_FOLDERS } from '../util/os';
import { isInstalled, isOwnFile, isScript, isWithin } from '../util/paths';
import { stampOf } from './stamps';

export type Sink = (message: InputMessage) => void;

export interface RecorderOptions {
  /** Set to have the installed files that are loaded noted, and what is started traced. */
  root?: string;
  trace?: Trace;
  /** The run has the process to itself, so that all of it can be traced. */
  ownsProcess?: boolean;
  /** perch has sent the project's modules, so those that Node's loader reads are no news. */
  knowsModules?: boolean;
  /** Those of earlier runs in the same process, whose modules it shares. */
  installed?: Set<string>;
  /** Called as the run starts a process. */
  onProcess?: () => void;
}

const now = process.hrtime.bigint.bind(process.hrtime);
const wallMs = Date.now;

/** A read takes its stamp first. A write this soon after may have come between the two. */
const RACE_MS = 100;
const nowUs = (): number => Number(now() / 1000n);

/** The package.json of the package that an installed file is in. Node reads it in native code. */
function manifestOf(path: string): string {
  const start = path.lastIndexOf('/node_modules/') + '/node_modules/'.length;
  const end = path.indexOf('/', path[start] === '@' ? path.indexOf('/', start) + 1 : start);
  return end < start ? path : `${path.slice(0, end)}/package.json`;
}

interface Input {
  path: string;
  aspect: Aspect;
  stamp: string;
  stampedMs: number;
  /** How many paths had been written when it was read. */
  writesBefore: number;
  /** Set just before the run first changes it. Without `state`, it cannot count as put back. */
  original?: { state?: Buffer };
}

/** Tells the paths that are not worth recording for the given test file. */
export function scratchFilter(root: string, file: string): (path: string) => boolean {
  const { TMPDIR, TMP, TEMP } = process.env;
  const temp = resolve([TMPDIR, TMP, TEMP].find(Boolean) ?? '/tmp');
  const temps = [temp, realPathOf(temp)];
  const holdsProject = temps.some((each) => isWithin(each, root) || isWithin(each, file));
  const folders = holdsProject ? SYSTEM_FOLDERS : [...SYSTEM_FOLDERS, ...temps];
  return (path) =>
    isInstalled(root, path) ||
    (!isWithin(root, path) && folders.some((folder) => isWithin(folder, path)));
}

/** The record of one run. All paths are absolute. */
export class Recorder {
  private readonly inputs = new Map<string, Input>();
  /** Each written path, with its place in the order of writing. */
  private readonly written = new Map<string, number>();
  /** Paths that the run created or removed, so that all beneath them is its own work. */
  private readonly owned = new Set<string>();
  private readonly effects = new Set<Effect>();
  private readonly installed: Set<string>;
  private madeLinks = false;

  constructor(
    private readonly sink: Sink,
    private readonly isScratch: (path: string) => boolean,
    readonly options: RecorderOptions = {},
  ) {
    this.installed = options.installed ?? new Set();
  }

  /** Whether it would be news that Node's loader has read this file. */
  wantsLoad(path: string): boolean {
    return !this.options.knowsModules && this.isNew(path, 'content') && !isOwnFile(path);
  }

  /** The run reads this file. Tells whether it belongs to an installed package. */
  noteInstalled(path: string): boolean {
    const { root } = this.options;
    if (root === undefined || !isInstalled(root, path)) return false;
    if (!isOwnFile(path)) this.installed.add(path);
    return true;
  }

  /** Whether using a path could be news. It spares the caller the work of finding out more. */
  isNew(path: string, aspect: Aspect): boolean {
    if (this.madeLinks) return true;
    return !this.inputs.has(`${aspect}:${path}`) && !this.isScratch(path) && !this.isOutput(path);
  }

  read(given: string, aspect: Aspect): void {
    // A link that the run made may lead from its outputs back to the project.
    const isOwn = (path: string): boolean => this.isScratch(path) || this.isOutput(path);
    const path = this.madeLinks && isOwn(given) ? realPathOf(given) : given;
    const key = `${aspect}:${path}`;
    if (this.inputs.has(key) || isOwn(path)) return;
    const stamp = stampOf(statOf(path), aspect);
    this.inputs.set(key, {
      path,
      aspect,
      stamp,
      stampedMs: wallMs(),
      writesBefore: this.written.size,
    });
    this.sink({ type: 'input', path, aspect, stamp, at: nowUs() });
  }

  /** A file's size and times change with its content. Of anything else, only the kind counts. */
  stat(path: string): void {
    this.read(path, statOf(path)?.isFile() ? 'content' : 'exists');
  }

  /** Reads the listings of a folder and of all beneath it, and with `content` the files too. */
  readTree(path: string, deepest: 'content' | 'listing'): void {
    if (this.isScratch(path)) return;
    if (!statOf(path)?.isDirectory()) {
      this.read(path, deepest);
      return;
    }
    this.read(path, 'listing');
    for (const entry of entriesOf(path)) {
      if (entry.isDirectory()) this.readTree(join(path, entry.name), deepest);
      else if (deepest === 'content') this.read(join(path, entry.name), 'content');
    }
  }

  write(path: string): void {
    if (this.isScratch(path)) return;
    if (this.written.has(path)) {
      // perch may have compiled what was written before.
      if (isScript(path)) this.sink({ type: 'wrote', path });
      return;
    }
    const parent = dirname(path);
    if (!statOf(path)) {
      if (!statOf(parent)) this.write(parent);
      this.owned.add(path);
    }
    this.preserve(`content:${path}`);
    this.written.set(path, this.written.size);
    this.sink({ type: 'wrote', path, at: nowUs() });
  }

  /** The file is still an input if it is read later. */
  changeMode(path: string): void {
    if (this.isScratch(path) || this.isOutput(path)) return;
    const input = this.inputs.get(`content:${path}`);
    if (input) input.stampedMs = 0;
    this.sink({ type: 'wrote', path, onlyMode: true });
  }

  /** To be called before anything that may add or remove an entry of `folder`. */
  alterFolder(folder: string): void {
    this.preserve(`listing:${folder}`);
    if (!this.isScratch(folder) && !statOf(folder)) this.alterFolder(dirname(folder));
  }

  /** Making a folder that is already there changes nothing. */
  makeFolder(path: string): void {
    if (!statOf(path)) this.write(path);
  }

  /** The run has made, or is about to remove or replace, all that is at and beneath `path`. */
  own(path: string): void {
    if (this.isScratch(path)) return;
    if (statOf(path)?.isDirectory()) {
      for (const [key, input] of this.inputs) {
        if (isWithin(path, input.path)) this.preserve(key);
      }
    }
    this.write(path);
    this.owned.add(path);
  }

  link(path: string): void {
    this.madeLinks = true;
    this.write(path);
  }

  effect(kind: Effect): void {
    if (this.effects.has(kind)) return;
    this.effects.add(kind);
    this.sink({ type: 'effect', kind });
  }

  /** perch's own code has rewritten an input, and the results hold for what it wrote. */
  accept(path: string): void {
    const input = this.inputs.get(`content:${path}`);
    if (!input) return;
    input.stamp = stampOf(statOf(path), 'content');
    this.sink({ type: 'input', path, aspect: 'content', stamp: input.stamp });
  }

  /** Sends the installed files, which are many, in one message. */
  sendInstalled(): void {
    if (this.installed.size === 0) return;
    const paths = new Set([...this.installed].flatMap((path) => [path, manifestOf(path)]));
    this.sink({ type: 'installed', paths: [...paths] });
  }

  /** Also sends new stamps for the inputs that the run changed and has put back as they were. */
  finish(): void {
    this.sendInstalled();
    for (const input of this.inputs.values()) {
      const { path, aspect, original } = input;
      if (this.mayHaveRaced(input)) this.sink({ type: 'input', path, aspect, stamp: 'unknown' });
      if (!original?.state) continue;
      const stamp = stampOf(statOf(path), aspect);
      if (stamp !== input.stamp && this.stateOf(input)?.equals(original.state)) {
        this.sink({ type: 'input', path, aspect, stamp });
      }
    }
  }

  /** A file that is replaced by the same bytes is absent or empty for a moment. */
  private mayHaveRaced({ path, aspect, stamp, stampedMs, original }: Input): boolean {
    const stats = aspect === 'content' && !original ? statOf(path) : undefined;
    if (!stats?.isFile() || stamp === stampOf(stats, aspect) || this.isOutput(path)) return false;
    return Number(stats.ctimeMs) - stampedMs < RACE_MS;
  }

  private isOutput(path: string): boolean {
    if (this.written.has(path)) return true;
    if (this.owned.size === 0) return false;
    for (let folder = dirname(path); folder !== '/'; folder = dirname(folder)) {
      if (this.owned.has(folder)) return true;
    }
    return false;
  }

  private preserve(key: string): void {
    const input = this.inputs.get(key);
    if (!input || input.original || input.aspect === 'exists') return;
    const state = this.stateOf(input);
    // If someone else has changed it since it was read, the run is out of date whatever it does.
    const isAsRead = stampOf(statOf(input.path), input.aspect) === input.stamp;
    input.original = isAsRead ? { state } : {};
  }

  /** What a reader would see, less the entries that were outputs by the time it was read. */
  private stateOf({ path, aspect, writesBefore }: Input): Buffer | undefined {
    if (aspect === 'content') return bytesOf(path);
    const names = entriesOf(path)
      .filter(({ name }) => (this.written.get(join(path, name)) ?? Infinity) >= writesBefore)
      .map((entry) => `${entry.name}${entry.isDirectory() ? '/' : ''}`);
    return Buffer.from(names.sort().join('\0'));
  }
}

/** Adds to `files` each file that is read, and takes it out again if it is then written. */
export function fileCollector(files: Set<string>, isIgnored: (path: string) => boolean): Recorder {
  return new Recorder((message) => {
    if (message.type === 'input' && message.aspect === 'content') files.add(message.path);
    if (message.type === 'wrote' && !message.onlyMode) files.delete(message.path);
  }, isIgnored);
}
