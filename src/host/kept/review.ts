// A runner's own reporters and coverage can fail a run in which every test passed, and later commands
// of the test script may read what they write. So they get to see a single run of all its tests.

import type { ListedFile } from '../protocol';
import { failureOf, type Session } from './adapter';
import type { Job } from './job';

/** Those reporters and that coverage, at work on one run. */
export interface Review {
  /** Every file has ended. Gives the reasons, other than failed tests, to fail the run. */
  conclude(): Promise<string[]>;
  /** Some tests did not run, so there is nothing to judge. */
  abandon?(): Promise<void>;
}

const keyOf = (path: string, project = ''): string => `${project}\0${path}`;

/** A reporter may end the process. Here that only ends `work`, and sets the exit code. */
export async function survivingExit(work: () => Promise<void>): Promise<void> {
  const { exit } = process;
  let exited: { code: typeof process.exitCode } | undefined;
  try {
    await new Promise<void>((resolve, reject) => {
      process.exit = ((code) => {
        exited ??= { code: code ?? process.exitCode };
        resolve();
      }) as typeof exit;
      work().then(resolve, reject);
    });
  } finally {
    process.exit = exit;
    if (exited) process.exitCode = exited.code;
  }
}

export class Reviewer<R extends Review> {
  /** The files that have yet to end, for as long as the run may be a whole one. */
  private awaited?: Set<string>;
  private review?: Promise<R | undefined>;

  constructor(private readonly session: Session) {}

  /** A run of `paths` begins. Only the first can be reviewed. */
  open(paths: string[], listed: ListedFile[]): void {
    const running = new Set(paths);
    const isWhole = !this.session.start.watching && listed.every(({ path }) => running.has(path));
    this.awaited ??= new Set(isWhole ? listed.map((file) => keyOf(file.path, file.project)) : []);
  }

  /**
   * Does the job's `work`, with the review if there is one. The first job starts it, and the last
   * concludes it, so that whatever waits for the runner's files waits for that too.
   */
  async around(
    job: Job,
    start: () => Promise<R | undefined>,
    work: (review?: R) => Promise<void>,
  ): Promise<void> {
    const { awaited } = this;
    const key = keyOf(job.run.file, job.run.project);
    if (job.run.ask) awaited?.clear();
    if (!awaited?.has(key)) return work();
    const review = await (this.review ??= start().catch(this.fail.bind(this)));
    await work(review);
    if (job.cancelled.aborted || !awaited.delete(key) || awaited.size > 0 || !review) return;
    this.review = undefined;
    job.send({ type: 'wait', on: true });
    const faults = await review.conclude().catch(this.fail.bind(this));
    if (faults?.length) await this.session.announce({ type: 'fault', text: faults.join('\n') });
  }

  async close(): Promise<void> {
    const review = await this.review;
    if (!review) return;
    this.session.log(
      "Some tests did not run, so the runner's reporters and coverage gave no result.",
    );
    await review.abandon?.();
  }

  private async fail(error: unknown): Promise<undefined> {
    const { message, stack = message } = failureOf(error);
    await this.session.announce({ type: 'fault', text: stack });
    return undefined;
  }
}
