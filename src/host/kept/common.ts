// The record of the runner's own process. perch takes what is in it for an input of every file, and
// replaces the process when that changes.

import { Recorder, scratchFilter, type Sink } from '../inputs/recorder';
import type { InputMessage } from '../protocol';
import { isOwnFile, isWithin } from '../util/paths';
import type { Session } from './adapter';

/** Kept, since a recorder is made for each call of a plugin. */
let scratch: ((path: string) => boolean) | undefined;

function recorderFor({ start }: Session, ignored: string[], sink: Sink): Recorder {
  const { root, cacheDir, tracer: trace } = start;
  const isScratch = (scratch ??= scratchFilter(root, process.cwd()));
  const folders = cacheDir ? [cacheDir, ...ignored] : ignored;
  return new Recorder(
    sink,
    (path) => isScratch(path) || isOwnFile(path) || folders.some((each) => isWithin(each, path)),
    { root, trace },
  );
}

/** For a global setup. `observe` sees each message too. */
export function commonRecorder(session: Session, ignored: string[] = [], observe?: Sink): Recorder {
  return recorderFor(session, ignored, (message) => {
    observe?.(message);
    void session.announce(message);
  });
}

/**
 * For a config or a plugin. `claim` may keep a message out of the common record. Their addons and
 * threads are nearly always compilers, for which every file would rerun on any change.
 */
export function toolRecorder(
  session: Session,
  claim?: (message: InputMessage) => boolean,
): Recorder {
  return recorderFor(session, [], (message) => {
    if (message.type === 'effect' && ['addon', 'thread'].includes(message.kind)) return;
    if (!claim?.(message)) void session.announce(message);
  });
}
