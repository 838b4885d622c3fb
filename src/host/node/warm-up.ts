// Rehearses a job against a stand-in for perch, so that by the time the real one comes, Node has
// loaded and V8 has compiled all that lies between `run` and the first failure.

import { createRequire } from 'node:module';
import type { FromRunner, ProjectModule, Run } from '../protocol';
import type { Transport } from '../transport/channel';
import type { TestProcess } from './test-process';

const ROUNDS = 4;
const MODULES_A_ROUND = 25;
const FOLDER = '/perch-warm-up';
const GLOBALS_NAME = '__perchWarmUp';

const PREAMBLE = `
import assert from 'node:assert/strict';
import 'node:assert';
import fs from 'node:fs';
import 'node:path';
import { depth } from './0.js';
import { createRequire } from 'node:module';
createRequire(import.meta.url)('./script.js');
const api = ${GLOBALS_NAME};
function declareTests(it) {
  it('passes', () => assert.deepEqual({ depth: [depth] }, { depth: [depth] }));
  it('waits', async () => assert.equal(await depth, depth));
  it('reads', () => fs.existsSync('${FOLDER}/absent') || fs.readFileSync('/dev/null', 'utf8'));
  it('prints', () => process.stdout.write('text'));
  it('fails', () => assert.ok(false, 'message'));
  it('is falsy', () => assert.ok(false));
  it('differs', () => assert.deepEqual({ list: [1, 2] }, { list: [1, 3] }));
  it('is unequal', () => assert.equal(1, 2));
}`;

export interface Rehearsal {
  /** The end of the test file. It has `api`, and passes a function like `it` to `declareTests`. */
  code: string;
  /** Fills `api`, and runs the job to its end. */
  perform(run: Run, api: object): Promise<void>;
}

function inventJob(round: number, testCode: string): Run {
  const folder = `${FOLDER}/${String(round)}`;
  const pathOf = (name: number | string): string => `${folder}/${String(name)}.ts`;
  const link = (name: number | string, kind: 'import' | 'require' = 'import') => ({
    specifier: `./${String(name)}.js`,
    kind,
    path: pathOf(name),
  });
  const chain = Array.from({ length: MODULES_A_ROUND }, (_, index): ProjectModule => {
    const next = link(index + 1);
    const code = `import { depth as below } from '${next.specifier}'; export const depth = below + 1;`;
    return { path: pathOf(index), format: 'module', code, imports: [next] };
  });
  const imports = [link(0), link('script', 'require')];
  const modules: ProjectModule[] = [
    { path: pathOf('test'), format: 'module', code: PREAMBLE + testCode, imports },
    { path: pathOf('script'), format: 'commonjs', code: 'exports.assert = require("assert");' },
    ...chain,
    { path: pathOf(MODULES_A_ROUND), format: 'module', code: 'export const depth = 0;' },
  ];
  return { type: 'run', version: 1, job: '', file: pathOf('test'), root: folder, modules };
}

/** Answers each request as perch would if the emit were its own source. */
class StandIn implements Transport {
  constructor(private next: unknown) {}

  write(text: string): void {
    const last = JSON.parse(text.trimEnd().split('\n').at(-1) ?? '') as FromRunner;
    if (last.type === 'import') this.next = { type: 'imported' };
    if (last.type === 'locate') {
      this.next = { type: 'located', positions: last.positions.map(([, ...position]) => position) };
    }
  }

  readLine(): string {
    return JSON.stringify(this.next);
  }
}

let roundsSoFar = 0;

export async function warmUp(
  testProcess: TestProcess,
  rehearsal: Rehearsal,
  rounds = ROUNDS,
): Promise<void> {
  const { channel, modules } = testProcess;
  const { transport } = channel;
  // The invented files are not on disk, so neither Node nor the project's loader could load them.
  const { loading } = modules;
  if (loading === 'loader') return;
  modules.loading = 'perch';
  const globals = {};
  Reflect.set(globalThis, GLOBALS_NAME, globals);
  for (let round = 0; round < rounds; round++) {
    channel.transport = new StandIn(inventJob(roundsSoFar++, rehearsal.code));
    await rehearsal.perform(channel.receive('run'), globals);
  }
  modules.loading = loading;
  channel.transport = transport;
  channel.job = undefined;
  Reflect.deleteProperty(globalThis, GLOBALS_NAME);
  const { cache } = createRequire(__filename);
  for (const path of Object.keys(cache)) {
    if (path.startsWith(FOLDER)) Reflect.deleteProperty(cache, path);
  }
}
