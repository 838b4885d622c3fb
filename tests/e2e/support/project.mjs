import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

import { cleanEnvironment, PERCH } from './environment.mjs';
import { Perch } from './perch.mjs';
import { MARK, processesOf, signalProcess } from './processes.mjs';
import { POKE, Session } from './session.mjs';
import { Terminal } from './terminal.mjs';
import { eventually } from './wait.mjs';

/**
 * A project in a temporary folder. Paths are relative to it; `../x` is outside the project, and
 * removed with it.
 *
 * Each way to start perch takes an array of arguments, then these options:
 *   cwd    a folder of the project
 *   env    more variables; undefined removes one
 *   node   the Node that perch finds first on PATH
 *   via    words to put before perch's own path, such as ['nice']
 *   binary another build of perch
 *   input  standard input, which is otherwise empty
 */
class Project {
  #scratch;
  #terminals = [];
  #started = [];

  constructor(name) {
    this.#scratch = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'perch-e2e-')));
    this.dir = join(this.#scratch, name);
    const { HOME, TMPDIR } = cleanEnvironment(this.#scratch);
    this.home = HOME;
    this.tmp = TMPDIR;
    for (const dir of [this.dir, HOME, TMPDIR]) fs.mkdirSync(dir, { recursive: true });
  }

  path(name) {
    return resolve(this.dir, name);
  }

  #pathWithFolders(name) {
    fs.mkdirSync(dirname(this.path(name)), { recursive: true });
    return this.path(name);
  }

  /** write(name, content) or write({ name: content }), in place. An object is JSON; null removes. */
  write(name, content) {
    if (typeof name !== 'string') {
      for (const entry of Object.entries(name)) this.write(...entry);
    } else if (content === null) {
      this.remove(name);
    } else {
      const isData = typeof content === 'string' || ArrayBuffer.isView(content);
      fs.writeFileSync(this.#pathWithFolders(name), isData ? content : JSON.stringify(content));
    }
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  exists(name) {
    return fs.existsSync(this.path(name));
  }

  /** Replaces the first `old` in a file. */
  edit(name, old, replacement) {
    const text = this.read(name);
    if (!text.includes(old)) throw new Error(`${name} does not contain ${old}`);
    this.write(
      name,
      text.replace(old, () => replacement),
    );
  }

  remove(name) {
    fs.rmSync(this.path(name), { recursive: true, force: true });
  }

  /** For a folder that a watch writes to: its processes are stopped meanwhile. */
  removeAtOnce(name) {
    const stopped = new Set();
    for (let count = -1; count < stopped.size;) {
      count = stopped.size;
      for (const { pid } of this.processes()) {
        signalProcess(pid, 'SIGSTOP');
        stopped.add(pid);
      }
    }
    this.remove(name);
    for (const pid of stopped) signalProcess(pid, 'SIGCONT');
  }

  rename(from, to) {
    fs.renameSync(this.path(from), this.#pathWithFolders(to));
  }

  symlink(target, name) {
    fs.symlinkSync(target, this.#pathWithFolders(name));
  }

  /** Runs git in the project, and returns what it printed. */
  git(...args) {
    const options = { cwd: this.dir, env: cleanEnvironment(this.#scratch), stdio: 'pipe' };
    const command = ['-c', 'protocol.file.allow=always', '-c', 'gc.auto=0', ...args];
    return execFileSync('git', command, options).toString().trim();
  }

  /** Commits everything, first making a repository with the branch `main` if there is none. */
  commit(message = 'Change') {
    if (!this.exists('.git')) {
      this.git('init', '--initial-branch=main');
      this.write(POKE, '');
    }
    this.git('add', '--all');
    this.git('commit', '--allow-empty', '--message', message);
  }

  #launch(args, { cwd = '.', env, node, via = [], binary = PERCH, ...rest } = {}) {
    const variables = { ...cleanEnvironment(this.#scratch, node), [MARK]: this.dir, ...env };
    return [[...via, binary, ...args], { ...rest, cwd: this.path(cwd), env: variables }];
  }

  #track(perch) {
    this.#started.push(perch);
    return perch;
  }

  /** Starts `perch ARGS`, and returns the running Perch. */
  start(args = [], options) {
    return this.#track(new Perch(...this.#launch(args, options)));
  }

  /** `perch ARGS` to its end: a Perch with `code`, `stdout`, `stderr` and `output`. */
  perch(args, options) {
    return this.start(args, options).ended();
  }

  /** `perch run --reporter events ARGS` to its end: the same, with the events. */
  run(args = [], options) {
    return this.perch(['run', '--reporter', 'events', ...args], options);
  }

  /** Starts `perch watch --reporter events ARGS`, and returns the Session at once. */
  startWatch(args = [], options) {
    const launch = this.#launch(['watch', '--reporter', 'events', ...args], options);
    return this.#track(new Session(this, ...launch));
  }

  /** The same, once it is idle for the first time. */
  async watch(args, options) {
    const session = this.startWatch(args, options);
    await session.waitFor('idle');
    return session;
  }

  /** Starts `perch ARGS` in tmux, and returns the Terminal. More options: `columns` and `rows`. */
  async terminal(args = [], options) {
    const [command, launch] = this.#launch(args, options);
    const terminal = await Terminal.open(command, { ...launch, scratch: this.#scratch });
    this.#terminals.push(terminal);
    return terminal;
  }

  /** Every live perch of this project and all that descends from one, as { pid, command }. */
  processes() {
    return processesOf(this.dir);
  }

  /** Waits until there are none, which takes a moment when perch was killed outright. */
  async noProcesses() {
    await eventually(
      () => this.processes().length === 0,
      () => `these to end: ${JSON.stringify(this.processes())}`,
    );
  }

  async dispose() {
    await Promise.all(this.#terminals.map((terminal) => terminal.close()));
    await eventually(() => {
      const left = this.processes();
      for (const { pid } of left) signalProcess(pid, 'SIGKILL');
      return left.length === 0;
    });
    fs.rmSync(this.#scratch, { recursive: true, force: true, maxRetries: 5 });
    await Promise.all(this.#started.map((perch) => perch.ended()));
  }
}

/**
 * Makes a Project from `files`, as `write` takes them, and removes it and its processes when the
 * test `t` ends. Its package.json says `"type": "module"` unless `files` has another, or null.
 * `name` is the name of its folder.
 */
export function project(t, files = {}, { name = 'project' } = {}) {
  const made = new Project(name);
  t.after(() => made.dispose());
  made.write({ 'package.json': { name: 'sample', type: 'module' }, ...files });
  return made;
}
