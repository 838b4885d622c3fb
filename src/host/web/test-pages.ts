// Fresh pages and workers, each for one file. The next is made ready before it is asked for.

import type { WebSocket } from 'ws';
import { Refusal } from '../kept/adapter';
import { within } from '../kept/deadline';
import { OWN, type ToTestPage } from './messages';
import type { Server } from './server';

/** What shows a test page: the headless browser, or the user's own. */
export interface Opener {
  /** Whether someone may be looking at it. */
  isWatched: boolean;
  /** Gives a function that closes the page. `lost` is called if the browser goes away. */
  open(address: string, lost: () => void): Promise<() => void>;
}

/** On a busy machine, a new page delays the result of the one that is running. */
const REFILL_DELAY_MS = 50;
const LOAD_S = 60;

export class TestPage {
  /** Rejects if the page cannot be opened. */
  readonly connected: Promise<WebSocket>;
  /** Settles when the page or its browser has gone. */
  readonly lost: Promise<void>;
  isLost = false;
  private readonly opened: Promise<() => void>;
  private readonly token: string;
  private socket?: WebSocket;

  constructor(
    readonly target: string,
    private readonly server: Server,
    opener: Opener,
  ) {
    let lose = (): void => undefined;
    let connect: (socket: WebSocket) => void;
    this.lost = new Promise<void>((resolve) => (lose = resolve)).then(() => {
      this.isLost = true;
    });
    const connection = new Promise<WebSocket>((resolve) => (connect = resolve));
    this.token = server.admit((socket) => {
      server.revoke(this.token);
      connect((this.socket = socket.on('close', lose)));
    });
    this.opened = opener.open(`${OWN}test-page?target=${target}&token=${this.token}`, lose);
    const never = this.lost.then(() => {
      throw new Refusal('The browser closed before the page had loaded.\nRun the file again.');
    });
    const loaded = () => within(LOAD_S, 'The page did not load', Promise.race([connection, never]));
    this.connected = Promise.race([this.opened.then(loaded), never]);
    this.connected.catch(lose);
  }

  tell(message: ToTestPage): void {
    this.socket?.send(JSON.stringify(message));
  }

  close(): void {
    this.server.revoke(this.token);
    this.socket?.terminate();
    this.opened.then(
      (dismiss) => {
        dismiss();
      },
      () => undefined,
    );
  }
}

export class TestPages {
  private spare?: TestPage;
  private inUse = 0;
  private refill?: NodeJS.Timeout;

  /** With `keepsSpare`, one stays ready between runs. */
  constructor(
    private readonly server: Server,
    private readonly opener: Opener,
    private readonly keepsSpare: boolean,
  ) {}

  prepare(target: string): TestPage {
    if (this.spare?.target === target && !this.spare.isLost) return this.spare;
    this.spare?.close();
    return (this.spare = new TestPage(target, this.server, this.opener));
  }

  take(target: string): TestPage {
    const testPage = this.prepare(target);
    clearTimeout(this.refill);
    this.spare = undefined;
    this.inUse++;
    return testPage;
  }

  release(testPage: TestPage): void {
    // `done` goes first.
    setTimeout(testPage.close.bind(testPage), REFILL_DELAY_MS / 2);
    if (--this.inUse > 0 || !this.keepsSpare) return;
    this.refill = setTimeout(() => this.prepare(testPage.target), REFILL_DELAY_MS);
  }

  stop(): void {
    clearTimeout(this.refill);
  }
}
