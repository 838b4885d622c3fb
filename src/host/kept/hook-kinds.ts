import type { HookKind } from '../protocol';

/** By the names that Jest and Vitest share, in the order in which the hooks run. */
export const HOOK_KINDS = {
  beforeAll: 'before all',
  beforeEach: 'before each',
  afterEach: 'after each',
  afterAll: 'after all',
} as const satisfies Record<string, HookKind>;
