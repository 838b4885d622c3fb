// What "Kept runners" in docs/protocol.md adds to the messages of a job.

import type { CoverageMessage, CoverageRequest } from '../coverage/counters';
import type { Aspect, DeclaredNode, Effect, Failure, HookKind, Result } from '../protocol';

export const VERSION = 1;

export interface Start {
  type: 'start';
  version: number;
  root: string;
  args?: string[];
  jobs?: number;
  watching?: boolean;
  ci?: boolean;
  cacheDir?: string;
  timeout?: number;
}

export interface KeptRun {
  type: 'run';
  coverage?: CoverageRequest;
  job: string;
  file: string;
  root?: string;
  project?: string;
  worker?: number | string;
  ask?: boolean;
  timeout?: number;
  inspect?: boolean;
  update?: boolean;
  variables?: boolean;
}

export type ToKept =
  | Start
  | KeptRun
  | { type: 'list' }
  | { type: 'changed'; paths: string[] }
  | { type: 'finish' }
  | { type: 'select'; job: string; tests: number[] }
  | { type: 'cancel'; job: string }
  | { type: 'kill'; job: string };

export interface ListedFile {
  path: string;
  project: string;
  serial?: boolean;
}

export interface Listing {
  files: ListedFile[];
  sources: string[];
}

export interface Input {
  type: 'input';
  path: string;
  aspect: Aspect | 'source';
  stamp: string;
}

/** All that a runner says about a job, but for `done`. */
export type JobMessage =
  | CoverageMessage
  | Input
  | (Result & { assertions?: number })
  | { type: 'wrote'; path: string }
  | { type: 'effect'; kind: Effect }
  | { type: 'variables'; names: string[] }
  | { type: 'declare'; nodes: DeclaredNode[] }
  | { type: 'begin'; n: number; timeout: number; hook?: HookKind }
  | { type: 'error'; n: number; title: string; error: Failure }
  | { type: 'output'; text: string; n?: number }
  | { type: 'inspector'; url: string }
  | { type: 'log'; text: string; warning?: boolean };

export type FromKept =
  | ((JobMessage | { type: 'done' }) & { job: string })
  | ({ type: 'listed' } & Listing)
  | { type: 'listed'; error: Failure; sources?: string[] }
  | { type: 'log'; text: string }
  | { type: 'retire' };
