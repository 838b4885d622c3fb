// Stops at each throw, under V8's inspector, and tells of the variables in the user's frames.

import type { Debugger, Runtime, Session } from 'node:inspector';
import type { TraceMap } from '@jridgewell/trace-mapping';
import { inlineMapOf } from '../functions/places';
import { unrecorded } from '../inputs/fs-calls';
import type { FrameValues, JobMessage } from '../protocol';
import { bytesOf } from '../util/disk';
import { library } from '../util/libraries';
import { isInstalled, isOwnFile, toPath } from '../util/paths';
import { valueText } from './value-text';

const MOST_THROWS = 300;
const MOST_FRAMES = 4;
const MOST_VALUES = 12;
const MOST_MESSAGE = 2000;
/** A runner gives these to the function that is a module's body. */
const OF_WRAPPERS = ['__filename', '__vite_ssr_import__'];

interface Script {
  path: string;
  mapUrl?: string;
  map?: TraceMap;
  lines?: string[];
  words?: Set<string>;
}

const wordsIn = (text: string): Set<string> => new Set(text.match(/[\p{ID_Continue}$]+/gu));

/** Compilers number a name that would clash, or put a `_` before it, and add names of their own. */
function sourceName(name: string, words: Set<string>): string | undefined {
  const unnumbered = name.replace(/\$?\d{1,4}$/, '');
  return [name, unnumbered, unnumbered.replace(/^_/, '')].find(
    (each) => each !== 'this' && words.has(each),
  );
}

export class ThrowWatch {
  private readonly session: Session;
  private readonly post: Session['post'];
  private readonly scripts = new Map<string, Script>();
  /** An error is thrown again by each wrapper that it passes, with fewer frames each time. */
  private readonly seen = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly send: (message: JobMessage) => void,
  ) {
    this.session = new (process.getBuiltinModule('node:inspector').Session)();
    this.session.connect();
    this.post = this.session.post.bind(this.session);
    this.session.on('Debugger.scriptParsed', ({ params }) => {
      this.noteScript(params);
    });
    this.session.on('Debugger.paused', ({ params }) => {
      try {
        unrecorded(this.look.bind(this, params));
      } catch {
        // Its source map is not one, or the stack is full.
      }
      this.post('Debugger.resume');
    });
    this.post('Debugger.enable');
    this.post('Debugger.setPauseOnExceptions', { state: 'all' });
  }

  stop(): void {
    this.session.disconnect();
  }

  private noteScript({ scriptId, url, sourceMapURL }: Debugger.ScriptParsedEventDataType): void {
    const path = toPath(url);
    if (path.startsWith('/') && !isInstalled(this.root, path) && !isOwnFile(path))
      this.scripts.set(scriptId, { path, mapUrl: sourceMapURL });
  }

  private look({ callFrames, data }: Debugger.PausedEventDataType): void {
    const own = callFrames.filter(({ location }) => this.scripts.has(location.scriptId));
    if (!data || own.length === 0) return;
    const { description = String((data as Runtime.RemoteObject).value) } =
      data as Runtime.RemoteObject;
    if (this.seen.has(description) || this.seen.size >= MOST_THROWS) return;
    this.seen.add(description);
    const frames = own.flatMap((frame) => this.describe(frame) ?? []).slice(0, MOST_FRAMES);
    this.send({ type: 'thrown', message: description.slice(0, MOST_MESSAGE), frames });
  }

  private lineOf(script: Script, { lineNumber, columnNumber = 0 }: Debugger.Location) {
    const json = script.map ? undefined : inlineMapOf(`sourceMappingURL=${script.mapUrl ?? ''}`);
    if (json) script.map = new (library('source-maps').TraceMap)(json);
    const place = { line: lineNumber + 1, column: columnNumber };
    return script.map
      ? library('source-maps').originalPositionFor(script.map, place).line
      : place.line;
  }

  private describe(frame: Debugger.CallFrame): FrameValues | undefined {
    const script = this.scripts.get(frame.location.scriptId);
    const line = script && this.lineOf(script, frame.location);
    if (!line) return undefined;
    script.lines ??= bytesOf(script.path)?.toString().split('\n') ?? [];
    script.words ??= wordsIn(script.lines.join('\n'));
    const inLine = wordsIn(script.lines[line - 1] ?? '');
    const found = this.variablesOf(frame, script.words, inLine);
    if (inLine.has('this')) found.set('this', frame.this);
    const values = [...found]
      .sort(([a], [b]) => Number(inLine.has(b)) - Number(inLine.has(a)))
      .slice(0, MOST_VALUES)
      .map(([name, value]) => ({ name, text: valueText(value, this.propertiesOf) }));
    return { function: frame.functionName, file: script.path, line, values };
  }

  /** All of the function's own, and of the others those with data that its line names. */
  private variablesOf(
    { scopeChain }: Debugger.CallFrame,
    inFile: Set<string>,
    inLine: Set<string>,
  ) {
    const scopes = scopeChain.map(({ type, object }) =>
      type === 'global' ? [] : this.propertiesOf(object.objectId),
    );
    const local = scopeChain.findIndex(({ type }) => type === 'local');
    const isBody = scopes[local]?.some(({ name }) => OF_WRAPPERS.includes(name)) ?? true;
    const found = new Map<string, Runtime.RemoteObject>();
    for (const [index, variables] of scopes.entries()) {
      const isOwn = index <= local && !isBody;
      for (const { name, value } of variables) {
        const written = sourceName(name, isOwn ? inFile : inLine);
        const isData = value?.type !== 'function' && !/^_|^import_|_\d+$/.test(name);
        if (written && value && (isOwn || isData) && !found.has(written)) found.set(written, value);
      }
    }
    return found;
  }

  /** The inspector of the same thread answers at once. */
  private readonly propertiesOf = (objectId = ''): Runtime.PropertyDescriptor[] => {
    let properties: Runtime.PropertyDescriptor[] = [];
    const request = { objectId, ownProperties: true, generatePreview: true };
    this.post('Runtime.getProperties', request, (error, answer) => {
      if (!error) properties = (answer as Runtime.GetPropertiesReturnType).result;
    });
    return properties;
  };
}
