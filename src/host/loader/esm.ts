// What `import` resolves to and loads, whichever way Node lets perch take part.

import { isBuiltin } from 'node:module';
import { isOwnFile, toPath, toUrl } from '../util/paths';
import { commonJsFacade, facade, jsonFacade } from './facade';
import type { Modules } from './modules';

/** The query with which node:test's `mock.module` marks a URL that it will load itself. */
const MOCKED = 'node-test-mock=';

export class EsmHooks {
  private readonly mocksModules = process.execArgv.includes('--experimental-test-module-mocks');
  /** JSON needs no attribute once a module that perch serves has imported something. */
  private lendsJson;

  constructor(
    readonly modules: Modules,
    private readonly onBuiltin: (specifier: string) => void,
  ) {
    this.lendsJson = modules.loading === 'perch';
  }

  /** Whether hooks further down must see a URL that perch has resolved. */
  passesOn(url: string): boolean {
    return this.mocksModules && !isOwnFile(toPath(url));
  }

  /** The URL of an import, unless it is left to Node. */
  resolve(specifier: string, parentUrl: string | undefined): string | undefined {
    if (isBuiltin(specifier)) {
      this.onBuiltin(specifier);
      return undefined;
    }
    if (parentUrl === undefined || specifier.startsWith('data:')) return undefined;
    // A query or a fragment asks for a fresh instance of the same file. A leading # is neither.
    const bare = /^.?[^?#]*/s.exec(specifier)?.[0] ?? '';
    const suffix = specifier.slice(bare.length);
    const path = this.modules.resolve(toPath(parentUrl), toPath(bare), 'import');
    this.lendsJson ||= this.modules.serves(toPath(parentUrl));
    return path && toUrl(path) + suffix;
  }

  /** The importer that Node should resolve from. What perch imports is named by the project. */
  importer(parentUrl: string | undefined): string | undefined {
    return parentUrl && isOwnFile(toPath(parentUrl)) ? toUrl(`${process.cwd()}/`) : parentUrl;
  }

  /** Runs Node's own resolution, and notes the import's location if that fails. */
  resolveByNode<T>(specifier: string, parentUrl: string | undefined, resolve: () => T): T {
    try {
      return resolve();
    } catch (error) {
      this.modules.blame(error, toPath(parentUrl ?? ''), specifier);
      throw error;
    }
  }

  /** The text of the ES module at a URL, unless it is left to Node. */
  load(url: string, type: string | undefined): string | undefined {
    if (!url.startsWith('file:') || url.includes(MOCKED)) return undefined;
    const path = toPath(url);
    const provided = this.modules.provided.at(path);
    if (provided) return facade(path, Object.keys(provided.exports()));
    if (path.endsWith('.json')) {
      this.modules.get(path);
      return type === undefined && this.lendsJson ? jsonFacade(path) : undefined;
    }
    const emit = this.modules.emitOf(path);
    return emit?.format === 'commonjs' ? commonJsFacade(path, this.modules) : emit?.code;
  }
}
