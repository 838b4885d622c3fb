// What the model's tests depend on besides their imports and their own reads. Each part is a
// function of the runner and of whether the tracer is on, and gives:
//
//   files     those that it starts with, and `links` likewise
//   looks     by each expression that a test may hold, a function that says what it gives now
//   shown     one more such pair, whose expression a test always has in its title
//   settings  its choice among the settings, made anew whenever those are saved
//   edits     each does one thing to the model, and says what
import { chmodSync, readdirSync, readlinkSync, statSync } from 'node:fs';

import { chosenSettings, valueOf } from './model-oracle.mjs';

const exported = (number) => `module.exports = ${number};`;

/** Each of these files has its number after `= `, or is nothing but the number. */
const numberIn = (app, path) => /(?:^|= '?)(\d)/.exec(app.read(path))[1];

const saving =
  (path, text = String) =>
  (model) =>
    model.save(path, text(model.random.below(3)));

const removing = (path) => (model) => {
  model.app.remove(path);
  return `remove ${path}`;
};

/** Editors and package managers do it in either way. */
const retargeting = (link, targets) => (model) => {
  const { app, random } = model;
  const target = random.pick(targets);
  if (random.chance(0.5)) {
    app.remove(link);
    app.symlink(target, link);
  } else {
    app.symlink(target, `${link}.new`);
    app.rename(`${link}.new`, link);
  }
  return `link ${link} to ${target}`;
};

const isExecutable = (app, path) => (statSync(app.path(path)).mode & 0o100) !== 0;

const shell = ({ loading }, command) =>
  `${loading(`'node:child_process'`)}.execSync('${command}', { stdio: 'pipe' })`;

const children = (runner) => ({
  files: {
    'bin/cli.cjs': `console.log(require('./answer.cjs'));`,
    'bin/answer.cjs': exported(0),
    'bin/word.txt': '0',
  },
  looks: {
    [shell(runner, 'node bin/cli.cjs')]: ({ app }) => numberIn(app, 'bin/answer.cjs'),
    [shell(runner, 'cd bin && env -i cat word.txt')]: ({ app }) => app.read('bin/word.txt'),
    [shell(runner, 'test -e bin/word.txt; echo $?')]: ({ app }) => +!app.exists('bin/word.txt'),
    [shell(runner, 'ls -m data')]: ({ app }) => readdirSync(app.path('data')).join(', '),
    [shell(runner, 'mkdir -p out && cp data/x.txt out/$$ && cat out/$$ && rm out/$$')]: ({ app }) =>
      app.read('data/x.txt'),
  },
  edits: [
    saving('bin/answer.cjs', exported),
    saving('bin/answer.cjs', exported),
    saving('bin/word.txt'),
    saving('bin/word.txt'),
    removing('bin/word.txt'),
  ],
});

const inThread = ({ loading }, path) =>
  `await Promise.resolve(${loading(`'node:worker_threads'`)}).then(({ Worker }) => ` +
  `new Promise((ok, no) => new Worker('./${path}').on('message', ok).on('error', no)))`;

const posting = (value) => `require('node:worker_threads').parentPort.postMessage(${value});`;

const threads = (runner) => ({
  files: {
    'threads/loading.cjs': posting(`require('./count.cjs')`),
    'threads/reading.cjs': posting(`require('node:fs').readFileSync('threads/note.txt', 'utf8')`),
    'threads/count.cjs': exported(0),
    'threads/note.txt': '0',
  },
  looks: {
    [inThread(runner, 'threads/loading.cjs')]: ({ app }) => numberIn(app, 'threads/count.cjs'),
    [inThread(runner, 'threads/reading.cjs')]: ({ app }) => app.read('threads/note.txt'),
  },
  edits: [
    saving('threads/count.cjs', exported),
    saving('threads/count.cjs', exported),
    saving('threads/note.txt'),
    removing('threads/count.cjs'),
  ],
});

const preload = (number) => `const own = ${number};
const read = require('node:fs').readFileSync(__dirname + '/read.txt');
process.env.PRELOADED = [own, require('./loaded.cjs'), read].join('');`;

const PRELOADED = ['early/preload.cjs', 'early/loaded.cjs', 'early/read.txt'];

const preloads = () => ({
  files: { [PRELOADED[0]]: preload(0), [PRELOADED[1]]: exported(0), [PRELOADED[2]]: '0' },
  shown: [
    'process.env.PRELOADED',
    ({ app }) =>
      chosenSettings(app).perchrc && PRELOADED.map((path) => numberIn(app, path)).join(''),
  ],
  settings: (random) => ({
    perchrc: random.pick([
      undefined,
      { nodeArgs: [`--require=./${PRELOADED[0]}`] },
      { env: { NODE_OPTIONS: `--import=./${PRELOADED[0]}` } },
    ]),
  }),
  edits: [saving(PRELOADED[0], preload), saving(PRELOADED[1], exported), saving(PRELOADED[2])],
});

function globalSetups(runner) {
  const { extension, importing, exporting, exportingDefault, loading } = runner;
  const paths = [`once.${extension}`, `helper.${extension}`, 'read.txt', 'childs.txt'].map(
    (name) => `global/${name}`,
  );
  const helper = (number) => exporting(`'${number}'`);
  const setup = (number) => `const own = ${number};
${importing('helper', './helper')}
${exportingDefault} async () => {
  const read = ${loading(`'node:fs'`)}.readFileSync('${paths[2]}');
  process.env.FROM_SETUP = [own, helper, read, ${shell(runner, `cat ${paths[3]}`)}].join('');
};`;
  const texts = [setup, helper, String, String];
  return {
    files: Object.fromEntries(paths.map((path, index) => [path, texts[index](0)])),
    shown: [
      'process.env.FROM_SETUP',
      ({ app }) =>
        chosenSettings(app).globalSetup && paths.map((path) => numberIn(app, path)).join(''),
    ],
    settings: (random) => ({ globalSetup: random.chance(0.6) ? `./${paths[0]}` : undefined }),
    edits: paths.map((path, index) => saving(path, texts[index])),
  };
}

const installed = (dir, number) => ({
  [`${dir}/package.json`]: { name: 'number', main: 'index.js' },
  [`${dir}/index.js`]: `exports.number = require('./inner/value.js');`,
  [`${dir}/inner/value.js`]: exported(number),
});

/** As a package manager does it, but with no lock file to tell. */
function reinstall({ app, random }) {
  app.write(installed('node_modules/.staging', random.below(3)));
  app.remove('node_modules/number');
  app.rename('node_modules/.staging', 'node_modules/number');
  return 'reinstall number';
}

function packages(runner, isTraced) {
  const value = 'node_modules/number/inner/value.js';
  const sees = ({ app }) => numberIn(app, value);
  return {
    files: {
      ...installed('node_modules/number', 0),
      'bin/number.cjs': `console.log(require('number').number);`,
    },
    looks: {
      [`${runner.loading(`'number'`)}.number`]: sees,
      // Of node_modules, perch watches only what it has seen a test load.
      ...(isTraced && { [shell(runner, 'node bin/number.cjs')]: sees }),
    },
    edits: [saving(value, exported), saving(value, exported), reinstall],
  };
}

const TOOL = 'bin/tool.sh';
const tool = (number) => `#!/bin/sh\necho ${number} # = ${number}\n`;

function toggleMode({ app }) {
  const mode = isExecutable(app, TOOL) ? 0o644 : 0o755;
  chmodSync(app.path(TOOL), mode);
  return `chmod ${mode.toString(8)} ${TOOL}`;
}

const modes = (runner) => ({
  files: { [TOOL]: tool(0) },
  looks: {
    [`fs.statSync('${TOOL}').mode >> 6 & 1`]: ({ app }) => +isExecutable(app, TOOL),
    [`fs.accessSync('${TOOL}', fs.constants.X_OK) ?? 'may'`]: ({ app }) =>
      isExecutable(app, TOOL) ? 'may' : 'nothing',
    [shell(runner, TOOL)]: ({ app }) => (isExecutable(app, TOOL) ? numberIn(app, TOOL) : 'nothing'),
  },
  edits: [toggleMode, toggleMode, saving(TOOL, tool)],
});

const links = (runner) => ({
  links: { current: 'data', 'current.txt': 'data/x.txt', picked: 'src' },
  looks: {
    [`fs.readFileSync('current/x.txt', 'utf8')`]: ({ app }) => app.read('current/x.txt'),
    [`fs.readFileSync('current.txt', 'utf8')`]: ({ app }) => app.read('current.txt'),
    [`fs.readlinkSync('current.txt')`]: ({ app }) => readlinkSync(app.path('current.txt')),
    [shell(runner, 'readlink current')]: ({ app }) => readlinkSync(app.path('current')),
    [shell(runner, 'cat current/x.txt')]: ({ app }) => app.read('current/x.txt'),
    [`${runner.loading(`'../picked/' + 'c'.trim()`)}.value`]: (model) => valueOf(model, 'picked/c'),
  },
  edits: [
    retargeting('current', ['data', 'more']),
    retargeting('current.txt', ['data/x.txt', 'data/y.txt', 'more/x.txt']),
    retargeting('picked', ['src', 'lib']),
  ],
});

export const PARTS = { children, threads, preloads, globalSetups, packages, modes, links };
