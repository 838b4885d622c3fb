// What a type check found, as the messages of its job.

import { relative } from 'node:path';
import type { JobMessage } from '../protocol';
import { cut } from '../util/text';
import type { Findings } from './check';
import type { Diagnostic } from './compiler';

export interface ReportOptions {
  root: string;
  tsconfig: string;
  /** Whether what was left unchecked fails the check. */
  strict: boolean;
}

const MOST_ERRORS = 200;
const MOST_NAMED_FILES = 20;

function errorOf(
  { code, message, ...location }: Diagnostic,
  { root, tsconfig }: ReportOptions,
): JobMessage {
  const { file = tsconfig, line, column } = location;
  const where = [relative(root, file), line, column].filter(Boolean).join(':');
  const name = `TS${String(code)}`;
  const error = { name, message: cut(message), file, line, column };
  return { type: 'error', n: 0, title: `${where} ${name}`, error };
}

function errorsOf(diagnostics: Diagnostic[], options: ReportOptions): JobMessage[] {
  const errors = diagnostics.slice(0, MOST_ERRORS).map((each) => errorOf(each, options));
  if (diagnostics.length <= MOST_ERRORS) return errors;
  const title = `${String(diagnostics.length - MOST_ERRORS)} more type errors`;
  const message = `Only the first ${String(MOST_ERRORS)} of ${String(diagnostics.length)} type errors are shown.\nRun tsc to see all.`;
  return [...errors, { type: 'error', n: 0, title, error: { message } }];
}

function gapsOf(
  { isEmpty, outside }: Findings,
  { root, tsconfig }: ReportOptions,
): [string, string][] {
  const config = relative(root, tsconfig);
  if (isEmpty) {
    return [
      [config, `${config} takes in no files, so nothing was type-checked.\nMend its "include".`],
    ];
  }
  const names = outside.slice(0, MOST_NAMED_FILES).map((path) => relative(root, path));
  const rest = outside.length - names.length;
  if (rest > 0) names.push(`${String(rest)} more of the test files`);
  return names.map((name) => [
    name,
    `${config} leaves out ${name}, which went without a type check.\n` +
      'Widen its "include", or name another tsconfig with --project.',
  ]);
}

export function messagesOf(findings: Findings, options: ReportOptions): JobMessage[] {
  const gaps = gapsOf(findings, options).map(([name, text]): JobMessage => {
    if (!options.strict) return { type: 'log', text, warning: true };
    return { type: 'error', n: 0, title: `${name} is not type-checked`, error: { message: text } };
  });
  return [...errorsOf(findings.diagnostics, options), ...gaps];
}
