// What the Node side and a place without Node tell each other about one file.

import type { Failure, JobMessage, Place, Run } from '../protocol';

/** Where an import leads: the id of a module, or the error that it throws. */
export type Edge = string | { message: string; place?: Place };

export interface PlannedModule {
  /** By specifier. */
  edges: Record<string, Edge>;
  /** The specifiers of its import statements, which are evaluated before it. */
  before: string[];
  /** Whether it has a top-level await. */
  awaits: boolean;
  url: string;
}

type Settings = 'file' | 'ask' | 'timeout' | 'inspect' | 'ui' | 'retries' | 'repeat' | 'seed';

export interface Plan extends Pick<Run, Settings | 'root' | 'bail' | 'waiveHooks' | 'forbidOnly'> {
  /** The project's modules, by path. */
  modules: Record<string, PlannedModule>;
  required: Edge[];
  setup: Edge[];
  env: Record<string, string>;
  /** The lines of a script that hold the test file. */
  span: { script: string; first: number; last: number };
}

/** Whatever was thrown, as plain data. */
export interface Flat extends Failure {
  cause?: Flat;
  errors?: Flat[];
  operator?: string;
  showDiff?: boolean;
  /** Set for a failed `assert.ok()`, whose message is to quote its call. */
  checksTruth?: boolean;
  perchPlace?: Place;
}

export type ToPlace = { type: 'select'; tests: number[] } | { type: 'cancel' };

/** Positions are those of the scripts, and errors are as `flatten` leaves them. */
export type FromPlace = JobMessage;

/** The id of the module that holds the installed packages, each as a function that loads it. */
export const INSTALLED = 'installed:';
/** The start of the id of a bundle from libexec. */
export const LIBRARY = 'library:';
/** The start of the id of a module that the runtime makes. */
export const PROVIDED = 'provided:';
