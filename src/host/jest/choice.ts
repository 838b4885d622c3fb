// Which of the projects' test files Jest's flags and config choose, and in which order.

import { createRequire } from 'node:module';
import type { Test, TestContext } from '@jest/test-result';
import type Sequencer from '@jest/test-sequencer';
import type { Config } from '@jest/types';
import type { ChangedFiles } from 'jest-changed-files';
import { Refusal } from '../kept/adapter';
import type { Installation } from './installation';
import type { Reviewed } from './messages';

type Filter = ((paths: string[]) => Promise<unknown>) & { setup?: () => unknown };

export class Choice {
  /** Whether the order is the project's own. Jest's goes by what its earlier runs took. */
  readonly isOrdered: boolean;
  readonly mayBeEmpty: boolean;
  private filter?: Filter;
  private changes?: ChangedFiles;

  constructor(
    private readonly jest: Installation,
    private readonly config: Config.GlobalConfig,
  ) {
    this.isOrdered = !config.testSequencer.includes('/@jest/test-sequencer/');
    this.mayBeEmpty =
      config.passWithNoTests ||
      config.lastCommit ||
      config.onlyChanged ||
      (jest.major < 30 && config.findRelatedTests);
  }

  async among(contexts: TestContext[]): Promise<Test[]> {
    const { config } = this;
    if (config.onlyChanged) this.changes ??= await this.findChanges(contexts);
    let tests: Test[] = [];
    for (const context of contexts) tests = tests.concat(await this.search(context));
    if (!this.isOrdered && !config.shard) return tests;
    const { requireOrImportModule } = this.jest.load('jest-util');
    const Class = await requireOrImportModule<typeof Sequencer>(config.testSequencer);
    const sequencer = new Class({ contexts, globalConfig: config });
    if (config.shard) {
      if (!('shard' in sequencer)) throw new Refusal(`${config.testSequencer} cannot shard.`);
      tests = await sequencer.shard(tests, config.shard);
    }
    return this.isOrdered ? sequencer.sort(tests) : tests;
  }

  /** Under `onlyChanged`, the only files that Jest covers. */
  async covered(contexts: TestContext[]): Promise<Omit<Reviewed, 'collectCoverage'>> {
    const { changes } = this;
    if (!changes) return {};
    const related = await Promise.all(
      contexts.map((each) =>
        this.sourceOf(each).findRelatedSourcesFromTestsInChangedFiles(changes),
      ),
    );
    return { changedFiles: [...changes.changedFiles], relatedFiles: related.flat() };
  }

  private findChanges(contexts: TestContext[]): Promise<ChangedFiles> {
    const { changedSince, lastCommit, changedFilesWithAncestor: withAncestor } = this.config;
    const roots = new Set(contexts.flatMap(({ config }) => config.roots));
    return this.jest
      .load('jest-changed-files')
      .getChangedFilesForRoots([...roots], { changedSince, lastCommit, withAncestor });
  }

  private sourceOf(context: TestContext) {
    return new (this.jest.load('@jest/core').SearchSource)(context);
  }

  private async search(context: TestContext): Promise<Test[]> {
    const source = this.sourceOf(context);
    const configs = this.jest.major < 30 ? [this.config] : [this.config, context.config];
    const parameters = [...configs, this.changes, await this.loadFilter()];
    const { tests } = await source.getTestPaths(
      ...(parameters as Parameters<typeof source.getTestPaths>),
    );
    return tests;
  }

  private async loadFilter(): Promise<Filter | undefined> {
    const { filter: path, skipFilter } = this.config;
    if (path && !skipFilter && !this.filter) {
      this.filter = createRequire(path)(path) as Filter;
      await this.filter.setup?.();
    }
    return this.filter;
  }
}
