// ES modules that stand in for files which only `require` can load: CommonJS emit, and JSON that
// is imported without `with { type: 'json' }`. Both kinds of importer then share one instance.

import fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { library } from '../util/libraries';
import type { Modules } from './modules';

const { readFileSync } = fs;

/** As in Node, the default export is `module.exports`, and the others are copied from it once. */
export function facade(path: string, names: Iterable<string>): string {
  const quoted = JSON.stringify(path);
  const named = [...names].filter((name) => name !== 'default');
  return [
    `import { createRequire } from 'node:module';`,
    `const all = createRequire(${quoted})(${quoted});`,
    'export default all;',
    ...named.map((name, index) => {
      const [local, exported] = [`e${String(index)}`, JSON.stringify(name)];
      return `const ${local} = all?.[${exported}]; export { ${local} as ${exported} };`;
    }),
  ].join('\n');
}

/** The names that Node would find in a CommonJS module, which `from` requires as `specifier`. */
function exportedNames(
  from: string,
  specifier: string,
  modules: Modules,
  seen: Set<string>,
): string[] {
  const lexer = library('lexer');
  lexer.initSync();
  try {
    if (isBuiltin(specifier)) return Object.keys(process.getBuiltinModule(specifier) ?? {});
    const path = createRequire(from).resolve(specifier);
    if (seen.has(path)) return [];
    seen.add(path);
    const { exports, reexports } = lexer.parse(
      modules.emitOf(path)?.code ?? readFileSync(path, 'utf8'),
    );
    return [...exports, ...reexports.flatMap((each) => exportedNames(path, each, modules, seen))];
  } catch {
    // The same fault is reported, with its location, when the module runs.
    return [];
  }
}

/**
 * If the source was written with `export`, `import()` should give those exports, default included,
 * as under tsx and tsc. The promise of an import takes its value from a namespace's `then`.
 */
export function commonJsFacade(path: string, modules: Modules): string {
  const names = new Set(exportedNames(path, path, modules, new Set()));
  const unwraps = /\b__esModule\b/.test(modules.emitOf(path)?.code ?? '') && !names.has('then');
  return facade(path, names) + (unwraps ? '\nexport const then = (resolve) => resolve(all);' : '');
}

export function jsonFacade(path: string): string {
  const value: unknown = createRequire(path)(path);
  const isRecord = typeof value === 'object' && value !== null && !Array.isArray(value);
  return facade(path, isRecord ? Object.keys(value) : []);
}
