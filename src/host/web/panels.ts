// The pages that show results. With `open` and `manual`, the newest also holds the test pages.

import type { WebSocket } from 'ws';
import type { Command, FromRunner, View } from '../protocol';
import type { ToPanel } from './messages';
import type { Opener } from './test-pages';

const ANSWERED = 'answered';

function parseCommand(text: string): Command | undefined {
  try {
    const { name, nodes, target } = JSON.parse(text) as Command;
    return { type: 'command', name, nodes, target };
  } catch {
    return undefined;
  }
}

function tell(panel: WebSocket, message: ToPanel): void {
  panel.send(JSON.stringify(message));
}

export class Panels implements Opener {
  readonly isWatched = true;
  private readonly panels = new Set<WebSocket>();
  private readonly waiting = new Set<() => void>();

  constructor(private readonly send: (message: FromRunner) => void) {}

  add(panel: WebSocket): void {
    this.panels.add(panel);
    panel.on('close', () => this.panels.delete(panel));
    panel.on('message', (data: Buffer) => {
      const command = parseCommand(data.toString());
      if (command) this.send(command);
      else panel.emit(ANSWERED);
    });
    this.send({ type: 'watch' });
    for (const resume of this.waiting) resume();
    this.waiting.clear();
  }

  show(view: View): void {
    for (const panel of this.panels) tell(panel, view);
  }

  /** Settles once there is a page. */
  async any(): Promise<WebSocket> {
    for (;;) {
      const newest = [...this.panels].at(-1);
      if (newest) return newest;
      await new Promise<void>((resolve) => this.waiting.add(resolve));
    }
  }

  /** Whether a page has closed or been loaded again. Its frames may say so before it does. */
  async hasLeft(panel: WebSocket): Promise<boolean> {
    if (!this.panels.has(panel)) return true;
    return new Promise((resolve) => {
      panel.once('close', resolve.bind(null, true)).once(ANSWERED, resolve.bind(null, false));
      // The browser itself would answer the socket's own ping, even for a page that is going.
      tell(panel, { type: 'ping' });
    });
  }

  async open(address: string, lost: () => void): Promise<() => void> {
    const panel = await this.any();
    tell(panel.setMaxListeners(0).on('close', lost), { type: 'open', address });
    return () => {
      tell(panel.off('close', lost), { type: 'dismiss', address });
    };
  }
}
