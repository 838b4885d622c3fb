// The page as a second screen. It draws what perch sends, and decides nothing.

import type { Command, View, ViewNode } from '../../protocol';
import { button, element } from './dom';
import { rows } from './rows';
import { entriesOf, ScopeBox } from './scope-box';

const TARGETS = ['node', 'browser', 'worker', 'workerd'];
const COUNTS = ['failed', 'passed', 'flaky', 'skipped', 'todo', 'stale'] as const;
const HINTS = '/ scope   r run   a all tests   f failed only   w auto-rerun   x cancel';

export class Panel {
  private view?: View;
  private readonly known = new Map<string, ViewNode>();
  private readonly folds = new Map<string, boolean>();
  private readonly scopeBox = new ScopeBox(this.files.bind(this), this.setScope.bind(this));
  private readonly target = element('select', {}, ...TARGETS.map((name) => new Option(name)));
  private readonly failedOnly = element('input', {
    type: 'checkbox',
    onchange: this.draw.bind(this),
  });
  private readonly autoRerun = element('input', {
    type: 'checkbox',
    onchange: this.sender('auto-rerun'),
  });
  private readonly controls = element('fieldset');
  private readonly status = element('div', { className: 'status', role: 'status' }, 'Connecting');
  private readonly note = element('pre', { className: 'note' });
  private readonly notice = element('div', { className: 'notice', role: 'alert' });
  private readonly log = element('pre');
  private readonly tree = element('main');
  /** A row that is replaced between a press and its release gets no click. */
  private isPressed = false;
  private readonly keys: Record<string, () => void> = {
    '/': this.scopeBox.input.focus.bind(this.scopeBox.input),
    r: this.sender('run'),
    a: this.setScope.bind(this, []),
    f: this.failedOnly.click.bind(this.failedOnly),
    w: this.sender('auto-rerun'),
    x: this.sender('cancel'),
  };

  constructor(private readonly send: (command: Omit<Command, 'type'>) => void) {
    this.target.onchange = () => {
      send({ name: 'target', target: this.target.value });
    };
    const menu = element(
      'div',
      { id: 'menu', popover: 'auto' },
      button('All tests', this.setScope.bind(this, [])),
      element('label', {}, 'Target', this.target),
      element('label', {}, this.failedOnly, 'Failed only'),
      element('label', {}, this.autoRerun, 'Auto-rerun'),
      button('Reload tests', this.sender('reload')),
      button('Clear results', this.sender('clear-results')),
      button('Clear log', this.sender('clear-log')),
      button('Finish', this.sender('finish')),
    );
    this.controls.append(
      element('h1', {}, 'perch'),
      this.scopeBox.view,
      Object.assign(button('Run', this.sender('run')), { className: 'primary' }),
      element('button', { className: 'opener', popoverTargetElement: menu }, 'Menu'),
      menu,
    );
    document.body.append(
      element('header', {}, this.controls, this.status),
      this.note,
      this.notice,
      this.tree,
      element('details', { className: 'log' }, element('summary', {}, 'Runner log'), this.log),
      element('footer', {}, HINTS),
    );
    addEventListener('keydown', this.press.bind(this));
    this.tree.onpointerdown = () => (this.isPressed = true);
    for (const name of ['pointerup', 'pointercancel'])
      addEventListener(name, () => setTimeout(this.release.bind(this)));
  }

  takeFocus(): void {
    if (this.scopeBox.isOpen) this.scopeBox.input.focus();
    else window.focus();
  }

  /** Acts on a key that a test's frame received, as if it had been pressed on the page. */
  adopt(event: KeyboardEvent): void {
    if (this.scopeBox.isOpen) this.scopeBox.adopt(event);
    else this.press(event);
  }

  show(view: View): void {
    // What has just come into the scope is to be seen.
    if (view.scope !== this.view?.scope) this.folds.clear();
    this.view = view;
    for (const file of view.files) this.known.set(file.id, file);
    if (view.log) this.log.textContent = view.log.join('\n');
    this.draw();
  }

  /** The results stay on the page. */
  end(): void {
    this.controls.disabled = true;
    const [className, text] = this.view?.ending
      ? ['muted', 'Finished. You can close this page.']
      : ['stale', 'perch has gone away. Reload to join the next one.'];
    this.status.append(element('span', { className }, text));
    this.view = undefined;
  }

  private release(): void {
    if (!this.isPressed) return;
    this.isPressed = false;
    this.draw();
  }

  private sender(name: Command['name']): () => void {
    return () => {
      this.send({ name });
    };
  }

  private setScope(nodes: string[]): void {
    this.send({ name: 'scope', nodes });
  }

  private files(): ViewNode[] {
    return this.view?.order.flatMap((id) => this.known.get(id) ?? []) ?? [];
  }

  private press(event: KeyboardEvent): void {
    const isTyping = event.target === this.scopeBox.input || event.target === this.target;
    const action = this.keys[event.key];
    if (!action || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  private draw(): void {
    const { view, folds } = this;
    if (!view) return;
    const scope = view.scope.split(',').filter(Boolean);
    const runAgain = (id: string): void => {
      this.setScope([id]);
      this.send({ name: 'run' });
    };
    this.drawHeader(view, scope);
    if (this.isPressed) return;
    const failedOnly = this.failedOnly.checked;
    const focused = document.activeElement?.id;
    this.tree.replaceChildren(...rows(this.files(), { failedOnly, scope, folds, runAgain }));
    if (failedOnly && !this.tree.hasChildNodes())
      this.tree.append(
        element('p', { className: 'muted' }, 'Nothing fails. Press f to see all tests.'),
      );
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  }

  private drawHeader(view: View, scope: string[]): void {
    const scoped =
      scope.length > 0 ? entriesOf(this.files()).filter(({ node }) => scope.includes(node.id)) : [];
    this.scopeBox.input.placeholder = `Scope: ${scoped.map(({ path }) => path).join(', ') || 'all tests'}`;
    this.target.value = view.target;
    this.autoRerun.checked = view.autoRerun;
    const note = view.running || view.starting ? undefined : view.note;
    this.note.textContent = note ?? '';
    this.notice.textContent = view.notice ?? '';
    document.body.dataset.verdict = view.running || view.starting ? 'running' : view.verdict;
    const parts = statusOf(view);
    this.status.replaceChildren(
      ...parts.map(([className, text]) => element('span', { className }, text)),
    );
    document.title = `${note?.split('\n')[0] ?? parts[0]?.[1] ?? ''} - perch`;
  }
}

function statusOf(view: View): [className: string, text: string][] {
  if (view.starting) return [['running', view.starting]];
  const parts = COUNTS.filter((name) => view[name] > 0).map((name): [string, string] => [
    name,
    `${String(view[name])} ${name}`,
  ]);
  if (parts.length === 0) parts.push(['muted', 'No tests']);
  if (view.failingOutside > 0)
    parts.push(['failed', `${String(view.failingOutside)} failing outside the scope`]);
  if (view.assertions > 0)
    parts.push(['muted', `${String(view.assertions)} assertion${view.assertions > 1 ? 's' : ''}`]);
  if (view.running) parts.push(['running', 'running']);
  return parts;
}
