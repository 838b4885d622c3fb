import { resolve } from 'node:path';
import type { Vitest } from './api';
import type { Installation } from './installation';

interface Tinyglobby {
  globSync(patterns: string[], options: object): string[];
  isDynamicPattern(pattern: string): boolean;
}

async function definitionsOf(vitest: Vitest): Promise<unknown> {
  const { _workspaceConfigPath: path, config } = vitest;
  const inline = config.projects ?? config.workspace;
  if (Array.isArray(inline) || !path) return inline;
  return (await vitest.import(resolve(config.root, path))).default;
}

/** Gives a function that expands the globs among the projects, as Vitest does. */
export async function projectExpander(
  vitest: Vitest,
  installation: Installation,
): Promise<() => string[]> {
  const { root } = vitest.config;
  const names = [await definitionsOf(vitest)].flat().filter((each) => typeof each === 'string');
  if (names.length === 0) return () => [];
  const library = installation.require('tinyglobby') as Tinyglobby;
  const patterns = names
    .map((name) => name.replace('<rootDir>', root))
    .filter((name) => library.isDynamicPattern(name));
  const options = {
    cwd: root,
    absolute: true,
    dot: true,
    onlyFiles: false,
    expandDirectories: false,
    ignore: ['**/node_modules/**', '**/*.timestamp-*', '**/.DS_Store'],
  };
  return () => (patterns.length > 0 ? library.globSync(patterns, options) : []);
}
