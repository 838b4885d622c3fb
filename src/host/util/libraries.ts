// Libraries that are bundles of their own, beside this one, so that only a run that needs one pays
// for parsing it.

import { createRequire } from 'node:module';
import { withRealFs } from './real-fs';

export interface Libraries {
  coverage: typeof import('../entry/coverage');
  'coverage-instrument': typeof import('../entry/coverage-instrument');
  diff: typeof import('../entry/diff');
  expect: typeof import('../entry/expect');
  snapshots: typeof import('../entry/snapshots');
  'source-maps': typeof import('../entry/source-maps');
  spies: typeof import('../entry/spies');
  timers: typeof import('../entry/timers');
  lexer: typeof import('../entry/lexer');
}

const requireBeside = createRequire(__filename);
const loaded: Partial<Libraries> = {};

export function library<Name extends keyof Libraries>(name: Name): Libraries[Name] {
  return (loaded[name] ??= withRealFs(() => requireBeside(`./${name}.cjs`) as Libraries[Name]));
}
