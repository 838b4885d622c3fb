// All that a worker keeps from one file to the next, and how it is brought up to date.

import type { TestContext } from '@jest/test-result';
import type { Config } from '@jest/types';
import type { SerializableModuleMap } from 'jest-haste-map';
import { beginExperiment } from '../../explain/experiment';
import { FunctionRecord } from '../../functions/record';
import { projectVariables } from '../../inputs/variables';
import type { Experiment } from '../../protocol';
import { isInstalled } from '../../util/paths';
import type { Installation } from '../installation';
import type { Configure, RunFile } from '../messages';
import type { AdapterChannel } from './channel';
import { watchCustomResolver } from './custom-resolver';
import { Inputs } from './inputs';
import { Probes, watchResolver } from './probes';
import { ScriptCache } from './scripts';
import { Transforms } from './transforms';

export interface Project {
  context: TestContext;
  probes: Probes;
}

/** Out of sight of JSON, so that the keys of Jest's transform cache stay those of a plain run. */
function withRuntime(config: Config.ProjectConfig, runtime: string): Config.ProjectConfig {
  const copy = { ...config };
  if (Reflect.get(copy, 'verbose') === false) Reflect.set(copy, 'verbose', true);
  return Object.defineProperty(copy, 'runtime', { value: runtime, enumerable: false });
}

export class WorkerCaches {
  readonly globalConfig: Config.GlobalConfig;
  readonly isWatching: boolean;
  readonly transforms: Transforms;
  readonly scripts?: ScriptCache;
  readonly functions = new FunctionRecord();
  /** As the user wrote them. */
  readonly configs: Config.ProjectConfig[];
  private readonly root: string;
  private readonly hookedConfigs: Config.ProjectConfig[];
  private moduleMaps: SerializableModuleMap[] = [];
  private projects: (Project | undefined)[] = [];

  private constructor(
    readonly jest: Installation,
    readonly channel: AdapterChannel,
    readonly inputs: Inputs,
    { globalConfig, configs, root, watching }: Configure,
    entry: string,
  ) {
    this.root = root;
    this.globalConfig = globalConfig;
    this.isWatching = watching;
    this.configs = configs;
    this.hookedConfigs = configs.map((config) => withRuntime(config, entry));
    this.transforms = new Transforms(jest, inputs, (text) => {
      channel.queue({ type: 'log', text });
    });
    if (jest.isKnown) this.scripts = new ScriptCache((path) => isInstalled(root, path));
    this.functions.texts.watchVm();
  }

  /** Loads Jest while the adapter reads the config, and then what the config names. */
  static async open(
    jest: Installation,
    channel: AdapterChannel,
    entry: string,
  ): Promise<WorkerCaches> {
    // First, since graceful-fs copies the functions of node:fs as it loads.
    const inputs = new Inputs(channel);
    jest.load('jest-runner');
    jest.load('jest-runtime');
    jest.load('@jest/transform');
    const configuration = channel.receive('configure');
    inputs.configure(configuration);
    projectVariables();
    const caches = new WorkerCaches(jest, channel, inputs, configuration, entry);
    // The first file reports whatever fails here.
    await inputs.asTools(() => caches.warmUp()).catch(() => undefined);
    if (caches.isWatching) caches.functions.profiler.start();
    return caches;
  }

  /** Returns false if only a new process would see the changes. */
  catchUp({ changes, moduleMaps }: RunFile): boolean {
    const isStructural = moduleMaps !== undefined && this.moduleMaps.length > 0;
    if (this.inputs.outdatesTools(changes)) return false;
    if (!this.transforms.catchUp(changes, isStructural)) return false;
    if (moduleMaps) {
      this.jest.load('jest-resolve').default.clearDefaultResolverCache();
      this.moduleMaps = moduleMaps;
      this.projects = [];
    }
    return true;
  }

  /** What it returns ends the experiment, and tells whether nothing of its variant is left. */
  beginExperiment(experiment: Experiment): () => boolean {
    const paths = Object.keys(experiment.variant ?? {});
    const end = beginExperiment(experiment, this.root, this.channel.queue.bind(this.channel));
    this.transforms.catchUp(paths, false);
    return () => {
      end();
      return this.transforms.catchUp(paths, false) && !this.inputs.outdatesTools(paths);
    };
  }

  async project(index: number): Promise<Project> {
    const config = this.hookedConfigs[index];
    const serialized = this.moduleMaps[index];
    if (!config || !serialized) throw new Error(`There is no project ${String(index)}.`);
    const project = (this.projects[index] ??= this.openProject(config, serialized));
    if (config.resolver) {
      await watchCustomResolver(this.jest, config.resolver, project.probes.noteAttempt);
    }
    return project;
  }

  private openProject(config: Config.ProjectConfig, serialized: SerializableModuleMap): Project {
    const { jest, inputs } = this;
    const moduleMap = jest
      .load('jest-haste-map')
      .default.getStatic(config)
      .getModuleMapFromJSON(serialized);
    const resolver = jest.load('jest-runtime').default.createResolver(config, moduleMap);
    const probes = new Probes(config, serialized, inputs);
    watchResolver(resolver, probes, inputs);
    // A runner has no use for the list of all files, and Jest's own workers get none.
    return { context: { config, moduleMap, resolver } as TestContext, probes };
  }

  private async warmUp(): Promise<void> {
    for (const config of this.hookedConfigs) this.transforms.prepare(config);
    // With several projects, this worker may never meet most of them.
    const [config, ...others] = this.hookedConfigs;
    if (!config || others.length > 0) return;
    const transformer = await this.jest.load('@jest/transform').createScriptTransformer(config);
    await transformer.requireAndTranspileModule(config.testEnvironment);
  }
}
