// A TypeScript with no API that perch knows, such as 7.0: each question is a call of its `tsc`.

import { spawnSync } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';
import { Refusal } from '../kept/adapter';
import type { Package } from '../util/packages';
import { isWithin } from '../util/paths';
import type { Compiler, Diagnostic, ParsedConfig, Program, StartCompiler } from './compiler';
import type { Files } from './files';

const ERROR = /^(?:([^\n(]+)\((\d+),(\d+)\): )?error TS(\d+): (.*)$/;
const RELATIVE_CONFIG = /"(\.\.?\/[^"]+\.json)"/g;

/** What workspace.ts puts into a tsconfig in memory. */
interface Laid {
  extends?: string;
  compilerOptions?: Record<string, unknown>;
}

interface Shown {
  files?: string[];
  references?: { path: string }[];
}

function diagnosticsIn(output: string, folder: string): Diagnostic[] {
  return output.split(/\n(?! )/).flatMap((entry) => {
    const [first = '', ...rest] = entry.split('\n');
    const [, file, line, column, code, text] = ERROR.exec(first) ?? [];
    if (text === undefined) return [];
    const place = file
      ? { file: resolve(folder, file), line: Number(line), column: Number(column) }
      : {};
    return { code: Number(code), message: [text, ...rest].join('\n'), ...place };
  });
}

class CommandCompiler implements Compiler {
  constructor(
    private readonly typescript: Package,
    private readonly files: Files,
  ) {}

  parse(tsconfig: string): ParsedConfig {
    const folder = dirname(tsconfig);
    this.noteConfig(this.laid(tsconfig).extends ?? tsconfig, new Set());
    const output = this.call(tsconfig, '--showConfig');
    const { files = [], references = [] } = output.startsWith('{')
      ? (JSON.parse(output) as Shown)
      : {};
    const fileNames = files.map((name) => resolve(folder, name));
    this.noteFolders(fileNames, folder);
    return {
      fileNames,
      references: references.map(({ path }) => resolve(folder, path)),
      options: {},
      errors: diagnosticsIn(output, folder),
    };
  }

  /** It checks all of the real tsconfig's files, whichever were asked for. */
  open(tsconfig: string): Program {
    const folder = dirname(tsconfig);
    return {
      load: () => {
        const lines = this.call(tsconfig, '--listFilesOnly').split('\n');
        const reached = lines.filter((line) => line.startsWith('/'));
        for (const path of reached) this.files.note(path, 'source');
        this.noteFolders(reached, folder);
        return reached;
      },
      check: () => Promise.resolve(diagnosticsIn(this.call(tsconfig), folder)),
      emit: () => {
        throw new Refusal(
          `TypeScript ${this.typescript.version} has no API to compile single files with.\nUpgrade it to 7.1 or later.`,
        );
      },
    };
  }

  close(): void {
    // No process is left between two calls.
  }

  private laid(tsconfig: string): Laid {
    return JSON.parse(this.files.virtual.get(tsconfig) ?? '{}') as Laid;
  }

  private call(tsconfig: string, ...flags: string[]): string {
    const { extends: real = tsconfig, compilerOptions = {} } = this.laid(tsconfig);
    const options = Object.entries(compilerOptions)
      .filter(([, value]) => typeof value !== 'object' || Array.isArray(value))
      .flatMap(([name, value]) => [`--${name}`, String(value)]);
    // Without that, a composite project would write its state beside its sources.
    const plain =
      compilerOptions.noEmit && !compilerOptions.incremental
        ? ['--composite', 'false', '--incremental', 'false']
        : [];
    const { stdout, stderr, status } = spawnSync(
      process.execPath,
      [
        join(this.typescript.folder, 'bin/tsc'),
        '-p',
        real,
        '--pretty',
        'false',
        ...options,
        ...plain,
        ...flags,
      ],
      { cwd: dirname(tsconfig), encoding: 'utf8', maxBuffer: Infinity },
    );
    if (status !== 0 && !stdout.includes('error TS'))
      throw new Refusal(`tsc failed.\n${stdout}${stderr}`);
    return stdout;
  }

  private noteConfig(path: string, seen: Set<string>): void {
    if (seen.has(path)) return;
    seen.add(path);
    for (const [, name = ''] of this.files.read(path)?.matchAll(RELATIVE_CONFIG) ?? [])
      this.noteConfig(resolve(dirname(path), name), seen);
  }

  /** A new file may join the project, or be what an import has missed. */
  private noteFolders(paths: string[], top: string): void {
    this.files.note(top, 'listing');
    for (let path of paths) {
      while (path !== top && isWithin(top, path))
        this.files.note((path = dirname(path)), 'listing');
    }
  }
}

export function commandCompiler(typescript: Package): StartCompiler {
  return (files) => new CommandCompiler(typescript, files);
}
