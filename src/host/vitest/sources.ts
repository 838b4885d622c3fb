// Finds the files that a Vitest is made from, a change to which needs a new process.

import { join, resolve } from 'node:path';
import { allProjects, type Project, type Vitest } from './api';
import { importsIn } from './candidates';

const SCRIPT_ENDINGS = ['ts', 'mts', 'cts', 'js', 'mjs', 'cjs'];

function named(folder: string, stems: string[], endings: string[]): string[] {
  return stems.flatMap((stem) => endings.map((ending) => join(folder, `${stem}.${ending}`)));
}

/** The files that would be the config of a folder, if they were there. */
export function configCandidates(folder: string): string[] {
  return named(folder, ['vitest.config', 'vite.config'], SCRIPT_ENDINGS);
}

function withImports(roots: string[]): string[] {
  const files = new Set(roots);
  for (const file of files) for (const path of importsIn(file)) files.add(path);
  return [...files];
}

function sourcesOfProject(project: Project): string[] {
  const { configFile, configFileDependencies, envDir, mode } = project.vite.config;
  const envFiles = ['.env', '.env.local', `.env.${mode}`, `.env.${mode}.local`];
  return [
    ...(configFile ? [configFile] : []),
    ...configFileDependencies.map((path) => resolve(path)),
    ...configCandidates(project.config.root),
    ...(envDir ? envFiles.map((name) => join(envDir, name)) : []),
  ];
}

/** Vitest 3 may take its projects from a file beside the config. */
function sourcesOfWorkspace(vitest: Vitest): string[] {
  if (!('_workspaceConfigPath' in vitest)) return [];
  const { _workspaceConfigPath: path, config } = vitest;
  if (path) return withImports([resolve(config.root, path)]);
  return named(config.root, ['vitest.workspace', 'vitest.projects'], [...SCRIPT_ENDINGS, 'json']);
}

/** Those whose creation would change it are among them. `data` is what the config read. */
export function sourcesOf(vitest: Vitest, data: string[]): string[] {
  const sources = [
    ...allProjects(vitest).flatMap(sourcesOfProject),
    ...sourcesOfWorkspace(vitest),
    ...configCandidates(process.cwd()),
    ...data,
  ];
  return [...new Set(sources)];
}
