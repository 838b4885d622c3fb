// What is set up once for a whole run: Mocha's global fixtures, and the file of --global-setup.

type Step = (this: object) => unknown;

interface Exports {
  default?: unknown;
  setup?: unknown;
  teardown?: unknown;
  globalSetup?: unknown;
  globalTeardown?: unknown;
  mochaGlobalSetup?: unknown;
  mochaGlobalTeardown?: unknown;
}

const stepsIn = (value: unknown): Step[] =>
  [value].flat().filter((each) => typeof each === 'function') as Step[];

export class GlobalSetup {
  private readonly setups: (() => Promise<void>)[] = [];
  /** Those whose setup has ended, in the order in which they are to run. */
  private readonly teardowns: Step[] = [];
  /** The `this` of Mocha's fixtures, which they share. */
  private readonly context = {};

  addRequired(exports: unknown): void {
    const { mochaGlobalSetup, mochaGlobalTeardown } = Object(exports) as Exports;
    this.setups.push(async () => {
      for (const step of stepsIn(mochaGlobalSetup)) await step.call(this.context);
      this.teardowns.push(...stepsIn(mochaGlobalTeardown));
    });
  }

  addFile(exports: unknown): void {
    const named = Object(exports) as Exports;
    const {
      setup = named.globalSetup,
      teardown = named.globalTeardown,
      default: main = exports,
    } = named;
    const [step] = stepsIn(setup ?? main);
    if (!step && stepsIn(teardown).length === 0) {
      throw new Error(
        'The global setup exports nothing to run.\nExport a function as the default, or as setup or teardown.',
      );
    }
    this.setups.push(async () => {
      const returned = await step?.call(this.context);
      this.teardowns.unshift(...stepsIn(returned), ...stepsIn(teardown));
    });
  }

  async setUp(): Promise<void> {
    for (const setup of this.setups.splice(0)) await setup();
  }

  /** Runs every teardown, whether or not an earlier one fails. */
  async tearDown(failed: (error: unknown) => void): Promise<void> {
    for (const step of this.teardowns.splice(0)) {
      try {
        await step.call(this.context);
      } catch (error) {
        failed(error);
      }
    }
  }
}
