// What the tests of coverage share.
import { project } from './index.mjs';

/** Each line that a test leaves out, in whole or in part, says so. */
export const PRICE = `import type { Item } from './types';

export enum Tier { Plain, Gold }

export class Till {
  total = 0;
  constructor(private readonly rate: number = 1) {}
  add({ price, count = 1 }: Item): this {
    if (price < 0) {
      throw new RangeError('negative'); // never
    }
    this.total += price * count * this.rate;
    return this;
  }
}

export const discount = (tier: Tier): number => (tier === Tier.Gold ? 10 : 0); // half

export function refund(total?: number): number {
  return -(total ?? 0); // never
}
`;

export const SOURCES = {
  'src/price.ts': PRICE,
  'src/types.ts': 'export interface Item { price: number; count?: number }\n',
  'src/unused.js': 'export function unused(a) {\n  return a || 1;\n}\n',
};

/** Needs `it`. */
export const PRICE_TEST = `import { discount, Tier, Till } from '../src/price';
it('adds', () => void new Till().add({ price: 2 }).add({ price: 1, count: 3 }));
it('discounts', () => void discount(Tier.Gold));
`;

export const shop = (t, files) =>
  project(t, { ...SOURCES, 'test/price.test.ts': PRICE_TEST, ...files });

/** The last `coverage` events, which come all together, by path. */
export function coverageOf({ events }) {
  const end = events.findLastIndex(({ event }) => event === 'coverage') + 1;
  const start = events.slice(0, end).findLastIndex(({ event }) => event !== 'coverage') + 1;
  return Object.fromEntries(
    events.slice(start, end).map((event) => [event.path, { ...event, run: undefined }]),
  );
}

/** Hits by the line on which each thing starts. */
export function hitsOf({ statementMap, s, fnMap, f, branchMap, b }) {
  return {
    statements: Object.keys(s)
      .map((id) => `${statementMap[id].start.line}:${s[id]}`)
      .join(' '),
    functions: Object.keys(f)
      .map((id) => `${fnMap[id].line}:${f[id]}`)
      .join(' '),
    branches: Object.keys(b)
      .map((id) => `${branchMap[id].line}:${b[id]}`)
      .join(' '),
  };
}

export const PRICE_HITS = {
  statements: '6:1 9:2 10:0 12:2 13:2 17:1 17:1 20:0',
  functions: '7:1 8:2 17:1 19:0',
  branches: '7:1 8:1 9:0,2 17:1,0 20:0,0',
};
