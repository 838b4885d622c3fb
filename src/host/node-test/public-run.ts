// Runs a file through node:test's public `run`, on a Node whose insides perch does not know. Every
// test runs, and a suite is reported only once it has ended.

import type { TestEvent } from 'node:test/reporters';
import { loadMain } from '../loader/load';
import { BaseJob } from '../node/base-job';
import { endProcess, listenForCancel, type Service } from '../node/serve';
import type { TestProcess } from '../node/test-process';
import type { DeclaredNode, Result } from '../protocol';
import { describeFailure, isOwnFailure, statusOf, titleOf } from './outcome';

type Ending = Extract<TestEvent, { type: 'test:pass' | 'test:fail' }>;

interface Ended {
  event: Ending;
  children: Ended[];
}

class PublicJob extends BaseJob {
  private declared = 0;
  private sawFailure = false;
  /** By depth, what has ended while its parent has not. */
  private readonly orphans: (Ended[] | undefined)[] = [];

  async execute(): Promise<void> {
    await this.loadPrelude();
    const options = { files: [this.run.file], isolation: 'none' } as const;
    const events = process.getBuiltinModule('node:test').run(options) as AsyncIterable<TestEvent>;
    for await (const event of events) {
      if (event.type === 'test:pass' || event.type === 'test:fail') this.collect(event);
      // This is all that node:test says of an error that no running test is to blame for.
      else if (event.type === 'test:diagnostic' && event.data.nesting === 0) this.check(event.data);
    }
    if (process.exitCode && !this.sawFailure) {
      this.fail('exit code', { message: `The exit code was set to ${String(process.exitCode)}.` });
    }
  }

  private check({ message }: { message: string }): void {
    if (message.startsWith('Error: ')) this.fail('uncaught error', { message });
  }

  private collect(event: Ending): void {
    const { nesting } = event.data;
    const ended = { event, children: this.orphans.splice(nesting + 1)[0] ?? [] };
    this.sawFailure ||= event.type === 'test:fail';
    if (nesting === 0) this.report(ended, 0);
    else (this.orphans[nesting] ??= []).push(ended);
  }

  private report({ event: { type, data }, children }: Ended, parent: number): void {
    const n = ++this.declared;
    const kind = data.details.type === 'suite' ? 'suite' : 'test';
    const position = data.file === this.run.file ? { line: data.line, column: data.column } : {};
    const node: DeclaredNode = { n, parent, kind, title: data.name, ...position };
    const status = statusOf(type === 'test:pass', Boolean(data.skip), Boolean(data.todo));
    const error = type === 'test:fail' && status === 'failed' ? data.details.error : undefined;
    const failure = error && describeFailure(this, error);
    const result: Result = { type: 'result', n, status, duration: data.details.duration_ms };
    this.declare([node], (selected) => {
      for (const child of children) this.report(child, n);
      if (kind === 'test') {
        if (selected?.includes(n) ?? true) this.send({ ...result, errors: failure && [failure] });
      } else if (failure && isOwnFailure(error)) {
        this.send({ type: 'error', n, title: titleOf(failure), error: failure });
      }
    });
  }
}

export function publicService(testProcess: TestProcess): Service {
  let job: PublicJob | undefined;
  const end = (): never => endProcess(job, (error) => job?.fail('error in an exit handler', error));
  listenForCancel(testProcess, end);
  const text = `Node ${process.version} is newer than perch knows, so a node:test file runs whole.`;
  testProcess.channel.send({ type: 'log', text });
  return {
    rehearsal: {
      code: `import 'node:test';`,
      async perform(run) {
        const rehearsed = new BaseJob(testProcess, run);
        await loadMain(run.file, testProcess.modules);
        rehearsed.finish();
      },
    },
    execute(run) {
      process.argv.splice(1, Infinity, run.file);
      job = new PublicJob(testProcess, run);
      job.execute().catch(job.fail.bind(job, 'load error')).finally(end);
    },
  };
}
