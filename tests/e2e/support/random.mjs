// Seeded choices, and the length of the tests that are short in CI and long on request.

export const SEED = Number(process.env.PERCH_TEST_SEED ?? 1);

export const steps = (byDefault) => Number(process.env.PERCH_TEST_STEPS ?? byDefault);

export class Random {
  #state;

  /** Tests that share the seed make other choices if each has its own `stream`. */
  constructor(stream = 0) {
    this.#state = SEED + Math.imul(stream, 0x9e3779b9);
  }

  /** From 0 up to 1, by a linear congruential generator, whose high bits are good enough. */
  next() {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return this.#state / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.next() * limit);
  }

  chance(probability) {
    return this.next() < probability;
  }

  pick(items) {
    return items[this.below(items.length)];
  }
}
