// The script of a page or worker that runs one file. For the target `worker`, the page starts it
// again as a worker.

/// <reference lib="dom" />

import '../../portable/sandbox/runtime';
import { SandboxJob } from '../../portable/sandbox/job';
import { type Delivery, OWN, type ToTestPage } from '../messages';

declare const importScripts: (...addresses: string[]) => void;

const isPage = typeof document !== 'undefined';
const query = new URLSearchParams(location.search);
const { parse } = JSON;
/** Nobody could answer one in a headless browser. */
const DISMISSED_DIALOGS = { alert: () => undefined, confirm: () => false, prompt: () => null };

/** Timeouts are clamped to 4 ms. Two hops, so that a rejection is reported to its own test. */
function createDefer(): (callback: () => void) => void {
  const { port1, port2 } = new MessageChannel();
  const due: (() => void)[] = [];
  const hop = (callback: () => void): void => {
    due.push(callback);
    port2.postMessage(0);
  };
  port1.onmessage = () => due.shift()?.();
  return (callback) => {
    hop(hop.bind(undefined, callback));
  };
}

async function load({ address, code }: Delivery): Promise<void> {
  if (code !== undefined) {
    globalThis.eval(`${code}//# sourceURL=${location.origin}${address}`);
    return;
  }
  if (!isPage) {
    importScripts(address);
    return;
  }
  const script = Object.assign(document.createElement('script'), { src: address });
  await new Promise((resolve, reject) => {
    script.onload = resolve;
    script.onerror = reject;
    document.head.append(script);
  });
}

function createJob(
  socket: WebSocket,
  { sandboxRun, isWatched }: ToTestPage & { type: 'run' },
): SandboxJob {
  for (const module of Object.values(sandboxRun.modules))
    module.url = new URL(module.url, location.href).href;
  if (isPage && !isWatched) Object.assign(globalThis, DISMISSED_DIALOGS);
  const post = socket.send.bind(socket);
  const job = new SandboxJob(sandboxRun, { post, defer: createDefer(), echoesConsole: isWatched });
  addEventListener('error', (event) => {
    if (!isPage) event.preventDefault();
    job.uncaught(event.error ?? new Error(event.message), 'exception');
  });
  addEventListener('unhandledrejection', (event) => {
    job.uncaught(event.reason, 'rejection');
  });
  return job;
}

function serve(): void {
  const socket = new WebSocket(
    `ws://${location.host}${OWN}socket?token=${query.get('token') ?? ''}`,
  );
  let job: SandboxJob | undefined;
  socket.onmessage = async ({ data }: MessageEvent<string>) => {
    const message = parse(data) as ToTestPage;
    if (message.type !== 'run') {
      job?.receive(message);
      return;
    }
    job = createJob(socket, message);
    // A module that is missing says so when it is imported.
    await Promise.allSettled(message.scripts.map(load));
    await job.run();
  };
  // The back-forward cache would keep the socket open.
  addEventListener('pagehide', () => {
    socket.close();
  });
}

if (isPage && query.get('target') === 'worker') new Worker(`${OWN}test-page.js${location.search}`);
else serve();
