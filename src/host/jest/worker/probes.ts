// The paths that decide how an import resolves. Jest's resolver remembers its answers, and in Jest 30
// is native code, so its looks at the disk cannot be traced. They are worked out here.

import { isBuiltin } from 'node:module';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import type { Config } from '@jest/types';
import type { SerializableModuleMap } from 'jest-haste-map';
import type Resolver from 'jest-resolve';
import { inputNow } from '../../inputs/stamps';
import type { Input } from '../../protocol';
import { isPathSpecifier, isScript, isWithin } from '../../util/paths';
import type { Claim, Inputs } from './inputs';

const MOCKS = '__mocks__';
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
  private readonly manifests = new Map<string, Input[]>();
  private readonly suffixes: string[];
  private readonly mapper: [RegExp, string[]][];
  private readonly mockFolders: Set<string>;

  constructor(
    private readonly config: Config.ProjectConfig,
    { mocks }: SerializableModuleMap,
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
    const inUse = [...mocks].map(
      ([, path]) => resolve(config.rootDir, path).split(`/${MOCKS}/`)[0],
    );
    this.mockFolders = new Set([...config.roots, ...inUse].map((each = '') => join(each, MOCKS)));
  }

  noteImport(from: string, name: string): void {
    if (this.inputs.isScratch(from)) return;
    const folder = dirname(from);
    const key = `${folder}\0${name}`;
    let probes = this.byImport.get(key);
    if (!probes) this.byImport.set(key, (probes = this.probeImport(folder, name)));
    this.inputs.add(probes);
  }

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
  private probeBase(base: string, probes: Input[]): boolean {
    if (this.inputs.isScratch(base)) return false;
    const kind = this.probe(base, probes);
    if (kind === 'file' || this.probeFile(base, probes)) return true;
    if (kind !== 'dir') return false;
    probes.push(inputNow(join(base, 'package.json'), 'content'));
    return this.probeFile(join(base, 'index'), probes);
  }

  private probeFile(stem: string, probes: Input[]): boolean {
    return this.suffixes.some((suffix) => this.probe(stem + suffix, probes) === 'file');
  }

  private probe(path: string, probes: Input[]): string {
    const input = inputNow(path, 'exists');
    probes.push(input);
    return input.stamp;
  }
}

/** Of what a resolver reads, only a config of its own, such as a tsconfig.json, is not probed here. */
const isProbed: Claim = ({ path, aspect, stamp }) =>
  aspect !== 'content' ||
  stamp === 'absent' ||
  isScript(path) ||
  !basename(path).includes('config');

export function watchResolver(resolver: Resolver, probes: Probes, inputs: Inputs): void {
  for (const [method, index] of Object.entries(RESOLVING)) {
    const original = Reflect.get(resolver, method) as (...parameters: unknown[]) => unknown;
    Reflect.set(resolver, method, (...parameters: unknown[]) => {
      const [from, name] = parameters.slice(index);
      if (typeof from === 'string' && typeof name === 'string' && name)
        probes.noteImport(from, name);
      const leave = inputs.enterTools(isProbed);
      try {
        return original.apply(resolver, parameters);
      } finally {
        leave();
      }
    });
  }
}
