// What a process that runs perch's emit knows of coverage. The rest is a bundle of its own, which is
// loaded only when a job asks for coverage.

import { loadTimeout } from '../harness/limits';
import { unrecorded } from '../inputs/fs-calls';
import type { JobMessage, Position, ProjectModule, Run } from '../protocol';
import { library } from '../util/libraries';
import { withRealFs } from '../util/real-fs';
import type { CoveredModules } from './modules';

interface Sender {
  send(message: JobMessage): void;
}

function unseen(work: () => void): void {
  withRealFs(() => {
    unrecorded(work);
  });
}

export class Coverage {
  private modules?: CoveredModules;

  /** Instruments the modules of `run` in place, if it asks for coverage. */
  start(run: Run, sender: Sender): void {
    const { coverage: request } = run;
    if (!request) return;
    unseen(() => {
      this.modules ??= new (library('coverage').CoveredModules)(request);
    });
    // With an empty cache this may take longer than loading is allowed to.
    sender.send({ type: 'begin', n: 0, timeout: 0 });
    this.instrument(run.modules);
    sender.send({ type: 'begin', n: 0, timeout: loadTimeout(run.timeout ?? 0) });
  }

  /** For modules that arrive later. */
  instrument(modules: ProjectModule[] = []): void {
    if (this.modules) unseen(() => this.modules?.instrument(modules));
  }

  /** Where a position in the code that runs is in the code that perch sent. */
  trace(position: Position): Position {
    return this.modules?.trace(position) ?? position;
  }

  report(sender: Sender): void {
    for (const message of this.modules?.take() ?? []) sender.send(message);
  }
}
