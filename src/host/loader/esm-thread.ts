// The main thread's half of module.register, whose hooks run in a thread (entry/loader-thread.ts).

import type { MessagePort } from 'node:worker_threads';
import { toPath } from '../util/paths';
import type { EsmHooks } from './esm';

export type Question =
  | { type: 'resolve'; specifier: string; parentUrl: string | undefined }
  | { type: 'load'; url: string; attribute: string | undefined };

export interface Answer {
  /** The URL or the text that was asked for, unless it is left to Node. */
  value?: string;
  importer?: string;
  /** With a loaded module: the URLs of its imports, by specifier. */
  imports?: Map<string, string | undefined>;
}

function answer(hooks: EsmHooks, question: Question): Answer {
  if (question.type === 'resolve') {
    const { specifier, parentUrl } = question;
    return { value: hooks.resolve(specifier, parentUrl), importer: hooks.importer(parentUrl) };
  }
  const { url, attribute } = question;
  const value = hooks.load(url, attribute);
  const listed = hooks.modules.get(toPath(url))?.imports ?? [];
  const imports = new Map(listed.map(({ specifier: each }) => [each, hooks.resolve(each, url)]));
  return { value, imports };
}

export function answerHooksThread(hooks: EsmHooks, port: MessagePort): void {
  port.on('message', ({ id, question }: { id: number; question: Question }) => {
    try {
      port.postMessage({ id, answer: answer(hooks, question) });
    } catch (error) {
      port.postMessage({ id, error });
    }
  });
  port.unref();
}
