// What the adapter and its workers say to each other, as JSON lines on WORKER_FD.

import type { TestResult } from '@jest/test-result';
import type { Config } from '@jest/types';
import type { SerializableModuleMap } from 'jest-haste-map';
import type { CoverageRequest, DeclaredNode, Experiment, JobMessage, Trace } from '../protocol';

export const WORKER_FD = 3;
/** Tells a worker that is waiting for a test to `poll`. */
export const CANCEL_SIGNAL = 'SIGUSR2';
/** The longest delay that a timer takes, which is as near as Jest comes to no timeout. */
export const ENDLESS_MS = 2 ** 31 - 1;

export interface Configure {
  type: 'configure';
  root: string;
  /** Whether it may serve more than one run. */
  watching: boolean;
  globalConfig: Config.GlobalConfig;
  configs: Config.ProjectConfig[];
  trace?: Trace;
}

/** For a file whose result goes to the project's reporters. */
export interface Reviewed {
  collectCoverage: boolean;
  changedFiles?: string[];
  relatedFiles?: string[];
}

export interface RunFile {
  type: 'run';
  file: string;
  /** An index into `configs`. */
  project: number;
  variables: Record<string, string>;
  /** By the config. Set if perch wants to know which the file depends on. */
  variablesRead?: string[];
  ask: boolean;
  inspect: boolean;
  functions: boolean;
  detailed: boolean;
  retries: number;
  experiment?: Experiment;
  coverage?: CoverageRequest;
  reviewed?: Reviewed;
  trace?: Trace;
  updateSnapshot: Config.SnapshotUpdateState;
  /** Whether Jest would run the file in its own process, whose exit code the file can then set. */
  isInBand: boolean;
  /** The paths that may have changed since this worker's last run. */
  changes: string[];
  /** For each project. Sent at first, and again when files have come or gone. */
  moduleMaps?: SerializableModuleMap[];
}

export type ToWorker =
  | Configure
  | RunFile
  | { type: 'check' }
  | { type: 'selected'; tests: number[] }
  | { type: 'polled'; cancelled: boolean };

/** `stale`: it holds old code, and ran nothing. */
export type Condition = 'fit' | 'spent' | 'stale';

export type FromWorker =
  | JobMessage
  | { type: 'configured' }
  | { type: 'ask'; nodes: DeclaredNode[] }
  | { type: 'poll' }
  | { type: 'tested'; result: TestResult }
  | { type: 'checked'; leftover?: string }
  | { type: 'end'; condition: Condition };
