// The tree of results.

import type { ViewError, ViewNode } from '../../protocol';
import { element } from './dom';

const GLYPHS: Record<string, string> = {
  'not-run': '·',
  queued: '…',
  running: '●',
  passed: '✓',
  failed: '✗',
  skipped: '○',
  todo: '◇',
  stale: '◌',
  flaky: '~',
};
const DIFF_CLASSES: Record<string, string> = { '-': 'passed', '+': 'failed', '@': 'muted' };
/** What tests print for a terminal. */
const COLOURS = /\x1b\[[\d;]*m/g;

export interface RowOptions {
  failedOnly: boolean;
  scope: string[];
  /** The rows that the user folded or unfolded. */
  folds: Map<string, boolean>;
  runAgain: (id: string) => void;
}

function block(lines: string[], classOf: (line: string, index: number) => string): HTMLElement {
  const spans = lines.map((line, index) =>
    element('span', { className: classOf(line, index) }, `${line.replace(COLOURS, '')}\n`),
  );
  return element('pre', {}, ...spans);
}

function errorView(
  { name, message, diff, file, line, excerpt = [], excerptLine }: ViewError,
  attempt?: number,
): HTMLElement {
  const numbered = excerpt.map(
    (text, index) => `${String(excerptLine + index).padStart(4)} │ ${text}`,
  );
  return element(
    'div',
    { className: 'error' },
    attempt !== undefined && element('div', { className: 'muted' }, `Attempt ${String(attempt)}`),
    block([[name, message].filter(Boolean).join(': ')], () => 'failed'),
    diff &&
      block(
        ['- expected', '+ actual', ...diff.split('\n')],
        (text) => DIFF_CLASSES[text.charAt(0)] ?? '',
      ),
    file && element('div', { className: 'place' }, line ? `${file}:${String(line)}` : file),
    excerpt.length > 0 &&
      block(numbered, (_text, index) => (excerptLine + index === line ? '' : 'muted')),
  );
}

function holdsScope({ children }: ViewNode, scope: string[]): boolean {
  return children.some((child) => scope.includes(child.id) || holdsScope(child, scope));
}

function isShown(node: ViewNode, options: RowOptions): boolean {
  if (!options.failedOnly || node.failing) return true;
  if (node.children.length > 0) return node.children.some((child) => isShown(child, options));
  return !['passed', 'skipped', 'todo'].includes(node.state);
}

function heading(node: ViewNode, options: RowOptions): HTMLElement[] {
  const { id, state, title, kind, durationMs } = node;
  const hasRun = kind === 'test' && ['passed', 'failed', 'flaky'].includes(state);
  const again = element(
    'button',
    { id: `again-${id}`, ariaLabel: `Run ${title} again` },
    'run again',
  );
  again.onclick = (event) => {
    event.preventDefault();
    options.runAgain(id);
  };
  return [
    element('span', { className: `glyph ${state}`, role: 'img', ariaLabel: state }, GLYPHS[state]),
    element('span', { className: options.scope.includes(id) ? 'title scoped' : 'title' }, title),
    element('span', { className: 'muted' }, hasRun && `${durationMs.toFixed(0)} ms`),
    again,
  ];
}

function row(node: ViewNode, options: RowOptions): HTMLElement {
  const { id, kind, errors, output, children, failing, attempts } = node;
  const className = `node ${kind}-node`;
  if (errors.length === 0 && !output && children.length === 0) {
    return element(
      'div',
      { className },
      element('div', { className: 'row' }, ...heading(node, options)),
    );
  }
  const summary = element(
    'summary',
    { className: 'row', id: `row-${id}` },
    ...heading(node, options),
  );
  const open =
    options.folds.get(id) ?? (failing || kind === 'suite' || holdsScope(node, options.scope));
  const details = element('details', { className, open }, summary);
  // A folded file may hold thousands of rows.
  const fill = (): void => {
    if (details.children.length > 1) return;
    details.append(
      ...errors.map((error, index) =>
        errorView(error, attempts > 1 ? Math.min(index + 1, attempts) : undefined),
      ),
    );
    if (output) details.append(block([output.trimEnd()], () => 'muted'));
    details.append(...rows(children, options));
  };
  if (open) fill();
  summary.onclick = ({ defaultPrevented }) => {
    if (defaultPrevented) return;
    options.folds.set(id, !details.open);
    fill();
  };
  return details;
}

export function rows(nodes: ViewNode[], options: RowOptions): HTMLElement[] {
  return nodes.filter((node) => isShown(node, options)).map((node) => row(node, options));
}
