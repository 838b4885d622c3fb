// A job's code as scripts on the server, with source maps for DevTools.

import { randomUUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import { convert, sourceOf } from '../portable/convert';
import type { LinkedJob } from '../portable/linker';
import { type Piece, Script } from '../portable/script';
import type { ServerOptions } from '../protocol';
import { type Delivery, OWN } from './messages';
import type { Server } from './server';

/** DevTools may ask for a map after the run, so the scripts of the last jobs stay. */
const JOBS_KEPT = 16;

/** The map from a piece's code to the file as the user wrote it. */
async function mapOf({ module, map, counted }: Piece): Promise<object | undefined> {
  if (!module || module.error || counted) return undefined;
  const composed = module.map
    ? (await convert(sourceOf(module), module.format, module.map)).map
    : map;
  const text = await readFile(module.path, 'utf8');
  // A script that runs as it is gets a map of its lines.
  const mappings = `AAAA${';AACA'.repeat(text.split('\n').length - 1)}`;
  const parsed = JSON.parse(composed ?? '{}') as object;
  const sources = [pathToFileURL(module.path).href];
  return { version: 3, names: [], mappings, ...parsed, sources, sourcesContent: [text] };
}

async function indexMapOf({ spans }: Script): Promise<string> {
  const sections = await Promise.all(
    spans.map(async ({ piece, first }) => ({
      offset: { line: first - 1, column: 0 },
      map: await mapOf(piece).catch(() => undefined),
    })),
  );
  return JSON.stringify({ version: 3, sections: sections.filter(({ map }) => map) });
}

interface Published {
  scripts: Script[];
  deliveries: Delivery[];
  release: () => void;
}

export class Scripts {
  private readonly withdrawals: (() => void)[][] = [];

  constructor(
    private readonly server: Server,
    private readonly options: ServerOptions,
  ) {}

  /** Each module is a script of its own, so that a stack names it. Call `release` after the job. */
  publish({ shared, project }: LinkedJob): Published {
    const folder = `${OWN}${randomUUID()}`;
    const scripts = [...project, ...shared].map((piece, index) => {
      const name = basename(piece.id).replace(/[^\w.-]/g, '_');
      return new Script(`${folder}/${String(index)}/${name}`, [piece]);
    });
    const offers: (() => void)[] = [];
    const deliveries = scripts.map((script) => this.deliver(script, offers));
    const release = (): void => {
      this.withdrawals.push(offers);
      const old = this.withdrawals.splice(0, this.withdrawals.length - JOBS_KEPT);
      for (const withdraw of old.flat()) withdraw();
    };
    return { scripts, deliveries, release };
  }

  private deliver(script: Script, offers: (() => void)[]): Delivery {
    const { name: address } = script;
    let { code } = script;
    if (this.options.sourceMaps) {
      code += `//# sourceMappingURL=${address}.map\n`;
      offers.push(this.server.offer(`${address}.map`, () => indexMapOf(script)));
    }
    if (this.options.bundle) return { address, code };
    offers.push(this.server.offer(address, () => code, 'script.js'));
    return { address };
  }
}
