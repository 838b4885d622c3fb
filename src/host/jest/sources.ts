// Finds the files that Jest's configuration is made of.

import { Session as Inspector } from 'node:inspector';
import { isAbsolute, join } from 'node:path';
import type { Tracer } from '../inputs/tracer';
import type { Session } from '../kept/adapter';
import { type Author, Startup } from '../kept/startup';
import { entriesOf, statOf } from '../util/disk';
import { isInstalled, isOwnFile, isTypeScript, toPath } from '../util/paths';
import type { Settings } from './settings';

const CONVENTIONAL =
  /^(package\.json|(jest|babel)\.config\.\w+|\.babelrc(\.\w+)?|\.swcrc|tsconfig(\..+)?\.json)$/;
const CONFIG_ENDINGS = ['js', 'ts', 'mjs', 'mts', 'cjs', 'cts', 'json'];
/** With the compilers behind a config in TypeScript. */
const OWN_PACKAGES = /^(jest|jest-.*|@jest\/.*|typescript|ts-node|esbuild|esbuild-register)$/;

const authorOf = (name: string): Author => (OWN_PACKAGES.test(name) ? 'runner' : 'library');

/** The debugger knows every script, which is the one way to see the imports of an ES module. */
function loadedScripts(): string[] {
  const paths: string[] = [];
  const session = new Inspector();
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
  const names = ['package.json', ...CONFIG_ENDINGS.map((ending) => `jest.config.${ending}`)];
  return names.map((name) => join(folder, name));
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
  private readonly startup: Startup;
  private readonly root: string;

  constructor(
    session: Session,
    private readonly tracer: Tracer,
  ) {
    this.root = session.start.root;
    this.startup = new Startup(session, authorOf);
  }

  /** Notes what `work` reads. */
  async during<T>(work: () => Promise<T>): Promise<T> {
    this.tracer.prepareAll();
    Object.defineProperty(this.tracer, 'recorder', {
      get: this.startup.recorder,
      configurable: true,
    });
    try {
      return await work();
    } finally {
      Reflect.deleteProperty(this.tracer, 'recorder');
      this.startup.finish();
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
    const data = [...this.startup.files].filter((path) => !isTypeScript(path));
    const all = [
      ...data,
      ...Object.keys(require.cache),
      ...loadedScripts(),
      ...conventionalIn(process.cwd()),
      ...(settings ? namedBy(settings) : []),
    ];
    const folders = [
      process.cwd(),
      ...(settings?.configs ?? []).map(({ rootDir }) => rootDir),
      // One without a config takes that of a folder above it.
      ...(settings?.expandProjects() ?? []).filter((path) => statOf(path)?.isDirectory()),
    ];
    return [...new Set([...all.filter(isSource), ...folders.flatMap(configCandidates)])].sort();
  }
}
