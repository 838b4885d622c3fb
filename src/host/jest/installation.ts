// Finds the project's own Jest, and loads its packages as they find each other.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Refusal } from '../kept/adapter';
import { findPackage } from '../util/packages';

interface Packages {
  '@jest/core': typeof import('@jest/core');
  '@jest/reporters': typeof import('@jest/reporters');
  '@jest/test-result': typeof import('@jest/test-result');
  '@jest/transform': typeof import('@jest/transform');
  'jest-changed-files': typeof import('jest-changed-files');
  'jest-config': typeof import('jest-config');
  'jest-haste-map': typeof import('jest-haste-map');
  'jest-resolve': typeof import('jest-resolve');
  'jest-runner': typeof import('jest-runner');
  'jest-runtime': typeof import('jest-runtime');
  'jest-snapshot': typeof import('jest-snapshot');
  'jest-util': typeof import('jest-util');
  'jest-watcher': typeof import('jest-watcher');
}

interface Glob {
  sync(pattern: string, options: object): string[];
}

type Cli = Pick<typeof import('jest-cli'), 'buildArgv'>;

const OLDEST_MAJOR = 29;
const NEWEST_KNOWN_MAJOR = 30;

export class Installation {
  readonly version: string;
  readonly major: number;
  /** Whether perch was written against this version's internals. */
  readonly isKnown: boolean;
  private readonly cliFolder: string;
  private readonly require: NodeJS.Require;

  constructor(folder: string) {
    const cli = findPackage(folder, 'jest-cli', 'jest') ?? findPackage(folder, 'jest-cli');
    const core = cli && findPackage(cli.folder, '@jest/core');
    if (!cli || !core) {
      throw new Refusal(
        `Jest is not installed in ${folder}.\n` +
          "Install the package's dependencies, or choose another runner with --runner.",
      );
    }
    this.cliFolder = cli.folder;
    this.require = core.require;
    this.version = cli.version;
    this.major = cli.major;
    this.isKnown = this.major <= NEWEST_KNOWN_MAJOR;
    if (this.major < OLDEST_MAJOR) {
      throw new Refusal(
        `Jest ${this.version} is too old: perch runs Jest ${String(OLDEST_MAJOR)} and later.\n` +
          'Upgrade it, or run it through a command runner.',
      );
    }
  }

  load<Name extends keyof Packages>(name: Name): Packages[Name] {
    return this.require(name) as Packages[Name];
  }

  /** The library with which Jest expands the globs in `projects`. */
  loadGlob(): Glob {
    return createRequire(this.require.resolve('jest-config'))('glob') as Glob;
  }

  /** Jest 29 has the parser of its command line in a file that it does not export. */
  loadCli(): Cli {
    const folder = this.cliFolder;
    const cli = this.require(folder) as Partial<Cli>;
    if (cli.buildArgv) return cli as Cli;
    try {
      return this.require(join(folder, 'build/run.js')) as Cli;
    } catch {
      return this.require(join(folder, 'build/cli/index.js')) as Cli;
    }
  }
}
