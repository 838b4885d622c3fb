// The module system of a sandbox. Scripts define modules as functions, and the run links them.

import { type Edge, INSTALLED, LIBRARY, PROVIDED, type SandboxRun } from '../messages';
import { libraryProcess, requireForLibrary } from './node-shims';

/** Takes the names of PARAMETERS in script.ts, and gives the module's body. */
export type Factory = (...scope: unknown[]) => (this: unknown) => unknown;

interface Instance {
  exports: unknown;
  /** Of a module with a top-level await. */
  evaluation?: unknown;
}

/** workerd has one under nodejs_compat. */
const sandboxProcess = Reflect.get(globalThis, 'process') as object | undefined;
const factories = new Map<string, Factory>();

export function define(id: string, factory: Factory): void {
  factories.set(id, factory);
}

function follow(edge: Edge): string {
  if (typeof edge === 'string') return edge;
  throw Object.assign(new Error(edge.message), { perchLocation: edge.location });
}

function asNamespace(exports: unknown): unknown {
  const members = Object(exports) as { __esModule?: boolean };
  return members.__esModule ? exports : { ...members, default: exports };
}

export class Registry {
  readonly provided = new Map<string, () => unknown>();
  private readonly instances = new Map<string, Instance>();
  private readonly loads = new Map<string, Promise<unknown>>();

  constructor(private readonly sandboxRun: SandboxRun) {}

  require(edge: Edge): unknown {
    const id = follow(edge);
    if (id.startsWith(PROVIDED)) return this.provided.get(id.slice(PROVIDED.length))?.();
    if (id.startsWith(INSTALLED) && id !== INSTALLED) {
      return (this.require(INSTALLED) as Record<string, () => unknown>)[id]?.();
    }
    return (this.instances.get(id) ?? this.evaluate(id)).exports;
  }

  /** As `require`, but waits for each top-level await on the way. */
  async import(edge: Edge, importers: string[] = []): Promise<{ exports: unknown }> {
    const id = follow(edge);
    if (!this.loads.has(id)) this.loads.set(id, this.load(id, [...importers, id]));
    await this.loads.get(id);
    return { exports: this.require(id) };
  }

  private async load(id: string, chain: string[]): Promise<void> {
    if (this.awaitsBeneath(id, new Set())) {
      for (const specifier of this.sandboxRun.modules[id]?.before ?? []) {
        const edge = this.edgeOf(id, specifier);
        if (!chain.includes(follow(edge))) await this.import(edge, chain);
      }
    }
    this.require(id);
    await this.instances.get(id)?.evaluation;
  }

  /** Without an await, `require` alone gives the order of ES modules, in cycles too. */
  private awaitsBeneath(id: Edge, seen: Set<Edge>): boolean {
    const module =
      typeof id === 'string' && !seen.has(id) ? this.sandboxRun.modules[id] : undefined;
    seen.add(id);
    if (!module) return false;
    return (
      module.awaits || module.before.some((s) => this.awaitsBeneath(module.edges[s] ?? '', seen))
    );
  }

  private edgeOf(from: string, specifier: string): Edge {
    const edges = this.sandboxRun.modules[from]?.edges ?? {};
    return (
      (Object.hasOwn(edges, specifier) ? edges[specifier] : undefined) ?? {
        message:
          `${from} imports "${specifier}" by a computed name, which only the target node can follow.\n` +
          'Write the name out in the import.',
      }
    );
  }

  private scopeOf(id: string): unknown[] {
    const { env, modules } = this.sandboxRun;
    if (id.startsWith(LIBRARY)) return [requireForLibrary, libraryProcess];
    if (id === INSTALLED) return [this.require.bind(this)];
    return [
      (specifier: string) => this.require(this.edgeOf(id, specifier)),
      Object.create(sandboxProcess ?? Object.prototype, { env: { value: env } }),
      id,
      id.slice(0, id.lastIndexOf('/')),
      async (specifier: unknown) => {
        await Promise.resolve();
        return asNamespace((await this.import(this.edgeOf(id, String(specifier)))).exports);
      },
      { url: modules[id]?.url, env },
    ];
  }

  private evaluate(id: string): Instance {
    const factory = factories.get(id);
    if (!factory) throw new Error(`The code of ${id} did not arrive, or does not parse here.`);
    const instance: Instance = { exports: {} };
    this.instances.set(id, instance);
    try {
      const body = factory(instance, instance.exports, ...this.scopeOf(id));
      instance.evaluation = body.call(instance.exports);
    } catch (error) {
      this.instances.delete(id);
      throw error;
    }
    return instance;
  }
}
