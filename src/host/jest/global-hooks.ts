// `globalSetup` and `globalTeardown`, which run in the adapter so that they share its globals.

import { resolve } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Config } from '@jest/types';
import { scratchFilter, type Sink } from '../inputs/recorder';
import type { Tracer } from '../inputs/tracer';
import { checkExitCode, failureOf, Refusal, type Session } from '../kept/adapter';
import { commonRecorder } from '../kept/common';
import { HookOutputs } from './hook-outputs';
import type { Installation } from './installation';

type Kind = 'globalSetup' | 'globalTeardown';

/** What the rest of the adapter does around the hooks. */
export interface HookListener {
  afterSetup(wrote: string[]): Promise<void>;
  beforeTeardown(): Promise<void>;
}

export class GlobalHooks {
  readonly outputs: HookOutputs;
  /** Why the last teardown failed, by its modules. Other projects' runs leave that as it is. */
  private readonly failures = new Map<string, string>();
  /** Since the last setup ended. */
  private wrote: string[] = [];

  constructor(
    private readonly jest: Installation,
    private readonly globalConfig: Config.GlobalConfig,
    private readonly session: Session,
    private readonly tracer: Tracer,
    private readonly listener: HookListener,
  ) {
    this.outputs = new HookOutputs(scratchFilter(session.start.root, process.cwd()));
  }

  existIn(configs: Config.ProjectConfig[]): boolean {
    return (
      this.modules('globalSetup', configs).length + this.modules('globalTeardown', configs).length >
      0
    );
  }

  /** Loads the setup without calling it, so that its imports are known. */
  async load(configs: Config.ProjectConfig[]): Promise<void> {
    // A failure comes again when the setup runs, and listing the tests should not depend on it.
    await this.each('globalSetup', configs, undefined, () => undefined).catch(() => undefined);
  }

  async setUp(configs: Config.ProjectConfig[]): Promise<void> {
    await this.session.announce({ type: 'setup', state: 'starting' });
    try {
      await this.call('globalSetup', configs);
      this.outputs.findModules();
      await this.listener.afterSetup(this.wrote.splice(0));
    } catch (error) {
      await this.announceDown();
      throw error;
    }
    await this.session.announce({ type: 'setup', state: 'up' });
  }

  /** A failure goes to perch, and is kept for `check`. */
  async tearDown(configs: Config.ProjectConfig[]): Promise<void> {
    const modules = this.modules('globalTeardown', configs);
    await this.listener.beforeTeardown();
    await this.session.announce({ type: 'setup', state: 'stopping' });
    // A setup may have set the exit code where there is no teardown.
    const keys = modules.length > 0 ? modules : [''];
    try {
      await this.call('globalTeardown', configs);
      // A rejection that it left unhandled ends the process on this turn.
      await setImmediate();
      checkExitCode();
      for (const key of keys) this.failures.delete(key);
    } catch (error) {
      const { message, stack = message } = failureOf(error);
      for (const key of keys) this.failures.set(key, stack);
      const text = `The global teardown failed: ${stack}`;
      if (this.session.start.watching)
        await this.session.announce({ type: 'notice', warning: true, text });
    }
    await this.announceDown();
  }

  /** Throws if a teardown failed when it last ran. */
  check(): void {
    const [failure] = this.failures.values();
    if (failure !== undefined) throw new Refusal(failure);
  }

  private announceDown(): Promise<void> {
    const [error] = this.failures.values();
    return this.session.announce({ type: 'setup', state: 'down', error });
  }

  private modules(kind: Kind, configs: Config.ProjectConfig[]): string[] {
    return [...new Set([...configs, this.globalConfig].flatMap((config) => config[kind] ?? []))];
  }

  private async call(kind: Kind, configs: Config.ProjectConfig[]): Promise<void> {
    const wrote = new Set<string>();
    const observe = this.outputs.observer(kind === 'globalSetup', wrote);
    try {
      await this.each(kind, configs, observe, async (hook, config) => {
        if (typeof hook !== 'function') throw new TypeError('It does not export a function.');
        await Reflect.apply(hook, undefined, [this.globalConfig, config]);
      });
    } finally {
      this.wrote = [...this.wrote, ...wrote];
    }
  }

  private async each(
    kind: Kind,
    configs: Config.ProjectConfig[],
    observe: Sink | undefined,
    use: (hook: unknown, config: Config.ProjectConfig) => Promise<void> | undefined,
  ): Promise<void> {
    for (const path of this.modules(kind, configs)) {
      const config = configs.find((each) => each[kind] === path) ?? configs[0];
      if (!config) continue;
      const recorder = commonRecorder(this.session, [resolve(config.cacheDirectory)], observe);
      try {
        const transformer = await this.jest.load('@jest/transform').createScriptTransformer(config);
        // A transformer may be an addon, which is none of the hook's doing.
        const transform = transformer.transformSource.bind(transformer);
        transformer.transformSource = (...source) =>
          this.tracer.within(null, () => transform(...source));
        await this.tracer.within(recorder, () =>
          transformer.requireAndTranspileModule(path, (hook) => use(hook, config)),
        );
      } catch (cause) {
        const { message, stack } = failureOf(cause);
        throw Object.assign(new Error(`${kind} ${path} failed: ${message}`), stack && { stack });
      } finally {
        recorder.sendInstalled();
      }
    }
  }
}
