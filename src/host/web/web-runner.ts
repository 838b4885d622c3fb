// Runs files on the targets `browser` and `worker`.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { WebSocket } from 'ws';
import { loadTimeout } from '../harness/limits';
import { inputNow } from '../inputs/stamps';
import { Refusal } from '../kept/adapter';
import type { Job } from '../kept/job';
import { RetryLimit } from '../kept/retry-limit';
import { Linker } from '../portable/linker';
import { Relay } from '../portable/relay';
import type { FromRunner, Run, ServerOptions, Start } from '../protocol';
import { isWithin } from '../util/paths';
import { Chromium, findBrowser } from './chromium';
import { Panels } from './panels';
import { Scripts } from './scripts';
import { Server } from './server';
import { offerSite } from './site';
import { type TestPage, TestPages } from './test-pages';

/** A page that the user has open finds the next perch at the same address. */
const USUAL_PORT = 7357;
/** Past this, it is the test that reloads the page. */
const MOST_RELOADS = 3;
const CONDITIONS = { browser: ['browser'], worker: ['worker', 'browser'] };

const isWebTarget = (name: string): name is keyof typeof CONDITIONS => name in CONDITIONS;

export class WebRunner {
  readonly panels: Panels;
  readonly launches: RetryLimit;
  private readonly server: Server;
  private readonly scripts: Scripts;
  private readonly linkers = new Map<string, Linker>();
  /** The jobs whose code is running. */
  private readonly jobs = new Set<Job>();
  /** How often in a row the panel has been left while a file ran. */
  private readonly reloads = new Map<string, number>();
  private readonly way: string;
  private chromium?: Chromium;
  private testPages?: TestPages;

  constructor(
    private readonly start: Start,
    private readonly options: ServerOptions,
    private readonly send: (message: FromRunner) => void,
  ) {
    this.way = options.launch.replace(/:.*/, '');
    this.launches = new RetryLimit(start.watching);
    this.panels = new Panels(send);
    this.server = new Server(options, {
      // A request does not say whose it is, so each job that might have made it depends on the file.
      reading: (path) => {
        for (const job of this.jobs) job.send(inputNow(path, 'content'));
      },
      log: this.notice.bind(this),
    });
    this.scripts = new Scripts(this.server, options);
  }

  async listen(): Promise<void> {
    const { server, panels, start } = this;
    const { launch, style, browser, target } = this.options;
    const isHeadless = this.way === 'headless';
    const isSlate = (launch.split(':')[1] ?? style) === 'slate';
    offerSite(server, server.admit(panels.add.bind(panels)), isSlate ? 'slate' : 'classic');
    await server.listen(isHeadless ? 0 : USUAL_PORT);
    const [url = ''] = server.urls;
    this.send({ type: 'serving', url });
    if (server.isExposed) {
      const text = `Anyone who reaches the server can read its files and send results. It is at ${server.urls.join(', ')}`;
      this.send({ type: 'notice', text, warning: true });
    }
    if (isHeadless) this.chromium = new Chromium(browser, start.cacheDir, url, this.launches);
    this.testPages = new TestPages(server, this.chromium ?? panels, isHeadless && !!start.watching);
    if (!isHeadless) this.invite(`${url}/${isWebTarget(target) ? target : 'browser'}`);
    else if (isWebTarget(target)) this.testPages.prepare(target);
  }

  /** perch does not replace a runner that holds the user's page when packages change. */
  forgetPackages(): void {
    if (!this.chromium) this.linkers.clear();
  }

  /** Throws if the first run is bound to fail for want of a browser. */
  check(): void {
    const { browser, target } = this.options;
    if (this.chromium && isWebTarget(target)) findBrowser(browser);
  }

  async run(job: Job): Promise<void> {
    const run = job.run;
    const { testPages } = this;
    const { target = '' } = run;
    if (!testPages || !isWebTarget(target))
      throw new Refusal(`"${target}" is no target of this runner.`);
    if (run.inspect && this.chromium)
      this.notice('To debug in a browser, start perch with --open-browser.');
    const cancelled = once(job.cancelled, 'abort').then(() => undefined);
    let panel: WebSocket | undefined;
    if (!this.chromium) {
      // No deadline, since it is for a person to open the page.
      job.send({ type: 'begin', n: 0, timeout: 0 });
      panel = await Promise.race([this.panels.any(), cancelled]);
      if (!panel) return;
      job.send({ type: 'begin', n: 0, timeout: loadTimeoutOf(run) });
    }
    const testPage = testPages.take(target);
    try {
      await Promise.race([
        this.perform(job, testPage, this.linkerOf(target)),
        once(job.killed, 'abort'),
      ]);
      this.reloads.delete(run.file);
    } catch (error) {
      if (!panel || !(await this.panels.hasLeft(panel)) || !this.allowReload(run.file)) throw error;
      job.send({ type: 'again' });
    } finally {
      this.jobs.delete(job);
      testPages.release(testPage);
    }
  }

  async finish(): Promise<void> {
    this.testPages?.stop();
    await this.chromium?.close();
  }

  private allowReload(file: string): boolean {
    const count = (this.reloads.get(file) ?? 0) + 1;
    this.reloads.set(file, count % (MOST_RELOADS + 1));
    return count <= MOST_RELOADS;
  }

  private notice(text: string): void {
    this.send({ type: 'notice', text });
  }

  private invite(url: string): void {
    this.notice(`The tests run in the page at ${url}`);
    if (this.way !== 'open') return;
    const program = this.options.browser ?? 'xdg-open';
    const failed = (): void => {
      this.send({
        type: 'notice',
        text: `${program} could not open ${url}. Open it by hand.`,
        warning: true,
      });
    };
    spawn(program, [url], { stdio: 'ignore' })
      .on('error', failed)
      .on('exit', (code) => {
        if (code) failed();
      });
  }

  private linkerOf(target: keyof typeof CONDITIONS): Linker {
    const { root } = this.options;
    const urlOf = (path: string): string =>
      isWithin(root, path)
        ? pathToFileURL(`/${relative(root, path)}`).pathname
        : pathToFileURL(path).href;
    const linker =
      this.linkers.get(target) ?? new Linker({ target, conditions: CONDITIONS[target], urlOf });
    this.linkers.set(target, linker);
    return linker;
  }

  private async perform(job: Job, testPage: TestPage, linker: Linker): Promise<void> {
    const run = job.run;
    // With an empty cache, adding counters may take longer than loading is allowed to. The linker
    // and the page have deadlines of their own.
    if (run.coverage) job.send({ type: 'begin', n: 0, timeout: 0 });
    const [linked, socket] = await Promise.all([linker.link(run), testPage.connected]);
    if (job.cancelled.aborted) return;
    const { scripts, deliveries, release } = this.scripts.publish(linked);
    const sandboxRun = linked.sandboxRun(scripts);
    const relay = new Relay(job, sandboxRun, scripts, testPage.tell.bind(testPage));
    socket.on('message', (data: Buffer) => {
      try {
        relay.receive(data.toString());
      } catch {
        socket.terminate();
      }
    });
    this.jobs.add(job);
    job.send({ type: 'effect', kind: 'network' });
    job.send({ type: 'begin', n: 0, timeout: loadTimeoutOf(run) });
    testPage.tell({
      type: 'run',
      sandboxRun,
      scripts: deliveries,
      isWatched: !this.chromium,
    });
    const isDone = await Promise.race([relay.done.then(() => true), testPage.lost]);
    release();
    if (isDone) return;
    throw new Refusal(
      `The ${testPage.target === 'worker' ? 'worker' : 'page'} went away before its tests had ended: it navigated, closed or crashed.\n` +
        'Look for a link, a form or a call that leaves it. The next run gets a new one.',
    );
  }
}

function loadTimeoutOf({ timeout = 2000 }: Run): number {
  return loadTimeout(timeout);
}
