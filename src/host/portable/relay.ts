// Passes a place's messages on to perch, with the positions and the errors that perch expects.

import { describeThrown } from '../errors/describe';
import type { Job } from '../kept/job';
import type { DeclaredNode, Failure } from '../protocol';
import { parseFrame } from '../util/frames';
import { type Flat, type FromPlace, LIBRARY, type Plan, type ToPlace } from './plan';
import { type Script, through } from './script';

/** What a place may say that needs no change. The rest of the protocol is not its to speak. */
const PASSED_ON = new Set(['begin', 'output', 'coverage']);

export class Relay {
  /** Settles when the place has sent `done`. */
  readonly done: Promise<void>;
  private finish?: () => void;

  constructor(
    private readonly job: Job,
    private readonly plan: Plan,
    private readonly scripts: Script[],
    private readonly tell: (message: ToPlace) => void,
  ) {
    this.done = new Promise((resolve) => (this.finish = resolve));
    job.cancelled.addEventListener('abort', () => {
      tell({ type: 'cancel' });
    });
  }

  /** Takes what the place gave to `post`. Throws if that is not such a text. */
  receive(json: string): void {
    for (const message of JSON.parse(json) as FromPlace[]) this.take(message);
  }

  private take(message: FromPlace): void {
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
    const script = this.scripts.find(({ name }) => name === this.plan.span.script);
    const { line, column } = script?.locate(node.line ?? 0, node.column ?? 1)?.origin ?? {};
    return { ...node, line, column };
  }

  /** A frame at its place in the source. Those of perch's own code go. */
  private mapFrame(frame: string): string[] {
    const { name, script: url, line = 0, column = 0 } = parseFrame(frame) ?? {};
    const found = this.scripts.find((each) => url?.endsWith(each.name))?.locate(line, column);
    if (!found || found.piece.id.startsWith(LIBRARY)) return [];
    const origin = through(found.piece.module ?? {}, found.origin);
    const position = [origin.path, origin.line, origin.column].join(':');
    return [name ? `    at ${name} (${position})` : `    at ${position}`];
  }

  private restore(flat: Flat): object {
    const frames = (flat.stack ?? '').replace(flat.message, '').split('\n');
    return {
      ...flat,
      ...(flat.checksTruth && { generatedMessage: true, operator: '==', expected: true }),
      stack: [flat.message, ...frames.flatMap((frame) => this.mapFrame(frame))].join('\n'),
      cause: flat.cause && this.restore(flat.cause),
      errors: flat.errors?.map((member) => this.restore(member)),
    };
  }

  private describe(flat: Flat): Failure {
    const { name, message, hook, timedOut, perchPlace } = flat;
    const { file, line, column } = flat;
    const place = perchPlace ?? (file === undefined ? undefined : { file, line, column });
    const sources = { isEmitted: () => true, placeOf: () => place };
    const failure = name === undefined ? { message } : describeThrown(this.restore(flat), sources);
    return { ...failure, hook, timedOut };
  }
}
