// The script of /browser and /worker: it joins the panel to perch, and holds the test pages.

import type { Command, View } from '../../protocol';
import { OWN, type ToPanel } from '../messages';
import { element } from '../panel/dom';
import { Panel } from '../panel/panel';

const { token = '' } = document.documentElement.dataset;
const socket = new WebSocket(`ws://${location.host}${OWN}socket?token=${token}`);
const panel = new Panel(send);
const testPages = new Map<string, HTMLIFrameElement>();
/** The last test page stays until the next, so that DevTools keeps its sources. */
let spent: HTMLIFrameElement | undefined;

function send(command: Omit<Command, 'type'>): void {
  socket.send(JSON.stringify(command));
}

function adoptKey(event: KeyboardEvent): void {
  if (!event.isTrusted) return;
  event.stopImmediatePropagation();
  panel.adopt(event);
}

function writeAddress({ target, scope }: View): void {
  const path = target === 'browser' || target === 'worker' ? `/${target}` : location.pathname;
  const address = scope ? `${path}?scope=${scope}` : path;
  if (address !== location.pathname + location.search) history.replaceState(null, '', address);
}

socket.onopen = () => {
  const scope = new URLSearchParams(location.search).get('scope');
  send({ name: 'open', nodes: scope?.split(','), target: location.pathname.slice(1) });
};

socket.onclose = panel.end.bind(panel);

socket.onmessage = ({ data }: MessageEvent<string>) => {
  const message = JSON.parse(data) as ToPanel;
  if (message.type === 'view') {
    panel.show(message);
    writeAddress(message);
    return;
  }
  if (message.type === 'ping') {
    socket.send('pong');
    return;
  }
  const hadFocus = document.activeElement === spent;
  spent?.remove();
  if (hadFocus) panel.takeFocus();
  spent = testPages.get(message.address);
  if (testPages.delete(message.address)) return;
  const frame = element('iframe', { src: message.address, tabIndex: -1, ariaHidden: 'true' });
  // A test may take the focus, and keeps it while it needs it. The user's keys are the panel's.
  frame.onload = () => {
    frame.contentWindow?.addEventListener('keydown', adoptKey, true);
  };
  testPages.set(message.address, document.body.appendChild(frame));
};
