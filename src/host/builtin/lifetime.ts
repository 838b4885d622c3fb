// Ties the built-in harness to its process: uncaught errors, process.exit, cancelling, and the end.

import { LATE_ERROR_MS } from '../harness/limits';
import type { Uncaught } from '../harness/runner';
import { endProcess, listenForCancel } from '../node/serve';
import type { TestProcess } from '../node/test-process';

const { setTimeout } = globalThis;

export interface ProcessJob {
  /** Calls back when the last code that it waits for has ended. */
  start(finished: () => void): void;
  cancel(): void;
  uncaught(thrown: unknown, kind: Uncaught): void;
  /** Sends `done`. */
  finish(): void;
}

/**
 * Installs the handlers, which is worth doing before the job has come. The result runs the job and
 * ends the process.
 */
export function installHandlers(testProcess: TestProcess): (job: ProcessJob) => void {
  const { channel, clock } = testProcess;
  let current: ProcessJob | undefined;
  let phase: 'running' | 'lingering' | 'ended' = 'running';
  /** Errors that were thrown to unwind process.exit, and are already reported. */
  const exits = new Set<unknown>();

  function uncaught(thrown: unknown, kind: Uncaught): void {
    if (!current) throw thrown;
    if (!exits.has(thrown)) current.uncaught(thrown, kind);
  }

  function end(): void {
    if (phase === 'ended') return;
    phase = 'ended';
    endProcess(current, (error) => {
      uncaught(error, 'exception');
    });
  }

  function linger(): void {
    if (channel.cancelled) end();
    phase = 'lingering';
    channel.flush();
    setTimeout(end, LATE_ERROR_MS).unref();
  }

  process.on('uncaughtException', (error) => {
    uncaught(error, 'exception');
  });
  process.on('unhandledRejection', (reason) => {
    // With a listener of the test's own, the rejection has been handled.
    if (process.listenerCount('unhandledRejection') <= 1) uncaught(reason, 'rejection');
  });
  process.on('beforeExit', () => {
    if (phase === 'lingering') end();
    else clock.idle();
  });
  listenForCancel(testProcess, () => {
    if (phase === 'lingering') end();
    else current?.cancel();
  });
  process.exit = (code) => {
    const error = new Error(`process.exit(${String(code ?? '')}) was called while tests ran.`);
    exits.add(error);
    current?.uncaught(error, 'exception');
    throw error;
  };

  return (job) => {
    current = job;
    job.start(linger);
  };
}
