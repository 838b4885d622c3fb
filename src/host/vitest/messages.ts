// What the adapter and its agent in a worker say to each other. It travels on Vitest's own RPC,
// which every pool has, as the parameter of `resolveSnapshotPath`.

import {
  type Experiment,
  HOOK_KINDS,
  type HookKind,
  type JobMessage,
  type Trace,
} from '../protocol';
import type { Task, TaskResult } from './api';

/** A task without its functions, and with what `.only` did to it. */
export interface Outline extends Task {
  tasks?: Outline[];
  only?: boolean;
  leftOut?: boolean;
}

export type Notice =
  | { type: 'begin'; id: string; timeout: number; hook?: HookKind }
  | { type: 'result'; id: string; mode: string; result?: TaskResult }
  | { type: 'snapshot'; path: string; text?: string }
  | { type: 'spent' }
  | { type: 'unforked'; text: string }
  | { type: 'forward'; message: JobMessage };

export type Question =
  | { type: 'next'; pid?: number; isChild?: boolean; isUsed?: boolean }
  | { type: 'select'; file: Outline }
  // A forked child's last. The answer is the last that is sent to it.
  | { type: 'leave' };

export interface Batch {
  notices: Notice[];
  question?: Question;
}

export interface Assignment {
  file: string;
  root: string;
  watching: boolean;
  worker: string;
  update: boolean;
  inspect: boolean;
  functions: boolean;
  background: boolean;
  detailed: boolean;
  experiment?: Experiment & { retries: number };
  /** Those that the config has read. Set if perch wants to know which the file depends on. */
  variables?: string[];
  /** Whether to ask for another file after this one. */
  staysOn: boolean;
  /** The folder of Vitest's and the adapter's temporary files. */
  scratch: string;
  trace?: Trace;
}

/** The agent is to fork, and the child to ask for a file. */
export interface Forking {
  forks: true;
  watching: boolean;
  /** The folder for prepared packages. */
  packages?: string;
}

/**
 * The answer to `next`. With `wait` the agent gets ready for a watch's job and asks again. Vitest 3
 * lets no call last long.
 */
export type Next = Assignment | Forking | 'wait' | 'stop';

/** The `ids` in the answer to `select`: those of the tests to run, or null for all. */
export type Selection = string[] | null;

/** The hook that is running, or the first one that threw. */
export function unfinishedHook(result: TaskResult | undefined): HookKind | undefined {
  return Object.entries(HOOK_KINDS).find(([name]) => result?.hooks?.[name] === 'run')?.[1];
}
