// Turns a module of the project into the body of a function, which `require`s what it imports.

import { readFileSync } from 'node:fs';
import { init, parse } from 'es-module-lexer';
import type { Plugin } from 'esbuild';
import type { ProjectModule } from '../protocol';
import { isBuildFailure, withEsbuild } from './esbuild';

export interface Converted {
  code: string;
  /** From `code` to what was converted. Absent where the positions are the same. */
  map?: string;
  isModule: boolean;
  awaits: boolean;
  /** The specifiers of its import statements. */
  before: string[];
}

const COMMON = { keepNames: true, charset: 'utf8', logLevel: 'silent' } as const;
const STATIC = -1;
const META = -2;

/** Puts names of the same length in place of `import()` and `import.meta`, so nothing moves. */
function scan(source: string): { code: string; before: string[]; hasModuleSyntax: boolean } {
  const [imports, , , hasModuleSyntax] = parse(source);
  const before = imports.flatMap(({ d, n }) => (d === STATIC && n ? [n] : []));
  let code = source;
  for (const { d, ss } of imports) {
    const name = d === META ? '$$perchMeta' : '$$load';
    if (d !== STATIC) code = code.slice(0, ss) + name + code.slice(ss + name.length);
  }
  return { code, before, hasModuleSyntax };
}

/** esbuild keeps a top-level await only in an ES module, so this makes one that imports nothing. */
async function convertAwaiting(source: string): Promise<{ code: string; map?: string }> {
  const plugin: Plugin = {
    name: 'perch',
    setup(build) {
      build.onResolve({ filter: /./ }, ({ path, namespace }) =>
        namespace === 'own' ? { path, namespace: 'other' } : { path, namespace: 'own' },
      );
      build.onLoad({ filter: /./ }, ({ path, namespace }) => ({
        contents:
          namespace === 'own' ? source : `module.exports = $$require(${JSON.stringify(path)});`,
      }));
    },
  };
  const { outputFiles } = await withEsbuild(({ build }) =>
    build({
      ...COMMON,
      stdin: { contents: 'import * as own from "own"; $$export(own);' },
      banner: {
        js: 'const $$require = require, $$export = (own) => { module.exports = Object.defineProperty(own, "__esModule", { value: true }); };',
      },
      bundle: true,
      format: 'esm',
      treeShaking: false,
      sourcemap: 'external',
      outfile: 'own.js',
      write: false,
      plugins: [plugin],
    }),
  );
  const [map, code] = outputFiles;
  return { code: code?.text ?? '', map: map?.text };
}

/** With `inputMap`, the result's map leads through it to the source. */
export async function convert(
  source: string,
  format: ProjectModule['format'],
  inputMap?: string,
): Promise<Converted> {
  await init;
  const { code, before, hasModuleSyntax } = scan(source);
  const isModule = format ? format === 'module' : hasModuleSyntax;
  if (format === 'commonjs') return { code, map: inputMap, isModule, before, awaits: false };
  const url =
    inputMap && `data:application/json;base64,${Buffer.from(inputMap).toString('base64')}`;
  const input = url ? `${code}\n//# sourceMappingURL=${url}` : code;
  try {
    // A script is only checked, since one that does not parse would take others with it.
    const made = await withEsbuild(({ transform }) =>
      transform(input, { ...COMMON, format: 'cjs', sourcemap: 'external' }),
    );
    return { ...(isModule ? made : { code }), isModule, before, awaits: false };
  } catch (error) {
    if (!isBuildFailure(error) || !error.errors[0]?.text.startsWith('Top-level await')) throw error;
    return { ...(await convertAwaiting(input)), isModule: true, before, awaits: true };
  }
}

/** The emit of a module, or else its text. A hashbang is no longer at the start of a script. */
export function sourceOf({ path, code }: ProjectModule): string {
  const text = code ?? readFileSync(path, 'utf8').replace(/^\ufeff/, '');
  if (code === undefined && path.endsWith('.json')) {
    return `module.exports = JSON.parse(${JSON.stringify(text)});`;
  }
  return text.replace(/^#!/, '//');
}
