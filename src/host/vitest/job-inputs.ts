// The inputs of one job.

import { join } from 'node:path';
import { inputNow, keyOf } from '../inputs/stamps';
import type { Job } from '../kept/job';
import type { Input, JobMessage } from '../protocol';
import { statOf } from '../util/disk';
import { isWithin, toPath } from '../util/paths';
import type { Project } from './api';
import { candidatesFor, fileOf } from './candidates';
import type { Graph } from './graph';
import { preloadsOf } from './policy';

/** A file that hangs while it loads must still be rerun when one of its modules is mended. */
const INTERIM_MS = 250;

/**
 * What the files of a worker without isolation have used beyond their static imports. A module that
 * is loaded once does so for the first file alone, so the later ones inherit it all.
 */
export class WorkerInputs extends Map<string, JobMessage> {}

export class JobInputs {
  private readonly roots = new Map<Project, Set<string>>();
  private readonly sent = new Map<string, Input>();
  /** Inputs that were outdated while the job ran, as it may have seen them. */
  private readonly outdated = new Map<string, Input>();
  private readonly forwarded = new WorkerInputs();
  private readonly timer = setInterval(this.flush.bind(this), INTERIM_MS);

  constructor(
    private readonly job: Job,
    private readonly project: Project,
    private readonly graph: Graph,
  ) {
    for (const file of this.staticRoots()) this.reach(file);
    graph.listeners.add(this.onOutdated);
  }

  /** The job uses this module, and all that it imports. */
  reach(file: string, owner = this.project): void {
    this.roots.set(owner, (this.roots.get(owner) ?? new Set<string>()).add(file));
  }

  read(path: string): void {
    this.send(inputNow(path, 'content'));
  }

  /** Passes on what the agent saw. */
  forward(message: JobMessage): void {
    if (message.type === 'input') this.forwarded.set(keyOf(message), message);
    if (message.type === 'effect') this.forwarded.set(message.kind, message);
    this.job.send(message);
  }

  /** This is how a computed import shows, which no graph has. */
  fetched(url: string, outcome: Promise<unknown>): void {
    outcome.then(
      (result) => {
        const { file, externalize } = result as { file?: string; externalize?: string };
        const path = file ?? (externalize ? toPath(externalize) : this.pathOf(url));
        if (!this.graph.isOwn(path)) return;
        if (externalize) this.graph.external.add(path);
        this.reach(path);
        this.probeRivals(this.pathOf(url), path);
      },
      () => {
        this.missed(this.pathOf(url));
      },
    );
  }

  /** Trades with the other files of the same worker. */
  share(shared: WorkerInputs): void {
    const imported = this.graph.inputsOf(this.project, this.staticRoots());
    const reached = this.graph.inputsOf(this.project, this.roots.get(this.project) ?? []);
    for (const [key, message] of shared) if (!this.forwarded.has(key)) this.job.send(message);
    for (const [key, message] of this.forwarded) shared.set(key, message);
    for (const input of reached) if (!imported.has(input)) shared.set(keyOf(input), input);
  }

  end(): void {
    clearInterval(this.timer);
    this.flush();
    const paths = [...this.roots].flatMap(([owner, roots]) => this.graph.installedOf(owner, roots));
    if (paths.length > 0) this.job.send({ type: 'installed', paths });
    this.graph.listeners.delete(this.onOutdated);
    this.graph.lastUsed.set(this.job.run.file, [...this.sent.values()]);
  }

  private readonly onOutdated = (input: Input): void => {
    if (!this.outdated.has(keyOf(input))) this.outdated.set(keyOf(input), input);
  };

  private staticRoots(): string[] {
    const { config } = this.project;
    return [this.job.run.file, ...config.setupFiles, ...preloadsOf(config)];
  }

  /** Vite's URLs are mostly from the project's root. */
  private pathOf(url: string): string {
    const { root } = this.project.config;
    const path = fileOf(toPath(url));
    if (path.startsWith('/@fs/')) return path.slice('/@fs'.length);
    const isFromRoot = /^\/[^@]/.test(path) && !isWithin(root, path) && !statOf(path)?.isFile();
    return isFromRoot ? join(root, path) : path;
  }

  /** The absent files that an import of `base` would take in place of `found`. */
  private probeRivals(base: string, found: string): void {
    if (base === found || !this.graph.isOwn(base)) return;
    for (const path of candidatesFor(base, this.project.vite.config.resolve.extensions)) {
      if (statOf(path)?.isFile()) return;
      this.send(this.graph.probe(path));
    }
  }

  /** The module at `base` is absent, or does not compile. */
  private missed(base: string): void {
    if (!this.graph.isOwn(base)) return;
    for (const path of candidatesFor(base, this.project.vite.config.resolve.extensions)) {
      if (statOf(path)?.isFile()) {
        this.reach(path);
        return;
      }
      this.send(this.graph.probe(path));
    }
  }

  private flush(): void {
    for (const [owner, roots] of this.roots) {
      for (const input of this.graph.inputsOf(owner, roots)) this.send(input);
    }
    for (const input of this.graph.poolSettings) this.send(input);
  }

  private send(input: Input): void {
    const key = keyOf(input);
    if (this.sent.has(key)) return;
    this.sent.set(key, input);
    this.job.send(this.outdated.get(key) ?? input);
  }
}
