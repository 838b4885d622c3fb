// Adds counters to a module with istanbul, which brings all of Babel with it.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { FileCoverageData } from 'istanbul-lib-coverage';
import { createInstrumenter } from 'istanbul-lib-instrument';
import type { CoverageMessage } from '../protocol';
import { isTypeScript } from '../util/paths';
import { mapAsIs, mapCompiled } from './align';
import { CacheEntry } from './cache';
import { type CounterMap, COUNTERS, type Shape, toMessage } from './counters';
import { entryOf, type Instrumented, type ModuleSource, readSource } from './module-source';

const ESBUILD_MS = 45_000;
const DECORATORS = ['decorators-legacy', 'decorators'];
/** Where istanbul's preamble describes the module. It has a line to itself. */
const DESCRIPTION = 'var coverageData = {';

/** Tries each grammar that the file may be in, and throws what the first one found wrong. */
function runIstanbul(code: string, path: string, syntax: string[]) {
  const errors: unknown[] = [];
  for (const esModules of [false, true]) {
    for (const decorators of DECORATORS) {
      const instrumenter = createInstrumenter({
        esModules,
        autoWrap: true,
        compact: false,
        preserveComments: true,
        produceSourceMap: true,
        parserPlugins: [
          ...syntax,
          decorators,
          'decoratorAutoAccessors',
          'explicitResourceManagement',
        ],
        coverageVariable: COUNTERS,
        coverageGlobalScope: 'globalThis',
        coverageGlobalScopeFunc: false,
      });
      try {
        const output = instrumenter.instrumentSync(code, path);
        const { mappings = '' } = instrumenter.lastSourceMap() ?? {};
        return { output, mappings, shape: instrumenter.lastFileCoverage(), esModules };
      } catch (error) {
        if (esModules) errors.push(error);
        if (!code.includes('@')) break;
      }
    }
  }
  throw errors[0];
}

function syntaxOf(path: string): string[] {
  if (path.endsWith('.tsx')) return ['typescript', 'jsx'];
  return isTypeScript(path) ? ['typescript'] : ['jsx'];
}

function shapeOf(source: string, path: string): Shape {
  return runIstanbul(source, path, syntaxOf(path)).shape;
}

function describe(error: unknown, path: string): string {
  const [line = ''] = (error instanceof Error ? error.message : String(error)).split('\n');
  return line.replace(`${path}: `, '');
}

function instrumentAfresh({ path, source, compiled }: ModuleSource): Instrumented {
  try {
    const made = runIstanbul(compiled?.code ?? source, path, compiled ? [] : syntaxOf(path));
    const counterMap = compiled
      ? mapCompiled(shapeOf(source, path), made.shape, compiled.mappings)
      : mapAsIs(made.shape);
    const described = `${DESCRIPTION} counterMap: ${JSON.stringify(JSON.stringify(counterMap))},`;
    const code = made.output.replace(DESCRIPTION, () => described);
    return { code, mappings: made.mappings, isModule: made.esModules };
  } catch (error) {
    return { problem: describe(error, path) };
  }
}

export function instrument(module: ModuleSource, cacheDir: string | undefined): Instrumented {
  return entryOf(module, cacheDir).readOr(() => instrumentAfresh(module));
}

/** For what another tool has counted with istanbul, perhaps in compiled code. */
export function translate(
  counted: FileCoverageData & { hash?: string; inputSourceMap?: { mappings: string } },
  cacheDir: string | undefined,
): CoverageMessage {
  const { path, hash, inputSourceMap: map } = counted;
  if (!map) return toMessage(path, mapAsIs(counted), counted);
  const source = readSource(path);
  const entry = new CacheEntry<CounterMap>(cacheDir, [
    'counterMap',
    path,
    source,
    hash,
    map.mappings,
  ]);
  const counterMap = entry.readOr(() => mapCompiled(shapeOf(source, path), counted, map.mappings));
  return toMessage(path, counterMap, counted);
}

function isErased(source: string, path: string): boolean {
  if (!isTypeScript(path)) return false;
  const flags = [
    `--loader=${path.endsWith('x') ? 'tsx' : 'ts'}`,
    '--minify',
    '--legal-comments=none',
  ];
  const code = execFileSync(join(__dirname, 'esbuild'), flags, {
    input: source,
    stdio: 'pipe',
    timeout: ESBUILD_MS,
    killSignal: 'SIGKILL',
  });
  return /^(export\{\};)?\s*$/.test(code.toString());
}

export type Unloaded = Partial<CoverageMessage> & { erased?: boolean; problem?: string };

/** The coverage of a file that has not run. */
export function unloadedCoverage(path: string, cacheDir: string | undefined): Unloaded {
  try {
    const source = readSource(path);
    return new CacheEntry<Unloaded>(cacheDir, ['blank', path, source]).readOr(() => {
      const shape = shapeOf(source, path);
      const erased = Object.keys(shape.statementMap).length === 0 && isErased(source, path);
      return { ...toMessage(path, mapAsIs(shape), { s: {}, f: {}, b: {} }), erased };
    });
  } catch (error) {
    return { problem: describe(error, path) };
  }
}
