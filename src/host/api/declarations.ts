// `test`, `describe` and the hooks of `perch:test`.

import type { Builder, Declaration, Mark } from '../harness/builder';
import type { Settings } from '../harness/settings';
import type { Suite } from '../harness/suite';
import type { HookKind } from '../protocol';
import { casesOf } from './each';

type Callback = (...parameters: unknown[]) => unknown;
/** A timeout in milliseconds, or more. */
type Options = number | { timeout?: number; retries?: number };
type Declare = (declaration: Declaration, body?: Callback, options?: Options) => void;

function configure(target: Settings, options: Options = {}): void {
  const { timeout, retries } =
    typeof options === 'number' ? { timeout: options, retries: undefined } : options;
  target.timeout(timeout);
  target.retries(retries);
}

/** No function here takes `done`, whatever its parameters. */
function bind(body: Callback, parameters: unknown[] = []): Callback {
  if (Object.prototype.toString.call(body).endsWith('GeneratorFunction]')) {
    throw new TypeError('The body of a generator would never run. Use a plain or async function.');
  }
  if (body.length === 0 && parameters.length === 0) return body;
  return function (this: unknown) {
    return body.apply(this, parameters);
  };
}

/** The function that declares one node with a mark, and its `each`. */
function withEach(declare: Declare, mark?: Mark) {
  function one(title: unknown, body?: Callback, options?: Options): void {
    declare({ title, mark, entry: one }, body, options);
  }
  const each = (table: unknown, ...cells: unknown[]) =>
    function many(template: string, body: Callback, options?: Options): void {
      for (const { title, parameters } of casesOf(table, cells, template)) {
        declare({ title, mark, entry: many }, bind(body, parameters), options);
      }
    };
  return Object.assign(one, { each });
}

function withMarks(declare: Declare) {
  return Object.assign(withEach(declare), {
    only: withEach(declare, 'only'),
    skip: withEach(declare, 'skip'),
  });
}

export function createDeclarations(builder: Builder) {
  const declareTest: Declare = (declaration, body, options) => {
    const title = String(declaration.title);
    if (typeof body !== 'function' && declaration.mark !== 'skip') {
      throw new TypeError(`The test "${title}" has no function. Give it one, or use test.todo.`);
    }
    if (builder.current.hasBegun) {
      throw new Error(`The test "${title}" is declared while tests run. Move it into a describe.`);
    }
    builder.current.native = true;
    configure(builder.addTest(declaration, body && bind(body)), options);
  };

  const declareSuite: Declare = (declaration, body, options) => {
    function fill(this: Suite): void {
      configure(this, options);
      const result = body?.call(this) as Partial<PromiseLike<unknown>> | undefined;
      if (typeof result?.then !== 'function') return;
      throw new TypeError(
        `The function of the suite "${this.title}" is async. Do the waiting in beforeAll.`,
      );
    }
    builder.current.native = true;
    builder.addSuite(declaration, typeof body === 'function' ? fill : undefined);
  };

  function todo(title: unknown): void {
    builder.current.native = true;
    builder.addTest({ title, mark: 'skip', entry: todo }).todo = true;
  }

  const hook = (kind: HookKind) => (body: Callback, timeout?: number) => {
    if (typeof body !== 'function') throw new TypeError(`A "${kind}" hook needs a function.`);
    const created = builder.current.createHook(kind, undefined, bind(body));
    created.native = true;
    created.timeout(timeout);
    // Teardown undoes setup, so it runs from the last to the first.
    const hooks = builder.current.hooks[kind];
    if (kind.startsWith('after')) hooks.unshift(...hooks.splice(-1));
  };

  const test = Object.assign(withMarks(declareTest), { todo });
  return {
    test,
    it: test,
    describe: withMarks(declareSuite),
    beforeAll: hook('before all'),
    beforeEach: hook('before each'),
    afterEach: hook('after each'),
    afterAll: hook('after all'),
  };
}
