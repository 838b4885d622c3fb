import { asFailure } from './attempt';
import type { Clock } from './platform';

/** Waits for one piece of work outside any test, in a way that an error or a cancel can end. */
export class Waiter {
  private end?: (error?: unknown) => void;

  constructor(private readonly clock: Clock) {}

  /** Gives the error that the work failed on, if any. `what` names it in case it never ends. */
  wait(what: string, work: () => Promise<unknown>): Promise<unknown> {
    return new Promise((resolve) => {
      const end = (error?: unknown): void => {
        if (this.end !== end) return;
        this.end = undefined;
        this.clock.unwatch();
        resolve(error);
      };
      const stalled = (): void => {
        end(new Error(`${what} never ended: an await never settled.`));
      };
      this.end = end;
      this.clock.watch(0, stalled, stalled);
      work().then(
        () => {
          end();
        },
        (error: unknown) => {
          end(asFailure(error));
        },
      );
    });
  }

  /** Stops waiting. Returns whether there was a wait. */
  interrupt(error?: unknown): boolean {
    const { end } = this;
    end?.(error);
    return end !== undefined;
  }
}
