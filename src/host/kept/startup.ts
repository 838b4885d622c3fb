// What is read while a runner starts. The project's config and plugins are called from within the
// runner, so only the stack tells their reads from the runner's own searches.

import { dirname } from 'node:path';
import { fileCollector, type Recorder } from '../inputs/recorder';
import type { InputMessage } from '../protocol';
import { callersOf } from '../util/call-sites';
import { isInstalled, isOwnFile, isWithin, toPath } from '../util/paths';
import type { Session } from './adapter';
import { toolRecorder } from './common';

/** Whose work a script does. A library has none of its own, and does that of its caller. */
export type Author = 'runner' | 'project' | 'library';

/** Enough to get past Node's loader, or a glob library. */
const MOST_FRAMES = 24;
/** Vite runs a config from a copy with such a name. */
const BUNDLED_CONFIG = /\.timestamp-\d+-[\da-f]+\.mjs$/;

export class Startup {
  /** The project's files that were read, by anyone. */
  readonly files = new Set<string>();
  private readonly listed = new Set<string>();
  private readonly recorders: Record<Author, Recorder>;
  private readonly root: string;

  /** `authorOf` is given the name of an installed package. */
  constructor(
    session: Session,
    private readonly authorOf: (name: string) => Author,
  ) {
    this.root = session.start.root;
    this.recorders = {
      runner: fileCollector(this.files, (path) => !this.isProjects(path)),
      project: toolRecorder(session, this.note.bind(this)),
      library: toolRecorder(
        session,
        (message) => !this.continuesProjects(message) || this.note(message),
      ),
    };
  }

  /** The one for the call that is being made. */
  readonly recorder = (): Recorder => {
    for (const site of callersOf(this.recorder, MOST_FRAMES)) {
      const author = site.isAsync() ? 'library' : this.authorOfScript(site.getFileName() ?? '');
      if (author !== 'library') return this.recorders[author];
    }
    return this.recorders.library;
  };

  finish(): void {
    this.recorders.project.sendInstalled();
  }

  private authorOfScript(name: string): Author {
    const script = toPath(name);
    if (!script.startsWith('/') || isOwnFile(script)) return 'library';
    if (!isInstalled(this.root, script) || BUNDLED_CONFIG.test(script)) return 'project';
    const [first = '', second = ''] = (script.split('/node_modules/').at(-1) ?? '').split('/');
    return this.authorOf(first.startsWith('@') ? `${first}/${second}` : first);
  }

  private isProjects(path: string): boolean {
    return isWithin(this.root, path) && !isInstalled(this.root, path) && !BUNDLED_CONFIG.test(path);
  }

  /** A callback has lost its caller: a module is being imported, or a walk goes one level down. */
  private continuesProjects(message: InputMessage): boolean {
    if (message.type !== 'input') return message.type === 'wrote';
    if (message.aspect === 'listing') return this.listed.has(dirname(message.path));
    return message.aspect === 'content' && !BUNDLED_CONFIG.test(message.path);
  }

  private note(message: InputMessage): false {
    if (message.type === 'wrote' && !message.onlyMode) this.files.delete(message.path);
    if (message.type !== 'input') return false;
    if (message.aspect === 'listing') this.listed.add(message.path);
    if (message.aspect === 'content' && this.isProjects(message.path)) this.files.add(message.path);
    return false;
  }
}
