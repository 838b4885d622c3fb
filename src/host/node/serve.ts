// The life of a process that runs one file: boot, warm up if there is time, wait, run and exit.

import { Forker, refusalText } from '../fork/forker';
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

/** Of a process that serves many files. */
let forker: Forker | undefined;

export interface Service {
  rehearsal: Rehearsal;
  /** Runs the job, and in the end calls `endProcess`. */
  execute(run: Run): void;
}

function awaitRun({ channel, functions }: TestProcess): Run {
  channel.send({ type: 'ready' });
  const { onCancel } = channel;
  channel.onCancel = undefined;
  const run = channel.receive('run');
  channel.onCancel = onCancel;
  channel.job = run.job;
  // The job of an earlier child may have ended before it had read that.
  channel.cancelled = false;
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

/** Returns in each child. It also does in this process, if that has to run a job itself. */
async function forkForEachJob({ channel, packages }: TestProcess, own: Forker): Promise<void> {
  starter.keepBytecode();
  let obstacle = await own.test();
  while (obstacle === undefined) {
    await packages?.prepare(starter.import.bind(starter));
    obstacle = own.fork();
    if (own.isChild) return;
    if (obstacle === undefined) channel.send({ type: 'ended' });
  }
  channel.send({ type: 'log', text: refusalText(obstacle), unforked: true });
}

async function serveWarm(
  testProcess: TestProcess,
  service: Service,
  isInWatch: boolean,
): Promise<void> {
  const postponeCollection = prepareToPostponeCollection();
  const { profiler } = testProcess.functions;
  if (isInWatch) profiler.start();
  await warmUp(testProcess, service.rehearsal);
  profiler.take();
  if (forker) await forkForEachJob(testProcess, forker);
  // A child copies each page as it first writes to it, which is better done before the save.
  if (forker?.isChild && isInWatch) await warmUp(testProcess, service.rehearsal, 1);
  const run = awaitRun(testProcess);
  // The parent holds what is out of date, and ends with a child that does not finish.
  if (testProcess.packages?.verify() === false) forker = undefined;
  postponeCollection(() => {
    service.execute(run);
  });
}

export function serveOneJob(createService: (testProcess: TestProcess) => Service): void {
  const fd = takeVariable('PERCH_FD');
  if (fd === undefined) throw new Error('PERCH_FD is not set. This program is started by perch.');
  if (takeVariable('PERCH_FORK') === '1') forker = new Forker(Number(fd), true);
  const isInWatch = takeVariable('PERCH_WARM') === '1';
  const testProcess = createTestProcess(Number(fd));
  const service = createService(testProcess);
  if (isInWatch || forker) void serveWarm(testProcess, service, isInWatch);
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
  forker?.finish();
  return exit(0);
}
