// What runs have learnt of installed packages, on disk. Each process that meets new modules adds a
// pack. V8 trusts the bytecode that it is given, so a pack starts with its checksum.

import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { makeCacheFolder } from '../util/cache-folder';
import { entriesOf } from '../util/disk';
import { withRealFs } from '../util/real-fs';

const { readFileSync, renameSync, rmSync, writeFileSync } = fs;
const getBuiltinModule = process.getBuiltinModule.bind(process);

const VERSION = 1;
const CHECKSUM_BYTES = 4;

export interface PackedScript {
  path: string;
  /** The checksum of its text. */
  sum: number;
  /** As it was after a run, with the functions that ran. */
  bytecode: Uint8Array;
}

export interface Pack {
  scripts: PackedScript[];
  /** Each `require` within a package: the file that has it, and what it asks for. */
  requests: [from: string, request: string][];
  /** The URLs of ES modules. */
  modules: string[];
}

export const checksum = (data: string | Uint8Array): number =>
  getBuiltinModule('node:zlib').crc32(data);

export class Packs {
  private readonly read = new Set<string>();
  private prefix?: string;

  /** `kind` tells apart the processes whose packs are not to be mixed. */
  constructor(
    private readonly folder: string,
    private readonly kind: string,
  ) {}

  /** Those that have not been given before, each with its name. */
  *takeNew(): Generator<[string, Pack]> {
    for (const { name } of entriesOf(this.folder)) {
      if (!name.startsWith(this.start()) || name.includes('.') || this.read.has(name)) continue;
      this.read.add(name);
      const pack = this.open(name);
      if (pack) yield [name, pack];
      else this.discard(name);
    }
  }

  add(pack: Pack): void {
    const body = getBuiltinModule('node:v8').serialize(pack);
    const head = Buffer.alloc(CHECKSUM_BYTES);
    head.writeUInt32LE(checksum(body));
    const contents = [
      ...pack.scripts.map(({ path, sum }) => `${path}${String(sum)}`),
      ...pack.modules,
    ];
    const path = join(this.folder, this.start() + checksum(contents.sort().join()).toString(16));
    const draft = `${path}.${String(process.pid)}`;
    this.attempt(() => {
      makeCacheFolder(dirname(path));
      writeFileSync(draft, Buffer.concat([head, body]));
      renameSync(draft, path);
    });
    this.read.add(basename(path));
  }

  discard(name: string): void {
    this.attempt(() => {
      rmSync(join(this.folder, name));
    });
  }

  private start(): string {
    return (this.prefix ??= `${checksum([VERSION, process.version, process.arch, this.kind].join()).toString(16)}-`);
  }

  private open(name: string): Pack | undefined {
    return this.attempt(() => {
      const bytes = readFileSync(join(this.folder, name));
      const body = bytes.subarray(CHECKSUM_BYTES);
      return bytes.readUInt32LE() === checksum(body)
        ? (getBuiltinModule('node:v8').deserialize(body) as Pack)
        : undefined;
    });
  }

  /** A cache that fails costs only speed. */
  private attempt<T>(work: () => T): T | undefined {
    try {
      return withRealFs(work);
    } catch {
      return undefined;
    }
  }
}
