// The options of Mocha's that fail or leave out tests by rules of their own.

import type { MochaRules } from '../protocol';

/** Tells whether a test with that full title is to run. */
export function titleFilter({ grep, fgrep, invert = false }: MochaRules = {}): (
  title: string,
) => boolean {
  if (fgrep) return (title) => title.includes(fgrep) !== invert;
  if (!grep) return () => true;
  const [, source = grep, flags] = /^\/(.*)\/([gimy]{0,4})$/.exec(grep) ?? [];
  // Unchecked pattern: the user's own, which Mocha would run in the same way.
  const pattern = new RegExp(source, flags);
  return (title) => title.search(pattern) >= 0 !== invert;
}

/** Mocha's own list of globals that an engine may add late. */
const EXPECTED = [
  'errno',
  'setTimeout',
  'clearTimeout',
  'setInterval',
  'clearInterval',
  'XMLHttpRequest',
  'Date',
  'setImmediate',
  'clearImmediate',
  'mocha-*',
];

export class LeakCheck {
  private readonly known = new Set(Object.keys(globalThis));
  private readonly allowed: string[];

  constructor(allowed: string[]) {
    this.allowed = [...EXPECTED, ...allowed];
  }

  /** An error that names the globals which have come since the last call, if any have. */
  find(alsoAllowed: string[] = []): Error | undefined {
    const allows = (name: string) => (rule: string) =>
      rule.includes('*') ? name.startsWith(rule.slice(0, rule.indexOf('*'))) : rule === name;
    const added = Object.keys(globalThis).filter((name) => !this.known.has(name));
    for (const name of added) this.known.add(name);
    const leaks = added.filter(
      (name) => !/^\d/.test(name) && ![...this.allowed, ...alsoAllowed].some(allows(name)),
    );
    if (leaks.length === 0) return undefined;
    return new Error(`global leak(s) detected: ${leaks.map((name) => `'${name}'`).join(', ')}`);
  }
}
