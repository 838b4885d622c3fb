// The part of the agent that needs Node: what the tests do with the disk, and the debugger.

import Module, { syncBuiltinESMExports } from 'node:module';
import { dirname, resolve } from 'node:path';
import { unrecorded } from '../../inputs/fs-calls';
import { Recorder, scratchFilter } from '../../inputs/recorder';
import { Tracer } from '../../inputs/tracer';
import { Variables } from '../../inputs/variables';
import type { JobMessage } from '../../protocol';
import { breakAtStartOf, waitForDebugger } from '../../util/debugger';
import { isPathSpecifier, isWithin } from '../../util/paths';
import { candidatesFor } from '../candidates';
import type { Assignment } from '../messages';
import { type Mocker, traceManualMocks } from './manual-mocks';

export { holdingWritesTo } from '../../snapshots/held-writes';

type Resolve = (request: string, parent?: { filename?: string }, ...rest: unknown[]) => string;

const tracer = new Tracer();
tracer.prepareAll();
traceRequire();

/** One for the worker, since files that share it also share what their modules have read. */
let variables: Variables | undefined;
let reportVariables: (() => void) | undefined;

function watchVariables(ofConfig: string[], send: (message: JobMessage) => void): () => void {
  const watched = (variables ??= new Variables(process));
  syncBuiltinESMExports();
  return () => {
    send({ type: 'variables', names: [...ofConfig, ...watched.names] });
  };
}

/** `require` goes past Vite, and the tracer leaves Node's loader alone. */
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
  if (found?.startsWith('/')) recorder?.read(found, 'content');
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
  tracer.recorder = new Recorder(send, (path) => isScratch(path) || isNoise(path));
  if (mocker) traceManualMocks(mocker, tracer);
  reportVariables = assignment.variables && watchVariables(assignment.variables, send);
  if (!assignment.inspect) return;
  waitForDebugger((url) => {
    send({ type: 'inspector', url });
  });
  breakAtStartOf(file);
}

export function finishRecording(): void {
  unrecorded(() => tracer.recorder?.finish());
  reportVariables?.();
}
