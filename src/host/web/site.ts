// perch's own pages, and the scripts and styles that they load.

import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { OWN } from './messages';
import type { Server } from './server';

const HEAD = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">`;
const TEST_PAGE = `${HEAD}<title>perch</title><script defer src="${OWN}test-page.js"></script><body></body>`;

function panelPage(token: string, style: string): string {
  return `${HEAD}<html lang="en" data-token="${token}" data-style="${style}"><title>perch</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${OWN}panel.css"><script defer src="${OWN}panel.js"></script>`;
}

export function offerSite(server: Server, token: string, style: string): void {
  for (const name of ['test-page.js', 'panel.js', 'panel.css']) {
    let text: Promise<string> | undefined;
    server.offer(OWN + name, () => (text ??= readFile(join(__dirname, 'portable', name), 'utf8')));
  }
  server.offer(`${OWN}test-page`, () => TEST_PAGE, 'test-page.html');
  for (const path of ['/browser', '/worker']) {
    server.offer(path, () => panelPage(token, style), 'panel.html');
  }
}
