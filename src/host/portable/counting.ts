// Puts coverage counters into a job's modules. A child does what the cache lacks, since other jobs'
// messages must keep flowing meanwhile.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import {
  entryOf,
  type Instrumented,
  instrumenterCall,
  type ModuleSource,
  toModuleSource,
} from '../coverage/module-source';
import type { CoverageRequest, ProjectModule } from '../protocol';

/** Code with counters, and the map from it to the code that perch knows. */
export interface Counted {
  code: string;
  map: string;
}

async function instrument(sources: ModuleSource[], cacheDir?: string): Promise<Instrumented[]> {
  if (sources.length === 0) return [];
  const { args, input, options } = instrumenterCall(sources, cacheDir);
  const running = promisify(execFile)(process.execPath, args, options);
  running.child.stdin?.end(input);
  return (JSON.parse((await running).stdout) as { outcomes: Instrumented[] }).outcomes;
}

/** By path. A module that cannot be instrumented is left out, and perch warns of it. */
export async function addCounters(
  modules: ProjectModule[],
  { files, cacheDir }: CoverageRequest = { files: [] },
): Promise<Map<string, Counted>> {
  const wanted = new Set(files);
  const sources = modules
    .filter(({ path, error }) => wanted.has(path) && !error)
    .map(toModuleSource);
  const cached = sources.map((each) => entryOf(each, cacheDir).read());
  const fresh = await instrument(
    sources.filter((_subject, index) => !cached[index]),
    cacheDir,
  );
  const counted = new Map<string, Counted>();
  sources.forEach(({ path }, index) => {
    const outcome = cached[index] ?? fresh.shift();
    if (!outcome || 'problem' in outcome) return;
    const { code, mappings } = outcome;
    counted.set(path, {
      code,
      map: JSON.stringify({ version: 3, sources: [''], names: [], mappings }),
    });
  });
  return counted;
}
