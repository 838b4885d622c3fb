// Finding, reading and compiling installed modules is most of what a real test file costs, and no test
// can observe it. So it is done ahead. Each module is still evaluated when a test asks for it.

import { dirname } from 'node:path';
import { stampOf } from '../inputs/stamps';
import { statOf } from '../util/disk';
import { EsModules } from './es-modules';
import { Packs } from './packs';
import { Scripts } from './scripts';

const stampNow = (path: string): string => stampOf(statOf(path), 'content');

export class PreparedPackages {
  private readonly packs: Packs;
  private readonly scripts = new Scripts();
  private esModules?: EsModules;
  /** Of what Node will not look at again: linked files, and the folders in which imports were found. */
  private readonly stamps = new Map<string, string>();

  constructor(folder: string, runner: string) {
    this.packs = new Packs(folder, [runner, process.cwd(), process.env.NODE_ENV].join());
    this.scripts.install(() => {
      if (!this.esModules) for (const [, pack] of this.packs.takeNew()) this.scripts.take(pack);
    });
  }

  /** For a process that will fork. Takes in all that earlier files have needed. */
  async prepare(importModule: (url: string) => Promise<unknown>): Promise<void> {
    const esModules = (this.esModules ??= new EsModules(importModule));
    let hasGrown = false;
    for (const [name, pack] of this.packs.takeNew()) {
      hasGrown = true;
      if (!this.scripts.prepare(pack) || !(await esModules.prepare(pack.modules)))
        this.packs.discard(name);
    }
    if (!hasGrown) return;
    const linked = esModules.paths();
    const folders = [...linked, ...this.scripts.resolved].flatMap((path) => [
      dirname(path),
      dirname(dirname(path)),
    ]);
    for (const path of [...linked, ...folders]) {
      if (!this.stamps.has(path) && !path.endsWith('/node_modules'))
        this.stamps.set(path, stampNow(path));
    }
  }

  /** Before a job. If a package has changed, Node is made to look again, and this says so. */
  verify(): boolean {
    for (const [path, stamp] of this.stamps) {
      if (stampNow(path) === stamp) continue;
      this.esModules?.forget();
      this.scripts.forgetResolutions();
      return false;
    }
    return true;
  }

  /** The files that the job has used without reading them. */
  get used(): string[] {
    return this.esModules?.paths(true) ?? [];
  }

  /** After a job. */
  keep(): void {
    const pack = { ...this.scripts.learnt(), modules: this.esModules?.learnt() ?? [] };
    if (pack.scripts.length + pack.modules.length > 0) this.packs.add(pack);
  }
}
