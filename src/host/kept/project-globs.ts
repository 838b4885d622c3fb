// A runner expands the globs in its `projects` once, as it starts.

import { relative } from 'node:path';
import { statOf } from '../util/disk';
import type { Session } from './adapter';

export class ProjectGlobs {
  private readonly known: Set<string>;

  /** `expand` gives their matches. The runner may have missed one that was made after `startMs`. */
  constructor(
    private readonly session: Session,
    private readonly expand: () => string[],
    private readonly startMs: number,
  ) {
    this.known = new Set(expand().filter((path) => this.isOld(path)));
  }

  /** Has the process replaced if they match anything else by now. */
  async check(): Promise<void> {
    const now = new Set(this.expand());
    const odd = [...now, ...this.known].find((path) => now.has(path) !== this.known.has(path));
    if (odd === undefined) return;
    const why = `${relative(this.session.start.root, odd)} was ${now.has(odd) ? 'created' : 'deleted'}`;
    await this.session.announce({ type: 'outdated', why });
  }

  /** A time that lies ahead comes from another machine's clock. */
  private isOld(path: string): boolean {
    const bornMs = Number(statOf(path)?.birthtimeMs ?? 0);
    return bornMs < this.startMs || bornMs > Date.now();
  }
}
