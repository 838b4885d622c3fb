// A tiny project, and random things that a working day does to it. Tests put all that they saw in
// their titles and messages, so that any stale input shows.
import { appendFileSync, readdirSync, utimesSync } from 'node:fs';

import { CHOSEN, predictLook, valueOf } from './model-oracle.mjs';
import { WAYS_TO_SAVE } from './samples.mjs';

const NAMES = ['a', 'b', 'c'];
const FIXTURES = ['data/x.txt', 'data/y.txt', 'more/x.txt'];
const FOLDERS = [
  ['src', 'lib'],
  ['test', 'spec'],
  ['data', 'more'],
];
const BRANCHES = ['main', 'second', 'third'];

export class Model {
  /** The old text of each file that the last step with a save has replaced. */
  #replaced = {};
  #replacing = {};

  /** `runner` is from model-runners.mjs, and `parts` are from model-parts.mjs. */
  constructor(t, random, runner, parts, { isTraced = true } = {}) {
    Object.assign(this, { random, runner, parts: parts.map((part) => part(runner, isTraced)) });
    this.looks = Object.assign(ownLooks(runner), ...this.parts.map((part) => part.looks));
    const named = (stems) => stems.map((stem) => `${stem}.${runner.extension}`);
    this.modules = named(
      FOLDERS[0].flatMap((dir) =>
        NAMES.flatMap((name) => [`${dir}/${name}`, `${dir}/${name}/index`]),
      ),
    );
    this.tests = named(['test/one.test', 'test/two.test', 'spec/one.test']);
    [this.setup, this.always] = named(['setup', 'always.test']);
    /** Files and folders may be renamed within their own kind. */
    this.kinds = [this.modules, this.tests, FIXTURES, ...FOLDERS];
    this.app = runner.project(t, {});
    this.#begin();
  }

  #begin() {
    const { app, runner, parts } = this;
    for (const path of this.modules.filter((each) => each.includes('index'))) {
      app.write(path, runner.exporting(`'${path}'`));
    }
    const shown = ['value', ...parts.flatMap((part) => part.shown?.[0] ?? [])];
    app.write({
      ...settingsOf(this, 'src'),
      '.gitignore': 'node_modules\nout\n',
      'data/x.txt': '0',
      [this.setup]: 'globalThis.setup = 0;',
      [this.always]:
        `${runner.head} ${runner.importing('value', '@/a')}\nit([${shown}].join(), () => {});`,
    });
    for (const { files = {}, links = {} } of parts) {
      app.write(files);
      for (const [link, target] of Object.entries(links)) app.symlink(target, link);
    }
    for (const path of this.tests.slice(0, 2)) app.write(path, testText(this));
    app.commit();
    for (const branch of BRANCHES.slice(1)) app.git('branch', branch);
  }

  /** Does one random thing, and says what. */
  act() {
    this.#replacing = {};
    const said = this.random.pick(ACTIONS)(this);
    if (Object.keys(this.#replacing).length > 0) this.#replaced = this.#replacing;
    return said;
  }

  /** As an editor's undo, which leads back to results that are known. */
  takeBack() {
    const saves = Object.entries(this.#replaced).map(([path, text]) => this.save(path, text));
    return `take back: ${saves.join(', ')}`;
  }

  save(path, text) {
    const exists = this.app.exists(path);
    if (exists) this.#replacing[path] = this.app.read(path);
    const way = exists ? this.random.pick(Object.keys(WAYS_TO_SAVE)) : 'inPlace';
    WAYS_TO_SAVE[way](this.app, path, text);
    return `save ${path} ${way}`;
  }
}

function settingsOf({ random, runner, parts }, dir) {
  const chosen = Object.assign({ dir }, ...parts.map((part) => part.settings?.(random)));
  const files = runner.settings(chosen);
  return { ...files, [CHOSEN]: chosen, '.perchrc': { ...files['.perchrc'], ...chosen.perchrc } };
}

function moduleText({ random, runner }, path) {
  if (random.chance(0.04)) return runner.exporting('');
  const later = NAMES.slice(NAMES.indexOf(path[4]) + 1).filter(() => random.chance(0.5));
  const imports = later.map((name) => `${runner.importing(name, `@/${name}`)}\n`);
  return imports.join('') + runner.exporting(`[${[random.below(10), ...later]}].join('')`);
}

/** Laid out as the looks of a part. These need no tracer. */
function ownLooks({ loading }) {
  return Object.fromEntries([
    ...FIXTURES.flatMap((path) => [
      [`fs.readFileSync('${path}', 'utf8')`, ({ app }) => app.read(path)],
      [`fs.existsSync('${path}')`, ({ app }) => app.exists(path)],
    ]),
    [`fs.readdirSync('data')`, ({ app }) => readdirSync(app.path('data'))],
    ...NAMES.map((name) => [
      `${loading(`'../lib/' + '${name}'.trim()`)}.value`,
      (model) => valueOf(model, `lib/${name}`),
    ]),
    ['globalThis.setup', ({ app, setup }) => /\d/.exec(app.read(setup))[0]],
    ['process.env.FROM_CONFIG ?? 0', () => 0],
  ]);
}

/** Most of its tests pass when it is written, so that there are passes to reuse. */
function testText(model) {
  const { random, runner } = model;
  const looks = [random.pick(Object.keys(ownLooks(runner)))];
  // Some files have none of these, and so a complete record whatever the tracer does.
  const parts = model.parts.filter((part) => part.looks);
  while (parts.length > 0 && looks.length < 3 && random.chance(0.75))
    looks.push(random.pick(Object.keys(random.pick(parts).looks)));

  const wanted = (look) => (random.chance(0.9) && predictLook(model, look)) || 0;
  const looking = (look, index) => `it('looks ${index}', async () => {
  const fs = ${runner.loading(`'node:fs'`)};
  let seen = 'nothing';
  try { seen = ${look}; } catch {}
  if (String(seen).trim() !== '${wanted(look)}') throw new Error('saw <' + String(seen).trim() + '>');
});`;
  const from = `${random.pick(['@', '../src'])}/${random.pick(NAMES)}`;
  return [
    `${runner.head} ${runner.importing('value', from)}`,
    `it('imports ' + value, () => {});`,
    ...looks.map(looking),
  ].join('\n');
}

const present = ({ app }, paths) => paths.filter((path) => app.exists(path));

const anySource = (model) =>
  model.random.pick(present(model, [...model.modules, ...model.tests, model.setup]));

/** Each has a weight, and a function that does it and says what it did. */
const ACTIONS = [
  [8, saveModule],
  [6, (model) => model.save(model.random.pick(model.tests), testText(model))],
  [4, (model) => model.save(model.random.pick(FIXTURES), String(model.random.below(3)))],
  [1, (model) => model.save(model.setup, `globalThis.setup = ${model.random.below(3)};`)],
  [1, saveSettings],
  [14, editPart],
  [6, (model) => model.takeBack()],
  [2, comment],
  [1, touch],
  [1, undo],
  [2, remove],
  [2, rename],
  [1, commit],
  [2, checkout],
].flatMap(([weight, act]) => Array(weight).fill(act));

function saveModule(model) {
  const path = model.random.pick(model.modules);
  return model.save(path, moduleText(model, path));
}

function saveSettings(model) {
  const files = Object.entries(settingsOf(model, model.random.pick(FOLDERS[0])));
  return files.map(([path, content]) => model.save(path, content)).join(', ');
}

/** Most edits go to a part that some test uses at this moment. */
function editPart(model) {
  const { app, random } = model;
  const parts = model.parts.filter(({ edits }) => edits);
  if (parts.length === 0) return model.act();
  const texts = present(model, model.tests).map((path) => app.read(path));
  const isUsed = (look) => texts.some((text) => text.includes(look));
  const used = parts.filter((part) => part.shown ?? Object.keys(part.looks).some(isUsed));
  // What is shown reruns every file, which takes long and would hide a missed save.
  const likely = used.flatMap((part) => (part.shown ? [part] : [part, part, part]));
  const part = random.pick(likely.length > 0 && random.chance(0.85) ? likely : parts);
  return random.pick(part.edits)(model);
}

function comment(model) {
  const { app, random } = model;
  const path = anySource(model);
  if (random.chance(0.5)) return model.save(path, `// moves the lines\n${app.read(path)}`);
  appendFileSync(app.path(path), '\n// the end');
  return `append to ${path}`;
}

function touch(model) {
  const path = anySource(model);
  utimesSync(model.app.path(path), new Date(), new Date());
  return `touch ${path}`;
}

function undo({ app }) {
  app.git('stash', '--include-untracked');
  return 'git stash';
}

function remove({ app, random, kinds }) {
  const path = random.pick(random.pick(kinds));
  app.remove(path);
  return `remove ${path}`;
}

function rename(model) {
  const { app, random } = model;
  const kind = random.pick(model.kinds);
  const from = random.pick(present(model, kind));
  if (!from) return 'nothing';
  const to = random.pick(kind.filter((path) => path !== from));
  if (!app.exists(to)) {
    app.rename(from, to);
    return `rename ${from} to ${to}`;
  }
  app.rename(to, '../aside');
  app.rename(from, to);
  app.rename('../aside', from);
  return `swap ${from} and ${to}`;
}

/** `main` stays as it began, so that the project never decays for good. */
function commit({ app, random }) {
  const branch = random.pick(BRANCHES.slice(1));
  app.git('checkout', '-B', branch);
  app.commit();
  return `commit to ${branch}`;
}

function checkout({ app, random }) {
  const branch = random.pick(BRANCHES);
  app.git('checkout', '--force', branch);
  return `check out ${branch}`;
}
