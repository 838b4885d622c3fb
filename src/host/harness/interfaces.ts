// The functions with which a file declares its tests, under the names of Mocha's interfaces.

import type { HookKind } from '../protocol';
import type { Builder, Entry, Mark } from './builder';
import type { Body } from './runnable';
import type { Hook, HookArguments, Suite, Test } from './suite';

function withMarks<T extends Entry>(make: (mark?: Mark) => T): T & Record<Mark, T> {
  return Object.assign(make(), { only: make('only'), skip: make('skip') });
}

/** The functions of each interface, by name. */
export function createInterfaces(builder: Builder) {
  const suite = withMarks(
    (mark) =>
      function describe(title: unknown, body?: (this: Suite) => void): Suite {
        return builder.addSuite({ title, mark, entry: describe }, body);
      },
  );
  const test = withMarks(
    (mark) =>
      function it(title: unknown, body?: Body): Test {
        return builder.addTest({ title, mark, entry: it }, body);
      },
  );
  const hook =
    (kind: HookKind) =>
    (...parameters: HookArguments): Hook =>
      builder.current.createHook(kind, ...parameters);
  return {
    bdd: {
      describe: suite,
      context: suite,
      xdescribe: suite.skip,
      xcontext: suite.skip,
      it: test,
      specify: test,
      xit: test.skip,
      xspecify: test.skip,
      before: hook('before all'),
      beforeEach: hook('before each'),
      afterEach: hook('after each'),
      after: hook('after all'),
    },
    tdd: {
      suite,
      test,
      suiteSetup: hook('before all'),
      setup: hook('before each'),
      teardown: hook('after each'),
      suiteTeardown: hook('after all'),
    },
  };
}

const PLUGIN_HOOKS = ['beforeAll', 'beforeEach', 'afterEach', 'afterAll'] as const;
type PluginHooks = Partial<Record<(typeof PLUGIN_HOOKS)[number], Body | Body[]>>;

/** Adds the hooks of a root hook plugin, which is a required module that exports `mochaHooks`. */
export async function addRootHooks(root: Suite, exports: unknown): Promise<void> {
  type Plugin = { mochaHooks?: PluginHooks | (() => Promise<PluginHooks>) } | null | undefined;
  const given = (exports as Plugin)?.mochaHooks;
  const hooks = typeof given === 'function' ? await given() : given;
  for (const name of PLUGIN_HOOKS) {
    for (const body of [hooks?.[name] ?? []].flat()) root[name](body);
  }
}
