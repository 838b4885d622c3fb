// What a new process would not have in common with any other.

export interface Addon {
  /** To a child its id; to a parent 0, or -1 if the trial failed; else why there was no fork. */
  fork(channel: number, endsOrphans: number, trialDeadlineS: number): number | string;
  finish(): never;
  /** A random number above 0. */
  draw(): number;
}

/** Node draws these many ahead. */
const BUFFERED_UUIDS = 128;
const BUFFERED_INTEGERS = 1024;
const MOST_SKIPPED_SEEDS = 8192;

const getBuiltinModule = process.getBuiltinModule.bind(process);

/** V8 has no way to seed a context again. A new one takes its seed from a flag, when first asked. */
function renewMathRandom(seed: number): void {
  const { setFlagsFromString } = getBuiltinModule('node:v8');
  const random = getBuiltinModule('node:vm').runInNewContext('Math.random') as () => number;
  setFlagsFromString(`--random-seed=${String(seed)}`);
  random();
  setFlagsFromString('--random-seed=0');
  Math.random = Object.setPrototypeOf(random, Function.prototype) as typeof random;
}

/** Later contexts take their seeds from a sequence that each key of a WeakSet moves on too. */
function skipSeeds(count: number): void {
  const keys = new WeakSet();
  for (let skipped = 0; skipped < count; skipped++) keys.add({});
}

function emptyCryptoBuffers(): void {
  const { moduleLoadList = [] } = process as { moduleLoadList?: string[] };
  if (!moduleLoadList.includes('NativeModule internal/crypto/random')) return;
  const { randomInt, randomUUID } = getBuiltinModule('node:crypto');
  for (let drawn = 0; drawn < BUFFERED_UUIDS; drawn++) randomUUID();
  for (let drawn = 0; drawn < BUFFERED_INTEGERS; drawn++) randomInt(2);
}

export function renew(pid: number, addon: Addon): void {
  Object.defineProperty(process, 'pid', { value: pid });
  renewMathRandom(addon.draw());
  skipSeeds(addon.draw() % MOST_SKIPPED_SEEDS);
  emptyCryptoBuffers();
  // An import of `pid` by name has the parent's.
  getBuiltinModule('node:module').syncBuiltinESMExports();
}
