// Watches the project's Vite plugins at work: which files they read, and whether they answer from
// a memory that a change has outdated.

import { createHash } from 'node:crypto';
import { unrecorded } from '../inputs/fs-calls';
import type { Recorder } from '../inputs/recorder';
import { Tracer } from '../inputs/tracer';
import { bytesOf } from '../util/disk';
import type { Hook, Plugin } from './api';
import { fileOf } from './candidates';

const BUILT_IN = /^(vite|vitest|builtin|native)([:-]|$)|^alias$/;
/** Built-in plugins that list folders, and the code that makes them do so. */
const GLOBBING = /^vite:(import-glob|dynamic-import-vars)$/;
const HAS_GLOB = /import\.meta\.glob|import\s*\(\s*(`|['"][^'"]*['"]\s*\+)/;

let ownTracer: Tracer | undefined;

function tracer(): Tracer {
  if (!ownTracer) (ownTracer = new Tracer()).prepareAll();
  return ownTracer;
}

/** Runs `work`, and gives `recorder` all that it and its callbacks do with the disk. */
export function recording<T>(recorder: Recorder, work: () => T): T {
  return tracer().within(recorder, work);
}

/** For work that has the process to itself. Unlike `recording`, it slows no later promise. */
export async function recordingAll<T>(recorder: Recorder, work: () => Promise<T>): Promise<T> {
  tracer().recorder = recorder;
  try {
    return await work();
  } finally {
    tracer().recorder = undefined;
  }
}

/** For Vite's own work, which a plugin or a global setup may call on. */
export function outsidePlugins<T>(work: () => T): T {
  return tracer().within(null, work);
}

function digest(text: string | Buffer): string {
  return createHash('sha1').update(text).digest('base64');
}

/** What a hook gave, or nothing if it passed. */
function outputOf(result: unknown): string | undefined {
  if (typeof result === 'string') return result;
  const { code, map } = Object(result) as { code?: unknown; map?: { mappings?: string } | null };
  return typeof code === 'string' ? code + (map?.mappings ?? '') : undefined;
}

export class PluginWatch {
  /** The files that a plugin of the project's has loaded or transformed. */
  readonly handled = new Set<string>();
  private readonly watched = new WeakSet<Plugin>();

  constructor(
    private readonly isOwn: (file: string) => boolean,
    private readonly recorderFor: (file: string) => Recorder,
    private readonly onStale: (plugin: string, file: string) => void,
  ) {}

  watch(plugin: Plugin): void {
    if (this.watched.has(plugin)) return;
    this.watched.add(plugin);
    if (GLOBBING.test(plugin.name)) replaceHook(plugin, 'transform', this.globbing.bind(this));
    if (BUILT_IN.test(plugin.name)) return;
    for (const name of ['load', 'transform'] as const) {
      replaceHook(plugin, name, (hook) => this.checked(plugin, name, hook));
    }
  }

  private globbing(hook: Hook): Hook {
    const { isOwn, recorderFor } = this;
    return function (code, id, ...rest) {
      const call = (): unknown => hook.call(this, code, id, ...rest);
      const file = fileOf(String(id));
      return isOwn(file) && HAS_GLOB.test(String(code))
        ? recording(recorderFor(file), call)
        : call();
    };
  }

  /** A hook is stale if new input gets the last output again, or suddenly none. */
  private checked(plugin: Plugin, name: 'load' | 'transform', hook: Hook): Hook {
    const { isOwn, recorderFor, onStale, handled } = this;
    const last = new Map<string, { input: string; output: string }>();
    return async function (...parameters) {
      const id = String(parameters[name === 'load' ? 0 : 1]);
      const file = fileOf(id);
      const call = (): unknown => hook.apply(this, parameters);
      if (!isOwn(file) && file.includes('/node_modules/')) return call();
      const result = await recording(recorderFor(file), call);
      const text = outputOf(result);
      const key = `${(this as { environment?: { name: string } }).environment?.name ?? ''}\0${id}`;
      const before = last.get(key);
      if (text === undefined && !before) return result;
      const given = name === 'load' ? unrecorded(() => bytesOf(file) ?? '') : String(parameters[0]);
      const now = { input: digest(given), output: digest(text ?? '') };
      const isUnmoved = text === undefined || before?.output === now.output;
      if (before && before.input !== now.input && isUnmoved) onStale(plugin.name, file);
      last.set(key, now);
      handled.add(file);
      return result;
    };
  }
}

function replaceHook(plugin: Plugin, name: 'load' | 'transform', wrap: (hook: Hook) => Hook): void {
  const hook = plugin[name];
  if (typeof hook === 'function') plugin[name] = wrap(hook);
  else if (hook) hook.handler = wrap(hook.handler);
}
