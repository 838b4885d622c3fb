// The tree that a file declares: suites, and the tests and hooks that they hold.

import type { HookKind } from '../protocol';
import { type Body, Context, Runnable, type SourcePosition } from './runnable';
import { Settings } from './settings';

export class Test extends Runnable<Suite> {
  readonly type = 'test';
  override pending = !this.fn;
  only = false;
  todo = false;
  assertions = 0;
  position?: SourcePosition;
}

export class Hook extends Runnable<Suite> {
  readonly type = 'hook';
  readonly originalTitle: string;
  /**
   * Declared through `perch:test`. Its failure then fails the tests that needed it and stops no
   * others, and all teardown runs.
   */
  native = false;
  /** What the hook passed to `this.test.error()`, to fail the test that it surrounds. */
  testError?: unknown;

  constructor(
    parent: Suite,
    readonly kind: HookKind,
    name: string | undefined,
    fn: Body | undefined,
  ) {
    super(parent, name ? `"${kind}" hook: ${name}` : `"${kind}" hook`, fn);
    this.originalTitle = this.title;
  }

  error(error: unknown): void {
    this.testError = error;
  }
}

/** A hook's function, with or without a name before it. */
export type HookArguments = [nameOrBody?: string | Body, body?: Body];

/**
 * A group of tests, and the `this` of a `describe` callback. The root stands for the file, or for
 * all that share the process.
 */
export class Suite extends Settings {
  readonly root: boolean;
  readonly ctx: Context;
  readonly tests: Test[] = [];
  readonly suites: Suite[] = [];
  /** Tests and suites together, in the order of their declaration. */
  readonly children: (Test | Suite)[] = [];
  readonly hooks: Record<HookKind, Hook[]> = {
    'before all': [],
    'before each': [],
    'after each': [],
    'after all': [],
  };
  file: string | undefined;
  pending = false;
  only = false;
  bails: boolean;
  /** Set by `perch:test`: tests and suites take turns as declared, and every `only` counts. */
  native = false;
  /** Whether its tests have begun to run. One that is added from then on is never reached. */
  hasBegun = false;
  position?: SourcePosition;

  constructor(
    readonly title = '',
    readonly parent?: Suite,
  ) {
    super(parent);
    this.root = !parent;
    this.ctx = parent ? (Object.create(parent.ctx) as Context) : new Context();
    this.file = parent?.file;
    this.bails = parent?.bails ?? false;
  }

  createSuite(title: string): Suite {
    const suite = new Suite(title, this);
    this.suites.push(suite);
    this.children.push(suite);
    return suite;
  }

  createTest(title: string, body: Body | undefined): Test {
    const test = new Test(this, title, this.isPending() ? undefined : body);
    this.tests.push(test);
    this.children.push(test);
    return test;
  }

  createHook(kind: HookKind, ...[nameOrBody, body]: HookArguments): Hook {
    const hook =
      typeof nameOrBody === 'function'
        ? new Hook(this, kind, nameOrBody.name, nameOrBody)
        : new Hook(this, kind, nameOrBody, body);
    this.hooks[kind].push(hook);
    return hook;
  }

  /** Returns a function that forgets all that is declared here from now on. */
  checkpoint(): () => void {
    const lists: unknown[][] = [
      this.tests,
      this.suites,
      this.children,
      ...Object.values(this.hooks),
    ];
    const copies = lists.map((list) => list.slice());
    return () => {
      lists.forEach((list, index) => list.splice(0, Infinity, ...(copies[index] ?? [])));
    };
  }

  beforeAll(...hook: HookArguments): Hook {
    return this.createHook('before all', ...hook);
  }

  beforeEach(...hook: HookArguments): Hook {
    return this.createHook('before each', ...hook);
  }

  afterEach(...hook: HookArguments): Hook {
    return this.createHook('after each', ...hook);
  }

  afterAll(...hook: HookArguments): Hook {
    return this.createHook('after all', ...hook);
  }

  bail(bails?: boolean): boolean | this {
    if (bails === undefined) return this.bails;
    this.bails = bails;
    return this;
  }

  isPending(): boolean {
    return this.pending || (this.parent?.isPending() ?? false);
  }

  titlePath(): string[] {
    return this.parent ? [...this.parent.titlePath(), this.title] : [];
  }

  fullTitle(): string {
    return this.titlePath().join(' ');
  }

  eachTest(visit: (test: Test) => void): this {
    for (const test of this.tests) visit(test);
    for (const suite of this.suites) suite.eachTest(visit);
    return this;
  }

  total(): number {
    return this.suites.reduce((sum, suite) => sum + suite.total(), this.tests.length);
  }

  protected override timeoutChanged(): void {
    for (const child of this.children) child.timeout(this.timeoutMs);
  }
}
