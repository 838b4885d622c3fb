// Creates a Vitest as its command line would, less all that perch does itself: watching, reporting
// and caching.

import { resolve } from 'node:path';
import { fileCollector } from '../inputs/recorder';
import { failureOf, Refusal } from '../kept/adapter';
import type { Start } from '../protocol';
import { isInstalled, isScript, isWithin } from '../util/paths';
import { Scratch } from '../util/scratch';
import { allProjects, type Vitest } from './api';
import type { Installation } from './installation';
import { recordingAll } from './plugins';
import { divertTemporaryFiles } from './scratch';
import { configCandidates } from './sources';

const DEAD_WORKER = ['ERR_IPC_CHANNEL_CLOSED', 'EPIPE', 'Worker exited unexpectedly'];

export interface Created {
  vitest: Vitest;
  /** The words of the command line that select files. */
  filters: string[];
  /** The project's files, other than scripts, that were read while the config ran. */
  data: Set<string>;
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

/** Scripts are left out: Vite names those that a config imports, and reads others to find tests. */
function isData(root: string, path: string): boolean {
  return isWithin(root, path) && !isInstalled(root, path) && !isScript(path);
}

export async function createVitest(installation: Installation, start: Start): Promise<Created> {
  const { api, major } = installation;
  const scratch = new Scratch(start.cacheDir);
  divertTemporaryFiles(installation, scratch);
  const sources = configCandidates(process.cwd());
  const data = new Set<string>();
  try {
    const { filter, options } = api.parseCLI(['vitest', 'run', ...(start.args ?? [])]);
    if (typeof options.config === 'string') sources.push(resolve(options.config));
    const settings = optionsFor(options, start, major);
    const collector = fileCollector(data, (path) => !isData(start.root, path));
    const vitest = await recordingAll(collector, () =>
      major < 5 ? api.createVitest('test', settings) : api.createVitest(settings),
    );
    adjust(vitest, start);
    if (major < 4) surviveDeadWorkers();
    await (vitest.standalone ? vitest.standalone() : vitest.init());
    return { vitest, filters: filter, data, scratch };
  } catch (error) {
    scratch.remove();
    const causes =
      error instanceof AggregateError ? [error, ...(error.errors as Error[])] : [error];
    const reason = causes.map((cause) => failureOf(cause).message).join('\n');
    const advice = 'Mend its config or flags; `npx vitest run` shows the same problem.';
    throw new Refusal(`Vitest could not start: ${reason}\n${advice}`, [...sources, ...data]);
  }
}
