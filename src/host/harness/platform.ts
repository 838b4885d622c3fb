// All that the harness needs from its target. Nothing in this folder uses Node.

import type { DeclaredNode, Failure, JobMessage } from '../protocol';
import type { Test } from './suite';

export interface Clock {
  /** Milliseconds since any fixed moment. Tests that fake timers do not affect a Clock. */
  now(): number;
  /** Calls back in a later turn of the event loop. */
  defer(callback: () => void): void;
  /**
   * Watches the one piece of user code that is being waited for, in place of any earlier one.
   * `expired` fires after `ms`, unless that is 0. `stalled` fires if nothing could ever end the wait.
   */
  watch(ms: number, expired: () => void, stalled: () => void): void;
  unwatch(): void;
}

/** Where the messages about one file go. */
export interface MessageSink {
  /** Sends at once. */
  send(message: JobMessage): void;
  /** Sends with the next message that cannot wait. */
  queue(message: JobMessage): void;
  /** Declares nodes, and calls back with the tests to run, or with nothing for all not left out. */
  declare(nodes: DeclaredNode[], selected: (tests?: number[]) => void): void;
}

/** What the test API wants to know of each attempt at a test, and has to say about it. */
export interface AssertionCounter {
  /** Called before the test's hooks. */
  starting(test: Test): void;
  /** Called when its function has ended. `error` is a promise of assertions that it did not keep. */
  ended(): { assertions: number; error?: unknown };
}

export interface Platform {
  clock: Clock;
  assertionCounter?: AssertionCounter;
  /** The sink of a file, or without one, that of the code which ran last. */
  sink(file?: string): MessageSink;
  /** Says that code of a file is about to run, and gives its sink. */
  enter(file?: string): MessageSink;
  describe(thrown: unknown): Failure;
  /** Called with a test's function just before it runs. */
  beforeTest?(body: unknown): void;
}
