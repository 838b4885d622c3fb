// Watches Jest's transformer, through which every module passes, and keeps its memory honest.

import type { ScriptTransformer, TransformResult } from '@jest/transform';
import type { Config } from '@jest/types';
import { keyOf } from '../../inputs/stamps';
import type { Input } from '../../protocol';
import { isWithin } from '../../util/paths';
import type { Installation } from '../installation';
import type { Claim, Inputs } from './inputs';
import type { Probes } from './probes';
import { TypedTsJest } from './ts-jest';

/** Jest's results in memory, by a key that starts with the path and the time of modification. */
type Memory = Map<string, TransformResult>;

export interface TransformWatch {
  config: Config.ProjectConfig;
  probes: Probes;
  /** Called before a transform, which may be slow. What it returns is called afterwards. */
  pause(): () => void;
}

export class Transforms {
  private readonly memories = new Set<Memory>();
  /** For each module, where its transformer looked, as for a config. */
  private readonly probesOf = new Map<string, Input[]>();
  private readonly tsJest: TypedTsJest;
  private isMemoryHidden = false;

  constructor(
    private readonly jest: Installation,
    private readonly inputs: Inputs,
    private readonly log: (text: string) => void,
  ) {
    this.tsJest = new TypedTsJest(inputs, log);
  }

  /** To be called before a project's transformers are created. */
  prepare(config: Config.ProjectConfig): void {
    if (this.jest.isKnown) for (const [, path] of config.transform) this.tsJest.attach(path);
  }

  /** Returns false if only a new process would see the changes. */
  catchUp(changes: string[], isStructural: boolean): boolean {
    if (changes.length === 0) return true;
    if (this.isMemoryHidden || !this.tsJest.catchUp(changes, isStructural)) return false;
    for (const memory of this.memories) {
      // A type error may come of any module's change.
      if (this.tsJest.isInUse()) memory.clear();
      for (const key of memory.keys()) {
        const isChanged = (path: string) => key.startsWith(`${path}_`) || isWithin(path, key);
        if (changes.some(isChanged)) memory.delete(key);
      }
    }
    return true;
  }

  watch(transformer: ScriptTransformer, watch: TransformWatch): void {
    this.findMemory(transformer);
    const transform = transformer.transform.bind(transformer);
    const transformAsync = transformer.transformAsync.bind(transformer);
    const transformJson = transformer.transformJson.bind(transformer);
    transformer.transform = (path, options, source) =>
      this.observe(path, watch, () => {
        const result = transform(path, options, source);
        return this.forgetIfOld(result, source) ? transform(path, options, source) : result;
      });
    transformer.transformJson = (path, options, source) =>
      this.observe(path, watch, () => transformJson(path, options, source));
    transformer.transformAsync = async (path, options, source) => {
      const finish = this.start(path, watch);
      const attempt = () =>
        this.inputs.alongside(this.claimFor(path), () => transformAsync(path, options, source));
      try {
        const result = await attempt();
        return this.forgetIfOld(result, source) ? await attempt() : result;
      } finally {
        finish();
      }
    };
  }

  private findMemory(transformer: ScriptTransformer): void {
    const cache = Reflect.get(transformer, '_cache') as { transformedFiles?: unknown } | undefined;
    if (this.jest.isKnown && cache?.transformedFiles instanceof Map) {
      this.memories.add(cache.transformedFiles as Memory);
    } else if (!this.isMemoryHidden) {
      this.isMemoryHidden = true;
      this.log("Jest's transform cache is out of reach, so each change starts a new worker.");
    }
  }

  /** Jest trusts a time stamp, which an edit can leave as it was. */
  private forgetIfOld(result: TransformResult, source?: string): boolean {
    if (source === undefined || result.originalCode === source.replace(/^#!.*/, '')) return false;
    for (const memory of this.memories) {
      for (const [key, kept] of memory) if (kept === result) memory.delete(key);
    }
    return true;
  }

  private observe<T>(path: string, watch: TransformWatch, work: () => T): T {
    const finish = this.start(path, watch);
    const leave = this.inputs.enterTools(this.claimFor(path));
    try {
      return work();
    } finally {
      leave();
      finish();
    }
  }

  private start(path: string, { config, probes, pause }: TransformWatch): () => void {
    const resume = pause();
    if (this.inputs.isScratch(path)) return resume;
    this.inputs.addSource(path);
    probes.noteModule(path);
    return () => {
      this.inputs.add(this.probesOf.get(path) ?? []);
      this.inputs.add(this.tsJest.inputsOf(path, config));
      resume();
      this.inputs.flush();
    };
  }

  private claimFor(module: string): Claim {
    return (input) => {
      if (input.path === module || this.tsJest.claim(input)) return true;
      if (input.aspect === 'content' && input.stamp !== 'absent') return false;
      if (!this.inputs.isScratch(module)) {
        const known = this.probesOf.get(module) ?? [];
        if (!known.some((other) => keyOf(other) === keyOf(input))) known.push(input);
        this.probesOf.set(module, known);
      }
      return 'remembered';
    };
  }
}
