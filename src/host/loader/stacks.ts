// Makes `error.stack` show positions in the source. V8 asks only when a stack is first read, so an
// error that is caught and dropped costs nothing.

import type { ErrorContext } from '../errors/describe';
import { STACK_FRAMES } from '../harness/limits';
import type { Position } from '../protocol';
import type { Channel } from '../transport/channel';
import { isOwnFile, toPath } from '../util/paths';

interface Site {
  text: string;
  /** How `text` spells the position, and where that is in the emit. */
  emitted?: { spelling: string; position: Position };
}

export function mapStacks(channel: Channel, context: ErrorContext): void {
  const located = new Map<string, string>();
  const showsOwnFrames = process.env.PERCH_DEBUG_STACK === '1';
  // Node's own function knows to put the code of its errors in the first line.
  const standard = Reflect.get(Error, 'prepareStackTrace') as
    typeof Error.prepareStackTrace | undefined;

  function toFrames(site: NodeJS.CallSite): Site[] {
    const script = site.getFileName() ?? '';
    if (isOwnFile(script) && !showsOwnFrames && !context.showsAllFrames) return [];
    const text = (site as { toString(): string }).toString();
    const path = toPath(script);
    if (!context.isEmitted(path)) return [{ text }];
    const position: Position = [path, site.getLineNumber() ?? 1, site.getColumnNumber() ?? 1];
    return [{ text, emitted: { spelling: [script, ...position.slice(1)].join(':'), position } }];
  }

  function locate(frames: Site[]): void {
    const unknown = frames.flatMap(({ emitted }) =>
      emitted && !located.has(emitted.spelling) ? [emitted] : [],
    );
    if (unknown.length === 0) return;
    const asked = unknown.map(({ position }) => context.coverage?.trace(position) ?? position);
    channel.send({ type: 'locate', positions: asked });
    const { positions } = channel.receive('located');
    unknown.forEach(({ spelling, position: [path, ...inEmit] }, index) => {
      located.set(spelling, [path, ...(positions[index] ?? inEmit)].join(':'));
    });
  }

  function render({ text, emitted }: Site): string {
    if (!emitted) return `\n    at ${text}`;
    const { spelling } = emitted;
    return `\n    at ${text.replace(spelling, () => located.get(spelling) ?? spelling)}`;
  }

  Error.stackTraceLimit = STACK_FRAMES;
  Error.prepareStackTrace = (error, sites) => {
    const frames = sites.flatMap(toFrames);
    locate(frames);
    const header = standard ? String(standard(error, [])) : Error.prototype.toString.call(error);
    return header + frames.map(render).join('');
  };
}
