import { closeSync, openSync, readFileSync, utimesSync } from 'node:fs';

import { POKE } from './session.mjs';
import { eventually } from './wait.mjs';

/** A person at perch's screen, who can also tell from its events when it has caught up. */
export class Seat {
  #app;
  #terminal;
  #events;
  #unread = '';
  #toggled = new Set();
  #pokes = 0;

  /** The project has a commit. Takes the arguments of its `terminal`. */
  static async take(app, args, options) {
    const seat = new Seat();
    seat.#app = app;
    const reporter = ['--reporter', `events=${app.path('../events')}`];
    seat.#terminal = await app.terminal([...reporter, ...args], { columns: 120, ...options });
    await seat.#terminal.waitFor('auto-rerun on');
    seat.#events = openSync(app.path('../events'));
    return seat;
  }

  /** Takes keys with spaces between their names, and says what it did. */
  async press(keys) {
    if (['w', 'F'].includes(keys) && !this.#toggled.delete(keys)) this.#toggled.add(keys);
    await this.#terminal.keys(...keys.split(' '));
    return `press ${keys}`;
  }

  screen() {
    return this.#terminal.screen();
  }

  /** The last `idle` among the events since the last call, if there is one. */
  #readIdle() {
    const lines = (this.#unread + readFileSync(this.#events, 'utf8')).split('\n');
    this.#unread = lines.pop();
    const line = lines.findLast((each) => each.startsWith('{"event":"idle"'));
    return line && JSON.parse(line);
  }

  /** Puts the scope and the modes back, and returns an `idle` as Session's `settle` does. */
  async settle() {
    await this.#terminal.keys('a', ...this.#toggled, 'm');
    this.#toggled.clear();
    await this.#terminal.waitFor('Reload tests');
    await this.#terminal.keys('m');
    await this.#terminal.waitFor((screen) => !screen.includes('Reload tests'));
    let idle;
    for (let round = 0; round < 2; round++) {
      this.#readIdle();
      this.#pokes++;
      utimesSync(this.#app.path(POKE), this.#pokes, this.#pokes);
      idle = await eventually(() => this.#readIdle());
    }
    return idle;
  }

  /** Presses q, and returns the exit code. */
  async finish() {
    closeSync(this.#events);
    await this.#terminal.keys('q');
    return this.#terminal.exitCode();
  }
}
