// One type check of a tsconfig: which files count, and what is wrong with them.

import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { isDeclarationFile, isInstalled } from '../util/paths';
import type { Diagnostic, Program } from './compiler';
import { inRealFile, type Loaded, type Options, type Project, type Workspace } from './workspace';

export interface Request {
  tsconfig: string;
  testFiles: string[];
  scope: 'project' | 'run';
  /** Where to keep what was checked for the next process, if anywhere. */
  stateDir?: string;
}

export interface Findings {
  diagnostics: Diagnostic[];
  /** The test files that no project takes in. */
  outside: string[];
  isEmpty: boolean;
}

/** "The 'files' list is empty" and "No inputs were found", which are warnings here. */
const NO_FILES = [18002, 18003];
/** "File is not listed within the file list of project", which is so of any part of a project. */
const NOT_LISTED = 6307;

/** The declarations of `perch:test`, which a project need not have installed. */
const API = join(__dirname, 'perch.d.ts');
const DECLARES_API = /declare module ['"]perch:test/;

const GLOBAL_DECLARATION = /\bdeclare\s+(global|module)\b|^\/\/\/\s*<reference\b/m;
const MODULE_SYNTAX = /^[ \t]*(import|export)\b\s*[^\s(]/m;

/** Whether a file can matter to others that do not import it. */
function declaresGlobals(workspace: Workspace, path: string): boolean {
  if (isDeclarationFile(path)) return true;
  if (path.endsWith('.json')) return false;
  const text = workspace.files.read(path) ?? '';
  return GLOBAL_DECLARATION.test(text) || (/\.tsx?$/.test(path) && !MODULE_SYNTAX.test(text));
}

function rootsOfRun(workspace: Workspace, { fileNames }: Project, wanted: Set<string>): string[] {
  if (!fileNames.some((path) => wanted.has(path))) return [];
  return fileNames.filter((path) => wanted.has(path) || declaresGlobals(workspace, path));
}

function optionsFor({ tsconfig }: Project, { stateDir, scope }: Request): Options {
  if (stateDir === undefined) return { noEmit: true, incremental: null, tsBuildInfoFile: null };
  const name = createHash('sha1').update(`${scope} ${tsconfig}`).digest('hex');
  return { noEmit: true, incremental: true, tsBuildInfoFile: join(stateDir, name) };
}

/** The programs that were found to reach a copy of the declarations by themselves. */
const withOwnApi = new WeakSet<Program>();

function load(workspace: Workspace, project: Project, roots: string[], options: Options): Loaded {
  const isCopy = (path: string): boolean =>
    path !== API &&
    (isInstalled('/', path) ? basename(path) === basename(API) : path.endsWith('.d.ts')) &&
    DECLARES_API.test(workspace.files.read(path) ?? '');
  const program = workspace.programOf(project);
  const loadWith = (isLent: boolean): Loaded =>
    workspace.load(project, isLent ? [...roots, API] : roots, options);
  const hadOwn = withOwnApi.has(program);
  const loaded = loadWith(!hadOwn);
  const hasOwn = loaded.reached.some(isCopy);
  if (hasOwn) withOwnApi.add(program);
  else withOwnApi.delete(program);
  return hasOwn === hadOwn ? loaded : loadWith(!hasOwn);
}

export async function check(
  workspace: Workspace,
  request: Request,
  signal: AbortSignal,
): Promise<Findings> {
  const projects = workspace.projects(request.tsconfig);
  const isPartial = request.scope === 'run';
  const reached = new Set<string>();
  const found: Diagnostic[] = [];
  for (const project of projects) {
    found.push(...project.errors.filter(({ code }) => !NO_FILES.includes(code)));
    const roots = isPartial
      ? rootsOfRun(workspace, project, new Set([...request.testFiles, ...reached]))
      : project.fileNames;
    if (roots.length === 0 || signal.aborted) continue;
    const loaded = load(workspace, project, roots, optionsFor(project, request));
    for (const path of loaded.reached) reached.add(path);
    for (const each of await loaded.program.check(signal))
      if (each.file !== API && !(isPartial && each.code === NOT_LISTED)) found.push(each);
  }
  // Projects that share a file each report its errors.
  const distinct = new Map(found.map(inRealFile).map((each) => [JSON.stringify(each), each]));
  return {
    diagnostics: [...distinct.values()],
    outside: request.testFiles.filter((path) => !reached.has(path)),
    isEmpty: projects.every(({ fileNames }) => fileNames.length === 0),
  };
}
