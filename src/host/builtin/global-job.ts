// The process of the global setup. It lives, with whatever it started, until perch cancels it.

import { asFailure } from '../harness/attempt';
import { GlobalSetup } from '../harness/global-setup';
import { LONGEST_TIMER_MS } from '../harness/limits';
import { Waiter } from '../harness/waiter';
import { loadEntry } from '../loader/load';
import { BaseJob } from '../node/base-job';
import type { TestProcess } from '../node/test-process';
import type { Run } from '../protocol';
import type { ProcessJob } from './lifetime';

const { setInterval, clearInterval } = globalThis;

/** The variables that differ from `before`, with null for those that have gone. */
function changedSince(before: NodeJS.ProcessEnv): Record<string, string | null> {
  const names = Object.keys({ ...before, ...process.env });
  const changed = names.filter((name) => before[name] !== process.env[name]);
  return Object.fromEntries(changed.map((name) => [name, process.env[name] ?? null]));
}

export class GlobalJob extends BaseJob implements ProcessJob {
  private readonly globalSetup = new GlobalSetup();
  private readonly waiter = new Waiter(this.clock);
  private readonly setupFile?: string;
  private release?: () => void;

  /** Without a file of its own, the job is here for the fixtures of the required modules. */
  constructor(testProcess: TestProcess, run: Omit<Run, 'file'> & { file?: string }) {
    super(testProcess, { ...run, file: run.file ?? `${process.cwd()}/package.json` });
    this.setupFile = run.file;
  }

  start(finished: () => void): void {
    void this.live().then(finished);
  }

  /** A setup that is under way is left to end, so that its teardown has something to undo. */
  cancel(): void {
    this.release?.();
  }

  uncaught(thrown: unknown): void {
    const error = asFailure(thrown);
    if (!this.waiter.interrupt(error)) this.fail('uncaught error in the global setup', error);
  }

  private async live(): Promise<void> {
    const before = { ...process.env };
    const error = await this.waiter.wait('The global setup', () => this.setUp());
    this.recorder.sendInstalled();
    if (error) {
      this.fail('global setup', error);
    } else {
      this.send({ type: 'prepared', env: changedSince(before) });
      await this.cancelled();
    }
    const failed = this.fail.bind(this, 'global teardown');
    const last = await this.waiter.wait('The global teardown', () =>
      this.globalSetup.tearDown(failed),
    );
    if (last) failed(last);
  }

  private async setUp(): Promise<void> {
    await this.loadRequired(this.globalSetup.addRequired.bind(this.globalSetup));
    if (this.setupFile)
      this.globalSetup.addFile((await loadEntry(this.setupFile, this.testProcess.modules)).exports);
    await this.globalSetup.setUp();
  }

  private async cancelled(): Promise<void> {
    if (this.testProcess.channel.cancelled) return;
    const keepAlive = setInterval(() => undefined, LONGEST_TIMER_MS);
    await new Promise<void>((resolve) => (this.release = resolve));
    clearInterval(keepAlive);
  }
}
