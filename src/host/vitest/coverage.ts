// Vitest's modules get perch's own counters before its plugins compile them, so no coverage provider
// is needed.

import { unrecorded } from '../inputs/fs-calls';
import type { CoverageRequest } from '../protocol';
import { library } from '../util/libraries';

interface PluginContainer {
  transform(code: string, id: string, options?: object): Promise<unknown>;
}

export class ViteCoverage {
  private files = new Set<string>();
  private cacheDir?: string;

  /** `environments` are Vite's. */
  constructor(environments: { pluginContainer: object }[]) {
    for (const { pluginContainer } of environments) {
      const container = pluginContainer as PluginContainer;
      const transform = container.transform.bind(container);
      container.transform = (code, id, options) => {
        const counted = this.files.has(id) ? this.instrument(id, code) : undefined;
        if (!counted) return transform(code, id, options);
        return transform(counted.code, id, { ...options, inMap: counted.map });
      };
    }
  }

  /** Takes a job's request. Returns the files that have to be compiled again for it. */
  follow(request: CoverageRequest | undefined): string[] {
    const before = this.files;
    const now = (this.files = new Set(request?.files));
    this.cacheDir = request?.cacheDir;
    return [...before, ...now].filter((path) => before.has(path) !== now.has(path));
  }

  /** The maps that Vite's plugins leave are too coarse to lead from compiled code to each statement. */
  private instrument(path: string, source: string): { code: string; map: object } | undefined {
    const outcome = unrecorded(() =>
      library('coverage-instrument').instrument({ path, source }, this.cacheDir),
    );
    if ('problem' in outcome) return undefined;
    const { code, mappings } = outcome;
    return {
      code,
      map: { version: 3, sources: [path], sourcesContent: [source], names: [], mappings },
    };
  }
}

/** A warning that a file's tests add nothing to coverage. */
export function unmeasured(reason: string) {
  return {
    type: 'log',
    warning: true,
    text: `${reason}, so its tests add nothing to coverage.`,
  } as const;
}
