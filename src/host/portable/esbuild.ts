// esbuild's API, on the binary that lies beside this bundle. It starts on first use.

import { join } from 'node:path';
import type { BuildFailure } from 'esbuild';
import { failureOf, Refusal } from '../kept/adapter';
import { within } from '../kept/deadline';

type Api = typeof import('esbuild');

const ANSWER_S = 45;

let api: Promise<Api> | undefined;
/** How many processes have been stopped. Of calls that fail together, only the first stops one. */
let generation = 0;

/** Whether esbuild found fault with the code, and did not fail itself. */
export function isBuildFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && 'errors' in error;
}

async function attempt<T>(work: (api: Api) => Promise<T>): Promise<T> {
  // The package reads this as it loads.
  process.env.ESBUILD_BINARY_PATH = join(__dirname, 'esbuild');
  const esbuild = await (api ??= import('esbuild'));
  const own = generation;
  try {
    return await within(ANSWER_S, 'It gave no answer', work(esbuild));
  } catch (error) {
    if (isBuildFailure(error)) throw error;
    if (own === generation) {
      generation++;
      await esbuild.stop();
    }
    throw new Refusal(`esbuild failed: ${failureOf(error).message}`);
  }
}

/** Runs `work`, and once more on a new process if esbuild has ended or does not answer. */
export function withEsbuild<T>(work: (api: Api) => Promise<T>): Promise<T> {
  return attempt(work).catch((error: unknown) => {
    if (isBuildFailure(error)) throw error;
    return attempt(work);
  });
}
