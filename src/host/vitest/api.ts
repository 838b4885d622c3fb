// The parts of Vitest and Vite that the adapter uses, as Vitest 3.2, 4 and 5 have them in common.
// The types that a Vitest ships describe that one version alone.

import type { EventEmitter } from 'node:events';

export interface TaskError {
  VITEST_TEST_NAME?: unknown;
  name?: unknown;
  message?: unknown;
  stack?: unknown;
  stacks?: { method: string; file: string; line: number; column: number }[];
  expected?: unknown;
  actual?: unknown;
  diff?: unknown;
  cause?: unknown;
  /** Of an unhandled error: how it was caught. */
  type?: unknown;
  /** Of a failed transform. */
  loc?: { file?: string; line?: number; column?: number };
  id?: unknown;
}

export interface TaskResult {
  state: string;
  duration?: number;
  errors?: unknown[];
  retryCount?: number;
  note?: string;
  /** A hook that is running, or that threw, has the state `run`. */
  hooks?: Record<string, string | undefined>;
}

/** A file, a suite or a test. */
export interface Task {
  id: string;
  type: string;
  name: string;
  mode: string;
  location?: { line: number; column: number };
  tasks?: Task[];
  suite?: Task;
  filepath?: string;
  concurrent?: boolean;
  retry?: unknown;
  fails?: boolean;
  timeout?: number;
  result?: TaskResult;
}

export interface ConsoleLog {
  /** A stack, under `printConsoleTrace`. */
  origin?: string;
  type: string;
  content: string;
  taskId?: string;
}

export interface Reporter {
  onUserConsoleLog?(log: ConsoleLog): void;
  onTestModuleCollected?(module: { task: Task }): unknown;
  onTestCaseResult?(test: { task: Task }): void;
}

export interface ModuleNode {
  url: string;
  file: string | null;
  importedModules: Set<ModuleNode>;
}

export type Hook = (this: unknown, ...parameters: unknown[]) => unknown;

export type HookName = 'load' | 'transform' | 'resolveId' | 'buildStart' | 'watchChange';

export type Plugin = { name: string } & Partial<Record<HookName, Hook | { handler: Hook }>>;

/** One of Vite's environments. In Vite 5 the server plays this part. */
export interface Environment {
  plugins?: Plugin[];
  transformRequest(url: string): Promise<unknown>;
  moduleGraph: {
    getModulesByFile(file: string): Set<ModuleNode> | undefined;
    invalidateAll(): void;
    invalidateModule(...module: unknown[]): void;
    urlToModuleMap: Map<string, unknown>;
    _unresolvedUrlToModuleMap?: Map<string, unknown>;
  };
  pluginContainer: {
    /** What plugins have given to `addWatchFile`. */
    watchFiles?: Set<string>;
    load(id: string, ...rest: unknown[]): Promise<unknown>;
    resolveId(id: string, importer?: string, ...rest: unknown[]): Promise<{ id: string } | null>;
  };
}

export interface ViteServer extends Environment {
  environments?: Record<string, Environment>;
  watcher: EventEmitter;
  config: {
    mode: string;
    envDir?: string | false;
    configFile?: string;
    configFileDependencies: string[];
    plugins: Plugin[];
    resolve: { extensions: string[] };
  };
}

export interface Sequencer {
  shard(files: Specification[]): Promise<Specification[]> | Specification[];
  sort(files: Specification[]): Promise<Specification[]> | Specification[];
}

export interface CoverageProvider {
  clean(clean?: boolean): unknown;
  onTestRunStart?(): unknown;
  generateCoverage(context: { allTestsRun: boolean }): unknown;
  cleanAfterRun?(): unknown;
}

export interface Config {
  root: string;
  environment: string;
  isolate?: boolean;
  execArgv?: string[];
  experimental?: { viteModuleRunner?: boolean };
  fileParallelism?: boolean;
  maxWorkers?: number;
  /** Vitest 5 fills in `maxWorkers` from the number of cores, unless this says that it was given. */
  providedOptions?: { maxWorkers?: boolean };
  runner?: string;
  diff?: unknown;
  setupFiles: string[];
  globalSetup: string | string[];
  snapshotSerializers: string[];
  snapshotEnvironment?: string;
  snapshotOptions: { updateSnapshot: string };
  silent?: unknown;
  update?: unknown;
  shard?: { count: number };
  sequence: { sequencer: new (vitest: Vitest) => Sequencer; groupOrder?: number };
  changed?: unknown;
  related?: string[];
  passWithNoTests?: boolean;
  /** Each is a reporter, or a name with its options. */
  reporters: unknown[];
  projects?: unknown;
  forceRerunTriggers: string[];
  watchTriggerPatterns?: {
    pattern: RegExp;
    testsToRun: (path: string, match: RegExpExecArray) => unknown;
  }[];
  coverage: { enabled: boolean; provider?: string; clean?: boolean; thresholds?: object };
  dangerouslyIgnoreUnhandledErrors?: boolean;
  onConsoleLog?: (content: string, type: string, author: unknown) => unknown;
  onUnhandledError?: unknown;
  /** These are Vitest 3's. */
  workspace?: unknown;
  poolOptions?: Record<string, Record<string, unknown> | undefined>;
  environmentMatchGlobs?: unknown[];
  poolMatchGlobs?: unknown[];
}

export interface Specification {
  project: Project;
  moduleId: string;
  pool: string;
}

export interface Project {
  name: string;
  config: Config;
  serializedConfig: object;
  vite: ViteServer;
  testFilesList: unknown;
  typecheckFilesList: unknown;
  typechecker?: { stop(): Promise<void> } | undefined;
  /** Vitest 3's layer over Vite, with a cache of its own. */
  vitenode?: { fetchCaches: Record<string, Map<string, unknown>> };
  createSpecification(file: string, filter?: unknown, pool?: string): Specification;
}

export interface Vitest {
  config: Config;
  projects: Project[];
  reporters: Reporter[];
  logger: { error(...words: unknown[]): unknown };
  coverageProvider?: CoverageProvider | null;
  packageInstaller: { ensureInstalled(name: string, root: string): Promise<boolean> };
  pool?: { close?(): Promise<void> };
  state: {
    idMap: Map<string, Task>;
    /** A task as the public API shows it. */
    getReportedEntity(task: Task): unknown;
    getFiles(paths?: string[]): Task[];
    getUnhandledErrors(): unknown[];
    clearErrors(): void;
    filesMap: Map<string, unknown>;
    collectFiles(project: Project, files: Task[]): void;
  };
  snapshot: { resolvePath(file: string, context?: unknown): string };
  /** Vitest 3's file that lists the projects, if it uses one. */
  _workspaceConfigPath?: string;
  _testRun: {
    start(specifications: Specification[]): Promise<void>;
    end(specifications: Specification[], errors: unknown[], coverage: unknown): Promise<void>;
  };
  report(event: string, ...parameters: unknown[]): Promise<void>;
  initCoverageProvider(): Promise<unknown>;
  reportCoverage(coverage: unknown, allTestsRun: boolean): Promise<void>;
  getRelevantTestSpecifications(filters: string[]): Promise<Specification[]>;
  standalone?(): Promise<void>;
  init(): Promise<void>;
  import(path: string): Promise<{ default?: unknown }>;
  getRootProject(): Project;
  globTestSpecifications(filters: string[]): Promise<Specification[]>;
  clearSpecificationsCache(): void;
  invalidateFile(path: string): void;
  initializeGlobalSetup(specifications: Specification[]): Promise<void>;
  collectTests(specifications: Specification[]): Promise<unknown>;
  runTestSpecifications(specifications: Specification[]): Promise<unknown>;
  cancelCurrentRun(reason: string): Promise<void>;
  enableSnapshotUpdate(): void;
  resetSnapshotUpdate(): void;
  close(): Promise<void>;
}

/** What `vitest/node` exports. */
export interface NodeApi {
  parseCLI(argv: string[]): { filter: string[]; options: Record<string, unknown> };
  createVitest(...parameters: unknown[]): Promise<Vitest>;
}

export function environmentsOf({ vite }: Project): Environment[] {
  return vite.environments ? Object.values(vite.environments) : [vite];
}

/** Every project, and the root too, which has the global setup even when it has no tests. */
export function allProjects(vitest: Vitest): Project[] {
  return [...new Set([vitest.getRootProject(), ...vitest.projects])];
}

export function globalSetupOf(project: Project): string[] {
  return [project.config.globalSetup].flat();
}

export function testsOf(task: Task): Task[] {
  return task.tasks ? task.tasks.flatMap(testsOf) : [task];
}
