// The page as a second screen. It draws what perch sends, and decides nothing.

import type { Command, View, ViewNode } from '../../protocol';
import { button, element } from './dom';
import { rows } from './rows';
import { entriesOf, ScopeBox } from './scope-box';

const TARGETS = ['node', 'browser', 'worker', 'workerd'];
const COUNTS = ['failed', 'passed', 'skipped', 'todo', 'stale'] as const;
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
  private readonly tree = element('main');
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
    this.controls.append(
      element('h1', {}, 'perch'),
      this.scopeBox.view,
      button('All tests', this.setScope.bind(this, [])),
      element('label', {}, 'Target', this.target),
      element('label', {}, this.failedOnly, 'Failed only'),
      element('label', {}, this.autoRerun, 'Auto-rerun'),
      Object.assign(button('Run', this.sender('run')), { className: 'primary' }),
      button('Finish', this.sender('finish')),
    );
    const header = element('header', {}, this.controls, this.status);
    document.body.append(header, this.tree, element('footer', {}, HINTS));
    addEventListener('keydown', this.press.bind(this));
  }

  show(view: View): void {
    this.view = view;
    for (const file of view.files) this.known.set(file.id, file);
    this.draw();
  }

  /** The results stay on the page. */
  end(): void {
    this.controls.disabled = true;
    this.status.append(
      element('span', { className: 'stale' }, 'perch has ended. Reload to join the next one.'),
    );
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
    const focused = document.activeElement?.id;
    this.tree.replaceChildren(
      ...rows(this.files(), { failedOnly: this.failedOnly.checked, scope, folds, runAgain }),
    );
    if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
    this.drawHeader(view, scope);
  }

  private drawHeader(view: View, scope: string[]): void {
    const scoped =
      scope.length > 0 ? entriesOf(this.files()).filter(({ node }) => scope.includes(node.id)) : [];
    this.scopeBox.input.placeholder = `Scope: ${scoped.map(({ path }) => path).join(', ') || 'all tests'}`;
    this.target.value = view.target;
    this.autoRerun.checked = view.autoRerun;
    const counts = COUNTS.filter((name) => view[name] > 0 || name === 'passed').map((name) => [
      name,
      `${String(view[name])} ${name}`,
    ]);
    if (view.failingOutside > 0)
      counts.push(['failed', `${String(view.failingOutside)} failing outside the scope`]);
    if (view.running) counts.push(['running', 'running']);
    this.status.replaceChildren(
      ...counts.map(([className, text]) => element('span', { className }, text)),
    );
    document.title = `${counts[0]?.[1] ?? ''} - perch`;
  }
}
