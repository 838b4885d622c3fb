// A search over every file, suite and test. Terms are literal, in any case and any order.

import type { ViewNode } from '../../protocol';
import { element } from './dom';

const MOST_MATCHES = 50;

export interface Entry {
  node: ViewNode;
  path: string;
}

export function entriesOf(nodes: ViewNode[], prefix = ''): Entry[] {
  return nodes
    .filter(({ kind }) => kind !== 'error')
    .flatMap((node) => [
      { node, path: prefix + node.title },
      ...entriesOf(node.children, `${prefix}${node.title} > `),
    ]);
}

export class ScopeBox {
  readonly input = element('input', {
    type: 'search',
    role: 'combobox',
    ariaLabel: 'Scope',
    autocomplete: 'off',
  });
  private readonly list = element('div', { id: 'matches', role: 'listbox', ariaLabel: 'Matches' });
  readonly view = element('div', { className: 'scope' }, this.input, this.list);
  private matches: Entry[] = [];
  private cursor = 0;
  /** It stays open while a test's frame has taken the focus. */
  isOpen = false;

  /** `choose` gets no ids for all tests. */
  constructor(
    private readonly files: () => ViewNode[],
    private readonly choose: (ids: string[]) => void,
  ) {
    this.input.setAttribute('aria-controls', this.list.id);
    this.input.oninput = this.search.bind(this);
    this.input.onkeydown = this.press.bind(this);
    this.input.onfocus = () => (this.isOpen = true);
    for (const name of ['pointerdown', 'focusin'])
      addEventListener(name, ({ target }) => {
        if (this.isOpen && target instanceof Node && !this.view.contains(target)) this.close();
      });
  }

  /** Takes the focus back, with a key that went elsewhere. */
  adopt(event: KeyboardEvent): void {
    this.input.focus();
    this.press(event);
    if (event.key.length > 1 || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.input.value += event.key;
    this.search();
  }

  private search(): void {
    const terms = this.input.value.toLowerCase().split(/\s+/).filter(Boolean);
    const fits = ({ path }: Entry): boolean =>
      terms.every((term) => path.toLowerCase().includes(term));
    this.matches =
      terms.length > 0 ? entriesOf(this.files()).filter(fits).slice(0, MOST_MATCHES) : [];
    this.move(0);
  }

  private move(to: number): void {
    this.cursor = Math.max(0, Math.min(to, this.matches.length - 1));
    const options = this.matches.map(({ node, path }, index) =>
      element(
        'div',
        {
          id: `match-${String(index)}`,
          role: 'option',
          ariaSelected: String(index === this.cursor),
          onmousedown: this.pick.bind(this, index),
        },
        element('span', { className: 'muted' }, node.kind),
        path,
      ),
    );
    this.list.replaceChildren(...options);
    if (options.length === 0 && this.input.value.trim())
      this.list.append(
        element('p', { className: 'muted' }, 'Nothing matches. Enter runs all tests.'),
      );
    this.input.ariaExpanded = String(options.length > 0);
    this.input.setAttribute('aria-activedescendant', options[this.cursor]?.id ?? '');
    options[this.cursor]?.scrollIntoView({ block: 'nearest' });
  }

  private pick(index: number): void {
    this.choose(this.matches.slice(index, index + 1).map(({ node }) => node.id));
    this.close();
  }

  private close(): void {
    this.isOpen = false;
    this.input.blur();
    this.input.value = '';
    this.search();
  }

  private press(event: KeyboardEvent): void {
    if (event.key === 'ArrowDown') this.move(this.cursor + 1);
    else if (event.key === 'ArrowUp') this.move(this.cursor - 1);
    else if (event.key === 'Enter') this.pick(this.cursor);
    else if (event.key === 'Escape') this.close();
    else return;
    event.preventDefault();
  }
}
