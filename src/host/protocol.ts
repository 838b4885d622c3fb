// The messages of docs/dev/protocol.md.

import type { FileCoverageData } from 'istanbul-lib-coverage';

export const VERSION = 1;

export type HookKind = 'before all' | 'before each' | 'after each' | 'after all';
export type Status = 'passed' | 'failed' | 'skipped' | 'todo';
export type Aspect = 'content' | 'source' | 'exists' | 'listing';
export type Effect = 'process' | 'thread' | 'addon' | 'network' | 'pool';
export type ImportKind = 'import' | 'require';
export type Position = [path: string, line: number, column: number];

/** By the names that Jest and Vitest share, in the order in which the hooks run. */
export const HOOK_KINDS = {
  beforeAll: 'before all',
  beforeEach: 'before each',
  afterEach: 'after each',
  afterAll: 'after all',
} as const satisfies Record<string, HookKind>;

export interface SourceLocation {
  file?: string;
  line?: number;
  column?: number;
}

export interface Failure extends SourceLocation {
  message: string;
  name?: string;
  stack?: string;
  expected?: string;
  actual?: string;
  diff?: string;
  hook?: HookKind;
  timedOut?: boolean;
}

export interface DeclaredNode {
  n: number;
  parent: number;
  kind: 'suite' | 'test';
  title: string;
  line?: number;
  column?: number;
  only?: boolean;
  leftOut?: boolean;
  /** Its position is in the source, though perch has compiled the file. */
  asWritten?: boolean;
}

export interface Import {
  specifier: string;
  kind: ImportKind;
  line?: number;
  column?: number;
  path?: string;
}

export interface ProjectModule {
  path: string;
  code?: string;
  format?: 'module' | 'commonjs';
  map?: string;
  error?: Failure;
  imports?: Import[];
}

export interface CoverageRequest {
  files: string[];
  cacheDir?: string;
}

/** How a runner has what it starts traced. */
export interface Trace {
  address: string;
  /** The library for LD_PRELOAD. */
  preload: string;
}

/** Mocha's own options, as the project sets them. */
export interface MochaRules {
  /** The test script runs Mocha, so that its habits hold too. */
  isCalled?: boolean;
  passesRejections?: boolean;
  grep?: string;
  fgrep?: string;
  invert?: boolean;
  asyncOnly?: boolean;
  forbidPending?: boolean;
  sort?: boolean;
  /** Set to have leaks checked. */
  allowedGlobals?: string[];
}

/** A run that explains a failure. Its results are not recorded. */
export interface Experiment {
  /** Whether to send `thrown`. */
  values: boolean;
  /** From the paths of files to those at which their texts for this run can be read. */
  variant?: Record<string, string>;
}

export interface FrameValues {
  function: string;
  file: string;
  line: number;
  values: { name: string; text: string }[];
}

export interface Run {
  type: 'run';
  version: number;
  job: string;
  file: string;
  root?: string;
  worker?: number | string;
  ask?: boolean;
  timeout?: number;
  inspect?: boolean;
  update?: boolean;
  ci?: boolean;
  variables?: boolean;
  coverage?: CoverageRequest;
  functions?: boolean;
  background?: boolean;
  /** Whether to send `loading`, and the places of output. */
  detailed?: boolean;
  retries?: number;
  experiment?: Experiment;

  // For the runners that use perch's emit.
  ui?: string;
  require?: string[];
  setup?: string[];
  modules?: ProjectModule[];

  // For the built-in runner.
  repeat?: number;
  seed?: number;
  bail?: boolean;
  waiveHooks?: boolean;
  trace?: boolean;
  forbidOnly?: boolean;
  global?: boolean;
  shared?: boolean;
  fixtures?: boolean;
  place?: number;
  mocha?: MochaRules;

  // For node:test.
  countsFile?: boolean;

  // For kept runners.
  project?: string;

  // For targets.
  target?: string;
  dir?: string;
  env?: string[];
  tracer?: Trace;
}

export interface ServerOptions {
  /** The one at perch's start. */
  target: string;
  launch: string;
  style?: string;
  browser?: string;
  bindAddress: string;
  root: string;
  bundle: boolean;
  sourceMaps: boolean;
  verbose: boolean;
}

export interface Start {
  type: 'start';
  version: number;
  root: string;
  args?: string[];
  jobs?: number;
  watching?: boolean;
  fork?: boolean;
  /** The folder for prepared packages. */
  packages?: string;
  ci?: boolean;
  cacheDir?: string;
  timeout?: number;
  /** For targets. */
  server?: ServerOptions;
  /** For what belongs to no job, such as a global setup. */
  tracer?: Trace;
}

export interface ViewError {
  name?: string;
  message?: string;
  diff?: string;
  file?: string;
  line: number;
  excerpt?: string[];
  excerptLine: number;
}

export interface ViewNode {
  id: string;
  kind: 'file' | 'suite' | 'test' | 'error';
  title: string;
  state: string;
  failing: boolean;
  durationMs: number;
  attempts: number;
  output?: string;
  errors: ViewError[];
  children: ViewNode[];
}

type ViewCount = 'passed' | 'failed' | 'flaky' | 'skipped' | 'todo' | 'stale' | 'assertions';

export interface View extends Record<ViewCount, number> {
  type: 'view';
  verdict: 'passed' | 'failed' | 'stale';
  /** Why the verdict is what it is, where the counts do not say. */
  note?: string;
  starting?: string;
  notice?: string;
  /** Left out unless it has changed. */
  log?: string[];
  ending: boolean;
  failingOutside: number;
  running: boolean;
  autoRerun: boolean;
  target: string;
  scope: string;
  order: string[];
  files: ViewNode[];
}

export type FromPerch =
  | Run
  | Start
  | View
  | { type: 'select'; job: string; tests: number[] }
  | { type: 'cancel'; job: string }
  | { type: 'kill'; job: string }
  | { type: 'go' }
  | { type: 'imported'; path?: string; modules?: ProjectModule[] }
  | { type: 'located'; positions: [line: number, column: number][] }
  | { type: 'list' }
  | { type: 'changed'; paths: string[] }
  | { type: 'open'; files: string[] }
  | { type: 'close' }
  | { type: 'finish' };

export interface Input {
  type: 'input';
  path: string;
  aspect: Aspect;
  stamp: string;
  /** When it was used, in microseconds of the monotonic clock. */
  at?: number;
}

export type InputMessage =
  | Input
  | { type: 'wrote'; path: string; at?: number; module?: boolean; onlyMode?: boolean }
  | { type: 'installed'; paths: string[] }
  | { type: 'effect'; kind: Effect };

export type CoverageMessage = { type: 'coverage' } & FileCoverageData;

export interface Snapshot {
  type: 'snapshot';
  path: string;
  base64?: string;
  append?: boolean;
}

export interface Result {
  type: 'result';
  n: number;
  status: Status;
  duration: number;
  errors?: Failure[];
  attempts?: number;
  assertions?: number;
  note?: string;
}

export type RanFunction = [
  line: number,
  column: number,
  lastLine: number,
  lastColumn: number,
  hasRun: 0 | 1,
  name: string,
];

export interface RanModule {
  path: string;
  /** The positions are in the source, and not in perch's emit. */
  asWritten: boolean;
  functions: RanFunction[];
}

/** What a runner says about a job. The job's id is added as it is sent. */
export type JobMessage =
  | CoverageMessage
  | InputMessage
  | Result
  | Snapshot
  | { type: 'declare'; nodes: DeclaredNode[] }
  | { type: 'begin'; n: number; timeout: number; hook?: HookKind }
  | { type: 'wait'; on: boolean }
  | { type: 'rootHooks' }
  | { type: 'thrown'; message: string; frames: FrameValues[] }
  | { type: 'functions'; modules: RanModule[] }
  | { type: 'error'; n: number; title: string; error: Failure }
  | { type: 'output'; text: string; n?: number; file?: string; line?: number }
  | { type: 'loading' }
  | { type: 'again' }
  | { type: 'inspector'; url: string }
  | { type: 'log'; text: string; warning?: boolean }
  | { type: 'variables'; names: string[] }
  | { type: 'import'; from: string; specifier: string; kind: ImportKind }
  | { type: 'locate'; positions: Position[] }
  | { type: 'prepared'; env: Record<string, string | null> }
  | { type: 'done' };

export interface ListedFile {
  path: string;
  project: string;
  serial?: boolean;
  /** From 1. Files with a lower one start first. */
  place?: number;
}

export interface Trigger {
  paths: string[];
  /** The test files that depend on them. Without it, all do. */
  files?: string[];
}

export interface Listing {
  files: ListedFile[];
  /** The runner passes if it finds no test. */
  mayBeEmpty?: boolean;
  sources: string[];
  /** The files that the runner loads around the tests. They do not count for coverage. */
  setupFiles?: string[];
  triggers?: Trigger[];
  mayGainTriggers?: boolean;
}

export interface Command {
  type: 'command';
  name:
    | 'open'
    | 'scope'
    | 'run'
    | 'cancel'
    | 'auto-rerun'
    | 'target'
    | 'finish'
    | 'reload'
    | 'clear-results'
    | 'clear-log';
  nodes?: string[];
  target?: string;
}

export type FromRunner =
  | (JobMessage & { job?: string })
  | Command
  | { type: 'ready' }
  | { type: 'ended' }
  | { type: 'log'; text: string; unforked: true }
  | ({ type: 'listed' } & Listing)
  | { type: 'listed'; error: Failure; sources?: string[] }
  | { type: 'retire' }
  | { type: 'fault'; text: string }
  | { type: 'outdated'; why: string }
  | { type: 'setup'; state: 'starting' | 'up' | 'stopping' | 'down'; error?: string }
  | { type: 'serving'; url: string }
  | { type: 'notice'; text: string; warning?: boolean }
  | { type: 'watch' };
