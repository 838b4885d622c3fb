// A tsconfig and the projects that it refers to, compiled under options of perch's choosing.
//
// Those options, and the choice of files, go in a tsconfig that extends the real one and exists only
// in memory. That is the one way to say them that means the same to every version of TypeScript.

import { join } from 'node:path';
import type { Compiler, Diagnostic, ParsedConfig, Program, StartCompiler } from './compiler';
import { Files } from './files';

export type Options = Record<string, unknown>;

export interface Project extends ParsedConfig {
  tsconfig: string;
}

export interface Loaded {
  program: Program;
  reached: readonly string[];
}

interface OpenProgram {
  program: Program;
  /** Since it was last loaded. */
  edited: Set<string>;
}

const CANNOT_READ_FILE = 5083;

const OPTIONS_SUFFIX = '.perch-options.json';
const PROGRAM_SUFFIX = '.perch-program.json';

const tsconfigAt = (reference: string): string =>
  reference.endsWith('.json') ? reference : join(reference, 'tsconfig.json');

/** What is said of a tsconfig in memory is meant for the real one. */
export function inRealFile(diagnostic: Diagnostic): Diagnostic {
  const real = (text: string): string =>
    text.replaceAll(OPTIONS_SUFFIX, '').replaceAll(PROGRAM_SUFFIX, '');
  const { code, file } = diagnostic;
  const message = real(diagnostic.message);
  return file && real(file) !== file
    ? { code, message, file: real(file) }
    : { ...diagnostic, message };
}

export class Workspace {
  readonly files: Files;
  private compiler: Compiler;
  private readonly programs = new Map<string, OpenProgram>();
  private options: Options = {};

  constructor(
    root: string,
    private readonly start: StartCompiler,
  ) {
    this.files = new Files(root);
    this.compiler = start(this.files);
  }

  /** Catches up with the disk. `options` are the user's, laid over those of every project. */
  refresh(options: Options = {}): void {
    const { edited, isReshaped } = this.files.refresh();
    if (
      isReshaped ||
      (this.programs.size > 0 && JSON.stringify(options) !== JSON.stringify(this.options))
    ) {
      this.compiler.close();
      this.programs.clear();
      this.compiler = this.start(this.files);
    }
    this.options = options;
    for (const each of this.programs.values()) for (const path of edited) each.edited.add(path);
  }

  close(): void {
    this.compiler.close();
  }

  project(tsconfig: string): Project {
    if (!this.files.isFile(tsconfig)) {
      const message = `${tsconfig} does not exist.\nCreate it, or name another with --project.`;
      const errors = [{ code: CANNOT_READ_FILE, message }];
      return { tsconfig, fileNames: [], references: [], options: {}, errors };
    }
    const parsed = this.compiler.parse(tsconfig);
    if (Object.keys(this.options).length === 0) return { ...parsed, tsconfig };
    const laid = tsconfig + OPTIONS_SUFFIX;
    this.files.virtual.set(
      laid,
      JSON.stringify({ extends: tsconfig, compilerOptions: this.options }),
    );
    return { ...this.compiler.parse(laid), references: parsed.references, tsconfig };
  }

  /** The project of a tsconfig and all that it refers to, each before those that it refers to. */
  projects(tsconfig: string, seen = new Set<string>()): Project[] {
    if (seen.has(tsconfig)) return [];
    seen.add(tsconfig);
    const project = this.project(tsconfig);
    const referred = project.references.map((path) => this.projects(tsconfigAt(path), seen));
    return [project, ...referred.reverse().flat()];
  }

  private open(path: string): OpenProgram {
    const opened = this.programs.get(path) ?? {
      program: this.compiler.open(path),
      edited: new Set(),
    };
    this.programs.set(path, opened);
    return opened;
  }

  /** It is the same object for as long as nothing is reshaped. */
  programOf({ tsconfig }: Project): Program {
    return this.open(tsconfig + PROGRAM_SUFFIX).program;
  }

  /** The project's program from `roots`, and the files that it reaches. */
  load(project: Project, roots: string[], options: Options): Loaded {
    const path = project.tsconfig + PROGRAM_SUFFIX;
    const text = JSON.stringify({
      extends: this.files.isFile(project.tsconfig) ? project.tsconfig : undefined,
      compilerOptions: { ...this.options, ...options },
      files: roots,
      include: [],
      references: project.references.map((reference) => ({ path: reference })),
    });
    const opened = this.open(path);
    if (this.files.virtual.get(path) !== text) opened.edited.add(path);
    this.files.virtual.set(path, text);
    const reached = opened.program.load([...opened.edited]);
    opened.edited.clear();
    return { program: opened.program, reached };
  }
}
