// Unless `isolatedModules` is set, ts-jest checks types with a language service that reads each file
// once. This tells it of edits, and tells perch which files a module's types come from. Without it,
// those files are tools' inputs like any other, and each edit costs a new worker.

import { createHash } from 'node:crypto';
import { createRequire } from 'node:module';
import type { Config } from '@jest/types';
import { unrecorded } from '../../inputs/fs-calls';
import { inputNow } from '../../inputs/stamps';
import type { Input } from '../../protocol';
import { bytesOf } from '../../util/disk';
import { isDeclarationFile, isScript } from '../../util/paths';
import type { Inputs } from './inputs';

interface Compiler {
  runtimeCacheFS: Map<string, string>;
  _runtimeCacheFS: Map<string, string>;
  _fileContentCache: Map<string, string>;
  _fileVersionCache: Map<string, number>;
  _projectVersion: number;
  getResolvedModules(text: string, path: string, texts: Map<string, string>): string[];
}

interface ConfigSet {
  jestConfig: { value: unknown };
  configSet: { isolatedModules: boolean; parsedTsConfig: { fileNames: string[] } };
  compiler: { _compilerInstance: Compiler };
  depGraphs: Map<string, unknown>;
}

type GetCacheKey = (
  text: string,
  path: string,
  options: { config: Config.ProjectConfig },
) => string;

interface TransformerClass {
  _cachedConfigSets: ConfigSet[];
  prototype: { getCacheKey: GetCacheKey };
}

const KNOWN_VERSION = /^29\./;
const PACKAGE = /^.*\/node_modules\/ts-jest\//;

const textOf = (path: string): string | undefined => bytesOf(path)?.toString();

function isAsKnown({ compiler }: ConfigSet): boolean {
  const instance = compiler._compilerInstance as Partial<Compiler> | undefined;
  const maps = [
    instance?._runtimeCacheFS,
    instance?._fileContentCache,
    instance?._fileVersionCache,
  ];
  return maps.every((map) => map instanceof Map) && typeof instance?._projectVersion === 'number';
}

export class TypedTsJest {
  private readonly folders = new Set<string>();
  private readonly classes: TransformerClass[] = [];
  /** Each file as the language service knows it. */
  private readonly stamps = new Map<string, Input>();
  private readonly edited = new Map<string, string>();
  private readonly imports = new Map<ConfigSet, Map<string, string[]>>();

  constructor(
    private readonly inputs: Inputs,
    private readonly log: (text: string) => void,
  ) {}

  /** Does nothing unless the transformer at this path is ts-jest. */
  attach(transformerPath: string): void {
    const [folder] = PACKAGE.exec(transformerPath) ?? [];
    if (!folder || this.folders.has(folder)) return;
    this.folders.add(folder);
    const load = createRequire(transformerPath);
    const { version } = load(`${folder}package.json`) as { version: string };
    if (!KNOWN_VERSION.test(version)) {
      this.log(`ts-jest ${version} is unknown to perch, so each edit may start a new worker.`);
      return;
    }
    const { TsJestTransformer } = load(`${folder}dist/legacy/ts-jest-transformer.js`) as {
      TsJestTransformer: TransformerClass;
    };
    this.classes.push(TsJestTransformer);
    this.extendCacheKey(TsJestTransformer.prototype);
  }

  isInUse(): boolean {
    return this.typedSets().length > 0;
  }

  /** Takes over the language service's reads of source files. */
  claim(input: Input): boolean {
    const { path, aspect, stamp } = input;
    if (this.classes.length === 0 || !isScript(path) || stamp === 'absent') return false;
    if (aspect === 'content' && !this.stamps.has(path)) this.stamps.set(path, input);
    return true;
  }

  /** Returns false if only a new process would see the changes. */
  catchUp(changes: string[], isStructural: boolean): boolean {
    const sets = this.typedSets();
    if (sets.length === 0) return true;
    if (!sets.every(isAsKnown)) return false;
    // The service also remembers which files exist. Snapshots and other data mean nothing to it.
    const matters = (path: string): boolean => isScript(path) || /(\/[^./]*|\.json)$/.test(path);
    if (isStructural && changes.some(matters)) return false;
    for (const path of changes.filter(isScript)) {
      this.stamps.set(path, inputNow(path, 'content'));
      const text = textOf(path);
      if (text === undefined) return false;
      this.edited.set(path, text);
      for (const set of sets) this.tell(set, path, text);
    }
    this.imports.clear();
    return true;
  }

  /** The project's files whose types a module's diagnostics and emit may depend on. */
  inputsOf(path: string, config: Config.ProjectConfig): Input[] {
    const set = this.typedSets().find(({ jestConfig }) => jestConfig.value === config);
    if (!set || !isAsKnown(set) || !isScript(path) || this.inputs.isScratch(path)) return [];
    const ambient = set.configSet.parsedTsConfig.fileNames.filter(isDeclarationFile);
    const reached = new Set([path, ...ambient]);
    for (const each of reached) for (const next of this.importsOf(set, each)) reached.add(next);
    reached.delete(path);
    return [...reached].flatMap((each) => (this.inputs.isScratch(each) ? [] : this.stampOf(each)));
  }

  private typedSets(): ConfigSet[] {
    const sets = this.classes.flatMap((each) => each._cachedConfigSets);
    return sets.filter(({ configSet }) => !configSet.isolatedModules);
  }

  private tell({ compiler, depGraphs }: ConfigSet, path: string, text: string): void {
    const instance = compiler._compilerInstance;
    // Jest empties the map that it lent, after which ts-jest would go back to its first reading.
    instance.runtimeCacheFS = instance._runtimeCacheFS = this.edited;
    instance._fileContentCache.set(path, text);
    const version = instance._fileVersionCache.get(path);
    if (version !== undefined) instance._fileVersionCache.set(path, version + 2);
    instance._projectVersion++;
    depGraphs.clear();
  }

  private stampOf(path: string): Input {
    const input = this.stamps.get(path) ?? inputNow(path, 'content');
    this.stamps.set(path, input);
    return input;
  }

  private importsOf(set: ConfigSet, path: string): string[] {
    const known = this.imports.get(set) ?? new Map<string, string[]>();
    this.imports.set(set, known);
    let found = known.get(path);
    if (!found) {
      this.stampOf(path);
      const instance = set.compiler._compilerInstance;
      found = unrecorded(() => instance.getResolvedModules(textOf(path) ?? '', path, this.edited));
      known.set(path, found);
    }
    return found;
  }

  /** ts-jest's own key looks two imports deep, so its cache would hide an error from further off. */
  private extendCacheKey(prototype: TransformerClass['prototype']): void {
    const original = prototype.getCacheKey;
    const inputsOf = this.inputsOf.bind(this);
    prototype.getCacheKey = function (text, path, options) {
      const key = original.call(this, text, path, options);
      const stamps = inputsOf(path, options.config).map((input) => `${input.path}:${input.stamp}`);
      if (stamps.length === 0) return key;
      return createHash('sha1')
        .update([key, ...stamps.sort()].join('\0'))
        .digest('hex');
    };
  }
}
