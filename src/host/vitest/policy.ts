// What a project's settings allow: files side by side, and workers started ahead or used again.

import type { Config, Specification, Vitest } from './api';
import type { Installation } from './installation';

const PLAIN_POOLS = ['forks', 'threads'];
const NODE_POOLS = [...PLAIN_POOLS, 'vmForks', 'vmThreads'];
const BUILT_IN_ENVIRONMENTS = ['node', 'jsdom', 'happy-dom', 'edge-runtime'];
/** The comments with which a file chooses its environment and tags. Vitest reads them anywhere. */
const PRAGMA = /(?:@(?:vitest|jest)-environment(?:-options)?|(?:\/\/|\*)\s*@module-tag)\s+.+/g;

export function runsInNode({ pool }: Specification): boolean {
  return NODE_POOLS.includes(pool);
}

export function isTypeTest({ pool }: Specification): boolean {
  return pool === 'typescript';
}

export function pragmasOf(source: string): string {
  return source.match(PRAGMA)?.join('\n') ?? '';
}

/** The modules that a worker loads before its test file and setup files. */
export function preloadsOf(config: Config): string[] {
  const { runner, diff, snapshotEnvironment, snapshotSerializers } = config;
  return [runner, diff, snapshotEnvironment, ...snapshotSerializers].filter(
    (path) => typeof path === 'string',
  );
}

/** Why a file cannot run in a worker with the agent, if it cannot. */
export function needsPublicApi(
  specifications: Specification[],
  { version, major, isKnown }: Installation,
): string | undefined {
  if (!isKnown) return `Vitest ${version} is newer than this perch`;
  const odd = specifications.find(
    (each) => each.pool === 'browser' || isTypeTest(each) || (major < 4 && !runsInNode(each)),
  );
  return odd && `The pool "${odd.pool}" brings its own test runner`;
}

/** Why a worker cannot wait for its file, if it cannot. */
export function cannotWait({ project, pool }: Specification, pragmas: string): string | undefined {
  const { config } = project;
  const environment = /-environment\s+([\w-]+)/.exec(pragmas)?.[1] ?? config.environment;
  if (!PLAIN_POOLS.includes(pool)) return `the pool is "${pool}"`;
  if (!BUILT_IN_ENVIRONMENTS.includes(environment)) return `the environment is "${environment}"`;
  if (config.environmentMatchGlobs?.length || config.poolMatchGlobs?.length) {
    return 'the environment or the pool is chosen by a glob';
  }
  const [preload] = preloadsOf(config);
  return preload && `they load ${preload}, which may change while they wait`;
}

/** Vitest 3 goes by the root's options for the pool. */
export function sharesWorkers(
  file: Specification,
  vitest: Vitest,
  { major }: Installation,
): boolean {
  return (
    (major < 4 ? vitest.config.poolOptions?.[file.pool] : file.project.config)?.isolate === false
  );
}

export function isSerial(file: Specification, vitest: Vitest, installation: Installation): boolean {
  if (needsPublicApi([file], installation)) return true;
  return [file.project.config, vitest.config].some((config) => {
    const { singleFork, singleThread, maxForks, maxThreads } =
      config.poolOptions?.[file.pool] ?? {};
    const isDefault = config.providedOptions && !config.providedOptions.maxWorkers;
    const limit = maxForks ?? maxThreads ?? (isDefault ? undefined : config.maxWorkers);
    return config.fileParallelism === false || limit === 1 || !!singleFork || !!singleThread;
  });
}

/** Whether a worker can run each file in a copy of itself. That takes a process that gets many files. */
export function mayFork({ project, pool }: Specification, { major }: Installation): boolean {
  const { isolate, experimental } = project.config;
  return (
    major >= 4 && pool === 'forks' && isolate !== false && experimental?.viteModuleRunner !== false
  );
}
