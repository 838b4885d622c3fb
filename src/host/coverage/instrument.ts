// Adds counters to a module with istanbul, which brings all of Babel with it.

import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { FileCoverageData } from 'istanbul-lib-coverage';
import { createInstrumenter } from 'istanbul-lib-instrument';
import type { CoverageMessage } from '../protocol';
import { isTypeScript } from '../util/paths';
import { planAsIs, planCompiled } from './align';
import { Entry } from './cache';
import { COUNTERS, type Plan, type Shape, toMessage } from './counters';
import { entryOf, type Outcome, readSource, type Subject } from './subject';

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

function instrumentAfresh({ path, source, compiled }: Subject): Outcome {
  try {
    const made = runIstanbul(compiled?.code ?? source, path, compiled ? [] : syntaxOf(path));
    const plan = compiled
      ? planCompiled(shapeOf(source, path), made.shape, compiled.mappings)
      : planAsIs(made.shape);
    const described = `${DESCRIPTION} plan: ${JSON.stringify(JSON.stringify(plan))},`;
    const code = made.output.replace(DESCRIPTION, () => described);
    return { code, mappings: made.mappings, isModule: made.esModules };
  } catch (error) {
    return { problem: describe(error, path) };
  }
}

export function instrument(subject: Subject, cacheDir: string | undefined): Outcome {
  return entryOf(subject, cacheDir).readOr(() => instrumentAfresh(subject));
}

/** For what another tool has counted with istanbul, perhaps in compiled code. */
export function translate(
  counted: FileCoverageData & { hash?: string; inputSourceMap?: { mappings: string } },
  cacheDir: string | undefined,
): CoverageMessage {
  const { path, hash, inputSourceMap: map } = counted;
  if (!map) return toMessage(path, planAsIs(counted), counted);
  const source = readSource(path);
  const entry = new Entry<Plan>(cacheDir, ['plan', path, source, hash, map.mappings]);
  const plan = entry.readOr(() => planCompiled(shapeOf(source, path), counted, map.mappings));
  return toMessage(path, plan, counted);
}

function isErased(source: string, path: string): boolean {
  if (!isTypeScript(path)) return false;
  const flags = [
    `--loader=${path.endsWith('x') ? 'tsx' : 'ts'}`,
    '--minify',
    '--legal-comments=none',
  ];
  const code = execFileSync(join(__dirname, 'esbuild'), flags, { input: source, stdio: 'pipe' });
  return /^(export\{\};)?\s*$/.test(code.toString());
}

export type Blank = Partial<CoverageMessage> & { erased?: boolean; problem?: string };

/** The coverage of a file that has not run. */
export function blank(path: string, cacheDir: string | undefined): Blank {
  try {
    const source = readSource(path);
    return new Entry<Blank>(cacheDir, ['blank', path, source]).readOr(() => {
      const shape = shapeOf(source, path);
      const erased = Object.keys(shape.statementMap).length === 0 && isErased(source, path);
      return { ...toMessage(path, planAsIs(shape), { s: {}, f: {}, b: {} }), erased };
    });
  } catch (error) {
    return { problem: describe(error, path) };
  }
}
