// What the Node side and a sandbox tell each other about one file. A sandbox is a page, a web
// worker or an isolate of workerd: it runs tests, and has no Node.

import type { Failure, JobMessage, Run, SourceLocation } from '../protocol';

/** Where an import leads: the id of a module, or the error that it throws. */
export type Edge = string | { message: string; location?: SourceLocation };

export interface LinkedModule {
  /** By specifier. */
  edges: Record<string, Edge>;
  /** The specifiers of its import statements, which are evaluated before it. */
  before: string[];
  /** Whether it has a top-level await. */
  awaits: boolean;
  url: string;
}

type Settings = 'file' | 'ask' | 'timeout' | 'inspect' | 'ui' | 'retries' | 'repeat' | 'seed';

export interface SandboxRun extends Pick<
  Run,
  Settings | 'root' | 'bail' | 'waiveHooks' | 'forbidOnly'
> {
  /** The project's modules, by path. */
  modules: Record<string, LinkedModule>;
  required: Edge[];
  setup: Edge[];
  env: Record<string, string>;
  /** The lines of a script that hold the test file. */
  span: { script: string; first: number; last: number };
}

/** Whatever was thrown, as plain data. */
export interface SerializedError extends Failure {
  cause?: SerializedError;
  errors?: SerializedError[];
  operator?: string;
  showDiff?: boolean;
  /** Set for a failed `assert.ok()`, whose message is to quote its call. */
  checksTruth?: boolean;
  perchLocation?: SourceLocation;
}

export type ToSandbox = { type: 'select'; tests: number[] } | { type: 'cancel' };

/** Positions are those of the scripts, and errors are as `serializeError` leaves them. */
export type FromSandbox = JobMessage;

/** The id of the module that holds the installed packages, each as a function that loads it. */
export const INSTALLED = 'installed:';
/** The start of the id of a bundle from libexec. */
export const LIBRARY = 'library:';
/** The start of the id of a module that the runtime makes. */
export const PROVIDED = 'provided:';
