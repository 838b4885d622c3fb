// What the paths were when Vite used them. All that it has cached rests on these.

import { dirname } from 'node:path';
import { holds, inputNow, keyOf } from '../inputs/stamps';
import type { Aspect, Input } from '../protocol';
import { statOf } from '../util/disk';
import { isWithin } from '../util/paths';

export class Facts {
  private readonly facts = new Map<string, Input>();

  /** The fact as it was first noted, which is now if it is new. */
  note(path: string, aspect: Aspect): Input {
    const key = keyOf({ path, aspect });
    const fact = this.facts.get(key) ?? inputNow(path, aspect);
    this.facts.set(key, fact);
    return fact;
  }

  forget(fact: Input): void {
    this.facts.delete(keyOf(fact));
  }

  /** The facts that a change at or beneath `path` has overturned. */
  overturnedBy(path: string): Input[] {
    const find = (aspect: Aspect, at: string): Input[] => {
      const fact = this.facts.get(keyOf({ aspect, path: at }));
      return fact ? [fact] : [];
    };
    // Two quick writes can leave one stamp, so here perch's word counts for more.
    const named = [...find('source', path), ...find('content', path)];
    const doubted = statOf(path)?.isFile()
      ? find('exists', path)
      : [...this.facts.values()].filter((fact) => isWithin(path, fact.path));
    const listings = find('listing', dirname(path));
    return [
      ...named.filter((fact) => fact.stamp !== 'absent' || !holds(fact)),
      ...[...doubted, ...listings].filter((fact) => !holds(fact)),
    ];
  }
}
