// Knows what each module rests on, and makes Vite forget what a change has outdated.

import { basename, dirname, join, relative } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { unrecorded } from '../inputs/fs-calls';
import { Recorder } from '../inputs/recorder';
import { holds, keyOf } from '../inputs/stamps';
import type { Session } from '../kept/adapter';
import { toolRecorder } from '../kept/common';
import type { Input } from '../protocol';
import { realPathOf, statOf } from '../util/disk';
import { isInstalled, isPathSpecifier, isScript, isWithin } from '../util/paths';
import {
  allProjects,
  type Environment,
  environmentsOf,
  type ModuleNode,
  type Project,
  type Vitest,
} from './api';
import { fileOf, importsIn, rivalsOf } from './candidates';
import { noteWatched, outsidePlugins, PluginWatch, recording } from './plugins';
import { settingsFor } from './settings-files';
import { ViteStamps } from './vite-stamps';

type Use = Pick<Input, 'path' | 'aspect'>;

/** Names of files that hold settings, as against modules of any language. */
const TABLE = /\.(json[c5]?|ya?ml|toml|ini|txt)$|\/\.?[^./]*$/;

const MOST_TRANSFORMS = 5;

export class Graph {
  /** Set once the instance holds something outdated that it cannot be made to forget. */
  outdatedBy?: string;
  /** Each is told of an input just before it is forgotten. */
  readonly listeners = new Set<(input: Input) => void>();
  /** Project files that Node or the type checker reads by itself, so that Vite misses imports. */
  readonly external = new Set<string>();
  /** By test file: what its last job used, with what it came to by computed imports. */
  readonly lastUsed = new Map<string, Input[]>();
  private readonly stamps = new ViteStamps();
  /** By module: the paths besides its own that went into resolving and compiling it. */
  private readonly uses = new Map<string, Map<string, Use>>();
  private readonly settings = new Map<string, string[]>();
  /** Keys of the inputs that the instance as a whole rests on. */
  private readonly pinned = new Set<string>();
  /** The files from which custom pools have read their settings. */
  readonly poolSettings = new Set<Input>();
  /** The data files that plugins have read while compiling, and may remember. */
  private readonly pluginData = new Set<string>();
  /** Imports as they were spelled, which have led to another folder, as through a link. */
  private readonly detours = new Set<string>();
  private readonly plugins: PluginWatch;
  private readonly common: Recorder;
  private readonly root: string;

  constructor(
    private readonly vitest: Vitest,
    private readonly session: Session,
  ) {
    this.root = session.start.root;
    this.common = toolRecorder(session);
    this.plugins = new PluginWatch({
      isOwn: this.isOwn,
      compiling: this.compiling.bind(this),
      resolving: this.resolving.bind(this),
      common: this.common,
      remembered: (file, memory) => {
        for (const path of memory) this.use(file, { path, aspect: 'content' });
      },
      stale: (plugin, file) => {
        const name = relative(this.root, file);
        this.replaceProcess(`the plugin "${plugin}" did not follow a change to ${name}`);
      },
    });
    const projects = new Map(allProjects(vitest).map((project) => [project.vite, project]));
    for (const project of projects.values()) {
      for (const environment of environmentsOf(project)) this.observe(environment, project);
    }
  }

  readonly isOwn = (file: string): boolean =>
    file.startsWith('/') && !file.startsWith('/@') && !isInstalled(this.root, file);

  /** All that the modules `roots` and their imports rest on. */
  inputsOf(project: Project, roots: Iterable<string>): Set<Input> {
    const inputs = new Set<Input>();
    for (const file of this.reach(project, roots)) {
      for (const { path, aspect } of this.uses.get(file)?.values() ?? []) {
        inputs.add(this.stamps.note(path, aspect));
      }
      if (!this.isOwn(file)) continue;
      inputs.add(this.stamps.note(file, 'source'));
      for (const path of this.settingsOf(file)) inputs.add(this.stamps.note(path, 'content'));
    }
    return inputs;
  }

  /** The installed modules among those, which Vite may have compiled itself. */
  installedOf(project: Project, roots: Iterable<string>): string[] {
    return [...this.reach(project, roots)].filter((file) => isInstalled(this.root, file));
  }

  /** Notes whether a path exists, so that its coming or going makes Vite resolve afresh. */
  probe(path: string): Input {
    return this.stamps.note(path, 'exists');
  }

  /** From now on, a change to these modules or their imports outdates the instance. */
  pin(project: Project, roots: string[]): void {
    for (const input of this.inputsOf(project, roots)) this.pinned.add(keyOf(input));
  }

  /** Runs `start`, which starts a custom pool's worker. Such a pool may keep what it reads. */
  startingPool<T>(start: () => T, isStarting: () => boolean): T {
    const isIgnored = (path: string): boolean =>
      !isStarting() || !isWithin(this.root, path) || !this.isOwn(path) || isScript(path);
    const recorder = new Recorder((message) => {
      if (message.type !== 'input' || message.aspect === 'listing') return;
      const input = this.stamps.note(message.path, message.aspect);
      this.pinned.add(keyOf(input));
      this.poolSettings.add(input);
    }, isIgnored);
    return recording(recorder, start);
  }

  async changed(paths: string[]): Promise<void> {
    if (paths.some(this.mayRedirect.bind(this))) this.forgetResolutions();
    await this.invalidate(new Set(paths.flatMap((path) => this.stamps.outdatedBy(path))), paths);
  }

  /** Whether Vite can be made to forget a file by itself, as it can a module. */
  canForget(path: string): boolean {
    const aspects = ['source', 'content'] as const;
    return (
      !this.pluginData.has(path) &&
      !aspects.some((aspect) => this.pinned.has(keyOf({ path, aspect })))
    );
  }

  /** Compares what a test file rests on with the disk. Tells whether anything differed. */
  async verify(projectName: string, file: string): Promise<boolean> {
    const project = this.vitest.projects.find(({ name }) => name === projectName);
    const inputs = project ? this.inputsOf(project, [file, ...project.config.setupFiles]) : [];
    const used = (this.lastUsed.get(file) ?? []).filter((input) => this.stamps.has(input));
    const outdated = [...new Set([...inputs, ...used])].filter((input) => !holds(input));
    if (outdated.length === 0) return false;
    const paths = outdated.map(({ path }) => path);
    await this.invalidate(new Set(outdated), paths);
    return true;
  }

  /** Vite remembers where an import has led, but not the links on the way. */
  private mayRedirect(path: string): boolean {
    const isLink = realPathOf(path) !== join(realPathOf(dirname(path)), basename(path));
    return isLink || [...this.detours].some((spelled) => isWithin(path, spelled));
  }

  private noteDetour(specifier: string, from: string, found: string, root: string): void {
    if (!isPathSpecifier(specifier) || specifier === found) return;
    const spelled = join(specifier.startsWith('/') ? root : dirname(from), specifier);
    if (!isWithin(dirname(spelled), found)) this.detours.add(spelled);
  }

  private reach(project: Project, roots: Iterable<string>): Set<string> {
    const files = new Set(roots);
    const graphs = environmentsOf(project).map(({ moduleGraph }) => moduleGraph);
    for (const file of files) {
      const nodes = graphs.flatMap((graph) => [...(graph.getModulesByFile(file) ?? [])]);
      const imports = nodes.flatMap((node) => [...node.importedModules]);
      for (const node of imports) if (node.file) files.add(node.file);
      if (this.external.has(file)) {
        for (const path of importsIn(file)) {
          files.add(path);
          this.external.add(path);
        }
      }
    }
    return files;
  }

  /** Vite reads these once and for all. */
  private settingsOf(file: string): string[] {
    const folder = dirname(file);
    let paths = this.settings.get(folder);
    if (paths) return paths;
    paths = settingsFor(folder, this.root);
    for (const path of paths) this.pinned.add(keyOf(this.stamps.note(path, 'content')));
    this.settings.set(folder, paths);
    return paths;
  }

  private use(file: string, use: Use): void {
    const uses = this.uses.get(file) ?? new Map<string, Use>();
    this.uses.set(file, uses.set(keyOf(use), use));
    this.stamps.note(use.path, use.aspect);
  }

  private compiling(file: string, memory?: Set<string>): Recorder {
    return toolRecorder(this.session, (message) => {
      if (message.type !== 'input') return false;
      const { path, aspect } = message;
      if (path === file) return true;
      this.use(file, message);
      if (memory && aspect === 'content') {
        this.pluginData.add(path);
        if (!isScript(path)) memory.add(path);
      }
      return true;
    });
  }

  /** A look at a module concerns its importer. A table of aliases is mostly read once, for all. */
  private resolving(importer: string): Recorder {
    return toolRecorder(this.session, (message) => {
      if (message.type !== 'input') return false;
      const { path, aspect } = message;
      if (aspect === 'content' && TABLE.test(path)) return false;
      this.use(importer, message);
      return true;
    });
  }

  private observe(environment: Environment, { vite, config }: Project): void {
    const container = environment.pluginContainer;
    for (const path of container.watchFiles ?? []) noteWatched(this.common, path);
    const load = container.load.bind(container);
    const resolveId = container.resolveId.bind(container);
    const transformRequest = environment.transformRequest.bind(environment);
    // Vite does not keep a result that an invalidation has overtaken, and Vitest then runs it
    // without its source map. Vite invalidates by itself too, for each path that it is told of.
    const { moduleGraph } = environment;
    const invalidateModule = moduleGraph.invalidateModule.bind(moduleGraph);
    let invalidations = 0;
    moduleGraph.invalidateModule = (...module) => {
      invalidations++;
      invalidateModule(...module);
    };
    environment.transformRequest = async (...request) => {
      for (let tries = 1; ; tries++) {
        const before = invalidations;
        const result = await outsidePlugins(() => transformRequest(...request));
        if (before === invalidations || tries === MOST_TRANSFORMS) return result;
      }
    };
    container.load = (id, ...rest) => {
      const file = fileOf(id);
      if (this.isOwn(file)) {
        this.stamps.note(file, 'source');
        unrecorded(() => this.settingsOf(file));
      }
      return outsidePlugins(() => load(id, ...rest));
    };
    container.resolveId = async (id, importer, ...rest) => {
      const resolved = await outsidePlugins(() => resolveId(id, importer, ...rest));
      const from = fileOf(importer ?? '');
      const found = resolved ? fileOf(resolved.id) : undefined;
      if (found && this.isOwn(found)) this.noteDetour(fileOf(id), from, found, config.root);
      if (!this.isOwn(from) || (found !== undefined && !this.isOwn(found))) return resolved;
      // An alias gives a path back even if nothing is there.
      const [specifier, file] = found && !statOf(found) ? [found] : [fileOf(id), found];
      for (const path of rivalsOf(specifier, from, file, vite.config.resolve.extensions)) {
        this.use(from, { path, aspect: 'exists' });
      }
      return resolved;
    };
    for (const plugin of environment.plugins ?? vite.config.plugins) this.plugins.watch(plugin);
  }

  private async invalidate(inputs: Set<Input>, paths: string[]): Promise<void> {
    const modules = new Set<string>();
    let hasMoved = false;
    for (const input of inputs) {
      const key = keyOf(input);
      for (const listener of this.listeners) listener(input);
      this.stamps.forget(input);
      if (this.pinned.has(key)) this.outdatedBy ??= `${relative(this.root, input.path)} changed`;
      // Vite still remembers the imports that led to it, even if it does not load it again.
      if (input.aspect === 'source') modules.add(this.probe(input.path).path);
      else for (const [file, uses] of this.uses) if (uses.has(key)) modules.add(file);
      hasMoved ||= input.aspect === 'exists' || input.stamp === 'absent' || !statOf(input.path);
    }
    const data = [...inputs].filter(
      ({ path, aspect }) => aspect === 'content' && this.pluginData.delete(path),
    );
    await this.tellPlugins(paths);
    if (hasMoved) this.forgetResolutions();
    for (const file of modules) {
      this.uses.delete(file);
      if (file.startsWith('/')) this.vitest.invalidateFile(file);
      else this.forgetResolutions();
    }
    await this.recompile([...modules].filter((file) => this.plugins.handled.has(file)));
    const unread = data.find(({ path }) => !this.pluginData.has(path));
    if (unread) this.replaceProcess(`no plugin read ${relative(this.root, unread.path)} again`);
  }

  /** What a plugin's own module remembers would outlive a new instance. */
  private replaceProcess(why: string): void {
    void this.session.announce({ type: 'outdated', why });
  }

  /** Plugins that keep state hear of changes from Vite's watcher, which is otherwise off. */
  private async tellPlugins(paths: string[]): Promise<void> {
    const watchers = new Set(allProjects(this.vitest).map(({ vite }) => vite.watcher));
    for (const path of paths) {
      const stats = statOf(path);
      if (stats?.isDirectory()) continue;
      for (const watcher of watchers) watcher.emit(stats ? 'change' : 'unlink', path);
    }
    await nextTurn();
  }

  /** Resolved imports are written into compiled modules, so those go as well. */
  private forgetResolutions(): void {
    for (const project of allProjects(this.vitest)) {
      for (const { moduleGraph } of environmentsOf(project)) {
        moduleGraph.invalidateAll();
        moduleGraph.urlToModuleMap.clear();
        moduleGraph._unresolvedUrlToModuleMap?.clear();
      }
      for (const cache of Object.values(project.vitenode?.fetchCaches ?? {})) cache.clear();
    }
  }

  /** Shows a stale plugin before any test runs on its output. Vite keeps the results. */
  private async recompile(files: string[]): Promise<void> {
    const environments = new Set(allProjects(this.vitest).flatMap(environmentsOf));
    const requests = [...environments].flatMap((environment) => {
      const nodesOf = (file: string): ModuleNode[] => [
        ...(environment.moduleGraph.getModulesByFile(file) ?? []),
      ];
      return files.flatMap(nodesOf).map(({ url }) => environment.transformRequest(url));
    });
    await Promise.allSettled(requests);
  }
}
