// Installed ES modules, read, compiled and linked ahead in Node's own loader, and not evaluated.

import Module, { createRequire } from 'node:module';
import { callingScript } from '../util/call-sites';
import { toPath } from '../util/paths';
import { wrap } from '../util/wrap';

interface Job {
  module?: { getStatus(): number };
}

type LoadCache = Map<string, Record<string, Job | undefined>>;

/** A CommonJS module that is linked, with the entry of `require.cache` that it will fill. */
interface Hidden {
  url: string;
  job: Job | undefined;
  entry: NodeJS.Module;
}

/** V8's Module::kEvaluating. */
const EVALUATING = 3;
const STOP = 'perch has linked these';

const { entries, delete: remove } = Map.prototype as LoadCache;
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
  private readonly hidden = new Map<string, Hidden>();

  constructor(private readonly importModule: (url: string) => Promise<unknown>) {
    this.known = new Set(this.jobs().keys());
    this.revealToNode();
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
    const before = new Set(Object.keys(requireCache));
    const outcome = await this.importModule(asUrl(imports.join(''))).catch(
      (error: unknown) => error,
    );
    for (const url of this.jobs().keys()) {
      if (!this.known.has(url)) this.linked.add(url);
      this.known.add(url);
    }
    this.hideEntriesBeyond(before);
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
  }

  /** The URLs that this process has had to load by itself. */
  learnt(): string[] {
    return [...this.jobs()].flatMap(([url, job]) =>
      !this.known.has(url) && hasRun(job) ? [url] : [],
    );
  }

  /** Those of modules that were only searched for their exports are dropped. */
  private hideEntriesBeyond(before: Set<string>): void {
    const jobs = this.jobs();
    const urls = new Map([...this.linked].map((url) => [toPath(url), url]));
    for (const [path, entry] of Object.entries(requireCache)) {
      if (before.has(path) || entry?.loaded !== false) continue;
      Reflect.deleteProperty(requireCache, path);
      const url = urls.get(path);
      if (url) this.hidden.set(path, { url, job: jobs.get(url), entry });
    }
  }

  /**
   * An entry appears when Node itself looks for it, which is when it would otherwise make one. A
   * linked module insists on its own entry, so one that a test puts in its place undoes the linking.
   */
  private revealToNode(): void {
    const get = (_: object, path: string): unknown => {
      const hidden = this.hidden.get(path);
      if (!hidden || !callingScript(get).startsWith('node:')) return undefined;
      // An import that was under way when it was forgotten still goes on to run it.
      if (!this.linked.has(hidden.url) && !hasRun(hidden.job)) return undefined;
      this.hidden.delete(path);
      return (requireCache[path] = hidden.entry);
    };
    const set = (target: object, path: string, entry: unknown, receiver: object): boolean => {
      if (this.linked.has(this.hidden.get(path)?.url ?? '')) this.forget();
      return Reflect.set(target, path, entry, receiver);
    };
    Object.setPrototypeOf(requireCache, new Proxy(Object.create(null) as object, { get, set }));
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
