// The parts of `typescript/sync` and `typescript/fs` that perch uses.

import type { ParsedConfig } from './compiler';

export interface NativeDiagnostic {
  code: number;
  category: number;
  text: string;
  messageChain?: NativeDiagnostic[];
  fileName?: string;
  /** From 0, in UTF-16 units. */
  startPosition?: { line: number; character: number };
}

export interface Project {
  program: {
    getCompilerOptions(): { declaration?: boolean; composite?: boolean };
    getSourceFileNames(): readonly string[];
    getSyntacticDiagnostics(file?: string): NativeDiagnostic[];
    getProgramDiagnostics(): NativeDiagnostic[];
    getGlobalDiagnostics(): NativeDiagnostic[];
    getSemanticDiagnostics(): NativeDiagnostic[];
    getDeclarationDiagnostics(): NativeDiagnostic[];
    getJavaScriptEmit(files: string[]): { outputFiles: ReadonlyMap<string, { text: string }> };
  };
}

export interface Snapshot {
  getConfiguredProject(tsconfig: string): Project | undefined;
  update(changes: { fileNotifications: { changed: string[] }; ensurePrograms: true }): Snapshot;
  dispose(): void;
}

export interface Api {
  parseConfigFile(path: string): {
    fileNames: string[];
    options: ParsedConfig['options'];
    projectReferences?: { path: string }[];
    errors: NativeDiagnostic[];
  };
  createSnapshot(request: { openProjects: string[] }): Snapshot;
  close(): void;
}

export interface SyncModule {
  API: new (options: { fs: object }) => Api;
}

export interface FsModule {
  serverFS: { useOS: symbol; noop: symbol };
}
