import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { REPOSITORY } from '../support/index.mjs';
import { PAGES, readPage } from '../support/manual.mjs';

const anchorsOf = (page) =>
  [...readPage(page).prose.matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('each link in the manual leads to a file and a heading that exist', () => {
  const broken = PAGES.flatMap((page) =>
    [...readPage(page).prose.matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        if (!existsSync(join(REPOSITORY, target))) return true;
        return anchor && !anchorsOf(target).includes(anchor);
      })
      .map(([link]) => `${page}: ${link}`),
  );
  assert.deepEqual(broken, []);
});
