// The parts of a test process that are set up once, before it knows its job.

import { syncBuiltinESMExports } from 'node:module';
import { hideSourceFromAssert } from '../errors/assert-message';
import { FunctionRecord } from '../functions/record';
import { Tracer } from '../inputs/tracer';
import { hookCommonJs } from '../loader/commonjs';
import { EsmHooks } from '../loader/esm';
import { hookEsm } from '../loader/esm-install';
import { type Loading, Modules } from '../loader/modules';
import { mapStacks } from '../loader/stacks';
import { PreparedPackages } from '../packages/prepared';
import { Channel, Socket } from '../transport/channel';
import { captureOutput, type writePlacer } from '../util/output';
import { wrap } from '../util/wrap';
import { NodeClock } from './clock';

export interface TestProcess {
  channel: Channel;
  clock: NodeClock;
  modules: Modules;
  tracer: Tracer;
  functions: FunctionRecord;
  packages?: PreparedPackages;
  /** Whether a preload may have started one, as `module.register` does. */
  hasThreads: boolean;
  placeWrite?: ReturnType<typeof writePlacer>;
}

/** Reads a variable that perch set for this process alone. Tests and their children never see it. */
export function takeVariable(name: string): string | undefined {
  const value = process.env[name];
  Reflect.deleteProperty(process.env, name);
  return value;
}

/** perch stands in for a loader in this process alone. Children and threads get the real one. */
function bequeathLoaders(): void {
  const options = takeVariable('PERCH_NODE_OPTIONS');
  if (options !== undefined) process.env.NODE_OPTIONS = options;
  const flags = takeVariable('PERCH_EXEC_ARGV')?.split('\n');
  if (!flags) return;
  process.execArgv.push(...flags);
  const inThreads = process.execArgv.filter((flag) => !/^--(max|expose|harmony|stack)/.test(flag));
  wrap(process.getBuiltinModule('node:worker_threads'), 'Worker', {
    construct: (target, [file, given]: [unknown, object?], kind): object =>
      Reflect.construct(target, [file, { execArgv: inThreads, ...given }], kind) as object,
  });
  syncBuiltinESMExports();
}

export function createTestProcess(fd: number): TestProcess {
  const { moduleLoadList = [] } = process as { moduleLoadList?: string[] };
  const hasThreads = moduleLoadList.includes('NativeModule internal/worker');
  const channel = new Channel(new Socket(fd));
  const modules = new Modules(channel, (takeVariable('PERCH_LOADING') ?? 'perch') as Loading);
  const isEmitted = modules.isEmitted.bind(modules);
  const folder = takeVariable('PERCH_PACKAGES');
  const packages = folder
    ? new PreparedPackages(folder, __filename.slice(__dirname.length))
    : undefined;
  const tracer = new Tracer();
  hideSourceFromAssert(isEmitted);
  hookCommonJs(modules);
  hookEsm(new EsmHooks(modules, tracer.prepare.bind(tracer)));
  // Other source maps are the business of whoever made them.
  if (modules.loading !== 'loader' && !process.sourceMapsEnabled) mapStacks(channel, modules);
  captureOutput((text) => {
    channel.send({ type: 'output', text, ...testProcess.placeWrite?.() });
  });
  // perch puts its flag first, so one that the user asked for stays.
  if (process.execArgv[0] === '--expose-internals') process.execArgv.shift();
  bequeathLoaders();
  const testProcess: TestProcess = {
    channel,
    clock: new NodeClock(),
    modules,
    tracer,
    functions: new FunctionRecord(),
    packages,
    hasThreads,
  };
  return testProcess;
}
