// Records which of the project's functions each test file of this thread runs.

import type { JobMessage } from '../protocol';
import { isOwnFile } from '../util/paths';
import { placeFunctions } from './places';
import { Profiler } from './profiler';
import { type RunText, textOnDisk, Texts } from './texts';

/** More would not fit in a message. */
const MOST_FUNCTIONS = 100_000;

export class FunctionRecord {
  readonly profiler = new Profiler();
  readonly texts = new Texts();

  begin(testFile: string): void {
    this.profiler.begin((path) => path !== testFile && !isOwnFile(path));
  }

  /** The message about the file that has ended, if there is one. */
  end(emitOf?: (path: string) => RunText | undefined): JobMessage[] {
    const scripts = this.profiler.end();
    if (!scripts) return [];
    const modules = [...scripts].map(([path, functions]) => {
      try {
        const text = emitOf?.(path) ?? this.texts.take(path) ?? textOnDisk(path);
        const module = text && placeFunctions(path, text, functions);
        return module ?? { path, asWritten: true, functions: [] };
      } catch {
        // Its source map is not one.
        return { path, asWritten: true, functions: [] };
      }
    });
    const count = modules.reduce((sum, { functions }) => sum + functions.length, 0);
    return count > MOST_FUNCTIONS ? [] : [{ type: 'functions', modules }];
  }
}
