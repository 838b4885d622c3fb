// The process of the custom reporters. perch sends a line with their names and options, the lines
// of the `events` format, and an empty line. src/report/custom.c is the other side.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Socket } from 'node:net';
import { isFrame, isNodeFrame } from '../util/frames';
import { onLines } from '../util/lines';
import { type Import, type Listener, load, type Options } from './load';

interface Start {
  modules: string[];
  settings: string[];
}

type Message =
  | { type: 'print'; module: number; text: string }
  | { type: 'caught-up' | 'done' }
  | { type: 'error'; text: string };

/** For work that a listener started and did not await. A forgotten timer must not hang perch. */
const LINGER_MS = 5000;

const socket = new Socket({ fd: Number(process.env.PERCH_FD) });

/** The reporter whose code is running, through its timers and promises too. */
const current = new AsyncLocalStorage<{ module: number; name: string }>();

function send(message: Message, then?: () => void): void {
  socket.write(`${JSON.stringify(message)}\n`, then);
}

function fail(error: unknown): void {
  const name = current.getStore()?.name;
  const frames = error instanceof Error ? (error.stack ?? '').split('\n') : [];
  const frame = frames.find((line) => isFrame(line) && line.includes('/') && !isNodeFrame(line));
  const location = frame && !frame.includes(__filename) ? ` ${frame.trim()}` : '';
  const what = error instanceof Error ? error.message : String(error);
  const text = `${name ? `the reporter ${name}` : 'a custom reporter'} failed: ${what}${location}`;
  send({ type: 'error', text }, () => process.exit(1));
}

/** perch decides where each reporter's stdout goes. */
function divertStdout(): void {
  process.stdout.write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
    const text = Buffer.from(chunk).toString();
    const written = rest.find((argument) => typeof argument === 'function');
    const module = current.getStore()?.module ?? 0;
    send({ type: 'print', module, text }, written as (() => void) | undefined);
    return true;
  };
}

function optionsOf(settings: string[]): Options {
  return Object.fromEntries(
    settings.map((pair): [string, string | true] => {
      const at = pair.indexOf('=');
      return at < 0 ? [pair, true] : [pair.slice(0, at), pair.slice(at + 1)];
    }),
  );
}

/** Never settles if `work` throws, since the process is then on its way out. */
function onBehalf<T>(module: number, name: string, work: () => T | Promise<T>): Promise<T> {
  return new Promise((resolve) => {
    current.run({ module, name }, () => void Promise.resolve().then(work).then(resolve, fail));
  });
}

async function start({ modules, settings }: Start, importer: Import): Promise<Listener[]> {
  const listeners: Listener[] = [];
  for (const [module, name] of modules.entries()) {
    const listener = await onBehalf(module, name, () => load(name, optionsOf(settings), importer));
    listeners.push((event) => onBehalf(module, name, () => listener(event)));
  }
  return listeners;
}

/** A listener has no deadline here: it is the user's code, and may take long to upload a report. */
async function deliver(line: string, listeners: Listener[]): Promise<void> {
  for (const listener of listeners) await listener(JSON.parse(line));
  if ((JSON.parse(line) as { event: string }).event === 'idle') send({ type: 'caught-up' });
}

function finish(): void {
  send({ type: 'done' });
  setTimeout(() => socket.write('', () => process.exit()), LINGER_MS).unref();
}

export function serve(importer: Import): void {
  process.on('uncaughtException', fail);
  divertStdout();
  let listeners: Listener[] | undefined;
  let turn = Promise.resolve();
  onLines(socket, (line) => {
    // From the last line on, only the reporters' own work keeps the process alive.
    if (!line) socket.unref();
    turn = turn.then(async () => {
      if (!line) finish();
      else if (listeners) await deliver(line, listeners);
      else listeners = await start(JSON.parse(line) as Start, importer);
    });
  });
}
