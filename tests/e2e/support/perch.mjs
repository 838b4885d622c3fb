import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

import { Log } from './log.mjs';
import { Bell } from './wait.mjs';

/** One perch process without a terminal. As a Log, it holds every event so far. */
export class Perch extends Log {
  stdout = '';
  stderr = '';
  /** Both, in the order of arrival. */
  output = '';
  /** What it has said that it is waiting for. A busy machine adds to these, so `stderr` lacks them. */
  waits = [];
  /** Set when it has ended. `code` is null after a fatal signal. */
  code;
  signal;
  #bell = new Bell();
  #hasEnded = false;

  constructor([program, ...args], { cwd, env, input }) {
    super([]);
    this.child = spawn(program, args, { cwd, env });
    this.pid = this.child.pid;
    this.child.stdin.on('error', () => {}).end(input);
    for (const name of ['stdout', 'stderr']) {
      this.child[name].setEncoding('utf8').on('data', (text) => {
        this[name] += name === 'stderr' ? this.#takeWaits(text) : text;
        this.output += text;
        this.#bell.ring();
      });
    }
    createInterface(this.child.stdout).on('line', (line) => this.#read(line));
    this.child.on('error', (error) => (this.output += `${error.message}\n`));
    this.child.on('close', (code, signal) => {
      Object.assign(this, { code, signal });
      this.#hasEnded = true;
      this.#bell.ring();
    });
  }

  #takeWaits(text) {
    return text.replace(/^perch: Waiting for (?!a debugger)(.*)\.\n/gm, (line, what) => {
      this.waits.push(what);
      return '';
    });
  }

  #read(line) {
    if (/^\{\s*"event"\s*:.*\}$/.test(line)) this.events.push(JSON.parse(line));
  }

  #tail() {
    return `Its output ends:\n${this.output.slice(-4000)}`;
  }

  /** Waits until `check` returns something truthy, and returns that. It is asked on all output. */
  until(check, what = String(check)) {
    return this.#bell.until(
      () => {
        const value = check();
        if (!value && this.#hasEnded) {
          throw new Error(
            `perch ended (${this.code ?? this.signal}) before ${what}. ${this.#tail()}`,
          );
        }
        return value;
      },
      () => `${what}. ${this.#tail()}`,
    );
  }

  /** Waits for an event, of a kind or that a function accepts, from position `from` of `events`. */
  waitFor(wanted, from = 0) {
    const accepts = typeof wanted === 'string' ? ({ event }) => event === wanted : wanted;
    return this.until(() => this.events.slice(from).find(accepts), `the event ${wanted}`);
  }

  /** Waits for the end, and returns this. A sanitizer's report fails the test. */
  async ended() {
    await this.until(() => this.#hasEnded, 'its end');
    if (/ERROR: \w+Sanitizer|\.c:\d+:\d+: runtime error/.test(this.stderr)) {
      throw new Error(this.stderr);
    }
    return this;
  }

  /** Sends a signal and waits for the end. */
  stop(signal = 'SIGTERM') {
    this.child.kill(signal);
    return this.ended();
  }
}
