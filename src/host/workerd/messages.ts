// What the Node side and the code in workerd tell each other.
//
// A PUT gives the gate a `WorkerCode`. The POST that follows goes to a fresh isolate made of it, and
// its body carries one `ToIsolate` a line until the job is over. The isolate answers on standard
// output: that alone is written at once, so perch knows which test began before an endless loop.

import type { SandboxRun, ToSandbox } from '../portable/messages';

export interface Compatibility {
  compatibilityDate: string;
  compatibilityFlags: string[];
}

/** As workerd's worker loader takes it. */
export interface WorkerCode extends Compatibility {
  allowExperimental: boolean;
  mainModule: string;
  modules: Record<string, { js: string } | { cjs: string }>;
}

export interface Assignment {
  type: 'run';
  sandboxRun: SandboxRun;
  /** The specifiers of workerd's own modules that the tests may ask for. */
  natives: string[];
  /** The start of each line of output that is a post. */
  mark: string;
}

export type ToIsolate = Assignment | ToSandbox;

/** Holds the secret without which the gate runs nothing. */
export const TOKEN_HEADER = 'perch-token';
