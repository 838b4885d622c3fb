import { createRequire } from 'node:module';

/** The instrumenter is a bundle of its own, which only a run with coverage loads. */
export function instrumenter(): typeof import('../entry/coverage-instrument') {
  return createRequire(__filename)('./coverage-instrument.cjs') as ReturnType<typeof instrumenter>;
}
