// Drives a program in a real terminal: a tmux server of its own, in control mode, which tells us
// whenever the program prints.
import { execFileSync, spawn } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

import { signalProcess } from './processes.mjs';
import { Bell } from './wait.mjs';

const quote = (word) => `'${String(word).replaceAll("'", `'\\''`)}'`;

const TMUX_CONFIG = `
set -g status off
set -g default-terminal tmux-256color
set -g escape-time 0
set -g history-limit 10000
set -g set-clipboard on
`;

/** The pane outlives the program, so that what it left on the terminal can be looked at. */
function paneScript(dir, command, cwd, env) {
  const variables = Object.entries({ TERM: 'tmux-256color', ...env })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${value}`);
  const start = ['sh', '-c', 'echo $$ > "$0"; exec "$@"', join(dir, 'pid')];
  return `trap : INT QUIT
${[...start, 'env', '-i', '-C', cwd, ...variables, ...command].map(quote).join(' ')}
printf '\\033]2;exit %s\\007' $?
exec tail -f /dev/null
`;
}

export class Terminal {
  #dir;
  #tmux;
  #closed;
  #bell = new Bell();
  #waiting = [];
  #reply;
  #screen = '';
  #printed = '';

  static async open(command, { scratch, cwd, env, columns = 100, rows = 30 }) {
    const terminal = new Terminal();
    const dir = (terminal.#dir = mkdtempSync(join(scratch, 'tmux-')));
    writeFileSync(join(dir, 'config'), TMUX_CONFIG);
    writeFileSync(join(dir, 'pane'), paneScript(dir, command, cwd, env));
    const size = ['-x', String(columns), '-y', String(rows)];
    await terminal.#connect(['new-session', ...size, 'sh', 'pane']);
    return terminal;
  }

  #connect(command) {
    const args = ['-u', '-C', '-S', join(this.#dir, 'socket'), '-f', 'config', ...command];
    const env = { PATH: process.env.PATH, LANG: 'C.UTF-8' };
    this.#tmux = spawn('tmux', args, { cwd: this.#dir, env, stdio: ['pipe', 'pipe', 'inherit'] });
    this.#tmux.stdin.on('error', () => {});
    createInterface(this.#tmux.stdout).on('line', (line) => this.#read(line));
    this.#closed = new Promise((resolve) => this.#tmux.on('close', resolve)).then(() => {
      for (const { reject } of this.#waiting.splice(0)) reject(new Error('tmux has ended'));
    });
    return new Promise((resolve, reject) => {
      this.#tmux.on('error', reject);
      this.#waiting.push({ resolve, reject });
    });
  }

  #read(line) {
    if (!this.#reply) {
      if (line.startsWith('%begin ')) this.#reply = { tag: line.slice('%begin'.length), lines: [] };
      else this.#bell.ring();
      this.#printed += /^%output %\d+ (.*)/s.exec(line)?.[1] ?? '';
      return;
    }
    const { tag, lines } = this.#reply;
    if (line !== `%end${tag}` && line !== `%error${tag}`) {
      lines.push(line);
      return;
    }
    this.#reply = undefined;
    const { resolve, reject } = this.#waiting.shift();
    if (line.startsWith('%end')) resolve(lines.join('\n'));
    else reject(new Error(`tmux: ${lines.join('\n')}`));
  }

  /** Runs any tmux command, such as `show-buffer`, and returns what it printed. */
  tmux(...words) {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ resolve, reject });
      this.#tmux.stdin.write(`${words.map(quote).join(' ')}\n`);
    });
  }

  /** Presses keys by their tmux names: 'q', 'Enter', 'Down', 'Escape', 'C-c'. */
  keys(...names) {
    return this.tmux('send-keys', '--', ...names);
  }

  /** Sends text byte by byte, escape sequences included. */
  type(text) {
    return this.tmux('send-keys', '-H', ...[...Buffer.from(text)].map((byte) => byte.toString(16)));
  }

  resize(columns, rows) {
    return this.tmux('resize-window', '-x', columns, '-y', rows);
  }

  /** The text on screen; with `colors` its escape sequences, with `history` what scrolled away. */
  async screen({ colors = false, history = false } = {}) {
    const flags = [...(colors ? ['-e'] : []), ...(history ? ['-J', '-S', '-'] : [])];
    this.#screen = await this.tmux('capture-pane', '-p', ...flags);
    return this.#screen;
  }

  /** Waits until the screen has a string, or satisfies a RegExp or a function. Returns the screen. */
  async waitFor(wanted, options) {
    const accepts = (screen) => {
      if (typeof wanted === 'function') return wanted(screen);
      return typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen);
    };
    const { screen } = await this.#bell.until(
      async () => {
        const screen = await this.screen(options);
        return accepts(screen) && { screen };
      },
      () => `${wanted} on this screen:\n${this.#screen}`,
    );
    return screen;
  }

  /** Waits for the window's title, which arrives after the frame that it belongs to. */
  waitForTitle(title) {
    return this.#bell.until(
      async () => (await this.format('#{pane_title}')) === title,
      () => `the title ${title}`,
    );
  }

  /** The value of a tmux format, such as '#{cursor_x}'. */
  format(format) {
    return this.tmux('display-message', '-p', format);
  }

  /** Waits for the program to end and for all its output. Its code is as a shell gives it. */
  async exitCode() {
    const [, code] = await this.#bell.until(
      async () => {
        await this.screen();
        const title = await this.format('#{pane_title}');
        // After a SIGKILL, the terminal's supervisor may put the old title back over this one.
        return /^exit (\d+)$/.exec(title) ?? /\\033\]2;exit (\d+)\\007/.exec(this.#printed);
      },
      () => `the end of the program, on this screen:\n${this.#screen}`,
    );
    return Number(code);
  }

  /** The modes that a program must put back. A fresh terminal has RESTORED. */
  async modes() {
    const format = '#{pane_tty} #{alternate_on} #{cursor_flag} #{mouse_any_flag}';
    const [tty, alternate, cursor, mouse] = (await this.format(format)).split(' ');
    const settings = execFileSync('stty', ['-F', tty, '-a'], { encoding: 'utf8' }).split(/\s/);
    return {
      alternateScreen: alternate === '1',
      cursor: cursor === '1',
      mouse: mouse === '1',
      echo: settings.includes('echo'),
      lineMode: settings.includes('icanon'),
    };
  }

  static RESTORED = {
    alternateScreen: false,
    cursor: true,
    mouse: false,
    echo: true,
    lineMode: true,
  };

  /** The program's process id, once it has printed anything. */
  get pid() {
    const file = join(this.#dir, 'pid');
    return existsSync(file) ? Number(readFileSync(file, 'utf8')) : undefined;
  }

  signal(name) {
    if (!this.pid) throw new Error('The program has not started yet');
    signalProcess(this.pid, name);
  }

  /** Ends tmux, which hangs up on the program. */
  async close() {
    this.#waiting.push({ resolve() {}, reject() {} });
    this.#tmux.stdin.end('kill-server\n');
    await this.#closed;
  }
}
