// What a project's file gets from `require('mocha')`. The real one's `describe` and `it` work only
// under its own runner, and loading it takes longer than most files take to run.

import { createRequire } from 'node:module';
import { Context, Runnable } from '../harness/runnable';
import { Hook, Suite, Test } from '../harness/suite';

type Class = new (...parameters: unknown[]) => object;

/** Members that loaders and `await` look for on any module. */
const PROBES = new Set<PropertyKey>(['__esModule', 'then', 'default']);

function realMocha(): Class {
  const require = createRequire(__filename);
  const exports = require(require.resolve('mocha', { paths: [process.cwd()] })) as Class & {
    default?: Class;
  };
  return exports.default ?? exports;
}

/** `new Mocha()`, and any member that is not given here, goes to the project's own Mocha. */
export function createMochaModule(functions: object): object {
  const own = Object.assign(
    function Mocha() {
      /* Only ever constructed. */
    },
    functions,
    { Context, Hook, Runnable, Suite, Test },
  );
  return new Proxy(own, {
    construct: (_own, parameters: unknown[]) => new (realMocha())(...parameters),
    get(_own, name): unknown {
      const isOwn = name in own || typeof name === 'symbol' || PROBES.has(name);
      return Reflect.get(isOwn ? own : realMocha(), name);
    },
  });
}
