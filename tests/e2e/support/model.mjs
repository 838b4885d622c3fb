// A tiny project, and random things that a working day does to it. Tests put all that they saw in
// their titles and messages, so that any stale input shows.
import { appendFileSync, utimesSync } from 'node:fs';

import { WAYS_TO_SAVE } from './samples.mjs';

const NAMES = ['a', 'b', 'c'];
const MODULES = ['src', 'lib'].flatMap((dir) =>
  NAMES.flatMap((name) => [`${dir}/${name}.ts`, `${dir}/${name}/index.ts`]),
);
const TESTS = ['test/one.test.ts', 'test/two.test.ts', 'spec/one.test.ts'];
const FIXTURES = ['data/x.txt', 'data/y.txt', 'more/x.txt'];

/** Files and folders may be renamed within their own kind. */
const KINDS = [MODULES, TESTS, FIXTURES, ['src', 'lib'], ['test', 'spec'], ['data', 'more']];

const tsconfig = (dir) => ({ compilerOptions: { paths: { '@/*': [`./${dir}/*`] } } });

/** Its teardown takes a while, so that steps land in it. */
const globalSetup = (value) => `export default () => {
  process.env.FROM_SETUP = '${value}';
  return () => new Promise((done) => setTimeout(done, 60));
};`;

export const START = {
  ...Object.fromEntries(
    MODULES.filter((path) => path.endsWith('index.ts')).map((path) => [
      path,
      `export const value = '${path}';`,
    ]),
  ),
  'tsconfig.json': tsconfig('src'),
  '.mocharc.json': { require: './setup.ts', spec: '**/*.test.ts', timeout: 0 },
  'setup.ts': 'globalThis.setup = 0;',
  'global.ts': globalSetup(0),
  'data/x.txt': '0',
  'always.test.ts': `import { value } from '@/a';\nit(value, () => {});`,
};

function moduleText(random, path) {
  if (random.chance(0.04)) return 'export const value = ;';
  const later = NAMES.slice(NAMES.indexOf(path[4]) + 1).filter(() => random.chance(0.5));
  const imports = later.map((name) => `import { value as ${name} } from '@/${name}';\n`);
  return `${imports.join('')}export const value: string = [${[random.below(10), ...later]}].join('');`;
}

function testText(random) {
  const name = random.pick(NAMES);
  const looks = [
    `fs.readFileSync('${random.pick(FIXTURES)}', 'utf8')`,
    `fs.existsSync('${random.pick(FIXTURES)}')`,
    `fs.readdirSync('data')`,
    `(await import('../lib/' + '${random.pick(NAMES)}'.trim())).value`,
    'globalThis.setup',
    '[process.env.FROM_CONFIG, process.env.FROM_SETUP].find(Number) ?? 0',
  ];
  return `import fs from 'node:fs';
import { value } from '${random.pick(['@', '../src'])}/${name}';
it('imports ' + value, () => {});
it('looks', async () => {
  let seen = 'nothing';
  try { seen = ${random.pick(looks)}; } catch {}
  if (String(seen) !== '0') throw new Error('saw ' + seen);
});`;
}

function save(app, random, path, text) {
  const way = app.exists(path) ? random.pick(Object.keys(WAYS_TO_SAVE)) : 'inPlace';
  WAYS_TO_SAVE[way](app, path, text);
  return `save ${path} ${way}`;
}

const present = (app, paths) => paths.filter((path) => app.exists(path));
const anySource = (app, random) => random.pick(present(app, [...MODULES, ...TESTS, 'setup.ts']));

/** Each has a weight, and a function that does it and says what it did. */
const ACTIONS = [
  [
    10,
    (app, random, path = random.pick(MODULES)) => save(app, random, path, moduleText(random, path)),
  ],
  [4, (app, random) => save(app, random, random.pick(TESTS), testText(random))],
  [4, (app, random) => save(app, random, random.pick(FIXTURES), String(random.below(3)))],
  [1, (app, random) => save(app, random, 'setup.ts', `globalThis.setup = ${random.below(3)};`)],
  [1, (app, random) => save(app, random, 'tsconfig.json', tsconfig(random.pick(['src', 'lib'])))],
  [2, comment],
  [1, touch],
  [1, undo],
  [2, remove],
  [2, rename],
  [1, commit],
  [2, checkout],
].flatMap(([weight, act]) => Array(weight).fill(act));

function comment(app, random) {
  const path = anySource(app, random);
  if (random.chance(0.5)) return save(app, random, path, `// moves the lines\n${app.read(path)}`);
  appendFileSync(app.path(path), '\n// the end');
  return `append to ${path}`;
}

function touch(app, random) {
  const path = anySource(app, random);
  utimesSync(app.path(path), new Date(), new Date());
  return `touch ${path}`;
}

function undo(app) {
  app.git('stash', '--include-untracked');
  return 'git stash';
}

function remove(app, random) {
  const path = random.pick(random.pick(KINDS));
  app.remove(path);
  return `remove ${path}`;
}

function rename(app, random) {
  const kind = random.pick(KINDS);
  const from = random.pick(present(app, kind));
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

const BRANCHES = ['main', 'second', 'third'];

/** `main` stays as it began, so that the project never decays for good. */
function commit(app, random) {
  const branch = random.pick(BRANCHES.slice(1));
  app.git('checkout', '-B', branch);
  app.commit();
  return `commit to ${branch}`;
}

function checkout(app, random) {
  const branch = random.pick(BRANCHES);
  app.git('checkout', '--force', branch);
  return `check out ${branch}`;
}

export function begin(app, random) {
  for (const path of TESTS.slice(0, 2)) app.write(path, testText(random));
  app.commit();
  for (const branch of BRANCHES.slice(1)) app.git('branch', branch);
}

/** Does one random thing, and says what. */
export const act = (app, random) => random.pick(ACTIONS)(app, random);

/** Each gives a file of settings, or of a global setup, and a new content. */
const CONFIG_EDITS = [
  (random) => [
    '.perchrc',
    Object.fromEntries(
      Object.entries({
        jobs: 1 + random.below(3),
        fgrep: random.pick(['imports', 'looks']),
        env: { FROM_CONFIG: String(random.below(2)) },
        globalSetup: './global.ts',
        groups: { serial: { files: 'test', jobs: 1 } },
      }).filter(() => random.chance(0.5)),
    ),
  ],
  (random) => ['.perchrc', random.pick([null, null, { isolation: 'none' }, '{ "jobs": '])],
  (random) => ['global.ts', globalSetup(random.below(3))],
  (random) => [
    '.mocharc.json',
    {
      ...START['.mocharc.json'],
      require: random.pick([[], './setup.ts']),
      spec: random.pick(['**/*.test.ts', 'test/*.test.ts']),
    },
  ],
  (random) => ['package.json', { type: 'module', version: `1.${random.below(9)}.0` }],
];

/** Edits one random file of settings, and says what. */
export function editConfig(app, random) {
  const [path, content] = random.pick(CONFIG_EDITS)(random);
  app.write(path, content);
  return `write ${path}: ${JSON.stringify(content)}`;
}
