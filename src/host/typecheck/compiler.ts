// What perch asks of TypeScript, whichever of its two APIs the project's version has.

import type { Files } from './files';

export interface Diagnostic {
  code: number;
  message: string;
  file?: string;
  line?: number;
  column?: number;
}

export interface ParsedConfig {
  fileNames: string[];
  /** As tsconfig's `references` names them, but absolute. */
  references: string[];
  options: { module?: number; jsx?: number; jsxFactory?: string };
  errors: Diagnostic[];
}

/** The program of one tsconfig, kept between edits. */
export interface Program {
  /** Brings it up to date, given the files edited since the last call. Returns all its files. */
  load(edited: string[]): readonly string[];
  /** What `tsc --noEmit` would report. It may stop early once `signal` is aborted. */
  check(signal: AbortSignal): Promise<Diagnostic[]>;
  /** The JavaScript of one of its files, or that file's first syntax error. */
  emit(file: string): string | Diagnostic | undefined;
}

/** It reads the disk only through its Files, and holds on to how imports resolved. */
export interface Compiler {
  parse(tsconfig: string): ParsedConfig;
  open(tsconfig: string): Program;
  close(): void;
}

export type StartCompiler = (files: Files) => Compiler;
