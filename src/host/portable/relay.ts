// Passes a sandbox's messages on to perch, with the positions and the errors that perch expects.

import { describeThrown } from '../errors/describe';
import type { Job } from '../kept/job';
import type { DeclaredNode, Failure } from '../protocol';
import { parseFrame } from '../util/frames';
import {
  type FromSandbox,
  LIBRARY,
  type SandboxRun,
  type SerializedError,
  type ToSandbox,
} from './messages';
import { type Script, through } from './script';

/** What a sandbox may say that needs no change. The rest of the protocol is not its to speak. */
const PASSED_ON = new Set(['begin', 'output', 'coverage']);

export class Relay {
  /** Settles when the sandbox has sent `done`. */
  readonly done: Promise<void>;
  private finish?: () => void;

  constructor(
    private readonly job: Job,
    private readonly sandboxRun: SandboxRun,
    private readonly scripts: Script[],
    private readonly tell: (message: ToSandbox) => void,
  ) {
    this.done = new Promise((resolve) => (this.finish = resolve));
    job.cancelled.addEventListener('abort', () => {
      tell({ type: 'cancel' });
    });
  }

  /** Takes what the sandbox gave to `post`. Throws if that is not such a text. */
  receive(json: string): void {
    for (const message of JSON.parse(json) as FromSandbox[]) this.take(message);
  }

  private take(message: FromSandbox): void {
    const { job } = this;
    if (message.type === 'done') {
      this.finish?.();
    } else if (message.type === 'declare') {
      void job.declare(message.nodes.map((node) => this.inEmit(node))).then((tests) => {
        if (tests) this.tell({ type: 'select', tests });
      });
    } else if (message.type === 'result') {
      job.send({ ...message, errors: message.errors?.map((error) => this.describe(error)) });
    } else if (message.type === 'error') {
      job.send({ ...message, error: this.describe(message.error) });
    } else if (PASSED_ON.has(message.type)) {
      job.send(message);
    }
  }

  private inEmit(node: DeclaredNode): DeclaredNode {
    const script = this.scripts.find(({ name }) => name === this.sandboxRun.span.script);
    const { line, column } = script?.locate(node.line ?? 0, node.column ?? 1)?.origin ?? {};
    return { ...node, line, column };
  }

  /** A frame at its position in the source. Those of perch's own code go. */
  private mapFrame(frame: string): string[] {
    const { name, script: url, line = 0, column = 0 } = parseFrame(frame) ?? {};
    const found = this.scripts.find((each) => url?.endsWith(each.name))?.locate(line, column);
    if (!found || found.piece.id.startsWith(LIBRARY)) return [];
    const origin = through(found.piece.module ?? {}, found.origin);
    const position = [origin.path, origin.line, origin.column].join(':');
    return [name ? `    at ${name} (${position})` : `    at ${position}`];
  }

  private restore(serialized: SerializedError): object {
    const frames = (serialized.stack ?? '').replace(serialized.message, '').split('\n');
    return {
      ...serialized,
      ...(serialized.checksTruth && { generatedMessage: true, operator: '==', expected: true }),
      stack: [serialized.message, ...frames.flatMap((frame) => this.mapFrame(frame))].join('\n'),
      cause: serialized.cause && this.restore(serialized.cause),
      errors: serialized.errors?.map((member) => this.restore(member)),
    };
  }

  private describe(serialized: SerializedError): Failure {
    const { name, message, hook, timedOut, perchLocation } = serialized;
    const { file, line, column } = serialized;
    const location = perchLocation ?? (file === undefined ? undefined : { file, line, column });
    const context = { isEmitted: () => true, locationOf: () => location };
    const failure =
      name === undefined ? { message } : describeThrown(this.restore(serialized), context);
    return { ...failure, hook, timedOut };
  }
}
