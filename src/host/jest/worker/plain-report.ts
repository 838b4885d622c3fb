// For a `runner` or `testRunner` that sends no events of jest-circus: its tests are declared, and
// their results sent, when the whole file has run.

import { stripVTControlCharacters } from 'node:util';
import type { AssertionResult, TestResult } from '@jest/test-result';
import type { DeclaredNode, Failure, Status } from '../../protocol';
import type { RunFile } from '../messages';
import type { AdapterChannel } from './channel';
import { describeFailure } from './failures';

const STATUSES: Partial<Record<AssertionResult['status'], Status>> = {
  passed: 'passed',
  failed: 'failed',
  todo: 'todo',
};

function failureFrom(text: string): Failure {
  const stack = stripVTControlCharacters(text);
  return describeFailure({
    message: stack.replace(/^Error: |\n[ \t]+at [^]*/g, '').trimEnd(),
    stack,
  });
}

function outlineOf(results: AssertionResult[]) {
  const nodes: DeclaredNode[] = [];
  const suites = new Map<string, number>();
  const add = (node: Omit<DeclaredNode, 'n'>): number =>
    nodes.push({ ...node, n: nodes.length + 1 });
  const tests = results.map((result) => {
    let parent = 0;
    for (const title of result.ancestorTitles) {
      const key = `${String(parent)}\0${title}`;
      parent = suites.get(key) ?? add({ parent, kind: 'suite', title });
      suites.set(key, parent);
    }
    return { result, n: add({ parent, kind: 'test', title: result.title, ...result.location }) };
  });
  return { nodes, tests };
}

export function reportAfterwards(
  file: TestResult,
  { ask }: RunFile,
  channel: AdapterChannel,
): void {
  const { nodes, tests } = outlineOf(file.testResults);
  channel.queue({
    type: 'log',
    text: `${file.testFilePath} ran whole, since jest-circus did not run it.`,
  });
  channel.queue({ type: ask ? 'ask' : 'declare', nodes });
  const selected = ask ? new Set(channel.receive('selected').tests) : undefined;
  for (const { n, result } of tests) {
    if (selected && !selected.has(n)) continue;
    const status = STATUSES[result.status] ?? 'skipped';
    const texts = [result.failureMessages, file.failureMessage ?? []].map((each) => [each].flat());
    const errors = status === 'failed' ? texts.find((each) => each.length > 0) : undefined;
    channel.queue({
      type: 'result',
      n,
      status,
      duration: result.duration ?? 0,
      errors: errors?.map(failureFrom),
    });
  }
  if (
    file.testExecError ||
    (file.numFailingTests > 0 && !tests.some(({ result }) => result.status === 'failed'))
  ) {
    const text = file.failureMessage ?? file.testExecError?.message ?? 'Jest failed the file.';
    channel.queue({ type: 'error', n: 0, title: 'runner error', error: failureFrom(text) });
  }
}
