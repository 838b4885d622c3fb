// What each function of node:fs means for the record, in its plain, Sync and promise forms alike.
// Streams need no row, since they open their file through fs.open.

import fs from 'node:fs';
import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Aspect } from '../protocol';
import { callingScript } from '../util/call-sites';
import type { Recorder } from './recorder';

type Call = (...parameters: unknown[]) => unknown;

interface Meaning {
  /** Called before the function, with its first parameter as an absolute path, and its second. */
  note(recorder: Recorder, path: string, second: unknown): void;
  /** Set if the function does no more than use this aspect of its path. */
  uses?: (second: unknown) => Aspect | undefined;
  /** Node's loader reads a module's text with it. */
  loads?: boolean;
  /** The function's result is the path of a folder that it made. */
  makesFolder?: boolean;
}

const { O_WRONLY, O_RDWR, O_TRUNC } = fs.constants;

function pathOf(value: unknown): string | undefined {
  try {
    if (typeof value === 'string') return resolve(value);
    if (value instanceof Uint8Array) return resolve(Buffer.from(value).toString());
    return typeof value === 'object' && value ? fileURLToPath(value as URL) : undefined;
  } catch {
    // A FileHandle was noted when it was opened. Node itself reports any other bad parameter.
    return undefined;
  }
}

function accessOf(flags: unknown): { reads: boolean; writes: boolean } {
  if (typeof flags === 'number') {
    return { reads: !(flags & (O_WRONLY | O_TRUNC)), writes: !!(flags & (O_WRONLY | O_RDWR)) };
  }
  const text = typeof flags === 'string' ? flags : 'r';
  return { reads: /r|^[^a]*a.*\+/.test(text), writes: /[wa+]/.test(text) };
}

function isRecursive(options: unknown): boolean {
  return (options as { recursive?: unknown } | null | undefined)?.recursive === true;
}

function change(recorder: Recorder, how: 'write' | 'own' | 'link' | 'makeFolder', to: unknown) {
  const path = pathOf(to);
  if (path === undefined) return;
  recorder.alterFolder(dirname(path));
  recorder[how](path);
}

const reading = (aspect: Aspect): Meaning => ({
  uses: () => aspect,
  note(recorder, path) {
    recorder.read(path, aspect);
  },
});

const changing = (how: 'write' | 'own' | 'makeFolder'): Meaning => ({
  note(recorder, path) {
    change(recorder, how, path);
  },
});

const statting: Meaning = {
  uses: () => 'content',
  note(recorder, path) {
    recorder.stat(path);
  },
};

const listing: Meaning = {
  uses: (options) => (isRecursive(options) ? undefined : 'listing'),
  note(recorder, path, options) {
    if (isRecursive(options)) recorder.readTree(path, 'listing');
    else recorder.read(path, 'listing');
  },
};

const copying: Meaning = {
  note(recorder, path, target) {
    recorder.readTree(path, 'content');
    change(recorder, 'write', target);
  },
};

const MEANINGS: Record<string, Meaning> = {
  readFile: { ...reading('content'), loads: true },
  openAsBlob: reading('content'),
  access: reading('exists'),
  exists: reading('exists'),
  readlink: reading('exists'),
  realpath: reading('exists'),
  stat: statting,
  lstat: statting,
  readdir: listing,
  opendir: listing,
  writeFile: changing('write'),
  appendFile: changing('write'),
  truncate: changing('write'),
  mkdir: changing('makeFolder'),
  chmod: {
    note(recorder, path) {
      recorder.changeMode(path);
    },
  },
  unlink: changing('own'),
  rm: changing('own'),
  rmdir: changing('own'),
  copyFile: copying,
  cp: copying,
  link: copying,
  open: {
    uses: (flags) => (accessOf(flags).writes ? undefined : 'content'),
    note(recorder, path, flags) {
      const { reads, writes } = accessOf(flags);
      if (reads) recorder.read(path, 'content');
      if (writes) change(recorder, 'write', path);
    },
  },
  rename: {
    note(recorder, path, target) {
      recorder.readTree(path, 'content');
      change(recorder, 'own', path);
      change(recorder, 'own', target);
    },
  },
  symlink: {
    note(recorder, _target, path) {
      change(recorder, 'link', path);
    },
  },
  mkdtemp: {
    makesFolder: true,
    note(recorder, prefix) {
      // Once resolved, a prefix no longer shows whether it ended with a slash.
      recorder.alterFolder(dirname(prefix));
      recorder.alterFolder(prefix);
    },
  },
};

/** Calls a function of any of the three forms, and shows `observe` its result. */
function callObserving(call: Call, parameters: unknown[], observe: (result: unknown) => unknown) {
  const callback = parameters.at(-1);
  if (typeof callback === 'function') {
    return call(...parameters.slice(0, -1), (error: unknown, result: unknown) => {
      (callback as Call)(error, observe(result));
    });
  }
  const result = call(...parameters);
  return result instanceof Promise ? result.then(observe) : observe(result);
}

/** Set during a call, since fs functions call each other and the recorder calls them. */
let busy = false;

export const isInCall = (): boolean => busy;

/** Runs code of perch's own whose use of fs is no input of the tests. */
export function unrecorded<T>(work: () => T): T {
  const was = busy;
  busy = true;
  try {
    return work();
  } finally {
    busy = was;
  }
}

function trace(original: Call, meaning: Meaning, current: () => Recorder | undefined): Call {
  const apply = (target: Call, self: unknown, parameters: unknown[]): unknown => {
    const recorder = busy ? undefined : current();
    const path = recorder && pathOf(parameters[0]);
    if (!recorder || path === undefined) return Reflect.apply(target, self, parameters);
    const aspect = meaning.uses?.(parameters[1]);
    const matters =
      !aspect ||
      (recorder.isNew(path, aspect) &&
        ((!!meaning.loads && recorder.wantsLoad(path)) ||
          !callingScript(apply).startsWith('node:internal/modules/')));
    return unrecorded(() => {
      if (matters) meaning.note(recorder, path, parameters[1]);
      if (!meaning.makesFolder) return Reflect.apply(target, self, parameters);
      return callObserving(target, parameters, (made) => {
        const folder = pathOf(made);
        if (folder !== undefined) recorder.own(folder);
        return made;
      });
    });
  };
  // A proxy keeps the name, the length and members such as realpath.native.
  return new Proxy(original, { apply });
}

/** Traces the functions of node:fs or node:fs/promises into the recorder that is current. */
export function traceFs(api: object, current: () => Recorder | undefined): void {
  for (const [base, meaning] of Object.entries(MEANINGS)) {
    for (const name of [base, `${base}Sync`]) {
      const original: unknown = Reflect.get(api, name);
      if (typeof original === 'function') {
        Reflect.set(api, name, trace(original as Call, meaning, current));
      }
    }
  }
}

/** Node reads an env file in native code. */
export function traceEnvFiles(current: () => Recorder | undefined): void {
  const load = trace(Reflect.get(process, 'loadEnvFile') as Call, reading('content'), current);
  process.loadEnvFile = (path) => {
    load(path ?? '.env');
  };
}
