// The module `perch:test`. Like the harness, this folder uses nothing of Node's.

import type { Builder } from '../harness/builder';
import type { AssertionCounter } from '../harness/platform';
import type { Test } from '../harness/suite';
import type { Libraries } from '../util/libraries';
import { createAssertions } from './assertions';
import { createDeclarations } from './declarations';
import { createClock, createMock, type Load } from './doubles';
import { createSnapshotMatchers, type Snapshots } from './snapshot-matchers';

type Expect = Libraries['expect']['expect'];
type Exports = Record<Exclude<keyof typeof import('perch:test'), 'default'>, unknown>;

/** Keeps count of the assertions of the running test, and makes the module that does the counting. */
export class TestApi implements AssertionCounter {
  private assertions = 0;
  private loaded?: Expect;
  private made?: Exports;

  constructor(
    private readonly builder: Builder,
    private readonly load: Load,
    private readonly snapshots: Snapshots & { starting(test: Test): void },
  ) {}

  get exports(): Exports {
    return (this.made ??= {
      ...createDeclarations(this.builder),
      ...createAssertions(() => this.assertions++),
      expect: this.lazyExpect(),
      mock: createMock(this.load),
      clock: createClock(this.load),
    });
  }

  starting(test: Test): void {
    this.assertions = 0;
    // Reading what `expect.assertions` asked for also forgets it.
    this.loaded?.extractExpectedAssertionsErrors();
    this.snapshots.starting(test);
  }

  ended(): { assertions: number; error?: unknown } {
    const assertions = this.assertions + (this.loaded?.getState().assertionCalls ?? 0);
    return { assertions, error: this.loaded?.extractExpectedAssertionsErrors()[0]?.error };
  }

  private loadExpect(): Expect {
    const { expect } = this.load('expect');
    expect.extend(createSnapshotMatchers(this.snapshots));
    const addSnapshotSerializer = this.snapshots.addSerializer.bind(this.snapshots);
    return Object.assign(expect, { addSnapshotSerializer });
  }

  /** Importing `expect` costs nothing. Its library loads on the first call or member. */
  private lazyExpect(): unknown {
    const real = (): Expect => (this.loaded ??= this.loadExpect());
    return new Proxy(() => undefined, {
      apply: (_target, _self, parameters): unknown => Reflect.apply(real(), undefined, parameters),
      get: (_target, name): unknown => Reflect.get(real(), name),
    });
  }
}
