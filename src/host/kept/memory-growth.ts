const MIB = 1 << 20;
/** Below this, growth is not worth the seconds that a new process takes to warm up. */
const TOLERATED_BYTES = 768 * MIB;
const TOLERATED_FACTOR = 2;

/** Tells a process that keeps growing from one that is merely large, as a big project's is. */
export class MemoryGrowth {
  private baseline?: number;

  /** Takes the resident size at a quiet moment. The first is the measure for all later ones. */
  isExcessive(bytes: number): boolean {
    this.baseline ??= bytes;
    return bytes > Math.max(this.baseline * TOLERATED_FACTOR, this.baseline + TOLERATED_BYTES);
  }
}
