// The objects inside node:test. Its reporters hear of a test only after the fact, and cannot tell
// twins apart or choose among them. These can.

const KNOWN_MAJORS = { oldest: 20, newest: 24 };

export interface SnapshotFile {
  snapshotFile: string;
  snapshots: Record<string, string>;
  loaded: boolean;
  readFile(): void;
}

export interface SnapshotManager {
  /** By test file. */
  cache: Map<string, SnapshotFile>;
  writeSnapshotFiles: () => void;
  /** Makes `t.assert.fileSnapshot`, from Node 22.14. */
  createFileAssert?: () => (this: unknown, ...parameters: unknown[]) => void;
}

/** A test or a suite. */
export interface NodeTest {
  name: string;
  parent: NodeTest | null;
  subtests: NodeTest[];
  reportedType?: string;
  loc?: { file?: string; line: number; column: number };
  fn: (...parameters: unknown[]) => unknown;
  timeout: number | null;
  passed: boolean;
  skipped: boolean;
  isTodo?: boolean;
  finished: boolean;
  /** Of a suite: its function has ended. */
  buildPhaseFinished?: boolean;
  error: unknown;
  /** The reason for a skip or a todo. */
  message: string | null;
  diagnostics: unknown[];
  abortController: AbortController;
  createSubtest: (...parameters: unknown[]) => NodeTest;
  start: () => Promise<void>;
  run: () => Promise<void>;
  runHook: (kind: string, parameters: unknown) => Promise<void>;
  /** Calls the test's own function. */
  runInAsyncScope: (...parameters: unknown[]) => unknown;
  pass: () => void;
  fail: (error: unknown) => void;
  /** Called once the outcome is known, and again when it is the test's turn to be reported. */
  getReportDetails: () => { details: { duration_ms: number } };
}

export interface Root extends NodeTest {
  entryFile?: string;
  reporter: { push(event: unknown): boolean };
  hooks: Record<'after' | 'beforeEach', { error: unknown }[]>;
  /** Set once the run has been summed up. */
  reported?: boolean;
  harness: {
    /** Cancels what has not finished, and sums up. Without `now`, Node 24 waits for the tests. */
    teardown: (now?: boolean) => Promise<void>;
    isFilteringByOnly?: boolean;
    config?: { only: boolean; updateSnapshots: boolean };
  };
}

export const nodeMajor = Number.parseInt(process.versions.node);

/** Loads node:test so that its own reporter, which keeps the stdout that it finds, writes nowhere. */
function loadSilenced(): typeof import('node:test') {
  const stdout = Object.getOwnPropertyDescriptor(process, 'stdout') ?? {};
  const nowhere = new (process.getBuiltinModule('node:stream').Writable)({
    write(_chunk, _encoding, written) {
      written();
    },
  });
  Object.defineProperty(process, 'stdout', { get: () => nowhere });
  const api = process.getBuiltinModule('node:test');
  Object.defineProperty(process, 'stdout', stdout);
  return api;
}

/** Has node:test make the root of its tree, and returns that, on the versions that are known. */
export function findRoot(): Root | undefined {
  if (nodeMajor < KNOWN_MAJORS.oldest || nodeMajor > KNOWN_MAJORS.newest) return undefined;
  const api = loadSilenced();
  const made: Root[] = [];
  const hook = process.getBuiltinModule('node:async_hooks').createHook({
    init(_id, type, _trigger, resource) {
      if (type === 'Test') made.push(resource as Root);
    },
  });
  hook.enable();
  api.beforeEach(() => undefined);
  hook.disable();
  const [root] = made;
  root?.hooks.beforeEach.pop();
  if (root) muteReporter(root);
  return root;
}

/** Nobody reads the events, so only their end is let through, for which --test-force-exit waits. */
function muteReporter({ reporter }: Root): void {
  const push = reporter.push.bind(reporter);
  reporter.push = (event) => event !== null || push(event);
}

/** Another root, on which tests start at once and leave the real one as it was. */
export function createSpareRoot(real: Root): Root {
  const harness = { ...real.harness, allowTestsToRun: true, buildPromise: null, counters: {} };
  const Test = real.constructor as new (options: object) => Root;
  const root = Object.assign(new Test({ name: '<root>', harness }), { harness });
  // The end of its last test would otherwise end the process under --test-force-exit.
  root.run = () => Promise.resolve();
  muteReporter(root);
  return root;
}
