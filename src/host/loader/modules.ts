// The project's modules as perch compiled and resolved them. What it has not sent is asked for.

import { Coverage } from '../coverage/hook';
import type { ErrorContext } from '../errors/describe';
import type { Import, ImportKind, ProjectModule, Run, SourceLocation } from '../protocol';
import type { Channel } from '../transport/channel';
import { isInstalled, isOwnFile, toPath } from '../util/paths';
import { Provided } from './provided';

export type Emit = Required<Pick<ProjectModule, 'code' | 'format'>>;

/** Extensions that Node cannot load, or not in full, without perch. */
export const COMPILED_EXTENSIONS = ['.ts', '.tsx', '.jsx', '.cts', '.mts'];

/** Who resolves and compiles: Loading in config/runner_settings.h. */
export type Loading = 'perch' | 'node' | 'loader';

const needsCompiler = (path: string): boolean =>
  COMPILED_EXTENSIONS.some((end) => path.endsWith(end));

/** From Node 22.18, and earlier with a flag. */
const nodeStripsTypes = Boolean((process.features as { typescript?: unknown }).typescript);

export class Modules implements ErrorContext {
  readonly provided = new Provided();
  readonly coverage = new Coverage();
  private readonly known = new Map<string, ProjectModule>();
  /**
   * The files that perch knows this run to use. It also sends those that only an earlier run found,
   * and stops watching them unless it hears of them again.
   */
  private readonly accounted = new Set<string>();
  /** What the run has written. perch resolved and compiled what was there before. */
  private readonly written = new Set<string>();
  /** A child may have written anything. perch knows what. */
  private hasUnknownWrites = false;
  private readonly locations = new WeakMap<object, SourceLocation>();
  private job?: { run: Run; isScratch: (path: string) => boolean };

  /** Hears of each of the project's files that a loader compiles. */
  onForeign?: (path: string) => void;

  constructor(
    private readonly channel: Channel,
    public loading: Loading,
  ) {}

  /** Whether perch compiles this file, and resolves its imports. */
  serves(path: string): boolean {
    if (this.loading !== 'node') return this.loading === 'perch';
    return needsCompiler(path) && (!nodeStripsTypes || path.endsWith('x'));
  }

  /** `isScratch` tells the files that are not worth watching, such as temporary ones. */
  start(run: Run, isScratch: (path: string) => boolean): void {
    this.job = { run, isScratch };
    if (!run.shared) {
      this.known.clear();
      this.accounted.clear();
      this.written.clear();
    }
    if (run.trace) Error.stackTraceLimit = Infinity;
    for (const path of [run.file, ...(run.require ?? []), ...(run.setup ?? [])])
      this.accounted.add(path);
    this.coverage.start(run, this.channel);
    this.add(run.modules);
  }

  get showsAllFrames(): boolean {
    return this.job?.run.trace ?? false;
  }

  isEmitted(path: string): boolean {
    return this.isServed(path) && this.known.get(path)?.code !== undefined;
  }

  /** The module at a path, if it is the project's. perch hears of one that it did not foresee. */
  get(path: string): ProjectModule | undefined {
    if (!this.accounted.has(path) && this.job && this.isProjectFile(path)) {
      this.accounted.add(path);
      const real = this.ask(this.job.run.file, path, 'import');
      if (!this.known.has(path)) this.known.set(path, { ...this.known.get(real ?? path), path });
    }
    return this.known.get(path);
  }

  /** What to run in place of a file, if anything. Throws if it does not compile. */
  emitOf(path: string): Emit | undefined {
    const module = this.get(path);
    if (module && this.loading === 'loader') this.onForeign?.(path);
    if (!this.isServed(path)) return undefined;
    const { code, format = 'module', map, error } = module ?? {};
    if (error) {
      const thrown = new SyntaxError(error.message);
      this.locations.set(thrown, {
        file: error.file ?? path,
        line: error.line,
        column: error.column,
      });
      throw thrown;
    }
    if (code === undefined) return undefined;
    if (map === undefined) return { code, format };
    const url = `data:application/json;base64,${Buffer.from(map).toString('base64')}`;
    return { code: `${code}\n//# sourceMappingURL=${url}`, format };
  }

  /** The file that an import leads to, unless it is left to Node. */
  resolve(from: string, specifier: string, kind: ImportKind): string | undefined {
    // perch's own code and the facades name a module by its path.
    if (this.known.has(specifier) && (from === specifier || isOwnFile(from)))
      return this.loading === 'loader' ? undefined : specifier;
    if (this.provided.at(specifier)) return specifier;
    const importer = this.known.get(from);
    const isProject = importer !== undefined || this.isProjectFile(from);
    const provided = this.provided.resolve(specifier, isProject);
    if (provided !== undefined || !isProject) return provided;
    const listed = importer?.imports?.find(
      (each) => each.specifier === specifier && each.kind === kind,
    );
    // An answer is not kept, since the test may go on to create or rewrite the file.
    const path = listed && this.stillHolds(listed) ? listed.path : this.ask(from, specifier, kind);
    // Where it is not perch's to say, it has still heard what to watch.
    if (path) this.accounted.add(path);
    return this.serves(from) ? path : undefined;
  }

  noteWrite(path: string): void {
    this.written.add(path);
  }

  noteUnknownWrites(): void {
    this.hasUnknownWrites = true;
  }

  /** Notes that an error came of resolving an import. */
  blame(error: unknown, from: string, specifier: string): void {
    const location = this.locationOfImport(from, specifier);
    if (location && typeof error === 'object' && error) this.locations.set(error, location);
  }

  locationOf(error: { message: string; stack?: unknown }): SourceLocation | undefined {
    return (
      this.locations.get(error) ?? this.locationOfLinkError(error.message, String(error.stack))
    );
  }

  /** V8 names the specifier in the message, and Node puts the importer above the stack. */
  private locationOfLinkError(message: string, stack: string): SourceLocation | undefined {
    const specifier = message.split("The requested module '")[1]?.split("' ")[0];
    if (specifier === undefined) return undefined;
    const named = /^(file:.*):\d+\n/.exec(stack)?.[1];
    if (named) return this.locationOfImport(toPath(named), specifier);
    const locations = [...this.known.keys()].flatMap(
      (path) => this.locationOfImport(path, specifier) ?? [],
    );
    return locations.length === 1 ? locations[0] : undefined;
  }

  private locationOfImport(file: string, specifier: string): SourceLocation | undefined {
    const isIt = (each: Import): boolean => each.specifier === specifier;
    const { line, column } = this.known.get(file)?.imports?.find(isIt) ?? {};
    return line ? { file, line, column } : undefined;
  }

  /** A file that was missing may since have been made, by the test or by a child of it. */
  private stillHolds({ path, specifier }: Import): boolean {
    if (this.hasUnknownWrites) return false;
    if (path) return !this.written.has(path);
    return this.written.size === 0 && !/^[./]/.test(specifier);
  }

  /** Coverage is counted in perch's text of a file, which a loader may then compile. */
  private isServed(path: string): boolean {
    if (this.serves(path)) return true;
    return (
      this.job?.run.coverage !== undefined && !needsCompiler(path) && !this.known.get(path)?.error
    );
  }

  private isProjectFile(path: string): boolean {
    if (!this.job || !path.startsWith('/') || isOwnFile(path)) return false;
    if (isInstalled(this.job.run.root ?? '/', path)) return false;
    return !this.job.isScratch(path) || needsCompiler(path);
  }

  private ask(from: string, specifier: string, kind: ImportKind): string | undefined {
    this.channel.send({ type: 'import', from, specifier, kind });
    const { path, modules } = this.channel.receive('imported');
    this.coverage.instrument(modules);
    this.add(modules);
    return path;
  }

  private add(modules: ProjectModule[] = []): void {
    for (const module of modules) this.known.set(module.path, module);
  }
}
