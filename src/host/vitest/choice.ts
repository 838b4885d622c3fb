// Which test files Vitest's flags and config choose, and in which order.

import { Refusal } from '../kept/adapter';
import type { Config, Sequencer, Specification, Vitest } from './api';

/** Each of perch's runs is of one file, which a shard or a sequencer might drop. */
class AsGiven implements Sequencer {
  shard = (files: Specification[]): Specification[] => files;
  sort = this.shard;
}

export const groupOf = ({ project }: Specification): number =>
  project.config.sequence.groupOrder ?? 0;

export class Choice {
  private readonly sequencer: Sequencer;
  /** Whether the order is the project's own. Vitest's goes by what its earlier runs took. */
  private readonly isOrdered: boolean;
  private readonly shard: Config['shard'];

  /** Takes the shard and the sequencer out of Vitest's config. */
  constructor(
    private readonly vitest: Vitest,
    private readonly filters: string[],
    private readonly major: number,
  ) {
    const { config } = vitest;
    const Own = config.sequence.sequencer;
    this.sequencer = new Own(Object.create(vitest, { config: { value: { ...config } } }) as Vitest);
    this.isOrdered = Own.name !== 'BaseSequencer';
    this.shard = config.shard;
    config.shard = undefined;
    config.sequence = { ...config.sequence, sequencer: AsGiven };
  }

  /** Each file with its place in the order, if there is one. In a watch, any file may have changed. */
  async list(isWatching: boolean): Promise<Map<Specification, number | undefined>> {
    const { vitest, filters } = this;
    const found = await (isWatching
      ? vitest.globTestSpecifications(filters)
      : vitest.getRelevantTestSpecifications(filters));
    let files: Specification[] = [];
    for (const batch of this.batchesOf(found)) files = files.concat(await this.sequence(batch));
    const groups = [...new Set(files.map(groupOf))].sort((a, b) => a - b);
    files.sort((a, b) => groupOf(a) - groupOf(b));
    const placeOf = (file: Specification, index: number): number | undefined => {
      if (this.isOrdered) return index + 1;
      return groups.length > 1 ? groups.indexOf(groupOf(file)) + 1 : undefined;
    };
    return new Map(files.map((file, index) => [file, placeOf(file, index)]));
  }

  /** Vitest 3 gives its sequencer each group's files for each pool apart. */
  private batchesOf(files: Specification[]): Specification[][] {
    const keyOf = (file: Specification) => (this.major < 4 ? `${groupOf(file)} ${file.pool}` : '');
    return [...new Set(files.map(keyOf))].map((key) => files.filter((file) => keyOf(file) === key));
  }

  private async sequence(all: Specification[]): Promise<Specification[]> {
    const { shard, sequencer } = this;
    if (shard && shard.count > all.length && !this.vitest.config.passWithNoTests) {
      throw new Refusal(`Vitest refuses ${shard.count} shards for ${all.length} test files.`);
    }
    const files = shard ? await sequencer.shard(all) : all;
    return this.isOrdered ? sequencer.sort(files) : files;
  }
}
