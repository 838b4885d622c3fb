// Which linter checks which files, and how.
import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';

import { checkHostFolders } from './host-folders.mjs';
import { checkCircles, checkIncludes } from './includes.mjs';
import { execute, ROOT, runJobs } from './jobs.mjs';

const tool = (name) => join(ROOT, 'node_modules/.bin', name);
const named = (pattern) => (file) => pattern.test(file);
const isC = named(/\.[ch]$/);
const isHost = named(/^src\/host\/.*\.ts$/);
const isPython = named(/\.py$/);
const isShell = (file) => /^#!.*\b(ba)?sh\n/.test(readFileSync(join(ROOT, file), 'utf8'));

/** Files that git tracks or would track, at or under these paths. Fixtures are bad on purpose. */
export function listFiles(paths = []) {
  const args = ['ls-files', '-z', '--cached', '--others', '--exclude-standard', '--', ...paths];
  return execFileSync('git', args, { cwd: ROOT, encoding: 'utf8' })
    .split('\0')
    .filter((file) => file && !file.startsWith('tests/fixtures/'))
    .filter((file) => statSync(join(ROOT, file), { throwIfNoEntry: false })?.isFile());
}

/** `check` gives the commands that must all succeed for these files, and `fix` one that mends. */
const LINTERS = [
  {
    name: 'eslint',
    takes: named(/\.[cm]?[jt]sx?$/),
    check: (files) => [
      [tool('eslint'), '--config=tests/tools/eslint.config.mjs', '--max-warnings=0', ...files],
    ],
  },
  {
    name: 'tsc',
    takes: named(/^src\/.*\.[cm]?ts$/),
    check: () => {
      const projects = listFiles(['tsconfig*.json', 'src/**/tsconfig*.json']);
      return (projects.length > 0 ? projects : ['.']).map((p) => [
        tool('tsc'),
        '--noEmit',
        '-p',
        p,
      ]);
    },
  },
  {
    name: 'regexps',
    takes: (file) => isHost(file) || /^(src|ui|watch)\/.*\.c$/.test(file),
    check: (files) => [[process.execPath, 'tests/tools/regexps.mjs', ...files]],
  },
  {
    name: 'prettier',
    takes: named(/\.([cm]?[jt]sx?|json|md|ya?ml|html|css)$/),
    check: (files) => [[tool('prettier'), '--check', '--log-level=warn', ...files]],
    fix: (files) => [tool('prettier'), '--write', ...files],
  },
  {
    name: 'clang-format',
    takes: isC,
    check: (files) => [['clang-format', '--dry-run', '--Werror', ...files]],
    fix: (files) => ['clang-format', '-i', ...files],
  },
  {
    name: 'black',
    takes: isPython,
    check: (files) => [['black', '--quiet', '--check', '--diff', '--line-length=100', ...files]],
    fix: (files) => ['black', '--quiet', '--line-length=100', ...files],
  },
  {
    name: 'flake8',
    takes: isPython,
    check: (files) => [['flake8', '--max-line-length=100', ...files]],
  },
  { name: 'shellcheck', takes: isShell, check: (files) => [['shellcheck', ...files]] },
  {
    name: 'clang-tidy',
    takes: named(/\.c$/),
    check: (files) => files.map((file) => ['clang-tidy', '--quiet', '-p', 'build', file]),
  },
];

function withTheirFiles(files) {
  return LINTERS.map((linter) => ({ ...linter, files: files.filter(linter.takes) })).filter(
    (linter) => linter.files.length > 0,
  );
}

export async function format(files) {
  const fixers = withTheirFiles(files).filter(({ fix }) => fix);
  await runJobs(fixers.map((linter) => () => execute(linter.fix(linter.files))));
}

/** Prints every complaint, and returns the names of the linters that had any. */
export async function lint(files) {
  const unhappy = new Set();
  const complain = (name, text) => {
    unhappy.add(name);
    console.log(`${name}:\n${text.replace(/^\d+ warnings? generated\.\n/gm, '').trimEnd()}\n`);
  };

  const strays = [checkIncludes, checkCircles].flatMap((check) => check(files.filter(isC)));
  if (strays.length > 0) complain('includes', strays.join('\n'));
  const circles = files.some(isHost) ? checkHostFolders(listFiles().filter(isHost)) : [];
  if (circles.length > 0) complain('host folders', circles.join('\n'));
  await runJobs(
    withTheirFiles(files).flatMap((linter) =>
      linter.check(linter.files).map((command) => async () => {
        const { ok, output } = await execute(command);
        if (!ok) complain(linter.name, output);
      }),
    ),
  );
  return [...unhappy];
}
