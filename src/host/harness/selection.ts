// Gives suites and tests their numbers, declares them, and remembers which tests are to run.

import type { DeclaredNode } from '../protocol';
import type { Platform } from './platform';
import { type Steps, until } from './steps';
import { Suite, type Test } from './suite';

function holdsOnly(suite: Suite): boolean {
  return suite.children.some((child) => child.only || (child instanceof Suite && holdsOnly(child)));
}

/** Collects the tests that `.only` rules out. As in Mocha, marked tests outrank marked suites. */
function ruleOut(suite: Suite, leftOut: Set<Test>): void {
  const hasMarkedTest = !suite.native && suite.tests.some((test) => test.only);
  for (const test of suite.tests) {
    if (!test.only) leftOut.add(test);
  }
  for (const child of suite.suites) {
    if (!hasMarkedTest && holdsOnly(child)) ruleOut(child, leftOut);
    else if (hasMarkedTest || !child.only) child.eachTest((test) => leftOut.add(test));
  }
}

export class Selection {
  private readonly numbers = new Map<Suite | Test, number>();
  /** How many numbers each file has used. */
  private readonly counts = new Map<string | undefined, number>();
  private readonly leftOut = new Set<Test>();
  private readonly chosen = new Set<Test>();

  /** Create it once the file has loaded: a `.only` that comes later has no effect. */
  constructor(
    root: Suite,
    private readonly platform: Platform,
    private readonly takesTitle: (fullTitle: string) => boolean,
  ) {
    this.numbers.set(root, 0);
    if (holdsOnly(root)) ruleOut(root, this.leftOut);
  }

  numberOf(node: Suite | Test): number {
    return this.numbers.get(node) ?? 0;
  }

  includes(node: Suite | Test): boolean {
    if (node instanceof Suite) return node.children.some((child) => this.includes(child));
    return this.chosen.has(node);
  }

  /** A suite's own tests, less those that `.only` rules out. */
  testsOf(suite: Suite): Test[] {
    return suite.tests.filter((test) => !this.leftOut.has(test) && this.isTaken(test));
  }

  /** Declares those of `nodes` that are new, with all that they hold. Hooks may add some late. */
  *declare(nodes: readonly (Suite | Test)[]): Steps {
    const added = nodes.flatMap((node) => (this.numbers.has(node) ? [] : this.number(node)));
    for (const file of new Set(added.map((node) => node.file))) {
      yield* this.declareIn(
        file,
        added.filter((node) => node.file === file),
      );
    }
  }

  private *declareIn(file: string | undefined, added: (Suite | Test)[]): Steps {
    const rows = added.map((node) => this.row(node));
    const answer = yield* until<number[] | undefined>((resume) => {
      this.platform.sink(file).declare(rows, resume);
    });
    const selected = answer && new Set(answer);
    for (const node of added) {
      if (node instanceof Suite) continue;
      if (selected?.has(this.numberOf(node)) ?? !this.leftOut.has(node)) this.chosen.add(node);
    }
  }

  /** A test that the project's own filter leaves out is never declared. */
  private isTaken(node: Suite | Test): boolean {
    return node instanceof Suite || this.takesTitle(node.fullTitle());
  }

  private number(node: Suite | Test, added: (Suite | Test)[] = []): (Suite | Test)[] {
    if (!this.isTaken(node)) return added;
    const n = (this.counts.get(node.file) ?? 0) + 1;
    this.counts.set(node.file, n);
    this.numbers.set(node, n);
    added.push(node);
    if (node instanceof Suite) {
      for (const child of node.children) this.number(child, added);
    }
    return added;
  }

  private row(node: Suite | Test): DeclaredNode {
    const isSuite = node instanceof Suite;
    return {
      n: this.numberOf(node),
      parent: node.parent ? this.numberOf(node.parent) : 0,
      kind: isSuite ? 'suite' : 'test',
      title: node.title,
      line: node.position?.line,
      column: node.position?.column,
      only: node.only || undefined,
      leftOut: (!isSuite && this.leftOut.has(node)) || undefined,
    };
  }
}
