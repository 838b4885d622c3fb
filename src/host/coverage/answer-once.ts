// The life of a bundle that reads one JSON value from stdin and writes one to stdout.

import { json } from 'node:stream/consumers';

/** What `answer` throws is sent as `error`. */
export async function answerOnce(answer: (question: never) => object): Promise<void> {
  let reply: object;
  try {
    reply = answer((await json(process.stdin)) as never);
  } catch (error) {
    reply = { error: error instanceof Error ? error.message : String(error) };
  }
  process.stdout.write(JSON.stringify(reply));
}
