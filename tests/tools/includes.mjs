// Holds each folder's includes to what its perch_library() line in CMakeLists.txt allows, and
// keeps circles out of the modules within a folder.
import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

import { ROOT } from './jobs.mjs';

const LINUX = /^src\/(base\/os_linux\.c$|trace\/|preload\/|fork\/)/;

/** System headers that only some files may include. */
const CONFINED = [
  { header: /^git2(\.h|\/)/, to: /^src\/git\//, place: 'src/git/' },
  { header: /^(ncursesw?\/|(n?curses|term|panel)\.h)/, to: /^ui\//, place: 'ui/' },
  {
    header: /^(linux\/|malloc\.h|sys\/(prctl|signalfd|epoll|syscall)\.h)/,
    to: LINUX,
    place: 'src/base/os_linux.c, the tracer and src/fork/',
  },
  { header: /^sys\/inotify\.h/, to: /^watch\//, place: 'watch/' },
];

/** Words that only some files may use. */
const CONFINED_WORDS = [
  {
    word: /"\/(proc|sys)\b|\b(st_[cm]tim|pipe2|close_range|SOCK_CLOEXEC|[a-z]+_np)\b/,
    to: LINUX,
    place: 'src/base/os_linux.c, the tracer and src/fork/',
  },
  {
    word: /\bg_main_(context_iteration|loop_run)\b/,
    to: /^src\/base\/wait\.c$/,
    place: 'src/base/wait.c',
  },
  {
    word: /\bg_spawn_(sync|command_line_sync)\b/,
    to: /^src\/app\/perch_main\.c$/,
    place: 'ask_program',
  },
];

const read = (file) => readFileSync(join(ROOT, file), 'utf8');

/** From each library's folder to the names of the libraries that it may include. */
function allowedByFolder() {
  const calls = read('CMakeLists.txt').matchAll(/^\s*perch_library\((\S+?)(\s[^)]*)?\)/gm);
  const ofLibraries = [...calls].map(([, folder, rest = '']) => {
    const uses = /USES(.*?)(NEEDS|$)/s.exec(rest)?.[1].trim().split(/\s+/) ?? [];
    return [folder, [basename(folder), ...uses]];
  });
  return new Map([
    ...ofLibraries,
    ['src/preload', ['preload', 'trace']],
    ['src/fork', ['fork', 'base']],
  ]);
}

function objection(file, header, isQuoted, allowed) {
  const rule = CONFINED.find((each) => each.header.test(header));
  if (rule) return rule.to.test(file) ? undefined : `only ${rule.place} may include it`;

  const folder = dirname(file);
  const [library, ...rest] = header.split('/');
  const isOurs = isQuoted || [...allowed.keys()].some((each) => basename(each) === library);
  if (!isOurs) return undefined;
  if (rest.length !== 1 || library === '..') return 'write it as "LIBRARY/NAME.h"';
  if (allowed.get(folder)?.includes(library)) return undefined;
  return `CMakeLists.txt does not let ${folder} use ${library}`;
}

/** A module is NAME.c with NAME.h and NAME_private.h. */
const moduleOf = (file) => basename(file).replace(/(_private)?\.[ch]$/, '');

function neighboursOf(folder, module) {
  const included = new RegExp(`^#include "${basename(folder)}/(.*)"`, 'gm');
  return ['.c', '.h', '_private.h']
    .map((ending) => `${folder}/${module}${ending}`)
    .filter((file) => existsSync(join(ROOT, file)))
    .flatMap((file) => [...read(file).matchAll(included)].map(([, header]) => moduleOf(header)))
    .filter((neighbour) => neighbour !== module);
}

/** The shortest way by which a file's module comes to include itself, if there is one. */
function circleThrough(file) {
  const start = moduleOf(file);
  const ways = new Map([[start, [start]]]);
  for (const [module, way] of ways) {
    for (const next of neighboursOf(dirname(file), module)) {
      if (next === start) return [...way, next];
      if (!ways.has(next)) ways.set(next, [...way, next]);
    }
  }
  return undefined;
}

/** One line for each of these C files that is part of a circle. */
export function checkCircles(files) {
  return files.flatMap((file) => {
    const circle = file.endsWith('.c') && circleThrough(file);
    return circle ? [`${file}: its includes go round: ${circle.join(' -> ')}`] : [];
  });
}

/** One line for each include or word of these C files that breaks the rules. Tests are free of them. */
export function checkIncludes(files) {
  const allowed = allowedByFolder();
  return files
    .filter((file) => !file.startsWith('tests/'))
    .flatMap((file) =>
      read(file)
        .split('\n')
        .flatMap((line, index) => {
          const stray = CONFINED_WORDS.find(({ word, to }) => word.test(line) && !to.test(file));
          if (stray) return [`${file}:${index + 1}: leave this to ${stray.place}`];
          const [, opening, header] = /^\s*#\s*include\s*(["<])([^">]+)/.exec(line) ?? [];
          const problem = header && objection(file, header, opening === '"', allowed);
          return problem ? [`${file}:${index + 1}: ${header}: ${problem}`] : [];
        }),
    );
}
