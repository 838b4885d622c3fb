// The type check as a kept runner, whose "files" are tsconfigs.

import { once } from 'node:events';
import { setPriority } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Adapter, Session } from '../kept/adapter';
import type { Job } from '../kept/job';
import type { Listing, Run, Start } from '../protocol';
import { ownThreadIds } from '../util/os';
import { check, type Request } from './check';
import { loadTypeScript } from './installation';
import { messagesOf } from './report';
import { type Options, Workspace } from './workspace';

interface CheckRun extends Run {
  testFiles?: string[];
  scope?: Request['scope'];
  strict?: boolean;
  incremental?: boolean;
  options?: Options;
}

/** On a busy machine this still gets a tenth of a core. The lowest would get a seventieth. */
const LOW_PRIORITY = 10;
/** A low priority still shares the memory bus, and a save's tests are over in less than this. */
const HEAD_START_MS = 40;

function giveWay(): void {
  for (const id of ownThreadIds()) {
    try {
      setPriority(id, LOW_PRIORITY);
    } catch {
      // The thread has ended.
    }
  }
}

class Checker implements Adapter {
  private readonly workspaces = new Map<string, Workspace>();
  /** Settles when the checks so far have ended. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly start: Start) {}

  list(): Promise<Listing> {
    return Promise.resolve({ files: [], sources: [] });
  }

  changed(paths: string[]): void {
    for (const { files } of this.workspaces.values()) files.distrust(paths);
  }

  /** No deadline of its own, since a check may take minutes. If a cancel goes unheard, perch kills. */
  async run(job: Job): Promise<void> {
    const headStart = this.workspaces.has(job.run.file) ? delay(HEAD_START_MS) : undefined;
    const work = Promise.all([this.turn, headStart]).then(() => this.check(job));
    this.turn = work.catch(() => undefined);
    await Promise.race([work, once(job.cancelled, 'abort')]);
  }

  private async check(job: Job): Promise<void> {
    if (job.cancelled.aborted) return;
    const { root, cacheDir } = this.start;
    const run: CheckRun = job.run;
    const { file: tsconfig, testFiles = [], scope = 'project', strict = false } = run;
    const stateDir = run.incremental && cacheDir ? join(cacheDir, 'tsbuildinfo') : undefined;
    const workspace =
      this.workspaces.get(tsconfig) ?? new Workspace(root, await loadTypeScript(tsconfig));
    this.workspaces.set(tsconfig, workspace);
    try {
      workspace.refresh(run.options);
      const findings = await check(
        workspace,
        { tsconfig, testFiles, scope, stateDir },
        job.cancelled,
      );
      for (const message of messagesOf(findings, { root, tsconfig, strict })) job.send(message);
    } catch (error) {
      this.workspaces.delete(tsconfig);
      workspace.close();
      throw error;
    } finally {
      for (const input of workspace.files.inputs) job.send(input);
    }
  }

  finish(): Promise<void> {
    for (const workspace of this.workspaces.values()) workspace.close();
    return Promise.resolve();
  }
}

export function startChecker({ start }: Session): Promise<Adapter> {
  if (start.watching) giveWay();
  return Promise.resolve(new Checker(start));
}
