// The main loop of the web runner, which besides jobs has views to show and commands to send.

import { Socket } from 'node:net';
import { failureOf } from '../kept/adapter';
import { Job } from '../kept/job';
import type { FromPerch, FromRunner, Run } from '../protocol';
import { Link } from '../transport/link';
import { toPerchLines } from '../transport/size-limit';
import { WebRunner } from './web-runner';

export function serveWeb(): void {
  const socket = new Socket({ fd: Number(process.env.PERCH_FD) });
  const link = new Link<FromPerch, FromRunner>(socket, receive, toPerchLines);
  const send = link.send.bind(link);
  const jobs = new Map<string, Job>();
  let runner: WebRunner | undefined;
  let listening: Promise<void> | undefined;

  async function list(): Promise<void> {
    try {
      await listening;
      runner?.forgetPackages();
      runner?.check();
      send({ type: 'listed', files: [], sources: [] });
    } catch (error) {
      send({ type: 'listed', error: failureOf(error) });
    }
  }

  async function execute(run: Run): Promise<void> {
    const job = new Job(run, send);
    jobs.set(run.job, job);
    try {
      await listening;
      if (!job.cancelled.aborted) await runner?.run(job);
    } catch (error) {
      job.send({ type: 'error', n: 0, title: 'browser error', error: failureOf(error) });
    }
    job.end();
    jobs.delete(run.job);
  }

  async function finish(status: number): Promise<void> {
    await listening?.catch(() => undefined);
    await runner?.finish();
    process.exit(status);
  }

  function receive(message: FromPerch): void {
    if (message.type === 'start' && message.server) {
      runner = new WebRunner(message, message.server, send);
      listening = runner.listen();
      listening.catch(() => undefined);
    } else if (message.type === 'list') void list();
    else if (message.type === 'run') void execute(message);
    else if (message.type === 'changed') runner?.launches.reset();
    else if (message.type === 'view') runner?.panels.show(message);
    else if (message.type === 'select') jobs.get(message.job)?.select(message.tests);
    else if (message.type === 'cancel') jobs.get(message.job)?.cancel();
    else if (message.type === 'kill') jobs.get(message.job)?.kill();
    else if (message.type === 'finish') void finish(0);
  }

  // Ctrl-C reaches the whole process group, and the profile has yet to be removed.
  process.on('SIGINT', () => undefined);
  process.on('SIGTERM', () => void finish(1));
  socket.on('close', () => void finish(1));
}
