// Creates a Vitest as its command line would, less the watching and caching that perch does itself.
// Its reporters and its coverage are set aside, for a review to use.

import { resolve } from 'node:path';
import { failureOf, Refusal, type Session } from '../kept/adapter';
import { type Author, Startup } from '../kept/startup';
import type { Start } from '../protocol';
import { isScript } from '../util/paths';
import { Scratch } from '../util/scratch';
import { allProjects, type Reporter, type Vitest } from './api';
import { Choice } from './choice';
import type { Installation } from './installation';
import { recordingStartup } from './plugins';
import { divertTemporaryFiles } from './scratch';
import { configCandidates } from './sources';

const DEAD_WORKER = ['ERR_IPC_CHANNEL_CLOSED', 'EPIPE', 'Worker exited unexpectedly'];
/** They look for tests, and for the files that `settingsFor` names. */
const OWN_PACKAGES =
  /^(vitest|vite|vite-node|rolldown|rolldown-vite|rollup|esbuild|tsconfck|tinypool|@(vitest|rolldown)\/.*)$/;
/** Those of Vitest's reporters that only print. */
const PRINTERS =
  /^(default|verbose|basic|dot|tree|tap|tap-flat|agent|minimal|github-actions|hanging-process)$/;
const LIBRARIES = ['fdir', 'tinyglobby', 'tinyexec'];

export interface Created {
  vitest: Vitest;
  choice: Choice;
  /** Those that may write a file or fail the run. */
  reporters: Reporter[];
  /** Whether its settings turn its coverage on. */
  isCovering: boolean;
  /** The project's files, other than scripts, that were read while the config ran. */
  data: string[];
  scratch: Scratch;
}

export function switchCoverage(vitest: Vitest, enabled: boolean): void {
  for (const { config } of [vitest, ...allProjects(vitest)]) config.coverage.enabled = enabled;
}

function optionsFor(given: Record<string, unknown>, start: Start, major: number): object {
  const { exclude, experimental, typecheck, ...rest } = given;
  const moduleCache =
    major === 4
      ? { experimental: { ...(experimental as object), fsModuleCache: false } }
      : { ...(experimental ? { experimental } : {}), fsModuleCache: false };
  return {
    ...rest,
    ...(exclude === undefined ? {} : { cliExclude: [exclude].flat() }),
    ...(typecheck ? { typecheck: { enabled: 'only' in Object(typecheck), ...typecheck } } : {}),
    ...(start.timeout === undefined ? {} : { testTimeout: start.timeout }),
    ...moduleCache,
    run: true,
    watch: false,
    ui: false,
    api: false,
    cache: false,
    ...(start.watching && { coverage: { enabled: false }, reporter: undefined, reporters: [{}] }),
    includeTaskLocation: true,
  };
}

function setAside(vitest: Vitest): Pick<Created, 'reporters' | 'isCovering'> {
  const { reporters: named, coverage } = vitest.config;
  const isCovering = coverage.enabled;
  const reporters = vitest.reporters.filter((_reporter, index) => {
    const [name] = [named[index]].flat();
    return typeof name !== 'string' || !PRINTERS.test(name);
  });
  vitest.reporters = [];
  switchCoverage(vitest, false);
  return { reporters, isCovering };
}

function adjust(vitest: Vitest, start: Start): void {
  const isCi = start.ci && !vitest.config.update && !process.env.UPDATE_SNAPSHOT;
  for (const { config } of [vitest, ...allProjects(vitest)]) {
    Object.assign(config, { includeTaskLocation: true });
    if (isCi) config.snapshotOptions.updateSnapshot = 'none';
  }
}

/**
 * Vitest 3's pool tries to tear down a worker that has died, and leaves the rejection to Vitest's
 * listener, which ends the process. The job has its own error by then.
 */
function surviveDeadWorkers(): void {
  const listeners = process.listeners('unhandledRejection');
  process.removeAllListeners('unhandledRejection');
  process.on('unhandledRejection', (reason, promise) => {
    const { code, message } = Object(reason) as Partial<NodeJS.ErrnoException>;
    if (DEAD_WORKER.includes(code ?? message ?? '')) return;
    for (const listener of listeners) listener(reason, promise);
  });
}

function authorOf(name: string): Author {
  if (OWN_PACKAGES.test(name)) return 'runner';
  return LIBRARIES.includes(name) ? 'library' : 'project';
}

/** Scripts are left out: Vite names those that a config imports, and reads others to find tests. */
function dataOf({ files }: Startup): string[] {
  return [...files].filter((path) => !isScript(path));
}

export async function createVitest(installation: Installation, session: Session): Promise<Created> {
  const { api, major } = installation;
  const { start } = session;
  const scratch = new Scratch(start.cacheDir);
  divertTemporaryFiles(installation, scratch);
  const sources = configCandidates(process.cwd());
  const startup = new Startup(session, authorOf);
  try {
    const { filter, options } = api.parseCLI(['vitest', ...(start.args ?? [])]);
    if (typeof options.config === 'string') sources.push(resolve(options.config));
    const settings = optionsFor(options, start, major);
    const vitest = await recordingStartup(startup, () =>
      major < 5 ? api.createVitest('test', settings) : api.createVitest(settings),
    );
    const aside = setAside(vitest);
    const choice = new Choice(vitest, filter, major);
    adjust(vitest, start);
    if (major < 4) surviveDeadWorkers();
    await (vitest.standalone ? vitest.standalone() : vitest.init());
    return { vitest, choice, ...aside, data: dataOf(startup), scratch };
  } catch (error) {
    scratch.remove();
    const causes =
      error instanceof AggregateError ? [error, ...(error.errors as Error[])] : [error];
    const reason = causes.map((cause) => failureOf(cause).message).join('\n');
    const advice = 'Mend its config or flags; `npx vitest run` shows the same problem.';
    throw new Refusal(`Vitest could not start: ${reason}\n${advice}`, [
      ...sources,
      ...dataOf(startup),
    ]);
  }
}
