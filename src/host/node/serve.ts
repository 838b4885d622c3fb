// The life of a process that runs one file: boot, warm up if there is time, wait, run and exit.

import { unrecorded } from '../inputs/fs-calls';
import { starter } from '../loader/starter';
import type { Run } from '../protocol';
import { waitForDebugger } from '../util/debugger';
import { yieldProcessor } from '../util/os';
import { withRealFs } from '../util/real-fs';
import { prepareToPostponeCollection } from './idle-collection';
import { createTestProcess, takeVariable, type TestProcess } from './test-process';
import { type Rehearsal, warmUp } from './warm-up';

const exit = process.exit.bind(process);

export interface Service {
  rehearsal: Rehearsal;
  /** Runs the job, and in the end calls `endProcess`. */
  execute(run: Run): void;
}

function awaitRun({ channel, functions }: TestProcess): Run {
  channel.send({ type: 'ready' });
  const run = channel.receive('run');
  channel.job = run.job;
  if (run.worker !== undefined) process.env.PERCH_WORKER_ID = String(run.worker);
  if (run.functions) functions.begin(run.file);
  else functions.profiler.stop();
  if (run.background) yieldProcessor();
  if (run.inspect) {
    waitForDebugger((url) => {
      channel.send({ type: 'inspector', url });
    });
  }
  return run;
}

async function serveWarm(testProcess: TestProcess, service: Service): Promise<void> {
  const postponeCollection = prepareToPostponeCollection();
  const { profiler } = testProcess.functions;
  profiler.start();
  await warmUp(testProcess, service.rehearsal);
  profiler.take();
  const run = awaitRun(testProcess);
  postponeCollection(() => {
    service.execute(run);
  });
}

export function serveOneJob(createService: (testProcess: TestProcess) => Service): void {
  const fd = takeVariable('PERCH_FD');
  if (fd === undefined) throw new Error('PERCH_FD is not set. This program is started by perch.');
  const testProcess = createTestProcess(Number(fd));
  const service = createService(testProcess);
  if (takeVariable('PERCH_WARM') === '1') void serveWarm(testProcess, service);
  else service.execute(awaitRun(testProcess));
}

export function listenForCancel({ channel, clock }: TestProcess, cancel: () => void): void {
  // perch signals after it has written `cancel`. A test may use the signal too, so it proves nothing.
  process.on('SIGUSR2', () => {
    channel.poll();
  });
  channel.onCancel = () => {
    clock.defer(cancel);
  };
}

/** Runs the exit handlers before `done`, so that what they print, remove or throw counts. */
export function endProcess(
  job: { finish(): void } | undefined,
  failed: (error: unknown) => void,
): never {
  try {
    process.emit('exit', Number(process.exitCode ?? 0));
  } catch (error) {
    failed(error);
  }
  process.removeAllListeners('exit');
  withRealFs(() => {
    unrecorded(starter.keepBytecode);
  });
  job?.finish();
  return exit(0);
}
