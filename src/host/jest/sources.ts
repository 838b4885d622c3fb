// Finds the files that Jest's configuration is made of.

import { Session } from 'node:inspector';
import { isAbsolute, join } from 'node:path';
import { fileCollector, scratchFilter } from '../inputs/recorder';
import type { Tracer } from '../inputs/tracer';
import { entriesOf, statOf } from '../util/disk';
import { isInstalled, isOwnFile, isTypeScript, isWithin, toPath } from '../util/paths';
import type { Settings } from './settings';

const CONVENTIONAL =
  /^(package\.json|(jest|babel)\.config\.\w+|\.babelrc(\.\w+)?|\.swcrc|tsconfig(\..+)?\.json)$/;
const CONFIG_ENDINGS = ['js', 'ts', 'mjs', 'mts', 'cjs', 'cts', 'json'];

/** The debugger knows every script, which is the one way to see the imports of an ES module. */
function loadedScripts(): string[] {
  const paths: string[] = [];
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => paths.push(toPath(params.url)));
  session.post('Debugger.enable');
  session.disconnect();
  return paths;
}

function conventionalIn(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name }) =>
    CONVENTIONAL.test(name) ? join(folder, name) : [],
  );
}

/** The files that would be the config of a folder, if they were there. */
function configCandidates(folder: string): string[] {
  return CONFIG_ENDINGS.map((ending) => join(folder, `jest.config.${ending}`));
}

function namedBy({ globalConfig, configs }: Settings): (string | undefined)[] {
  const named = configs.flatMap((config) => [
    ...conventionalIn(config.rootDir),
    ...config.transform.map(([, path]) => path),
    config.dependencyExtractor,
    config.globalSetup,
    config.globalTeardown,
    config.haste.hasteImplModulePath,
    config.resolver,
    config.runner,
    config.testEnvironment,
    config.testRunner,
  ]);
  return [...named, globalConfig.filter, globalConfig.globalSetup, globalConfig.globalTeardown];
}

export class Sources {
  private readonly read = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly tracer: Tracer,
  ) {}

  /** Notes the files that `work` reads. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.tracer.prepareAll();
    this.tracer.recorder = fileCollector(this.read, scratchFilter(this.root, process.cwd()));
    try {
      return await work();
    } finally {
      this.tracer.recorder = undefined;
    }
  }

  /** All that has been read or loaded so far, what the settings name, and where a config may appear. */
  list(settings?: Settings): string[] {
    const isSource = (path?: string): path is string =>
      !!path &&
      isAbsolute(path) &&
      !isInstalled(this.root, path) &&
      !isOwnFile(path) &&
      !!statOf(path)?.isFile();
    // The type checker behind a config in TypeScript reads far more than the config imports.
    const data = [...this.read].filter((path) => isWithin(this.root, path) && !isTypeScript(path));
    const all = [
      ...data,
      ...Object.keys(require.cache),
      ...loadedScripts(),
      ...conventionalIn(process.cwd()),
      ...(settings ? namedBy(settings) : []),
    ];
    const folders = [process.cwd(), ...(settings?.configs ?? []).map(({ rootDir }) => rootDir)];
    return [...new Set([...all.filter(isSource), ...folders.flatMap(configCandidates)])].sort();
  }
}
