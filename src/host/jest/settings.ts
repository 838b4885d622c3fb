// Reads Jest's flags and config as its command line does, less what perch decides itself.

import { resolve } from 'node:path';
import type { Config } from '@jest/types';
import { Refusal, type Session } from '../kept/adapter';
import { JestCache } from './cache';
import type { Installation } from './installation';
import { ENDLESS_MS } from './messages';

export interface Settings {
  /** As Jest itself would have it. */
  ownConfig: Config.GlobalConfig;
  /** As the workers and the global hooks get it. */
  globalConfig: Config.GlobalConfig;
  configs: Config.ProjectConfig[];
  cache: JestCache;
  /** What the globs in `projects` match by now. */
  expandProjects: () => string[];
  /** Whether Jest would run that many files in its own process, on this machine. */
  isInBand: (fileCount: number) => boolean;
}

/** In a watch, every file that a save reaches is to run. */
const NOT_BY_CHANGES = {
  changedFilesWithAncestor: false,
  changedSince: undefined,
  lastCommit: false,
  onlyChanged: false,
} satisfies Partial<Config.GlobalConfig>;

/** The parser prints its usage and exits on a bad flag. Its last words say what was wrong. */
async function parseFlags(jest: Installation, args: string[]): Promise<Config.Argv> {
  const saved = { exit: process.exit, error: console.error };
  let complaint = 'They do not run tests.';
  console.error = (text?: unknown) => {
    if (text) complaint = text instanceof Error ? text.message : String(text);
  };
  process.exit = () => {
    throw new Refusal(`Jest refuses the flags "${args.join(' ')}".\n${complaint}`);
  };
  try {
    return await jest.loadCli().buildArgv(args);
  } finally {
    process.exit = saved.exit;
    console.error = saved.error;
  }
}

/** The config as the user wrote it, if that can be had. */
async function readAsWritten(
  jest: Installation,
  argv: Config.Argv,
): Promise<Config.InitialOptions | undefined> {
  const { readInitialOptions } = jest.load('jest-config') as Partial<typeof import('jest-config')>;
  const options = { packageRootOrConfig: process.cwd(), skipMultipleConfigError: true };
  return (await readInitialOptions?.(argv.config, options).catch(() => undefined))?.config;
}

/** Jest's own default depends on the machine, so only the user's choice is a limit. */
function limitsWorkers(argv: Config.Argv, written?: Config.InitialOptions): boolean {
  if (argv.runInBand || argv.maxWorkers || argv.detectOpenHandles) return true;
  return !written || written.maxWorkers !== undefined;
}

function globsAmong(projects: unknown[], rootDir: string): string[] {
  return projects
    .filter((each) => typeof each === 'string')
    .filter((name) => /[*?[{(]/.test(name))
    .map((name) => resolve(name.replace(/^<rootDir>/, () => `${rootDir}/`)));
}

function isChosen({ displayName }: Config.ProjectConfig, argv: Config.Argv): boolean {
  const isIn = (names?: string[]) => names?.some((name) => name === displayName?.name);
  return (isIn(argv.selectProjects) ?? true) && !isIn(argv.ignoreProjects);
}

export async function readSettings(jest: Installation, session: Session): Promise<Settings> {
  const { args = [], jobs = 1, timeout, ci, watching } = session.start;
  process.argv.push(...args);
  const argv = await parseFlags(jest, args);
  argv.watch = argv.watchAll = false;
  if (ci) argv.ci ??= true;
  const folders = argv.projects?.length ? argv.projects : [process.cwd()];
  const read = await jest.load('jest-config').readConfigs(argv, folders);
  const own = { ...read.globalConfig, ...(watching && NOT_BY_CHANGES) };
  const written = await readAsWritten(jest, argv);
  const globs = globsAmong(argv.projects ?? written?.projects ?? [], own.rootDir);
  const limit = own.detectOpenHandles ? 1 : own.maxWorkers;
  const isToldInBand = Boolean(argv.runInBand) || own.detectOpenHandles;
  const maySpareWorkers = !own.workerIdleMemoryLimit;
  const cache = new JestCache(session.start.cacheDir);
  const usual = jest.load('jest-config').defaults.cacheDirectory;
  const withCache = (config: Config.ProjectConfig): Config.ProjectConfig =>
    config.cacheDirectory === usual
      ? { ...config, cacheDirectory: cache.directory ?? usual }
      : config;
  return {
    cache,
    expandProjects: () =>
      globs.flatMap((glob) => jest.loadGlob().sync(glob, { windowsPathsNoEscape: true })),
    configs: read.configs.filter((config) => isChosen(config, argv)).map(withCache),
    isInBand: (fileCount) => isToldInBand || (maySpareWorkers && (limit === 1 || fileCount === 1)),
    ownConfig: own,
    globalConfig: {
      ...own,
      // A save gets a job of its own beside those of a long run.
      maxWorkers: limitsWorkers(argv, written) ? limit : jobs + 1,
      testTimeout: timeout === undefined ? own.testTimeout : timeout || ENDLESS_MS,
      // So that each line is printed at once, and belongs to the test that is running.
      verbose: true,
    },
  };
}
