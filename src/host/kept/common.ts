import { Recorder, scratchFilter, type Sink } from '../inputs/recorder';
import { isOwnFile, isWithin } from '../util/paths';
import type { Session } from './adapter';

/**
 * For a global setup. perch takes what it uses for an input of every file, and replaces the process
 * when that changes. `observe` sees each message too.
 */
export function commonRecorder(session: Session, ignored: string[] = [], observe?: Sink): Recorder {
  const { root, cacheDir, tracer: trace } = session.start;
  const isScratch = scratchFilter(root, process.cwd());
  const folders = cacheDir ? [cacheDir, ...ignored] : ignored;
  return new Recorder(
    (message) => {
      observe?.(message);
      void session.announce(message);
    },
    (path) => isScratch(path) || isOwnFile(path) || folders.some((each) => isWithin(each, path)),
    { root, trace },
  );
}
