// Creates a Vitest as its command line would, less all that perch does itself: watching, reporting
// and caching.

import { resolve } from 'node:path';
import { failureOf, Refusal, type Session } from '../kept/adapter';
import { type Author, Startup } from '../kept/startup';
import type { Start } from '../protocol';
import { isScript } from '../util/paths';
import { Scratch } from '../util/scratch';
import { allProjects, type Vitest } from './api';
import type { Installation } from './installation';
import { recordingStartup } from './plugins';
import { divertTemporaryFiles } from './scratch';
import { configCandidates } from './sources';

const DEAD_WORKER = ['ERR_IPC_CHANNEL_CLOSED', 'EPIPE', 'Worker exited unexpectedly'];
/** They look for tests, and for the files that `settingsFor` names. */
const OWN_PACKAGES =
  /^(vitest|vite|vite-node|rolldown|rolldown-vite|rollup|esbuild|tsconfck|tinypool|@(vitest|rolldown)\/.*)$/;
const LIBRARIES = ['fdir', 'tinyglobby', 'tinyexec'];

export interface Created {
  vitest: Vitest;
  /** The words of the command line that select files. */
  filters: string[];
  /** The project's files, other than scripts, that were read while the config ran. */
  data: string[];
  scratch: Scratch;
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
    coverage: { enabled: false },
    reporter: undefined,
    reporters: [{}],
    includeTaskLocation: true,
  };
}

function adjust(vitest: Vitest, start: Start): void {
  vitest.reporters = [];
  for (const { config } of [vitest, ...allProjects(vitest)]) {
    // Each run is of one file, which a shard would drop.
    config.shard = undefined;
    Object.assign(config, { includeTaskLocation: true });
    if (start.ci) config.snapshotOptions.updateSnapshot = 'none';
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
    const { filter, options } = api.parseCLI(['vitest', 'run', ...(start.args ?? [])]);
    if (typeof options.config === 'string') sources.push(resolve(options.config));
    const settings = optionsFor(options, start, major);
    const vitest = await recordingStartup(startup, () =>
      major < 5 ? api.createVitest('test', settings) : api.createVitest(settings),
    );
    adjust(vitest, start);
    if (major < 4) surviveDeadWorkers();
    await (vitest.standalone ? vitest.standalone() : vitest.init());
    return { vitest, filters: filter, data: dataOf(startup), scratch };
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
