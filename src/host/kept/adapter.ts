// What an adapter gives to `serve`, and what it gets.

import { stripVTControlCharacters } from 'node:util';
import type { Failure, FromRunner, InputMessage, Listing, Start } from '../protocol';
import { cut } from '../util/text';
import type { Job } from './job';

export interface Session {
  start: Start;
  /** Adds a line to the runner log. */
  log(text: string): void;
  /** Settles once the message has been written, so the code that follows may block. */
  announce(
    message:
      InputMessage | Extract<FromRunner, { type: 'setup' | 'notice' | 'outdated' | 'fault' }>,
  ): Promise<void>;
}

/**
 * `list` and `changed` are called one at a time, in perch's order, and `run` only when the calls
 * before it have settled. Any number of jobs may be running during any call but `finish`.
 */
export interface Adapter {
  /** A rejection is sent as the `error` of `listed`. */
  list(): Promise<Listing>;
  /** A rejection leaves the runner's caches in doubt, so it fails all later jobs and retires. */
  changed(paths: string[]): Promise<void> | void;
  /** A run of these files begins, and the one before it is over. Some of its jobs may go on. */
  openRun?(files: string[]): void;
  /** The run is over, and none follows it yet. */
  closeRun?(): void;
  /** `done` is sent when this settles, which it must soon after `job.killed`. A rejection fails the file. */
  run(job: Job): Promise<void>;
  /** Runs the global teardown. The process then exits, with status 1 after a rejection. */
  finish(): Promise<void>;
}

/** A rejection is the answer to every `list` and `run`. */
export type StartAdapter = (session: Session) => Promise<Adapter>;

/** A problem that the user can mend, whose message says it all. It is shown without a stack. */
export class Refusal extends Error {
  /** `sources` are the files in which it might be mended. */
  constructor(
    message: string,
    readonly sources?: string[],
  ) {
    super(message);
  }
}

/** A global setup or teardown may fail the run by setting the exit code, without throwing. */
export function checkExitCode(): void {
  const { exitCode } = process;
  process.exitCode = undefined;
  if (exitCode) throw new Refusal(`The exit code was set to ${String(exitCode)}.`);
}

export function failureOf(thrown: unknown): Failure {
  const plain = (text: unknown): string => cut(stripVTControlCharacters(String(text)).trim());
  const { name, message = thrown, stack } = Object(thrown) as Partial<Error>;
  if (thrown instanceof Refusal || !stack) return { message: plain(message) };
  return { name: plain(name ?? 'Error'), message: plain(message), stack: plain(stack) };
}
