// The examples on the users' pages, each page in a copy of docs/example.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';

import { PERCH, project, REPOSITORY } from '../support/index.mjs';
import { jestProject } from '../support/jest.mjs';
import { readPage, USERS_PAGES } from '../support/manual.mjs';
import { config, vitestProject } from '../support/vitest.mjs';

const ONE_TEST = { 'a.test.js': "test('a', () => {});" };

/** The pages whose examples are about another kind of project. */
const PROJECTS = {
  'vitest.md': (t) =>
    vitestProject(t, {
      ...ONE_TEST,
      'vitest.config.js': config(
        "{ test: { projects: [{ test: { name: 'unit', globals: true } }] } }",
      ),
    }),
  'jest.md': (t) => jestProject(t, ONE_TEST, { config: { displayName: 'unit', transform: {} } }),
  'targets.md': (t) => project(t, { 'a.test.js': "it('a', () => {});" }),
  'monorepo.md': (t) =>
    project(t, {
      'package.json': { workspaces: ['packages/*'] },
      'packages/cart/package.json': { name: 'cart' },
      'packages/cart/a.test.js': "it('a', () => {});",
    }),
};

function shop(t) {
  const app = project(t, { 'smoke.txt': 'test/cart.test.ts > Cart > sums the prices\n' });
  cpSync(join(REPOSITORY, 'docs/example'), app.dir, { recursive: true });
  return app;
}

function shell(app, line, variables) {
  const script = `PATH=${dirname(PERCH)}:$PATH; ${line.replace(/^npx /, '')}`;
  return app.perch(['-c', script], { binary: '/bin/sh', env: variables });
}

async function tryCommand(app, line) {
  // One that would wait for a save or for a person has its flags and settings checked.
  const waits = /^perch watch|--open-browser/.test(line);
  const command = waits ? line.replace(/^perch( watch)?/, 'perch config') : line;
  for (const SHARD of line.includes('$SHARD') ? ['1', '2', '3'] : ['']) {
    const { code, output } = await shell(app, command, { SHARD });
    assert.equal(code, 0, `${line}\n${output}`);
  }
}

async function trySettings(app, text) {
  app.write('.perchrc', text);
  const { code, stderr } = await app.perch(['config']);
  assert.deepEqual([code, stderr], [0, ''], text);
}

const TRIALS = {
  async sh(app, text) {
    const lines = text.replaceAll('\\\n', '').split('\n');
    for (const line of lines.filter((each) => /^(npx |exec )?perch/.test(each)))
      await tryCommand(app, line);
  },

  async console(app, text) {
    const [line, ...wanted] = text.split('\n');
    assert.equal((await shell(app, line.slice(2))).stdout, wanted.join('\n'));
  },

  diff(app, text) {
    const [old, replacement] = text.split('\n').map((line) => line.slice(1));
    app.edit('src/cart.ts', old, replacement);
  },

  json: trySettings,

  async jsonc(app, text, name) {
    if (name === '.perchrc') return trySettings(app, text);
    const { mcpServers, scripts } = runInNewContext(`(${text})`);
    if (mcpServers)
      return tryCommand(app, [mcpServers.perch.command, ...mcpServers.perch.args].join(' '));
    app.write({ 'package.json': { scripts }, 'dist/a.js': '' });
    app.symlink(join(REPOSITORY, 'node_modules/mocha'), 'node_modules/mocha');
    assert.match((await app.perch(['config'])).output, /UTC[^]*Tokyo[^]*tsc[^]*eslint/);
  },

  async ts(app, text, name) {
    const args = name.endsWith('.test.ts') ? [name] : ['--global-setup', name];
    const run = await app.run(args);
    assert.equal(run.code, 0, run.output);
  },

  async ini(app, text) {
    app.write('own.theme', text);
    const terminal = await app.terminal(['--theme', './own.theme']);
    await terminal.waitFor('23 passed');
  },
};

const fileNameOf = (text) => /^\/\/ ([\w./]+)/.exec(text)?.[1];

for (const page of USERS_PAGES) {
  const blocks = readPage(page).blocks.filter(
    ({ language }) => language in TRIALS || language === 'js',
  );
  if (blocks.length === 0) continue;

  test(`the examples of ${page} work`, async (t) => {
    const app = (PROJECTS[basename(page)] ?? shop)(t);
    for (const { language, text } of blocks) {
      if (language === 'ts' || language === 'js') app.write(fileNameOf(text), text);
    }
    app.commit();
    for (const { language, text } of blocks) await TRIALS[language]?.(app, text, fileNameOf(text));
    await app.perch(['stop']);
  });
}
