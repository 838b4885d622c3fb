// The messages of docs/protocol.md.

import type { CoverageMessage } from './coverage/counters';

export type HookKind = 'before all' | 'before each' | 'after each' | 'after all';
export type Status = 'passed' | 'failed' | 'skipped' | 'todo';
export type Aspect = 'content' | 'exists' | 'listing';
export type Effect = 'process' | 'thread' | 'addon' | 'network' | 'setup';
export type ImportKind = 'import' | 'require';
export type Position = [path: string, line: number, column: number];

export interface Place {
  file?: string;
  line?: number;
  column?: number;
}

export interface Failure extends Place {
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
  retries?: number;
  repeat?: number;
  seed?: number;
  bail?: boolean;
  waiveHooks?: boolean;
  trace?: boolean;
  forbidOnly?: boolean;
  global?: boolean;
  shared?: boolean;
  fixtures?: boolean;
  ui?: string;
  require?: string[];
  setup?: string[];
  modules?: ProjectModule[];
}

export type FromPerch =
  | Run
  | { type: 'select'; tests: number[] }
  | { type: 'cancel' }
  | { type: 'go' }
  | { type: 'imported'; path?: string; modules?: ProjectModule[] }
  | { type: 'located'; positions: [line: number, column: number][] };

export type InputMessage =
  | { type: 'input'; path: string; aspect: Aspect; stamp: string }
  | { type: 'wrote'; path: string }
  | { type: 'effect'; kind: Effect };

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

export type FromRunner =
  | CoverageMessage
  | InputMessage
  | Result
  | { type: 'ready' }
  | { type: 'declare'; nodes: DeclaredNode[] }
  | { type: 'begin'; n: number; timeout: number; hook?: HookKind }
  | { type: 'error'; n: number; title: string; error: Failure }
  | { type: 'output'; text: string; n?: number }
  | { type: 'inspector'; url: string }
  | { type: 'log'; text: string }
  | { type: 'variables'; names: string[] }
  | { type: 'import'; from: string; specifier: string; kind: ImportKind }
  | { type: 'locate'; positions: Position[] }
  | { type: 'prepared'; env: Record<string, string | null> }
  | { type: 'done' };
