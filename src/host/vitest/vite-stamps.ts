// What the paths were when Vite used them. All that it has cached rests on these.

import { dirname } from 'node:path';
import { holds, inputNow, keyOf } from '../inputs/stamps';
import type { Aspect, Input } from '../protocol';
import { statOf } from '../util/disk';
import { isWithin } from '../util/paths';

export class ViteStamps {
  private readonly inputs = new Map<string, Input>();

  /** The input as it was first noted, which is now if it is new. */
  note(path: string, aspect: Aspect): Input {
    const key = keyOf({ path, aspect });
    const input = this.inputs.get(key) ?? inputNow(path, aspect);
    this.inputs.set(key, input);
    return input;
  }

  has(input: Input): boolean {
    return this.inputs.get(keyOf(input)) === input;
  }

  forget(input: Input): void {
    this.inputs.delete(keyOf(input));
  }

  /** The inputs that a change at or beneath `path` has outdated. */
  outdatedBy(path: string): Input[] {
    const find = (aspect: Aspect, at: string): Input[] => {
      const input = this.inputs.get(keyOf({ aspect, path: at }));
      return input ? [input] : [];
    };
    // Two quick writes can leave one stamp, so here perch's word counts for more.
    const named = [...find('source', path), ...find('content', path)];
    const doubted = statOf(path)?.isFile()
      ? find('exists', path)
      : [...this.inputs.values()].filter((input) => isWithin(path, input.path));
    const listings = find('listing', dirname(path));
    return [
      ...named.filter((input) => input.stamp !== 'absent' || !holds(input)),
      ...[...doubted, ...listings].filter((input) => !holds(input)),
    ];
  }
}
