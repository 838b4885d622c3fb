// A library for the kept runners, and a program for perch and for the processes that run tests.

import { answerOnce } from '../coverage/answer-once';
import { instrument, translate, unloadedCoverage } from '../coverage/instrument';
import type { Instrumented, ModuleSource } from '../coverage/module-source';

interface Question {
  sources?: ModuleSource[];
  /** Paths of files that have not run. */
  unloaded?: string[];
  cacheDir?: string;
}

/** Processes that start together want the same modules. Each begins elsewhere, to share the work. */
function instrumentAll(sources: ModuleSource[], cacheDir: string | undefined): Instrumented[] {
  const outcomes: Instrumented[] = [];
  const turns = sources.map((source, index) => ({ source, index, turn: Math.random() }));
  for (const { source, index } of turns.sort((a, b) => a.turn - b.turn)) {
    outcomes[index] = instrument(source, cacheDir);
  }
  return outcomes;
}

if (require.main === module) {
  void answerOnce(({ sources = [], unloaded = [], cacheDir }: Question) => ({
    outcomes: instrumentAll(sources, cacheDir),
    blanks: unloaded.map((path) => unloadedCoverage(path, cacheDir)),
  }));
}

export { instrument, translate };
