// Grows the tree while files load. Mocha's interfaces and `perch:test` both declare through it.

import type { Body, SourcePosition } from './runnable';
import type { Suite, Test } from './suite';

export type Mark = 'only' | 'skip';
export type Entry = (...parameters: never[]) => unknown;

export interface Declaration {
  title: unknown;
  mark?: Mark;
  /** The function that the test file called. */
  entry: Entry;
}

export class Builder {
  /** The suite whose function is running. */
  current: Suite;

  /** `findCaller` tells where in the test file an entry was called, directly or through helpers. */
  constructor(
    root: Suite,
    private readonly findCaller: (entry: Entry) => SourcePosition | undefined,
    private readonly forbidsOnly: boolean,
  ) {
    this.current = root;
  }

  addSuite(declaration: Declaration, body?: (this: Suite) => void): Suite {
    const parent = this.current;
    const suite = parent.createSuite(this.check(declaration, 'suite'));
    suite.position = this.findCaller(declaration.entry);
    suite.only = declaration.mark === 'only';
    suite.pending = declaration.mark === 'skip';
    if (typeof body !== 'function' && !suite.pending) {
      throw new TypeError(`The suite "${suite.title}" has no function. Give it one, or skip it.`);
    }
    this.current = suite;
    try {
      body?.call(suite);
    } finally {
      this.current = parent;
    }
    return suite;
  }

  addTest(declaration: Declaration, body?: Body): Test {
    const { mark, entry } = declaration;
    const title = this.check(declaration, 'test');
    const test = this.current.createTest(title, mark === 'skip' ? undefined : body);
    test.position = this.findCaller(entry);
    test.only = mark === 'only';
    return test;
  }

  private check({ title, mark }: Declaration, kind: string): string {
    if (typeof title !== 'string') {
      throw new TypeError(`The title of a ${kind} must be a string, but it is ${typeof title}.`);
    }
    if (mark === 'only' && this.forbidsOnly) {
      throw new Error(
        `The ${kind} "${title}" is marked .only, which is forbidden here.\n` +
          'Remove the mark, or pass --no-forbid-only.',
      );
    }
    return title;
  }
}
