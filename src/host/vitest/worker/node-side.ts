// The part of the agent that needs Node: what the tests do with the disk, and the debugger.

import Module, { syncBuiltinESMExports } from 'node:module';
import { dirname, resolve } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { beginExperiment } from '../../explain/experiment';
import { FunctionRecord } from '../../functions/record';
import { unrecorded } from '../../inputs/fs-calls';
import { Recorder, scratchFilter } from '../../inputs/recorder';
import { Tracer } from '../../inputs/tracer';
import { Variables } from '../../inputs/variables';
import type { JobMessage } from '../../protocol';
import { breakAtStartOf, waitForDebugger } from '../../util/debugger';
import { yieldProcessor } from '../../util/os';
import { isPathSpecifier, isWithin } from '../../util/paths';
import { candidatesFor } from '../candidates';
import type { Assignment } from '../messages';
import { WorkerForking } from './forking';
import { type Mocker, traceManualMocks } from './manual-mocks';

export { hasJoined } from '../../inputs/kernel';
export { holdingWritesTo } from '../../snapshots/held-writes';

type Resolve = (request: string, parent?: { filename?: string }, ...rest: unknown[]) => string;

// The adapter's flag, for prepared packages.
if (process.execArgv.at(-1) === '--expose-internals') process.execArgv.pop();
export const forking = new WorkerForking();

const tracer = new Tracer();
tracer.prepareAll();
traceRequire();

export const functions = new FunctionRecord();

/** For a worker that has time before its file comes. */
export function prepare(): void {
  functions.profiler.start();
}

/** Whether a file has run in this worker. */
export function isUsed(): boolean {
  return tracer.recorder !== undefined;
}

/** These are the worker's, since files that share it also share what their modules have read. */
let variables: Variables | undefined;
const installed = new Set<string>();
let hasStartedProcess = false;
let reportVariables: (() => void) | undefined;

function watchVariables(ofConfig: string[], send: (message: JobMessage) => void): () => void {
  const watched = (variables ??= new Variables(process));
  syncBuiltinESMExports();
  return () => {
    send({ type: 'variables', names: [...ofConfig, ...watched.names] });
  };
}

/** `require` goes past Vite, and Node looks for its files in native code. */
function traceRequire(): void {
  const resolveFilename = Reflect.get(Module, '_resolveFilename') as Resolve;
  const traced: Resolve = (request, parent, ...rest) => {
    let found: string | undefined;
    try {
      return (found = resolveFilename.call(Module, request, parent, ...rest));
    } finally {
      unrecorded(() => {
        noteRequire(request, parent?.filename, found);
      });
    }
  };
  Reflect.set(Module, '_resolveFilename', traced);
}

function noteRequire(request: string, from: string | undefined, found: string | undefined): void {
  const { recorder } = tracer;
  // It may have been loaded before this file's run began.
  if (found?.startsWith('/') && !recorder?.noteInstalled(found)) recorder?.read(found, 'content');
  if (!from || !isPathSpecifier(request) || found?.includes('/node_modules/')) return;
  for (const path of candidatesFor(resolve(dirname(from), request), ['.js', '.json'])) {
    if (path === found) break;
    recorder?.read(path, 'exists');
  }
}

export function begin(
  assignment: Assignment,
  mocker: Mocker | undefined,
  send: (message: JobMessage) => void,
): void {
  const { root, file, scratch } = assignment;
  const isScratch = scratchFilter(root, file);
  // Vitest 3 looks for the source of every frame, and takes Node's own for relative paths.
  const isNoise = (path: string): boolean =>
    path.includes('/node:') || [__dirname, scratch].some((folder) => isWithin(folder, path));
  tracer.recorder = new Recorder(send, (path) => isScratch(path) || isNoise(path), {
    root,
    trace: assignment.trace,
    ownsProcess: isMainThread,
    installed,
    onProcess: () => (hasStartedProcess = true),
  });
  // A module that it shares with an earlier file may hold a process that is traced for that file.
  if (hasStartedProcess) tracer.recorder.effect('pool');
  if (mocker) traceManualMocks(mocker, tracer);
  reportVariables = assignment.variables && watchVariables(assignment.variables, send);
  if (assignment.functions) {
    functions.texts.watchVm();
    functions.begin(file);
  } else functions.profiler.stop();
  if (assignment.experiment) beginExperiment(assignment.experiment, root, send);
  if (assignment.background && isMainThread) yieldProcessor();
  if (!assignment.inspect) return;
  waitForDebugger((url) => {
    send({ type: 'inspector', url });
  });
  breakAtStartOf(file);
}

export function finishRecording(): void {
  for (const path of forking.packages?.used ?? []) tracer.recorder?.noteInstalled(path);
  unrecorded(() => tracer.recorder?.finish());
  reportVariables?.();
}
