// Starts the bundle that its argument names, from V8's bytecode where the cache has that.

import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Starter } from '../loader/starter';
import { compileCached } from '../node/code-cache';

type Main = (require: NodeJS.Require, filename: string, folder: string, starter: Starter) => void;

const entry = process.env.PERCH_BYTECODE;
delete process.env.PERCH_BYTECODE;
process.argv.splice(1, 1);
const [, bundle = ''] = process.argv;

const source = `(function (require, __filename, __dirname, __starter) {${readFileSync(bundle, 'utf8')}\n})`;
const { script, keep } = compileCached(source, bundle, entry);
(script.runInThisContext() as Main)(require, bundle, dirname(bundle), {
  import: (specifier) => import(specifier),
  keepBytecode: keep,
});
