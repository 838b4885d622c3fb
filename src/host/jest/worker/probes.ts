// The paths that decide how an import resolves. Jest's resolver remembers its answers, and in Jest 30
// is native code, so its looks at the disk cannot be traced. They are worked out here.

import { isBuiltin } from 'node:module';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Config } from '@jest/types';
import type { SerializableModuleMap } from 'jest-haste-map';
import type Resolver from 'jest-resolve';
import { inputNow, keyOf } from '../../inputs/stamps';
import type { Input } from '../../protocol';
import { isPathSpecifier, isScript, isWithin } from '../../util/paths';
import { MOCKS, mockFoldersOf, rootMockFolders } from '../mock-folders';
import type { OnAttempt } from './custom-resolver';
import type { Claim, Inputs } from './inputs';

/** The resolver's methods, with the place of `from` among their parameters. The name follows it. */
const RESOLVING = {
  resolveModule: 0,
  resolveModuleAsync: 0,
  resolveStubModuleName: 0,
  resolveStubModuleNameAsync: 0,
  getModuleID: 1,
  getModuleIDAsync: 1,
};

/** The probes of one project. They are as old as its resolver's answers, and are dropped with them. */
export class Probes {
  private readonly byImport = new Map<string, Input[]>();
  /** What the project's own resolver looked for. It may remember that for any import so named. */
  private readonly byLastName = new Map<string, Map<string, Input>>();
  private readonly manifests = new Map<string, Input[]>();
  private readonly suffixes: string[];
  private readonly mapper: [RegExp, string[]][];
  private readonly mockFolders: Set<string>;

  constructor(
    readonly config: Config.ProjectConfig,
    moduleMap: SerializableModuleMap,
    private readonly inputs: Inputs,
  ) {
    const { defaultPlatform, platforms } = config.haste;
    const variants = [defaultPlatform, platforms?.includes('native') && 'native'].filter(Boolean);
    this.suffixes = [...variants.map((name) => `.${String(name)}`), ''].flatMap((variant) =>
      config.moduleFileExtensions.map((extension) => `${variant}.${extension}`),
    );
    this.mapper = Object.values(config.moduleNameMapper).map(([pattern, targets]) => [
      // Unchecked pattern: it is the user's own, which Jest runs on the same names.
      new RegExp(pattern),
      [targets].flat(),
    ]);
    this.mockFolders = new Set([...rootMockFolders(config), ...mockFoldersOf(config, moduleMap)]);
  }

  noteImport(from: string, name: string): void {
    if (this.inputs.isScratch(from)) return;
    const folder = dirname(from);
    const key = `${folder}\0${name}`;
    let probes = this.byImport.get(key);
    if (!probes) this.byImport.set(key, (probes = this.probeImport(folder, name)));
    this.inputs.add(probes);
    this.inputs.add(this.byLastName.get(basename(name))?.values() ?? []);
  }

  /** For the reads of the resolver while it looks for `name`. */
  claimFor(name: string): Claim {
    return (input) => {
      const { path, aspect, stamp } = input;
      const isFile = aspect === 'content' && stamp !== 'absent';
      if (isFile && !isScript(path) && basename(path).includes('config')) return false;
      if (!this.config.resolver) return true;
      // A module's text is no concern of a resolver, though it has asked for its size and times.
      const probe = isFile && isScript(path) ? inputNow(path, 'exists') : input;
      const known = this.byLastName.get(basename(name)) ?? new Map<string, Input>();
      this.byLastName.set(basename(name), known.set(keyOf(probe), probe));
      this.inputs.add([probe]);
      return probe === input ? 'remembered' : true;
    };
  }

  readonly noteAttempt: OnAttempt = (name, { basedir, extensions = this.suffixes }) => {
    if (this.inputs.isScratch(basedir)) return;
    const probes: Input[] = [];
    this.basesOf(basedir, name).some((base) => this.probeBase(base, probes, extensions));
    for (const { path } of probes) this.inputs.probeAsTool(path);
  };

  /** The nearest package.json says whether a file is an ES module, and what `#name` means in it. */
  noteModule(path: string): void {
    this.inputs.add(this.manifestsOf(dirname(path)));
  }

  private manifestsOf(folder: string): Input[] {
    let probes = this.manifests.get(folder);
    if (!probes) {
      const own = inputNow(join(folder, 'package.json'), 'content');
      const isLast = own.stamp !== 'absent' || folder === '/';
      probes = isLast ? [own] : [own, ...this.manifestsOf(dirname(folder))];
      this.manifests.set(folder, probes);
    }
    return probes;
  }

  private probeImport(folder: string, name: string): Input[] {
    const probes: Input[] = [];
    const bases = this.targetsOf(name).flatMap((target) => this.basesOf(folder, target));
    bases.some((base) => this.probeBase(base, probes));
    // A manual mock of a package applies without being asked for.
    if (!isPathSpecifier(name)) {
      for (const mocks of new Set([...this.mockFolders, join(folder, MOCKS)])) {
        if (this.probe(mocks, probes) !== 'dir') continue;
        this.probeFile(join(mocks, name.replace(/^node:/, '')), probes);
      }
    }
    return probes;
  }

  private targetsOf(name: string): string[] {
    for (const [pattern, targets] of this.mapper) {
      const match = pattern.exec(name);
      if (!match) continue;
      const fill = (_all: string, group: string): string => match[Number(group)] ?? '';
      return targets.map((target) => target.replace(/\$(\d+)/g, fill));
    }
    return [name];
  }

  private basesOf(folder: string, name: string): string[] {
    if (isPathSpecifier(name)) return [resolve(folder, name)];
    if (isBuiltin(name)) return [];
    const { moduleDirectories, modulePaths = [], rootDir } = this.config;
    const folders: string[] = [];
    for (let each = folder; isWithin(rootDir, each) && each !== '/'; each = dirname(each)) {
      folders.push(...moduleDirectories.map((modules) => resolve(each, modules)));
    }
    folders.push(...moduleDirectories.filter(isAbsolute), ...modulePaths);
    return [...new Set(folders)].map((each) => join(each, name));
  }

  /** Probes in the resolver's order, and returns true at the first file. */
  private probeBase(base: string, probes: Input[], suffixes = this.suffixes): boolean {
    if (this.inputs.isScratch(base)) return false;
    const kind = this.probe(base, probes);
    if (kind === 'file' || this.probeFile(base, probes, suffixes)) return true;
    if (kind !== 'dir') return false;
    probes.push(inputNow(join(base, 'package.json'), 'content'));
    return this.probeFile(join(base, 'index'), probes, suffixes);
  }

  private probeFile(stem: string, probes: Input[], suffixes = this.suffixes): boolean {
    return suffixes.some((suffix) => this.probe(stem + suffix, probes) === 'file');
  }

  private probe(path: string, probes: Input[]): string {
    const input = inputNow(path, 'exists');
    probes.push(input);
    return input.stamp;
  }
}

export function watchResolver(resolver: Resolver, probes: Probes, inputs: Inputs): void {
  const isCustom = !!probes.config.resolver;
  for (const [method, index] of Object.entries(RESOLVING)) {
    const original = Reflect.get(resolver, method) as (...parameters: unknown[]) => unknown;
    Reflect.set(resolver, method, (...parameters: unknown[]) => {
      const [from, name] = parameters.slice(index);
      if (typeof from === 'string' && typeof name === 'string' && name)
        probes.noteImport(from, name);
      const claim = probes.claimFor(String(name));
      const resolve = (): unknown => original.apply(resolver, parameters);
      const leave = inputs.enterTools(claim);
      try {
        return isCustom && method.endsWith('Async') ? inputs.alongside(claim, resolve) : resolve();
      } finally {
        leave();
      }
    });
  }
}
