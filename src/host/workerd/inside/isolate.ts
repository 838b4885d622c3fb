// The main module of a test file's isolate. The tests load and run inside one request, since
// workerd allows no timers, random numbers or I/O outside of one.

import type { SandboxJob } from '../../portable/sandbox/job';
import { LineReader } from '../../util/lines';
import type { Assignment, ToIsolate } from '../messages';
import { createDefer } from './turns';
import { watchUncaught } from './uncaught';

type Importer = (specifier: string) => Promise<{ default?: unknown }>;

declare const __perch: { SandboxJob: typeof SandboxJob };

// Taken now, since the harness and the tests replace them.
const print = console.log.bind(console);
const { parse } = JSON;

async function* messagesOf(body: AsyncIterable<Uint8Array>): AsyncGenerator<ToIsolate> {
  const decoder = new TextDecoder();
  const reader = new LineReader();
  for await (const chunk of body) {
    const lines = reader.push(decoder.decode(chunk, { stream: true }));
    for (const line of lines) yield parse(line) as ToIsolate;
  }
}

/** One that workerd lacks fails only the module that imports it, and only when that loads. */
async function loadNative(specifier: string, importer: Importer): Promise<() => unknown> {
  try {
    const module = await importer(specifier);
    if (specifier.startsWith('cloudflare:')) return () => ({ ...module, __esModule: true });
    return () => module.default;
  } catch {
    const advice = specifier.startsWith('cloudflare:')
      ? "Tests that need cloudflare:test or bindings run under Vitest, with Cloudflare's pool."
      : 'Check compatibility_date and nodejs_compat in the Wrangler config, or use --target node.';
    return () => {
      throw new Error(`workerd has no module "${specifier}".\n${advice}`);
    };
  }
}

async function createJob({ sandboxRun, natives, mark }: Assignment, importer: Importer) {
  const loaders = natives.map(async (name) => [name, await loadNative(name, importer)] as const);
  const defer = createDefer();
  const job = new __perch.SandboxJob(sandboxRun, {
    natives: Object.fromEntries(await Promise.all(loaders)),
    defer: (callback) => {
      defer(() => {
        reportHeld();
        callback();
      });
    },
    post: (json) => {
      print(mark + json);
    },
  });
  const reportHeld = watchUncaught(job.uncaught.bind(job));
  return job;
}

/** `importer` is the main module's `import()`. */
export function createHandler(importer: Importer): { fetch(request: Request): Promise<Response> } {
  return {
    async fetch({ body }) {
      let job: SandboxJob | undefined;
      for await (const message of messagesOf(body as AsyncIterable<Uint8Array>)) {
        if (message.type === 'run') {
          job = await createJob(message, importer);
          void job.run();
        } else {
          job?.receive(message);
        }
      }
      return new Response();
    },
  };
}
