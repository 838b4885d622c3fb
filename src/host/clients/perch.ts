// The perch that has started this server, which does all the work.

import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

export const [PERCH = 'perch', VERSION = ''] = process.argv.slice(2);

export interface AnswerError {
  message: string;
  file: string;
  line: number;
  column?: number;
  diff?: string;
}

export interface AnswerNode {
  id: string;
  kind: 'file' | 'suite' | 'test' | 'error';
  title: string;
  state: string;
  line?: number;
  errors?: AnswerError[];
  children?: AnswerNode[];
}

export interface Answer {
  cwd?: string;
  files?: AnswerNode[];
  callers?: string[];
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

export function call(
  args: string[],
  options: { cwd?: string; signal?: AbortSignal },
): Promise<Outcome> {
  return new Promise((resolve) => {
    execFile(PERCH, args, { ...options, maxBuffer: Infinity }, (error, stdout, stderr) => {
      resolve({ code: error ? Number(error.code ?? NaN) : 0, stdout, stderr });
    });
  });
}

/** There is none if no perch is watching. */
export async function ask(request: object, cwd: string): Promise<Answer | undefined> {
  const { stdout } = await call(['ask', JSON.stringify(request)], { cwd });
  return stdout ? (JSON.parse(stdout) as Answer) : undefined;
}

/** The failures as they change, from one watching perch after another. Between two there are none. */
export async function* follow(cwd: string): AsyncGenerator<Answer> {
  for (let code: unknown = 0; code === 0;) {
    const child = spawn(PERCH, ['ask', '{"method":"follow"}'], {
      cwd,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const ended = once(child, 'close');
    for await (const line of createInterface({ input: child.stdout })) {
      // A perch that ends may leave half a line.
      if (line.endsWith(']}')) yield JSON.parse(line) as Answer;
    }
    [code] = (await ended) as unknown[];
    yield {};
  }
}
