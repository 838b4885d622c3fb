/** A stretch of the `events` reporter's output, and the usual questions about it. */
export class Log {
  constructor(events) {
    this.events = events;
  }

  /** The events of one kind. */
  of(kind) {
    return this.events.filter(({ event }) => event === kind);
  }

  /** The last `idle` event. */
  get idle() {
    return this.of('idle').at(-1);
  }

  /** The test files that finished, sorted, each as often as it did. */
  get ran() {
    return this.of('file')
      .map(({ file }) => file)
      .sort();
  }

  /** Each test's last status, by its titles: { 'cart > adds': 'passed' }. */
  get statuses() {
    return Object.fromEntries(
      this.of('test').map(({ path, status }) => [path.join(' > '), status]),
    );
  }

  /** The last event of the test with this title of its own. */
  test(title) {
    return this.of('test').findLast(({ path }) => path.at(-1) === title);
  }

  /** The errors of every test and file. */
  get errors() {
    return this.events.flatMap(({ errors }) => (Array.isArray(errors) ? errors : []));
  }

  /** Their messages, one after the other. */
  get messages() {
    return this.errors.map(({ message }) => message).join('\n');
  }

  /** By path, each file's last `file` event, with that run's last `test` events as `tests`. */
  get lastRuns() {
    const tests = new Map();
    const runs = {};
    for (const event of this.events) {
      const key = `${event.run} ${event.file}`;
      if (event.event === 'test') {
        tests.set(key, [...(tests.get(key) ?? []).filter(({ id }) => id !== event.id), event]);
      } else if (event.event === 'file') {
        runs[event.file] = { ...event, tests: tests.get(key) ?? [] };
        tests.delete(key);
      }
    }
    return runs;
  }

  /** The same in short: { 'a.test.ts': { status, tests: ['passed: cart > adds'] } }. */
  get files() {
    const line = ({ status, path }) => `${status}: ${path.join(' > ')}`;
    return Object.fromEntries(
      Object.entries(this.lastRuns).map(([file, { status, tests }]) => [
        file,
        { status, tests: tests.map(line).sort() },
      ]),
    );
  }

  /** The counts of the last `idle` that are not zero, and its exit code. */
  get counts() {
    const { passed, failed, skipped, todo, stale, exitCode } = this.idle;
    const counts = Object.entries({ passed, failed, skipped, todo, stale }).filter(
      ([, n]) => n > 0,
    );
    return { ...Object.fromEntries(counts), exitCode };
  }
}
