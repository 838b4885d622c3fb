// The installed packages that a file imports, as one piece, so that they share what they import.

import { builtinModules, isBuiltin } from 'node:module';
import { relative } from 'node:path';
import type { Plugin, PluginBuild } from 'esbuild';
import type { ImportKind } from '../protocol';
import { withEsbuild } from './esbuild';
import { INSTALLED } from './messages';
import type { Piece } from './script';

export interface Wanted {
  specifier: string;
  kind: ImportKind;
  /** The folder from which it is resolved. */
  dir: string;
}

export interface Installed extends Piece {
  /** The ids of those that could not be found. */
  missing: Set<string>;
}

export interface TargetModules {
  /** The name of the target, for messages. */
  target: string;
  /** The conditions for packages' `exports`. */
  conditions: string[];
  /** The id of the module that the sandbox has for a specifier, if it has one. */
  provide(specifier: string): string | undefined;
}

// Unchecked pattern: esbuild runs it, on Go's engine, which never backtracks.
const SPECIAL = new RegExp(`^(\\w+:|(${builtinModules.join('|')})$)`);
const NESTED = Symbol('nested');

export function idOf({ specifier, kind, dir }: Wanted): string {
  return `${INSTALLED}${kind}:${dir}:${specifier}`;
}

export function lacksBuiltin(importer: string, specifier: string, target: string): string {
  return (
    `${importer} imports "${specifier}", a part of Node that the target ${target} does not have.\n` +
    'Run this file with --target node, or leave it out with --ignore.'
  );
}

const stub = (contents: string) => ({ path: contents, namespace: 'stub' });

function resolveSpecial(build: PluginBuild, targetModules: TargetModules, root: string): void {
  build.onResolve({ filter: SPECIAL }, async ({ path, importer, kind, resolveDir, pluginData }) => {
    if (pluginData === NESTED) return undefined;
    const provided = targetModules.provide(path);
    if (provided) return stub(`module.exports = $$require(${JSON.stringify(provided)});`);
    if (!isBuiltin(path)) return undefined;
    // The package may have a stand-in, or its `browser` field may do without.
    const found = await build.resolve(path, { importer, kind, resolveDir, pluginData: NESTED });
    if (found.errors.length === 0) return found.namespace === 'file' ? undefined : stub(';');
    const message = lacksBuiltin(relative(root, importer), path, targetModules.target);
    return stub(`module.exports = {}; throw new Error(${JSON.stringify(message)});`);
  });
}

export async function bundleInstalled(
  wanted: Map<string, Wanted>,
  targetModules: TargetModules,
  root: string,
): Promise<Installed> {
  const missing = new Set<string>();
  const plugin: Plugin = {
    name: 'perch',
    setup(build) {
      build.onResolve({ filter: /^installed:/ }, async ({ path: id }) => {
        const { specifier = '', kind, dir } = wanted.get(id) ?? {};
        const { path, errors, namespace } = await build.resolve(specifier, {
          kind: kind === 'require' ? 'require-call' : 'import-statement',
          resolveDir: dir,
          pluginData: NESTED,
        });
        if (errors.length > 0) missing.add(id);
        return namespace === 'file' ? { path } : stub(';');
      });
      resolveSpecial(build, targetModules, root);
      build.onLoad({ filter: /./, namespace: 'stub' }, ({ path }) => ({ contents: path }));
    },
  };
  const names = [...wanted.keys()].map((id) => JSON.stringify(id));
  const { outputFiles } = await withEsbuild(({ build }) =>
    build({
      stdin: { contents: names.map((id) => `exports[${id}] = () => require(${id});`).join('\n') },
      banner: { js: 'const $$require = require;' },
      bundle: true,
      format: 'cjs',
      platform: 'browser',
      conditions: targetModules.conditions,
      define: { 'process.env.NODE_ENV': '"test"', global: 'globalThis' },
      keepNames: true,
      sourcemap: 'external',
      sourcesContent: false,
      outfile: '/installed.js',
      write: false,
      logLevel: 'silent',
      plugins: [plugin],
    }),
  );
  const [map, code] = outputFiles;
  return { id: INSTALLED, code: code?.text ?? '', map: map?.text, missing };
}
