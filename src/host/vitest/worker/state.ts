// What the agent uses of the worker that it is in.

import type { Task } from '../api';
import type { Notice, Parcel, Question } from '../tunnel';
import type { Mocker } from './manual-mocks';

interface Tunnel {
  (parcel: Parcel): Promise<unknown>;
  asEvent(parcel: Parcel): unknown;
}

export interface WorkerState {
  filepath?: string;
  current?: Task;
  /** The worker runs each of these in turn, and sees those that are added meanwhile. */
  ctx: { files: { filepath: string }[] };
  config: { testTimeout: number; hookTimeout: number; snapshotOptions: { updateSnapshot: string } };
  rpc: { resolveSnapshotPath: Tunnel };
}

export function workerState(): WorkerState {
  return Reflect.get(globalThis, '__vitest_worker__') as WorkerState;
}

export function workerMocker(): Mocker | undefined {
  return Reflect.get(globalThis, '__vitest_mocker__') as Mocker | undefined;
}

/** The agent's end of the tunnel. What it sends has left the worker when the call returns. */
export class Line {
  private readonly tunnel = workerState().rpc.resolveSnapshotPath;
  private queued: Notice[] = [];

  queue(notice: Notice): void {
    this.queued.push(notice);
  }

  send(notice: Notice): void {
    this.queue(notice);
    this.tunnel.asEvent({ notices: this.queued.splice(0) });
  }

  ask(question: Question): Promise<unknown> {
    return this.tunnel({ notices: this.queued.splice(0), question });
  }
}
