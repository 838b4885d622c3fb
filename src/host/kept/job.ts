import type { DeclaredNode, FromRunner, JobMessage, Run } from '../protocol';
import { splitDeclaration } from '../transport/size-limit';

/** One `run`, as an adapter sees it. Nothing is sent for it after its `done`. */
export class Job {
  private readonly cancelling = new AbortController();
  private readonly killing = new AbortController();
  /** Aborted on `cancel`, and also on `kill`. It may be so before the adapter gets the job. */
  readonly cancelled = this.cancelling.signal;
  readonly killed = this.killing.signal;
  private readonly awaitingSelection: ((tests: number[]) => void)[] = [];
  /** Tells the paths that the job reads, but whose changes are no reason to run it again. */
  isOutput?: (path: string) => boolean;
  private isDone = false;

  constructor(
    readonly run: Run,
    private readonly deliver: (message: FromRunner) => void,
  ) {}

  send(message: JobMessage): void {
    if (message.type === 'input' && this.isOutput?.(message.path)) return;
    if (!this.isDone) this.deliver({ ...message, job: this.run.job });
  }

  /** Sends `declare`. Gives the tests to run: undefined for all, and none once cancelled. */
  async declare(nodes: DeclaredNode[]): Promise<number[] | undefined> {
    const parts = splitDeclaration(nodes);
    for (const part of parts) this.send({ type: 'declare', nodes: part });
    if (this.cancelled.aborted) return [];
    if (!this.run.ask) return undefined;
    const answer = () => new Promise<number[]>((resolve) => this.awaitingSelection.push(resolve));
    return (await Promise.all(parts.map(answer))).flat();
  }

  /** Neither Vitest nor Jest limits its global setup, or the loading of a file. */
  liftFirstDeadline(): void {
    this.send({ type: 'begin', n: 0, timeout: 0 });
  }

  // The rest is for the dispatcher.

  select(tests: number[]): void {
    this.awaitingSelection.shift()?.(tests);
  }

  cancel(): void {
    this.cancelling.abort();
    for (const resolve of this.awaitingSelection.splice(0)) resolve([]);
  }

  kill(): void {
    this.cancel();
    this.killing.abort();
  }

  end(): void {
    if (!this.isDone) this.deliver({ type: 'done', job: this.run.job });
    this.isDone = true;
  }
}

let hasWarned = false;

/**
 * perch's own coverage takes the place of the runner's, whose thresholds can then fail nothing. This
 * warns in the first job that measures it, if the runner's setting of that name has a value.
 */
export function warnOfThresholds(job: Job, name: string, value: object | undefined): void {
  if (hasWarned || !job.run.coverage || Object.keys(value ?? {}).length === 0) return;
  hasWarned = true;
  const text = `${name} has no effect: only --coverage-threshold fails a run on low coverage.`;
  job.send({ type: 'log', warning: true, text });
}
