// Makes a job's modules, and the packages that they import, into code for a sandbox.

import { existsSync, readFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { dirname, isAbsolute, join, relative } from 'node:path';
import type { Message } from 'esbuild';
import { Refusal } from '../kept/adapter';
import type { Import, ProjectModule, Run } from '../protocol';
import { convert, type Converted, sourceOf } from './convert';
import { addCounters, type Counted } from './counting';
import {
  bundleInstalled,
  idOf,
  type Installed,
  lacksBuiltin,
  type TargetModules,
  type Wanted,
} from './installed';
import { type Edge, LIBRARY, type LinkedModule, PROVIDED, type SandboxRun } from './messages';
import type { Piece, Script } from './script';

export interface LinkOptions {
  target: string;
  conditions: string[];
  /** Whether the sandbox itself has a module, which it then gives as one of its `natives`. */
  isNative?: (specifier: string) => boolean;
  /** The `import.meta.url` of a module. */
  urlOf: (path: string) => string;
}

export interface LinkedJob {
  /** Installed packages and libraries. The same ones are the same objects from job to job. */
  shared: Piece[];
  project: Piece[];
  /** The native modules that it may ask for. */
  natives: string[];
  /** Takes the scripts that were made of the pieces. */
  sandboxRun(scripts: Script[]): SandboxRun;
}

const OWN_MODULES = new Map([
  ['perch:test', `${PROVIDED}perch:test`],
  ['runtime:test', `${PROVIDED}perch:test`],
  ['mocha', `${PROVIDED}mocha`],
  ['assert', `${LIBRARY}assert`],
  ['assert/strict', `${PROVIDED}assert/strict`],
]);

/** The libraries behind `perch:test`, each with the export that needs it. */
const API_LIBRARIES = { expect: /\bexpect\b/, spies: /\bmock\b/, timers: /\bclock\b/ };
/** Each set of packages is a bundle of its own, and the oldest goes. */
const MOST_BUNDLES = 32;

const libraries = new Map<string, Piece>();

function libraryPiece(name: string): Piece {
  const read = (): string => readFileSync(join(__dirname, 'portable', `${name}.js`), 'utf8');
  const piece = libraries.get(name) ?? { id: LIBRARY + name, code: read() };
  libraries.set(name, piece);
  return piece;
}

function packageOf(dir: string): string {
  const holds = (name: string): boolean => existsSync(join(dir, name));
  return dir === '/' || holds('package.json') || holds('node_modules')
    ? dir
    : packageOf(dirname(dir));
}

function throwing(message: string, perchLocation: object): Converted {
  const error = `Object.assign(new SyntaxError(${JSON.stringify(message)}), ${JSON.stringify({ perchLocation })})`;
  return { code: `throw ${error};`, isModule: false, awaits: false, before: [] };
}

async function convertOrThrowLater(source: string, { path, format }: ProjectModule) {
  try {
    return await convert(source, format);
  } catch (error) {
    // That is no fault of the module's.
    if (error instanceof Refusal) throw error;
    const { errors: [first] = [], message } = error as Error & { errors?: Message[] };
    return throwing(first?.text ?? message, { file: path, line: first?.location?.line ?? 1 });
  }
}

/** The imports of one job. */
class Edges implements TargetModules {
  readonly target;
  readonly conditions;
  readonly wanted = new Map<string, Wanted>();
  readonly natives = new Set<string>();

  constructor(
    private readonly options: LinkOptions,
    private readonly root: string,
  ) {
    ({ target: this.target, conditions: this.conditions } = options);
  }

  provide(specifier: string): string | undefined {
    if (!this.options.isNative?.(specifier))
      return OWN_MODULES.get(specifier.replace(/^node:/, ''));
    this.natives.add(specifier);
    return PROVIDED + specifier;
  }

  /** Gives a function, since whether a package exists is known only once all are bundled. */
  add(
    file: string,
    { specifier, kind, path, line, column }: Import,
  ): (missing: Set<string>) => Edge {
    const known = this.provide(specifier) ?? path;
    if (known) return () => known;
    const dir = specifier.startsWith('.') ? dirname(file) : packageOf(dirname(file));
    const id = idOf({ specifier, kind, dir });
    this.wanted.set(id, { specifier, kind, dir });
    const importer = relative(this.root, file);
    const message = isBuiltin(specifier)
      ? lacksBuiltin(importer, specifier, this.target)
      : `Cannot find "${specifier}", which ${importer} imports.`;
    const location = line ? { file, line, column } : undefined;
    return (missing) => (missing.has(id) ? { message, location } : id);
  }
}

/** Keeps what it has made, so that a save costs one module's conversion. */
export class Linker {
  private readonly converted = new Map<string, { source: string; made: Promise<Converted> }>();
  private readonly bundles = new Map<string, Promise<Installed & { natives: string[] }>>();

  constructor(private readonly options: LinkOptions) {}

  /** Rejects if the installed packages cannot be bundled. */
  async link(run: Run): Promise<LinkedJob> {
    const { modules = [], root = '/', dir = root, env = [] } = run;
    const edges = new Edges(this.options, root);
    const imports = modules.map(({ path, imports: list = [] }) =>
      list.map((each) => [each.specifier, edges.add(path, each)] as const),
    );
    const paths = new Set(modules.map(({ path }) => path));
    const entry = (specifier: string) =>
      edges.add(join(dir, 'package.json'), {
        specifier,
        kind: 'import',
        path: isAbsolute(specifier) && paths.has(specifier) ? specifier : undefined,
      });
    const [required = [], setup = []] = [run.require, run.setup].map((names) => names?.map(entry));
    const [installed, project] = await Promise.all([
      edges.wanted.size > 0 ? this.bundle(edges, root) : undefined,
      addCounters(modules, run.coverage).then((counted) =>
        Promise.all(modules.map((module) => this.pieceOf(module, counted.get(module.path)))),
      ),
    ]);
    const missing = installed?.missing ?? new Set();
    const linked = project.map(
      ({ id, before = [], awaits = false }, index): [string, LinkedModule] => {
        const pairs = imports[index]?.map(
          ([specifier, edge]) => [specifier, edge(missing)] as const,
        );
        return [
          id,
          { edges: Object.fromEntries(pairs ?? []), before, awaits, url: this.options.urlOf(id) },
        ];
      },
    );
    const variables = env.map((each) => each.split(/=(.*)/s, 2) as [string, string]);
    return {
      shared: [...librariesFor(linked, project, installed), ...(installed ? [installed] : [])],
      project,
      natives: [...new Set([...edges.natives, ...(installed?.natives ?? [])])],
      sandboxRun: (scripts) => ({
        ...run,
        modules: Object.fromEntries(linked),
        required: required.map((edge) => edge(missing)),
        setup: setup.map((edge) => edge(missing)),
        env: { NODE_ENV: 'test', ...Object.fromEntries(variables) },
        span: spanOf(run.file, scripts),
      }),
    };
  }

  private bundle({ wanted }: Edges, root: string): Promise<Installed & { natives: string[] }> {
    const key = [...wanted.keys()].sort().join('\n');
    const targetModules = new Edges(this.options, root);
    const bundle =
      this.bundles.get(key) ??
      bundleInstalled(wanted, targetModules, root).then((made) => ({
        ...made,
        natives: [...targetModules.natives],
      }));
    this.bundles.delete(key);
    this.bundles.set(key, bundle);
    for (const old of [...this.bundles.keys()].slice(0, -MOST_BUNDLES)) this.bundles.delete(old);
    bundle.catch(() => this.bundles.delete(key));
    return bundle;
  }

  private async pieceOf(module: ProjectModule, counted?: Counted): Promise<Piece> {
    const { path: id, error } = module;
    if (error) {
      const { message, line, column } = error;
      return { id, module, ...throwing(message, { file: id, line, column }) };
    }
    const source = sourceOf({ ...module, code: counted?.code ?? module.code });
    const key = `${module.format ?? ''}:${id}`;
    let entry = this.converted.get(key);
    if (entry?.source !== source) {
      entry = { source, made: convertOrThrowLater(source, module) };
      this.converted.set(key, entry);
      entry.made.catch(() => this.converted.delete(key));
    }
    return { id, module, counted, ...(await entry.made) };
  }
}

function librariesFor(
  linked: [string, LinkedModule][],
  project: Piece[],
  installed?: Piece,
): Piece[] {
  const ids = new Set(linked.flatMap(([, { edges }]) => Object.values(edges)));
  const uses = (id: string): boolean => ids.has(id) || !!installed?.code.includes(`"${id}"`);
  const pieces = installed ? [...project, installed] : project;
  const names = Object.entries(API_LIBRARIES)
    .filter(
      ([, word]) => uses(`${PROVIDED}perch:test`) && pieces.some(({ code }) => word.test(code)),
    )
    .map(([name]) => name);
  if (uses(`${LIBRARY}assert`) || uses(`${PROVIDED}assert/strict`)) names.push('assert');
  return names.map(libraryPiece);
}

function spanOf(file: string, scripts: Script[]): SandboxRun['span'] {
  for (const { name, spans } of scripts) {
    const span = spans.find(({ piece }) => piece.id === file);
    if (span) return { script: name, first: span.first, last: span.last };
  }
  return { script: '', first: 0, last: 0 };
}
