// TypeScript 5 and 6, which are JavaScript libraries.

import { createHash } from 'node:crypto';
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type TS from 'typescript';
import { makeCacheFolder } from '../util/cache-folder';
import { bytesOf, realPathOf, statOf } from '../util/disk';
import type { Package } from '../util/packages';
import { isDeclarationFile, isInstalled, isJavaScript } from '../util/paths';
import type { Diagnostic, ParsedConfig, Program, StartCompiler } from './compiler';
import type { Files } from './files';

/** `matchFiles` is what `sys.readDirectory` calls. Only it tells which folders were listed. */
type TypeScript = typeof TS & {
  matchFiles(
    path: string,
    extensions: readonly string[],
    excludes: readonly string[] | undefined,
    includes: readonly string[],
    isCaseSensitive: boolean,
    currentDirectory: string,
    depth: number | undefined,
    list: Files['list'],
    realpath: (path: string) => string,
  ): string[];
};

/** Installed declarations are parsed once for all programs. An install replaces this process. */
const sharedSources = new Map<string, TS.SourceFile>();

const hashOf = (text: string): string => createHash('sha1').update(text).digest('hex');

function describe(ts: TypeScript, { code, messageText, file, start }: TS.Diagnostic): Diagnostic {
  const message = ts.flattenDiagnosticMessageText(messageText, '\n');
  if (!file || start === undefined) return { code, message };
  const { line, character } = ts.getLineAndCharacterOfPosition(file, start);
  return { code, message, file: file.fileName, line: line + 1, column: character + 1 };
}

function readConfig(ts: TypeScript, files: Files, path: string): TS.ParsedCommandLine {
  const errors: TS.Diagnostic[] = [];
  const parsed = ts.getParsedCommandLineOfConfigFile(path, undefined, {
    useCaseSensitiveFileNames: true,
    getCurrentDirectory: () => dirname(path),
    fileExists: (name) => files.isFile(name),
    readFile: (name) => files.read(name),
    readDirectory: (folder, extensions, excludes, includes, depth) => {
      const list = files.list.bind(files);
      return ts.matchFiles(
        folder,
        extensions,
        excludes,
        includes,
        true,
        '/',
        depth,
        list,
        realPathOf,
      );
    },
    onUnRecoverableConfigFileDiagnostic: (error) => errors.push(error),
  });
  return parsed ?? { options: {}, fileNames: [], errors };
}

function parse(ts: TypeScript, files: Files, path: string): ParsedConfig {
  const parsed = readConfig(ts, files, path);
  return {
    fileNames: parsed.fileNames,
    options: parsed.options,
    references: parsed.projectReferences?.map((reference) => reference.path) ?? [],
    errors: ts.getConfigFileParsingDiagnostics(parsed).map((each) => describe(ts, each)),
  };
}

/** The key under which build information quotes an error. */
const ERROR_TEXT = '"messageText":';

/**
 * The cache holds no text of a failure, so with errors the last clean state stays. A cache that
 * cannot be written costs only what it would have saved.
 */
function saveBuildInfo(path: string, text: string): void {
  const temporary = `${path}.${String(process.pid)}`;
  try {
    if (!text.includes(ERROR_TEXT)) {
      makeCacheFolder(dirname(path));
      writeFileSync(temporary, text);
      renameSync(temporary, path);
    } else if (bytesOf(path)?.includes(ERROR_TEXT)) rmSync(path);
  } catch {
    if (statOf(temporary)) rmSync(temporary);
  }
}

class ClassicProgram implements Program {
  private readonly sources = new Map<string, TS.SourceFile>();
  private readonly host: TS.CompilerHost & { useSourceOfProjectReferenceRedirect(): boolean };
  private program?: TS.Program;
  /** It knows which files an edit can affect, and keeps the diagnostics of the others. */
  private builder?: TS.EmitAndSemanticDiagnosticsBuilderProgram;

  constructor(
    private readonly ts: TypeScript,
    private readonly files: Files,
    private readonly tsconfig: string,
  ) {
    this.host = {
      ...ts.createCompilerHost({}),
      getCurrentDirectory: () => dirname(tsconfig),
      getSourceFile: this.sourceFile.bind(this),
      getParsedCommandLine: (path) =>
        files.isFile(path) ? readConfig(ts, files, path) : undefined,
      readFile: (path) => files.read(path),
      fileExists: (path) => files.isFile(path),
      directoryExists: (path) => files.isFolder(path),
      getDirectories: (path) => files.list(path).directories,
      writeFile: () => undefined,
      createHash: hashOf,
      // As in an editor, a referenced project need not have been built.
      useSourceOfProjectReferenceRedirect: () => true,
    };
  }

  private sourceFile(
    path: string,
    how: TS.ScriptTarget | TS.CreateSourceFileOptions,
  ): TS.SourceFile | undefined {
    const isShared = isInstalled('/', path) && isDeclarationFile(path) && path === realPathOf(path);
    const [cache, key] = isShared
      ? [sharedSources, path + JSON.stringify(how)]
      : [this.sources, path];
    const known = cache.get(key);
    if (known) return known;
    const text = this.files.read(path);
    if (text === undefined) return undefined;
    const source = Object.assign(this.ts.createSourceFile(path, text, how), {
      version: hashOf(text),
    });
    cache.set(key, source);
    return source;
  }

  load(edited: string[]): readonly string[] {
    for (const path of edited) this.sources.delete(path);
    const { fileNames, options, projectReferences } = readConfig(
      this.ts,
      this.files,
      this.tsconfig,
    );
    this.program = this.ts.createProgram({
      rootNames: fileNames,
      options,
      projectReferences,
      // TypeScript patches the host that it is given.
      host: { ...this.host },
      oldProgram: this.program,
    });
    return this.program.getSourceFiles().map(({ fileName }) => fileName);
  }

  async check(signal: AbortSignal): Promise<Diagnostic[]> {
    const { ts, program } = this;
    if (!program) return [];
    const syntax = program.getSyntacticDiagnostics();
    if (syntax.length > 0) return syntax.map((each) => describe(ts, each));

    const options = program.getCompilerOptions();
    const disk = ts.createCompilerHost(options);
    const old =
      this.builder ?? (options.incremental ? ts.readBuilderProgram(options, disk) : undefined);
    const builder = ts.createEmitAndSemanticDiagnosticsBuilderProgram(program, this.host, old);
    this.builder = builder;
    while (builder.getSemanticDiagnosticsOfNextAffectedFile()) {
      await nextTurn();
      if (signal.aborted) return [];
    }
    const found = [
      ...builder.getOptionsDiagnostics(),
      ...builder.getGlobalDiagnostics(),
      ...builder.getSemanticDiagnostics(),
    ];
    if (found.length === 0 && (options.declaration ?? options.composite))
      found.push(...builder.getDeclarationDiagnostics());
    if (options.incremental) {
      builder.emit(undefined, (path, text) => {
        if (path === options.tsBuildInfoFile) saveBuildInfo(path, text);
      });
    }
    return found
      .filter(({ category }) => category === ts.DiagnosticCategory.Error)
      .map((each) => describe(ts, each));
  }

  emit(file: string): string | Diagnostic | undefined {
    const source = this.program?.getSourceFile(file);
    if (!this.program || !source) return undefined;
    const [error] = this.program.getSyntacticDiagnostics(source);
    if (error) return describe(this.ts, error);
    let output: string | undefined;
    this.program.emit(source, (path, text) => {
      if (isJavaScript(path)) output = text;
    });
    return output;
  }
}

export function loadClassic({ folder, require }: Package): StartCompiler {
  const ts = require(folder) as TypeScript;
  return (files) => ({
    parse: (tsconfig) => parse(ts, files, tsconfig),
    open: (tsconfig) => new ClassicProgram(ts, files, tsconfig),
    close: () => undefined,
  });
}
