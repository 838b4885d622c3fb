// Installed ES modules, read, compiled and linked ahead in Node's own loader, and not evaluated.

import Module, { createRequire } from 'node:module';
import { toPath, toUrl } from '../util/paths';
import { wrap } from '../util/wrap';

interface Job {
  module?: { getStatus(): number };
}

type LoadCache = Map<string, Record<string, Job | undefined>>;

/** V8's Module::kEvaluating. */
const EVALUATING = 3;
const STOP = 'perch has linked these';

const { entries, get, delete: remove } = Map.prototype as LoadCache;
const { cache: requireCache } = createRequire(__filename);

const asUrl = (code: string): string => `data:text/javascript,${encodeURIComponent(code)}`;

/** It needs --expose-internals. */
function findLoadCache(): LoadCache | undefined {
  try {
    const { getOrInitializeCascadedLoader } = createRequire(__filename)(
      'internal/modules/esm/loader',
    ) as { getOrInitializeCascadedLoader: () => { loadCache?: LoadCache } };
    return getOrInitializeCascadedLoader().loadCache;
  } catch {
    return undefined;
  }
}

export class EsModules {
  private readonly cache = findLoadCache();
  private known = new Set<string>();
  private readonly linked = new Set<string>();
  /** Node makes a CommonJS module's entry in `require.cache` as it links to it, which is too early. */
  private readonly unloaded = new Map<string, NodeJS.Module | undefined>();

  constructor(private readonly importModule: (url: string) => Promise<unknown>) {
    this.known = new Set(this.jobs().keys());
    this.revealWhenLoaded();
    // New hooks have to see every module that has yet to run.
    for (const name of ['register', 'registerHooks']) {
      wrap(Module, name, {
        apply: (target, self, parameters: unknown[]): unknown => {
          this.forget();
          return Reflect.apply(target, self, parameters);
        },
      });
    }
  }

  /** Tells whether all could be linked. Evaluation ends at the first import, which throws. */
  async prepare(urls: string[]): Promise<boolean> {
    const wanted = urls.filter((url) => !this.known.has(url));
    if (!this.cache || wanted.length === 0) return true;
    const imports = [asUrl(`throw '${STOP}';`), ...wanted].map(
      (url) => `import ${JSON.stringify(url)};`,
    );
    const outcome = await this.importModule(asUrl(imports.join(''))).catch(
      (error: unknown) => error,
    );
    for (const url of this.jobs().keys()) {
      if (!this.known.has(url)) this.linked.add(url);
      this.known.add(url);
    }
    for (const path of this.paths()) {
      if (requireCache[path]?.loaded !== false) continue;
      this.unloaded.set(path, requireCache[path]);
      Reflect.deleteProperty(requireCache, path);
    }
    if (outcome !== STOP) this.forget();
    return outcome === STOP;
  }

  /** Of the linked modules, or of those among them that have begun to run. */
  paths(onlyRun = false): string[] {
    const jobs = onlyRun ? this.jobs() : undefined;
    return [...this.linked].filter((url) => !jobs || hasRun(jobs.get(url))).map(toPath);
  }

  /** Those that have not run are loaded anew when they are asked for. */
  forget(): void {
    const jobs = this.jobs();
    for (const url of this.linked) {
      if (hasRun(jobs.get(url))) continue;
      remove.call(this.cache, url);
      this.linked.delete(url);
      this.known.delete(url);
    }
    this.unloaded.clear();
  }

  /** The URLs that this process has had to load by itself. */
  learnt(): string[] {
    return [...this.jobs()].flatMap(([url, job]) =>
      !this.known.has(url) && hasRun(job) ? [url] : [],
    );
  }

  /** An entry appears when a `require` comes to it, or when Node looks for it to evaluate an import. */
  private revealWhenLoaded(): void {
    const reveal = (path: string): NodeJS.Module | undefined => {
      const module = this.unloaded.get(path);
      if (!this.unloaded.delete(path)) return undefined;
      return (requireCache[path] = module);
    };
    const isDue = (path: string): boolean =>
      this.unloaded.has(path) && hasRun(get.call(this.cache, toUrl(path))?.javascript);
    const onMiss = (_: object, path: string | symbol): unknown =>
      typeof path === 'string' && isDue(path) ? reveal(path) : undefined;
    Object.setPrototypeOf(requireCache, new Proxy(Object.create(null) as object, { get: onMiss }));
    let isLoading = false;
    wrap(Module, '_load', {
      apply(target, self, parameters: unknown[]): unknown {
        isLoading = true;
        try {
          return Reflect.apply(target, self, parameters);
        } finally {
          isLoading = false;
        }
      },
    });
    wrap(Module, '_resolveFilename', {
      apply(target, self, parameters: unknown[]): unknown {
        const path = Reflect.apply(target, self, parameters) as string;
        if (isLoading) reveal(path);
        isLoading = false;
        return path;
      },
    });
  }

  private jobs(): Map<string, Job | undefined> {
    const all = this.cache ? [...entries.call(this.cache)] : [];
    const installed = all.filter(
      ([url]) => url.startsWith('file:') && url.includes('/node_modules/') && !/[?#]/.test(url),
    );
    return new Map(
      installed.flatMap(([url, { javascript }]) => (javascript ? [[url, javascript]] : [])),
    );
  }
}

function hasRun(job: Job | undefined): boolean {
  return (job?.module?.getStatus() ?? 0) >= EVALUATING;
}
