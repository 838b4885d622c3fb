// Coverage in a process that runs perch's emit. Babel changes globals and is slow to load, so what
// the cache lacks is instrumented by a child.

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { originalPositionFor, TraceMap } from '@jridgewell/trace-mapping';
import type { CoverageMessage, CoverageRequest, Position, ProjectModule } from '../protocol';
import { takeCoverage } from './counters';
import {
  entryOf,
  type Instrumented,
  instrumenterCall,
  type ModuleSource,
  readSource,
  toModuleSource,
} from './module-source';

function isInModulePackage(path: string): boolean {
  const folder = dirname(path);
  const manifest = join(folder, 'package.json');
  if (!existsSync(manifest)) return folder !== path && isInModulePackage(folder);
  return (JSON.parse(readSource(manifest)) as { type?: unknown }).type === 'module';
}

function formatOf(path: string, hasModuleSyntax: boolean): 'module' | 'commonjs' {
  if (path.endsWith('.cjs')) return 'commonjs';
  return path.endsWith('.mjs') || hasModuleSyntax || isInModulePackage(path)
    ? 'module'
    : 'commonjs';
}

export class CoveredModules {
  private readonly files: Set<string>;
  private readonly maps = new Map<string, TraceMap>();

  constructor(private readonly request: CoverageRequest) {
    this.files = new Set(request.files);
  }

  /** Puts counters into the code of those modules that count. */
  instrument(modules: ProjectModule[]): void {
    const counted = modules.filter(
      ({ path, error }) => this.files.has(path) && !error && existsSync(path),
    );
    const sources = counted.map(toModuleSource);
    const cached = sources.map((each) => entryOf(each, this.request.cacheDir).read());
    const fresh = this.askChild(sources.filter((_, index) => !cached[index]));
    counted.forEach((module, index) => {
      this.apply(module, cached[index] ?? fresh.shift());
    });
    for (const module of modules) delete module.map;
  }

  /** Where a position in instrumented code is in the code that perch knows. */
  trace([path, line, column]: Position): Position {
    const map = this.maps.get(path);
    const found = map && originalPositionFor(map, { line, column: column - 1 });
    return found?.line ? [path, found.line, found.column + 1] : [path, line, column];
  }

  take(): CoverageMessage[] {
    return takeCoverage();
  }

  private apply(module: ProjectModule, outcome: Instrumented | undefined): void {
    // Such a file runs without counters, and perch warns of it as of one that no test loads.
    if (!outcome || 'problem' in outcome) return;
    const { code, mappings, isModule } = outcome;
    module.code = code;
    module.format ??= formatOf(module.path, isModule);
    this.maps.set(module.path, new TraceMap({ version: 3, sources: [''], names: [], mappings }));
  }

  private askChild(sources: ModuleSource[]): Instrumented[] {
    if (sources.length === 0) return [];
    const { args, input, options } = instrumenterCall(sources, this.request.cacheDir);
    const answer = execFileSync(process.execPath, args, { ...options, input, stdio: 'pipe' });
    return (JSON.parse(answer.toString()) as { outcomes: Instrumented[] }).outcomes;
  }
}
