// The temporary files of one Vitest: its own, and those that the adapter makes for its workers.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { join } from 'node:path';
import { makeCacheFolder } from '../util/cache-folder';
import { callingScript } from '../util/call-sites';
import { isWithin, toPath } from '../util/paths';
import type { Scratch } from '../util/scratch';
import type { Installation } from './installation';

const { tmpdir } = os;

/**
 * Vitest keeps copies of compiled modules in the temporary folder, and has no setting for that. The
 * project's own code, such as its config, still gets the real one.
 */
export function divertTemporaryFiles({ folder }: Installation, scratch: Scratch): void {
  const apply = (): string =>
    isWithin(folder, toPath(callingScript(apply))) ? scratch.path : tmpdir();
  os.tmpdir = new Proxy(tmpdir, { apply });
  syncBuiltinESMExports();
}

function scratchFile(scratch: Scratch, key: string, content: () => string): string {
  // Vitest leaves what is in node_modules to Node, so no plugin of the project's sees it.
  const folder = join(scratch.path, 'node_modules');
  const path = join(folder, `perch-vitest-${createHash('sha1').update(key).digest('hex')}.mjs`);
  if (!existsSync(path)) {
    makeCacheFolder(folder);
    writeFileSync(path, content());
  }
  return path;
}

/** A file without tests, for which Vitest starts the worker that any file with these pragmas gets. */
export function placeholderFor(scratch: Scratch, pragmas: string): string {
  return scratchFile(scratch, `placeholder:${pragmas}`, () => `${pragmas}\n`);
}

/** A module for Vitest's `runner` setting: the project's own runner, or Vitest's, with the agent. */
export function runnerModule(
  scratch: Scratch,
  { runnerClass }: Installation,
  own: string | undefined,
  isInNode: boolean,
): string {
  const nodeSide = isInNode ? JSON.stringify(join(__dirname, 'vitest-node.cjs')) : 'undefined';
  const importBase = own
    ? `import { vi } from ${JSON.stringify(join(runnerClass.path, '../index.js'))};\n` +
      `const Base = (await vi.importActual(${JSON.stringify(own)})).default;`
    : `import { ${runnerClass.name} as Base } from ${JSON.stringify(runnerClass.path)};`;
  return scratchFile(scratch, `runner:${nodeSide}:${own ?? ''}`, () => {
    // The agent is part of the text, since a pool need not be able to load CommonJS.
    const bundle = readFileSync(join(__dirname, 'vitest-agent.cjs'), 'utf8');
    const agent = `((module) => {\n${bundle}\nreturn module.exports;\n})({})`;
    return `${importBase}\nexport default ${agent}.withAgent(Base, ${nodeSide}, (url) => ${isInNode ? 'import(url)' : 'url'});\n`;
  });
}
