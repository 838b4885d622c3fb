import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

import { REPOSITORY } from './environment.mjs';

const BLOCK = /^```(\w*)\n([^`]|`(?!``))*```$/gm;

const pagesIn = (folder) =>
  readdirSync(join(REPOSITORY, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `${folder}/${name}`);

/** Paths from the repository's root. */
export const USERS_PAGES = ['README.md', ...pagesIn('docs')];
export const PAGES = [...USERS_PAGES, ...pagesIn('docs/bazel'), ...pagesIn('docs/dev')];

/** A page's code blocks, each with its `language` and `text`, and the rest of it. */
export function readPage(page) {
  const whole = readFileSync(join(REPOSITORY, page), 'utf8');
  const blocks = [...whole.matchAll(BLOCK)].map(([block, language]) => ({
    language,
    text: block.slice(block.indexOf('\n') + 1, -3),
  }));
  return { blocks, prose: whole.replace(BLOCK, '') };
}
