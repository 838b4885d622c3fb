// Jest's projects, each with its map of files, kept up to date as files come and go.

import { basename, extname } from 'node:path';
import type { Test, TestContext } from '@jest/test-result';
import type { Config } from '@jest/types';
import type { SerializableModuleMap } from 'jest-haste-map';
import type { ListedFile, Trigger } from '../protocol';
import { statOf } from '../util/disk';
import { isWithin } from '../util/paths';
import type { Choice } from './choice';
import type { Installation } from './installation';
import { mockFoldersOf } from './mock-folders';
import { findOrphans, type Orphan } from './orphans';
import type { Settings } from './settings';

/** Whether a change could alter how an import resolves, as more than a module's text may. */
function isStructural({ config, hasteFS }: TestContext, path: string): boolean {
  const namesModules = basename(path) === 'package.json' || !!config.haste.hasteImplModulePath;
  return namesModules || !hasteFS.exists(path) || !statOf(path)?.isFile();
}

function mayHold({ config, hasteFS }: TestContext, path: string): boolean {
  if (!config.roots.some((root) => isWithin(root, path) || isWithin(path, root))) return false;
  if (config.moduleFileExtensions.includes(extname(path).slice(1))) return true;
  const stats = statOf(path);
  if (stats) return stats.isDirectory();
  return hasteFS.getAllFiles().some((file) => isWithin(path, file));
}

export class Projects {
  /** A new array whenever resolutions may have changed. */
  moduleMaps: SerializableModuleMap[] = [];
  /** By the snapshot file's path. */
  orphans = new Map<string, Orphan>();
  /** As they were last listed. */
  tests: Test[] = [];
  files: ListedFile[] = [];
  private readonly contexts: (TestContext | undefined)[] = [];
  /** The index of the project of each listed file, by the project's name and the file's path. */
  private owners = new Map<string, number>();

  constructor(
    private readonly jest: Installation,
    private readonly settings: Settings,
    private readonly choice: Choice,
  ) {}

  async changed(paths: string[]): Promise<void> {
    const isEdit = (path: string): boolean =>
      this.contexts.some((context) => context && !isStructural(context, path));
    const structural = paths.filter((path) => !isEdit(path));
    if (structural.length === 0) return;
    this.contexts.forEach((context, index) => {
      if (context && structural.some((path) => mayHold(context, path))) {
        this.contexts[index] = undefined;
      }
    });
    await this.crawl();
  }

  async list(): Promise<ListedFile[]> {
    // perch reports changes only in what it watches, so a listing trusts nothing.
    this.contexts.length = 0;
    const serial = this.settings.globalConfig.maxWorkers === 1 || undefined;
    const files: ListedFile[] = [];
    // Jobs go on meanwhile, and must not see half a listing.
    const owners = new Map<string, number>();
    const orphans = new Map<string, Orphan>();
    const contexts = await this.crawl();
    const tests = await this.choice.among(contexts);
    const places = new Map(this.choice.isOrdered ? tests.map((test, n) => [test, n + 1]) : []);
    for (const [index, context] of contexts.entries()) {
      const name = context.config.displayName?.name ?? '';
      const own = tests.filter((test) => test.context.config === context.config);
      for (const test of own) {
        const { path } = test;
        const isTaken = owners.has(`${name}\0${path}`);
        const project = isTaken ? `${name} #${String(index + 1)}`.trim() : name;
        owners.set(`${project}\0${path}`, index);
        files.push({ path, project, serial, place: places.get(test) });
      }
      for (const orphan of own.length > 0 ? await findOrphans(this.jest, context) : []) {
        if (!orphans.has(orphan.snapshot)) files.push({ path: orphan.snapshot, project: name });
        orphans.set(orphan.snapshot, orphan);
      }
    }
    this.tests = tests;
    this.files = files;
    this.owners = owners;
    this.orphans = orphans;
    return files;
  }

  /** The index of the project that runs a file. */
  async ownerOf(path: string, project = ''): Promise<number | undefined> {
    const key = `${project}\0${path}`;
    if (!this.owners.has(key)) await this.list();
    return this.owners.get(key);
  }

  /** A new folder of mocks may stand in for any package, and no file has looked there. */
  triggers(): Trigger[] | undefined {
    const paths = this.settings.configs.flatMap((config, index) => {
      const moduleMap = this.moduleMaps[index];
      return moduleMap ? mockFoldersOf(config, moduleMap) : [];
    });
    return paths.length > 0 ? [{ paths }] : undefined;
  }

  /** How many test files were last listed. */
  get size(): number {
    return this.owners.size;
  }

  /** The projects that had tests when they were last listed, or had one of these. */
  withTests(files?: string[]): Config.ProjectConfig[] {
    const wanted = files && new Set(files);
    const indexes = new Set<number>();
    for (const [key, index] of this.owners) {
      if (wanted?.has(key.slice(key.indexOf('\0') + 1)) ?? true) indexes.add(index);
    }
    return this.settings.configs.filter((_config, index) => indexes.has(index));
  }

  private async crawl(): Promise<TestContext[]> {
    const Runtime = this.jest.load('jest-runtime').default;
    // Watchman would start a daemon that outlives perch.
    const options = { console, maxWorkers: 1, watch: false, watchman: false };
    const contexts: TestContext[] = [];
    for (const [index, config] of this.settings.configs.entries()) {
      contexts.push((this.contexts[index] ??= await Runtime.createContext(config, options)));
    }
    this.moduleMaps = contexts.map(({ moduleMap }) => moduleMap.toJSON());
    return contexts;
  }
}
