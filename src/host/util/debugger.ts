import type { Session } from 'node:inspector';

/** Opens the inspector on a free loopback port, announces it, and blocks until a person attaches. */
export function waitForDebugger(announce: (url: string) => void): void {
  const inspector = process.getBuiltinModule('node:inspector');
  if (!inspector.url()) inspector.open(0, '127.0.0.1');
  announce(inspector.url() ?? '');
  inspector.waitForDebugger();
}

/** A session for setting a breakpoint that is hit once. */
function sessionUntilPause(): Session {
  const session = new (process.getBuiltinModule('node:inspector').Session)();
  session.connect();
  session.post('Debugger.enable');
  // Leaving takes the breakpoint away, and puts the pause in the hands of the user's debugger alone.
  session.once('Debugger.paused', () => {
    session.disconnect();
  });
  return session;
}

/** A pattern for one character of a path, as it is or as a URL escapes it. */
function inPathOrUrl(character: string): string {
  const escapes = [...Buffer.from(character)].map(
    (byte) => `%${byte.toString(16).padStart(2, '0')}`,
  );
  return `(?:\\${character}|${escapes.join('').toUpperCase()})`;
}

/** Makes the attached debugger stop at the top of a file that has yet to load. */
export function breakAtStartOf(file: string): void {
  const urlRegex = `${file.replace(/[^\w/]/gu, inPathOrUrl)}$`;
  sessionUntilPause().post('Debugger.setBreakpointByUrl', { urlRegex, lineNumber: 1 });
}

/** Makes the attached debugger stop at the first statement of `body`, on its next call. */
export function breakOnCall(body: unknown): void {
  const session = sessionUntilPause();
  // The inspector can name a value only by evaluating an expression.
  const name = '__perchBreakTarget';
  Reflect.set(globalThis, name, body);
  session.post('Runtime.evaluate', { expression: name }, (error, answer) => {
    if (error) return;
    session.post('Debugger.setBreakpointOnFunctionCall', { objectId: answer.result.objectId });
  });
  Reflect.deleteProperty(globalThis, name);
}
