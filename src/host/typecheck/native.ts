// TypeScript 7 and later: a native program, which its package drives over a pipe.

import { join } from 'node:path';
import type { Package } from '../util/packages';
import { isJavaScript, toUrl } from '../util/paths';
import type { Diagnostic, ParsedConfig, Program, StartCompiler } from './compiler';
import type { Files } from './files';

// The parts of `typescript/sync` and `typescript/fs` that perch uses.

interface NativeDiagnostic {
  code: number;
  category: number;
  text: string;
  messageChain?: NativeDiagnostic[];
  fileName?: string;
  /** From 0, in UTF-16 units. */
  startPosition?: { line: number; character: number };
}

interface Project {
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

interface Snapshot {
  getConfiguredProject(tsconfig: string): Project | undefined;
  update(changes: { fileNotifications: { changed: string[] }; ensurePrograms: true }): Snapshot;
  dispose(): void;
}

interface Api {
  parseConfigFile(path: string): {
    fileNames: string[];
    options: ParsedConfig['options'];
    projectReferences?: { path: string }[];
    errors: NativeDiagnostic[];
  };
  createSnapshot(request: { openProjects: string[] }): Snapshot;
  close(): void;
}

interface SyncModule {
  API: new (options: { fs: object }) => Api;
}

interface FsModule {
  serverFS: { useOS: symbol; noop: symbol };
}

const ERROR_CATEGORY = 1;

function flatten({ text, messageChain = [] }: NativeDiagnostic, indent = ''): string {
  return [indent + text, ...messageChain.map((each) => flatten(each, `${indent}  `))].join('\n');
}

function describe(diagnostic: NativeDiagnostic): Diagnostic {
  const { code, fileName: file, startPosition: start } = diagnostic;
  const location = file && start ? { file, line: start.line + 1, column: start.character + 1 } : {};
  return { code, message: flatten(diagnostic), ...location };
}

/** The compiler reads the disk itself, once each look has been noted. */
function callbacks(files: Files, { serverFS: { useOS, noop } }: FsModule): object {
  const noting = (aspect: Parameters<Files['note']>[1]) => (path: string) => {
    files.note(path, aspect);
    return useOS;
  };
  return {
    readFile: (path: string) => files.virtual.get(path) ?? noting('source')(path),
    fileExists: (path: string) => files.virtual.has(path) || noting('exists')(path),
    directoryExists: noting('exists'),
    getAccessibleEntries: noting('listing'),
    realpath: useOS,
    stat: useOS,
    writeFile: noop,
    removeFile: noop,
  };
}

function parse(api: Api, tsconfig: string): ParsedConfig {
  const { fileNames, options, projectReferences, errors } = api.parseConfigFile(tsconfig);
  return {
    fileNames,
    options,
    references: projectReferences?.map(({ path }) => path) ?? [],
    errors: errors.map(describe),
  };
}

class NativeProgram implements Program {
  private snapshot?: Snapshot;
  private program?: Project['program'];

  constructor(
    private readonly api: Api,
    private readonly tsconfig: string,
  ) {}

  load(edited: string[]): readonly string[] {
    const old = this.snapshot;
    this.snapshot = old
      ? old.update({ fileNotifications: { changed: edited }, ensurePrograms: true })
      : this.api.createSnapshot({ openProjects: [this.tsconfig] });
    old?.dispose();
    this.program = this.snapshot.getConfiguredProject(this.tsconfig)?.program;
    if (!this.program) throw new Error(`TypeScript did not open ${this.tsconfig}.`);
    return this.program.getSourceFileNames();
  }

  check(): Promise<Diagnostic[]> {
    const { program } = this;
    if (!program) return Promise.resolve([]);
    const { declaration, composite } = program.getCompilerOptions();
    let found = program.getSyntacticDiagnostics();
    if (found.length === 0) {
      found = program
        .getProgramDiagnostics()
        .concat(program.getSemanticDiagnostics(), program.getGlobalDiagnostics());
    }
    if (found.length === 0 && (declaration ?? composite))
      found = program.getDeclarationDiagnostics();
    return Promise.resolve(
      found.filter(({ category }) => category === ERROR_CATEGORY).map(describe),
    );
  }

  emit(file: string): string | Diagnostic | undefined {
    const [error] = this.program?.getSyntacticDiagnostics(file) ?? [];
    if (error) return describe(error);
    const outputs = [...(this.program?.getJavaScriptEmit([file]).outputFiles ?? [])];
    return outputs.find(([path]) => isJavaScript(path))?.[1].text;
  }
}

/** There is none if the package has no such API. */
export async function loadNative({ folder, require }: Package): Promise<StartCompiler | undefined> {
  const { exports: { './sync': syncPath, './fs': fsPath } = {} } = require('./package.json') as {
    exports?: Record<string, string | undefined>;
  };
  if (!syncPath || !fsPath) return undefined;
  const { API } = (await import(toUrl(join(folder, syncPath)))) as SyncModule;
  const fs = (await import(toUrl(join(folder, fsPath)))) as FsModule;
  return (files) => {
    const api = new API({ fs: callbacks(files, fs) });
    return {
      parse: (tsconfig) => parse(api, tsconfig),
      open: (tsconfig) => new NativeProgram(api, tsconfig),
      close: api.close.bind(api),
    };
  };
}
