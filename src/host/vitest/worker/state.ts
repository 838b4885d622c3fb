// What the agent uses of the worker that it is in.

import type { SnapshotEnvironment } from '@vitest/snapshot';
import type { Task } from '../api';
import type { Batch, Notice, Question } from '../messages';
import type { Mocker } from './manual-mocks';

interface Rpc {
  (batch: Batch): Promise<unknown>;
  asEvent(batch: Batch): unknown;
}

export interface WorkerState {
  filepath?: string;
  current?: Task;
  /** The worker runs each of these in turn, and sees those that are added meanwhile. */
  ctx: { files: { filepath: string }[] };
  config: {
    printConsoleTrace?: boolean;
    testTimeout: number;
    hookTimeout: number;
    snapshotOptions: { updateSnapshot: string; snapshotEnvironment: SnapshotEnvironment };
  };
  rpc: { resolveSnapshotPath: Rpc };
}

export function workerState(): WorkerState {
  return Reflect.get(globalThis, '__vitest_worker__') as WorkerState;
}

export function workerMocker(): Mocker | undefined {
  return Reflect.get(globalThis, '__vitest_mocker__') as Mocker | undefined;
}

/** The agent's channel to the adapter. What it sends has left the worker when the call returns. */
export class AdapterChannel {
  private readonly rpc = workerState().rpc.resolveSnapshotPath;
  private queued: Notice[] = [];

  queue(notice: Notice): void {
    this.queued.push(notice);
  }

  send(notice: Notice): void {
    this.queue(notice);
    this.rpc.asEvent({ notices: this.queued.splice(0) });
  }

  ask(question: Question): Promise<unknown> {
    return this.rpc({ notices: this.queued.splice(0), question });
  }
}
