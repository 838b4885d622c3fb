// A headless Chromium that stays warm, and starts again if it ends.

import { once } from 'node:events';
import { accessSync, closeSync, constants, openSync, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { Browser, CDPSession } from 'puppeteer-core';
import { Refusal } from '../kept/adapter';
import { Overdue, within } from '../kept/deadline';
import type { RetryLimit } from '../kept/retry-limit';
import { shortPathTo } from '../util/os';
import { Scratch } from '../util/scratch';
import type { Opener } from './test-pages';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];
/** Each window would start processes for these, which nearly doubles the time to open a page. */
const UNUSED_FEATURES = [
  'SpareRendererForSitePerProcess',
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'PreloadTopChromeWebUI',
];
const FLAGS = [
  `--disable-features=${UNUSED_FEATURES.join(',')}`,
  '--disable-gpu',
  '--disable-quic',
  '--disable-component-update',
  '--no-startup-window',
];
const WINDOW = { width: 1280, height: 800 };
const LAUNCH_MS = 60_000;
const OPEN_S = 30;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

export function findBrowser(given: string | undefined): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const names = given ? [given] : NAMES;
  const found = names.flatMap((name) => folders.map((dir) => resolve(dir, name))).find(isProgram);
  if (found) return found;
  throw new Refusal(
    given
      ? `There is no program ${given}.\nGive --browser the path of Chromium or Chrome.`
      : 'There is no Chromium or Chrome on PATH.\nInstall one (apt install chromium), name one with --browser, or use --manual-browser.',
  );
}

interface Running {
  browser: Browser;
  session: CDPSession;
  /** Settles when the process and its profile have gone. */
  gone: Promise<void>;
}

async function launch(executablePath: string, cacheDir: string | undefined): Promise<Running> {
  const puppeteer = await import('puppeteer-core');
  const { path: profile, remove } = new Scratch(cacheDir, 'browser');
  // Chromium puts a socket in TMPDIR, whose path may have only 107 bytes.
  const fd = openSync(profile, 'r');
  const TMPDIR = shortPathTo(fd);
  const clean = (): void => {
    closeSync(fd);
    remove();
  };
  try {
    const browser = await puppeteer.launch({
      executablePath,
      userDataDir: profile,
      args: [...FLAGS, ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])],
      env: { ...process.env, TMPDIR, XDG_CONFIG_HOME: profile, XDG_CACHE_HOME: profile },
      pipe: true,
      // Over a pipe, the launch waits only for the answer to its first request.
      protocolTimeout: LAUNCH_MS,
      waitForInitialPage: false,
      // The pages talk to the server, so puppeteer need not slow them by attaching.
      targetFilter: (target) => (target.type() as string) === 'browser',
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
    });
    const child = browser.process();
    const gone = child ? once(child, 'close').then(clean) : Promise.resolve();
    return { browser, session: await browser.target().createCDPSession(), gone };
  } catch (error) {
    clean();
    const [first = ''] = (error as Error).message.trim().split('\n');
    const isSilent = first.includes('protocolTimeout');
    const cause = isSilent ? `it gave no answer in ${String(LAUNCH_MS / 1000)} s.` : first;
    throw new Refusal(
      `${executablePath} did not start: ${cause}\nCheck that it runs, or name another with --browser.`,
    );
  }
}

/** There is nothing in the profile to save, so it is not asked to shut down. */
async function kill({ browser, gone }: Running): Promise<void> {
  const child = browser.process();
  const isAlive = child?.exitCode === null && child.signalCode === null;
  if (isAlive && child.pid) process.kill(-child.pid, 'SIGKILL');
  await gone;
}

export class Chromium implements Opener {
  readonly isWatched = false;
  private running?: Promise<Running>;
  private isClosed = false;

  constructor(
    private readonly given: string | undefined,
    private readonly cacheDir: string | undefined,
    private readonly origin: string,
    private readonly launches: RetryLimit,
  ) {}

  /** A browser's end can be noticed only after it has been asked for the next page. */
  async open(address: string, lost: () => void): Promise<() => void> {
    const openIn = async (running: Running): Promise<() => void> => {
      try {
        return await within(
          OPEN_S,
          'The browser opened no page',
          this.createPage(running, address, lost),
        );
      } catch (error) {
        if (error instanceof Overdue) await kill(running);
        throw error;
      }
    };
    const running = await this.start();
    try {
      return await openIn(running);
    } catch (error) {
      if (running.browser.connected || this.isClosed) throw error;
      return openIn(await this.start());
    }
  }

  /** A context of its own gives the page its own process, storage and cookies. */
  private async createPage(
    { session, browser }: Running,
    address: string,
    lost: () => void,
  ): Promise<() => void> {
    const { browserContextId } = await session.send('Target.createBrowserContext');
    const url = this.origin + address;
    await session.send('Target.createTarget', {
      url,
      browserContextId,
      newWindow: true,
      ...WINDOW,
    });
    browser.on('disconnected', lost);
    return () => {
      browser.off('disconnected', lost);
      session.send('Target.disposeBrowserContext', { browserContextId }).catch(() => undefined);
    };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    const running = await this.running?.catch(() => undefined);
    if (running) await kill(running);
  }

  private async start(): Promise<Running> {
    const earlier = this.running;
    const running = await earlier?.catch(() => undefined);
    if (running?.browser.connected) return running;
    if (running) await kill(running);
    if (this.running === earlier) this.running = undefined;
    return (this.running ??= this.launches.attempt(() =>
      launch(findBrowser(this.given), this.cacheDir),
    ));
  }
}
