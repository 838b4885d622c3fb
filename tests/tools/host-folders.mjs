// Keeps circles out of the imports between the host's folders, and keeps util/ a leaf.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';

import ts from 'typescript';

import { ROOT } from './jobs.mjs';

const HOST = 'src/host';
const LEAF = `${HOST}/util`;

const isFolder = (path) => statSync(join(ROOT, path), { throwIfNoEntry: false })?.isDirectory();

/** The folders that a file imports from. The type of a bundle that it loads does not count. */
function foldersImportedBy(file) {
  const text = readFileSync(join(ROOT, file), 'utf8');
  const code = text.replace(/typeof import\('[./]+\/entry\/[\w-]+'\)/g, 'unknown');
  return ts
    .preProcessFile(code, true, true)
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName))
    .map((path) => (isFolder(path) ? path : dirname(path)));
}

/** Both folders, each cut just below the one that they share: a/x/y and a/z give a/x and a/z. */
function whereTheyPart(...folders) {
  const [from, to] = folders.map((folder) => folder.split('/'));
  let shared = 0;
  while (shared < from.length && from[shared] === to[shared]) shared++;
  return [from, to].map((names) => names.slice(0, shared + 1).join('/'));
}

/** The shortest way from one folder to another along the imports, if there is one. */
function wayBetween(start, end, imports) {
  const ways = new Map([[start, [start]]]);
  for (const [folder, way] of ways) {
    for (const { from, to } of imports) {
      if (from === folder && !ways.has(to)) ways.set(to, [...way, to]);
    }
  }
  return ways.get(end);
}

/** `files` are all of the host's. Gives one line for each import that breaks the rules. */
export function checkHostFolders(files) {
  const imports = files
    .flatMap((file) =>
      [...new Set(foldersImportedBy(file))].map((folder) => {
        const [from, to] = whereTheyPart(dirname(file), folder);
        return { file, from, to };
      }),
    )
    .filter(({ from, to }) => from !== to);
  return imports.flatMap(({ file, from, to }) => {
    if (from === LEAF && to !== HOST) return [`${file}: util/ may not import from ${to}`];
    const back = wayBetween(to, from, imports);
    return back ? [`${file}: its imports go round: ${[from, ...back].join(' -> ')}`] : [];
  });
}
