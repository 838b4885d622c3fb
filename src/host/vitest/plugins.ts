// Watches the project's Vite plugins at work: which files they read, and whether they answer from
// a memory that a change has outdated.

import { AsyncLocalStorage } from 'node:async_hooks';
import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import { unrecorded } from '../inputs/fs-calls';
import type { Recorder } from '../inputs/recorder';
import { Tracer } from '../inputs/tracer';
import type { Startup } from '../kept/startup';
import { bytesOf } from '../util/disk';
import { allProjects, type Hook, type HookName, type Plugin, type Vitest } from './api';
import { fileOf } from './candidates';

const BUILT_IN = /^(vite|vitest|builtin|native)([:-]|$)|^alias$/;
/** Built-in plugins that list folders, and the code that makes them do so. */
const GLOBBING = /^vite:(import-glob|dynamic-import-vars)$/;
const HAS_GLOB = /import\.meta\.glob|import\s*\(\s*(`|['"][^'"]*['"]\s*\+)/;

const startups = new AsyncLocalStorage<Startup>();
let ownTracer: Tracer | undefined;

function tracer(): Tracer {
  if (ownTracer) return ownTracer;
  ownTracer = new Tracer();
  ownTracer.prepareAll();
  return Object.defineProperty(ownTracer, 'recorder', {
    get: () => startups.getStore()?.recorder(),
  });
}

/** Runs `work`, and gives `recorder` all that it and its callbacks do with the disk. */
export function recording<T>(recorder: Recorder, work: () => T): T {
  return tracer().within(recorder, work);
}

/** Gives `startup` all that `create` does, and what the plugins go on to do in its callbacks. */
export async function recordingStartup(
  startup: Startup,
  create: () => Promise<Vitest>,
): Promise<Vitest> {
  tracer();
  const vitest = await startups.run(startup, create).finally(startup.finish.bind(startup));
  const plugins = allProjects(vitest).flatMap(({ vite }) => vite.config.plugins);
  // It slows every promise.
  if (plugins.every(({ name }) => BUILT_IN.test(name))) startups.disable();
  return vitest;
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

/** A plugin names a file that it has had read where that cannot be seen, or a folder of them. */
export function noteWatched(recorder: Recorder, path: string): void {
  // Some give the id of a virtual module.
  if (path.includes('\0')) return;
  unrecorded(() => {
    recorder.readTree(resolve(fileOf(path)), 'content');
  });
}

/** Has the context of a hook tell `recorder` what is given to its `addWatchFile`. */
function hearWatchFiles(context: unknown, recorder: () => Recorder): void {
  const add: unknown = Reflect.get(Object(Object.getPrototypeOf(context ?? {})), 'addWatchFile');
  if (typeof add !== 'function') return;
  Reflect.set(context as object, 'addWatchFile', (path: string): unknown => {
    noteWatched(recorder(), path);
    return Reflect.apply(add, context, [path]);
  });
}

function callRecording(recorder: Recorder, hook: Hook, context: unknown, parameters: unknown[]) {
  hearWatchFiles(context, () => recorder);
  return recording(recorder, () => hook.apply(context, parameters));
}

/** Who hears of what plugins do. */
export interface PluginListener {
  isOwn: (file: string) => boolean;
  /** For work on one module. The data files that are read are added to `memory`. */
  compiling: (file: string, memory?: Set<string>) => Recorder;
  resolving: (importer: string) => Recorder;
  /** For work on no module. */
  common: Recorder;
  /** A plugin has compiled `file`, maybe from what it remembers of these. */
  remembered: (file: string, memory: Set<string>) => void;
  stale: (plugin: string, file: string) => void;
}

export class PluginWatch {
  /** The files that a plugin of the project's has loaded or transformed. */
  readonly handled = new Set<string>();
  private readonly watched = new WeakSet<Plugin>();

  constructor(private readonly listener: PluginListener) {}

  watch(plugin: Plugin): void {
    if (this.watched.has(plugin)) return;
    this.watched.add(plugin);
    if (GLOBBING.test(plugin.name)) replaceHook(plugin, 'transform', this.globbing.bind(this));
    if (BUILT_IN.test(plugin.name)) return;
    const memory = new Set<string>();
    for (const name of ['load', 'transform'] as const) {
      replaceHook(plugin, name, (hook) => this.checked(plugin, name, hook, memory));
    }
    replaceHook(plugin, 'resolveId', this.resolving.bind(this));
    for (const name of ['buildStart', 'watchChange'] as const) {
      replaceHook(plugin, name, this.common.bind(this));
    }
  }

  private common(hook: Hook): Hook {
    const { common } = this.listener;
    return function (...parameters) {
      return callRecording(common, hook, this, parameters);
    };
  }

  private resolving(hook: Hook): Hook {
    const { resolving } = this.listener;
    return function (...parameters) {
      const [, importer] = parameters;
      const from = typeof importer === 'string' ? fileOf(importer) : '';
      return callRecording(resolving(from), hook, this, parameters);
    };
  }

  private globbing(hook: Hook): Hook {
    const { isOwn, compiling } = this.listener;
    return function (code, id, ...rest) {
      const call = (): unknown => hook.call(this, code, id, ...rest);
      const file = fileOf(String(id));
      return isOwn(file) && HAS_GLOB.test(String(code)) ? recording(compiling(file), call) : call();
    };
  }

  /** A hook is stale if new input gets the last output again, or suddenly none. */
  private checked(
    plugin: Plugin,
    name: 'load' | 'transform',
    hook: Hook,
    memory: Set<string>,
  ): Hook {
    const { isOwn, compiling, remembered, stale } = this.listener;
    const { handled } = this;
    const last = new Map<string, { input: string; output: string }>();
    return async function (...parameters) {
      const id = String(parameters[name === 'load' ? 0 : 1]);
      const file = fileOf(id);
      const call = (): unknown => hook.apply(this, parameters);
      if (!isOwn(file) && file.includes('/node_modules/')) return call();
      hearWatchFiles(this, () => compiling(file));
      const result = await recording(compiling(file, memory), call);
      const text = outputOf(result);
      const key = `${(this as { environment?: { name: string } }).environment?.name ?? ''}\0${id}`;
      const before = last.get(key);
      if (text === undefined && !before) return result;
      const given = name === 'load' ? unrecorded(() => bytesOf(file) ?? '') : String(parameters[0]);
      const now = { input: digest(given), output: digest(text ?? '') };
      const isUnmoved = text === undefined || before?.output === now.output;
      if (before && before.input !== now.input && isUnmoved) stale(plugin.name, file);
      last.set(key, now);
      handled.add(file);
      remembered(file, memory);
      return result;
    };
  }
}

function replaceHook(plugin: Plugin, name: HookName, wrap: (hook: Hook) => Hook): void {
  const hook = plugin[name];
  if (typeof hook === 'function') plugin[name] = wrap(hook);
  else if (hook) hook.handler = wrap(hook.handler);
}
