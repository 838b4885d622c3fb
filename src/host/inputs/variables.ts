// Which environment variables a run depends on, for --cached.

import { basename } from 'node:path';
import { callersOf } from '../util/call-sites';
import { isOwnFile } from '../util/paths';

/** Stands for all of them, once the environment has been listed. */
const EVERY_VARIABLE = '*';

/** Vite runs a config from a bundle that it puts among the installed packages. */
const BUNDLED_CONFIG = '.timestamp-';

type Trap = (...parameters: never[]) => unknown;

interface Owner {
  env: NodeJS.ProcessEnv;
}

function isCalledByProject(trap: Trap): boolean {
  // The nearest frame may be a built-in function, such as Object.keys.
  const script = callersOf(trap, 2)
    .map((site) => site.getFileName())
    .find(Boolean);
  if (!script || script.startsWith('node:') || isOwnFile(script)) return false;
  return !script.includes('/node_modules/') || basename(script).includes(BUNDLED_CONFIG);
}

/** Notes what is read from `owner.env`, from now on. */
export class Variables {
  private readonly read = new Set<string>();
  private readonly real: NodeJS.ProcessEnv;
  private readonly watched: NodeJS.ProcessEnv;

  constructor(
    private readonly owner: Owner,
    counts: (trap: Trap) => boolean = () => true,
  ) {
    const noting = <T>(ask: (env: object, name: string | symbol) => T) => {
      const trap = (env: object, name: string | symbol): T => {
        if (typeof name === 'string' && !this.read.has(name) && counts(trap)) this.read.add(name);
        return ask(env, name);
      };
      return trap;
    };
    const ownKeys = (env: object): (string | symbol)[] => {
      if (counts(ownKeys)) this.read.add(EVERY_VARIABLE);
      return Reflect.ownKeys(env);
    };
    this.real = owner.env;
    this.watched = owner.env = new Proxy<NodeJS.ProcessEnv>(this.real, {
      get: noting((env, name): unknown => Reflect.get(env, name)),
      has: noting(Reflect.has),
      getOwnPropertyDescriptor: noting(Reflect.getOwnPropertyDescriptor),
      ownKeys,
      // With the proxy as its receiver, an assignment would be a definition, which Node refuses.
      set: (env, name, value) => Reflect.set(env, name, value),
    });
  }

  get names(): string[] {
    return this.read.has(EVERY_VARIABLE) ? [EVERY_VARIABLE] : [...this.read];
  }

  /** The names if they are wanted. If not, it stops, and from then on any may have been read. */
  namesIf(isWanted: boolean | undefined): string[] | undefined {
    if (isWanted) return this.names;
    this.read.add(EVERY_VARIABLE);
    if (this.owner.env === this.watched) this.owner.env = this.real;
    return undefined;
  }
}

let ofProject: Variables | undefined;

/**
 * For a runner's own process, where the project's configs and global setup run. Only their reads
 * count, since the runner copies the whole environment for each worker. The first call starts it.
 */
export function projectVariables(): Variables {
  return (ofProject ??= new Variables(process, isCalledByProject));
}
