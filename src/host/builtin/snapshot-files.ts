// Keeps snapshots in __snapshots__/FILE.snap beside the test file, or in its source. perch writes
// the files.

import { basename, dirname, join } from 'node:path';
import type { SnapshotClient, SnapshotEnvironment, SnapshotState } from '@vitest/snapshot';
import type { SnapshotRequest, Snapshots } from '../api/snapshot-matchers';
import { originOf } from '../errors/describe';
import type { Suite, Test } from '../harness/suite';
import { unrecorded } from '../inputs/fs-calls';
import type { BaseJob } from '../node/base-job';
import { snapshotMessage } from '../snapshots/message';
import { bytesOf } from '../util/disk';
import { library } from '../util/libraries';

/** By path. A file without content is to be removed. */
type Contents = Map<string, string | Buffer | undefined>;

const pathFor = (file: string): string =>
  join(dirname(file), '__snapshots__', `${basename(file)}.snap`);

function read({ recorder }: BaseJob, path: string): Buffer | undefined {
  return unrecorded(() => {
    recorder.read(path, 'content');
    return bytesOf(path);
  });
}

/** Collects in `contents` what the files are to hold. */
function environmentOf(job: BaseJob, contents: Contents): SnapshotEnvironment {
  return {
    getVersion: () => '1',
    getHeader: () => '// perch snapshots v1',
    resolvePath: (file) => Promise.resolve(pathFor(file)),
    resolveRawPath: (file, name) => Promise.resolve(join(dirname(file), name)),
    readSnapshotFile(path) {
      const bytes = read(job, path);
      // perch must check a source even if it stays as it is: after an edit, no call may be found.
      if (bytes && !path.endsWith('.snap')) contents.set(path, bytes);
      return Promise.resolve(bytes?.toString() ?? null);
    },
    saveSnapshotFile(path, text) {
      const usesCrlf = /^[^\n]*\r\n/.test(read(job, path)?.toString() ?? '');
      contents.set(path, usesCrlf ? text.replace(/\r?\n/g, '\r\n') : text);
      return Promise.resolve();
    },
    removeSnapshotFile(path) {
      contents.set(path, undefined);
      return Promise.resolve();
    },
  };
}

export class SnapshotFiles implements Snapshots {
  private readonly states = new Map<string, SnapshotState>();
  private readonly names = new Map<Test, string>();
  private readonly contents: Contents = new Map();
  private client?: SnapshotClient;
  private test?: Test;
  private request?: SnapshotRequest;

  constructor(
    private readonly root: Suite,
    private readonly jobOf: (file: string) => BaseJob,
  ) {}

  /** A test that is tried again takes its snapshots again. */
  starting(test: Test): void {
    this.test = test;
    this.states.get(test.file ?? '')?.clearTest(this.nameOf(test));
  }

  addSerializer(serializer: object): void {
    const { addSerializer } = library('snapshots');
    addSerializer(serializer as Parameters<typeof addSerializer>[0]);
  }

  match(request: SnapshotRequest): ReturnType<Snapshots['match']> {
    const { test } = this;
    if (!test?.file) throw new Error('A snapshot can be taken only while a test runs.');
    const { received, isInline, text, properties, matcher } = request;
    this.request = request;
    const result = this.open(test.file).match({
      received,
      properties,
      isInline,
      filepath: test.file,
      name: this.nameOf(test),
      assertionName: matcher,
      message: isInline ? undefined : text,
      inlineSnapshot:
        isInline && text !== undefined
          ? library('snapshots').stripSnapshotIndentation(text)
          : undefined,
    });
    if (result.pass) return undefined;
    const { expected, actual } = result;
    const message =
      expected === undefined
        ? 'There is no snapshot yet, and none is written under CI.\nRun perch without CI set, and commit it.'
        : `${result.message()}.\nIf the change is right, update it with -u, or the u key.`;
    return { message, expected: expected ?? '', actual };
  }

  /** Obsolete snapshots go only when all tests of their file have passed, so none can be missed. */
  async save(): Promise<void> {
    for (const [file, state] of this.states) {
      if (state.snapshotUpdateState === 'none') continue;
      const unpassed: Test[] = [];
      this.root.eachTest((test) => {
        if (test.file === file && !test.isPassed()) unpassed.push(test);
      });
      if (unpassed.length === 0) state.removeUncheckedKeys();
      this.contents.clear();
      await state.save();
      for (const entry of this.contents) this.jobOf(file).queue(snapshotMessage(...entry));
    }
  }

  /** Twins are numbered by their place in the file, so that either can run without the other. */
  private nameOf(test: Test): string {
    if (!this.names.has(test)) {
      const seen = new Map<string, number>();
      this.root.eachTest((each) => {
        if (each.file !== test.file) return;
        const name = each.titlePath().join(' > ');
        const count = (seen.get(name) ?? 0) + 1;
        seen.set(name, count);
        this.names.set(each, count > 1 ? `${name} (${String(count)})` : name);
      });
    }
    return this.names.get(test) ?? test.title;
  }

  private open(file: string): SnapshotClient {
    const { SnapshotClient, SnapshotState } = library('snapshots');
    const isEqual = (a: unknown, b: unknown): boolean => this.request?.matches(a, b) ?? false;
    this.client ??= new SnapshotClient({ isEqual });
    if (this.states.has(file)) return this.client;

    const job = this.jobOf(file);
    const path = pathFor(file);
    const content = read(job, path)?.toString() ?? null;
    const updateSnapshot = job.run.update ? 'all' : job.run.ci ? 'none' : 'new';
    const options = { updateSnapshot, snapshotEnvironment: environmentOf(job, this.contents) };
    // The library's own way to make one is asynchronous, and finds a call by the frames of Vitest.
    const state = Reflect.construct(SnapshotState, [file, path, content, options]) as SnapshotState;
    Object.assign(state, {
      _inferInlineSnapshotStack: () => this.request && originOf(this.request.origin),
    });
    this.states.set(file, state);
    this.client.snapshotStateMap.set(file, state);
    return this.client;
  }
}
