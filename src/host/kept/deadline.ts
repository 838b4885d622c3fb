import { Refusal } from './adapter';

export class Overdue extends Refusal {}

/**
 * Rejects with an Overdue, "`what` in N s", unless `work` settles first. It counts seconds one by
 * one, so that the time for which perch was suspended is only one of them.
 */
export async function within<T>(seconds: number, what: string, work: Promise<T>): Promise<T> {
  let ticker: NodeJS.Timeout | undefined;
  const overdue = new Promise<never>((_resolve, reject) => {
    let left = seconds;
    ticker = setInterval(() => {
      if (--left === 0) reject(new Overdue(`${what} in ${String(seconds)} s.`));
    }, 1000);
  });
  try {
    return await Promise.race([work, overdue]);
  } finally {
    clearInterval(ticker);
  }
}
