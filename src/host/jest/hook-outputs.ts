// The files that the global setup and teardown make for the tests. The hooks run with every run, so
// a test that counted one as its input would be run again and again.

import { dirname, join } from 'node:path';
import type { Sink } from '../inputs/recorder';
import { entriesOf } from '../util/disk';
import { isScript } from '../util/paths';

export class HookOutputs {
  /** Those that a test could import. perch follows imports by itself, so it has to be told. */
  readonly modules = new Set<string>();
  private readonly files = new Set<string>();
  /** All beneath these is an output too. */
  private readonly trees = new Set<string>();
  private readonly written = new Set<string>();

  constructor(private readonly isScratch: (path: string) => boolean) {}

  /**
   * For one call of the hooks. A setup that looks at a file first may be writing a default for the
   * user to edit, so that file counts only once it is written a second time.
   */
  observer(isSetup: boolean, wrote: Set<string>): Sink {
    const seen = new Set<string>();
    return (message) => {
      if (message.type === 'input') seen.add(message.path);
      if (message.type !== 'wrote' || message.onlyMode || wrote.has(message.path)) return;
      const { path } = message;
      if (!isSetup || this.written.has(path)) this.trees.add(path);
      else if (!seen.has(path)) this.files.add(path);
      this.written.add(path);
      wrote.add(path);
    };
  }

  /** To be called after a setup, when they are all there. */
  findModules(): void {
    const visit = (path: string, isTree: boolean): void => {
      if (isScript(path) || path.endsWith('.json')) this.modules.add(path);
      if (!isTree || this.isScratch(path)) return;
      for (const entry of entriesOf(path)) visit(join(path, entry.name), entry.isDirectory());
    };
    for (const path of this.files) visit(path, false);
    for (const path of this.trees) visit(path, true);
  }

  has(path: string): boolean {
    if (this.files.has(path)) return true;
    for (let each = path; this.trees.size > 0 && each !== '/'; each = dirname(each)) {
      if (this.trees.has(each)) return true;
    }
    return false;
  }
}
