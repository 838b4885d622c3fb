import assert from 'node:assert/strict';
import { test } from 'node:test';

import { gate } from '../support/index.mjs';
import { jestProject } from '../support/jest.mjs';

const HOOKS = { transform: {}, globalSetup: './up.js', globalTeardown: './down.js' };
const FS = `const fs = require('fs'); const mark = (text) => fs.appendFileSync('../ran', text + ' ');`;
const hook = (body) => `${FS} module.exports = async () => { ${body} };`;
const testing = (title, body = '') =>
  `${FS} test('${title}', async () => { ${body}\n mark('${title}'); }, 60000);`;
const waitAt = ({ wait }) => wait.replace("import('node:net')", "Promise.resolve(require('net'))");
const MARKING = { 'up.js': hook(`mark('up');`), 'down.js': hook(`mark('down');`) };

test('each run has its own setup and teardown', async (t) => {
  const fills = `fs.appendFileSync('../db', 'row'); expect(fs.readFileSync('../db', 'utf8')).toBe('row');`;
  const files = {
    ...MARKING,
    'up.js': hook(`mark('up'); fs.writeFileSync('../db', '');`),
    'a.test.js': testing('a', fills),
  };
  const app = jestProject(t, files, { config: HOOKS });
  const session = await app.watch();
  assert.equal(app.read('../ran'), 'up a down ');
  const after = await session.save('a.test.js', testing('b', fills));
  assert.deepEqual(after.counts, { passed: 1, exitCode: 0 }, after.messages);
  await session.stop();
  assert.equal(app.read('../ran'), 'up a down up b down ');
});

test('a save during a run waits for the files that are running, and for their teardown', async (t) => {
  const held = await gate(t);
  const files = {
    ...MARKING,
    'a.test.js': testing('a'),
    'held.test.js': testing('held', waitAt(held)),
  };
  const app = jestProject(t, files, { config: HOOKS });
  const session = app.startWatch(['--jobs', '2']);
  await Promise.all([held.reached(), session.waitFor('file')]);
  app.write('a.test.js', testing('b'));
  await session.waitFor(({ event, run }) => event === 'run-start' && run === 2);
  held.open();
  assert.deepEqual((await session.settle()).counts, { passed: 2, exitCode: 0 });
  assert.equal(app.read('../ran'), 'up a held down up b down ');
});

test('a run sets up only the projects that have files in it', async (t) => {
  const projects = [
    { transform: {}, testMatch: ['**/plain.test.js'] },
    { ...HOOKS, testMatch: ['**/hooked.test.js'] },
  ];
  const files = { ...MARKING, 'plain.test.js': testing('a'), 'hooked.test.js': testing('a') };
  const app = jestProject(t, files, { config: { projects } });
  const session = await app.watch();
  await session.save('plain.test.js', testing('plain'));
  await session.save('hooked.test.js', testing('hooked'));
  assert.equal(app.read('../ran'), 'up a a down plain up hooked down ');
});

for (const [how, failure, expected] of [
  ['throws', `throw new Error('still in use');`, /still in use/],
  ['ends the process', `process.exit(7);`, /code 7/],
]) {
  test(`a teardown that ${how} fails its run, and not the next`, async (t) => {
    const files = {
      ...MARKING,
      'down.js': hook(`if (!fs.existsSync('../mended')) { ${failure} }`),
      'a.test.js': testing('a'),
    };
    const app = jestProject(t, files, { config: HOOKS });
    const session = await app.watch();
    assert.deepEqual(session.counts, { passed: 1, exitCode: 1 });
    assert.match(session.idle.note, expected);
    app.write('../mended', '');
    const after = await session.save('a.test.js', testing('b'));
    assert.deepEqual(after.counts, { passed: 1, exitCode: 0 }, after.messages);
    app.remove('../mended');
    await session.save('a.test.js', testing('c'));
    assert.equal((await session.stop()).code, 1);
  });
}

test('a setup that failed is tried again by the next run, and has no teardown', async (t) => {
  const files = {
    ...MARKING,
    'up.js': hook(`mark('up'); fs.statSync(process.env.TMPDIR + '/../mended');`),
    'a.test.js': testing('a'),
  };
  const app = jestProject(t, files, { config: HOOKS });
  const session = await app.watch();
  assert.equal(session.idle.exitCode, 1);
  app.write(`${app.tmp}/../mended`, '');
  assert.equal((await session.save('a.test.js', testing('b'))).idle.exitCode, 0);
  assert.equal(app.read('../ran'), 'up up b down ');
});

const TOKEN = `(process.env.TOKEN = String(Math.random()))`;
const BUILD = `rm -rf built; node -e 0; mkdir built; echo "module.exports = 1" > built/index.js`;
const building = `require('child_process').execSync('${BUILD}');`;

for (const [what, up, down, uses] of [
  [
    'data that the teardown removes',
    `fs.writeFileSync('token.txt', ${TOKEN});`,
    `fs.unlinkSync('token.txt');`,
    `expect(fs.readFileSync('token.txt', 'utf8')).toBe(process.env.TOKEN);`,
  ],
  [
    'a module that differs each time',
    `fs.writeFileSync('token.js', 'module.exports = ' + ${TOKEN});`,
    '',
    `expect(require('./token')).toBe(+process.env.TOKEN);`,
  ],
  ['a folder that a child builds again', building, '', `require('./built');`],
  [
    'a folder that a child builds and the teardown removes',
    building,
    `fs.rmSync('built', { recursive: true });`,
    `require('./built');`,
  ],
]) {
  test(`what the hooks write starts no endless runs: ${what}`, async (t) => {
    const files = {
      'up.js': hook(`mark('up'); ${up}`),
      'down.js': hook(down),
      'a.test.js': testing('a', uses),
      'b.test.js': testing('b', uses),
    };
    const app = jestProject(t, files, { config: HOOKS });
    const session = await app.watch();
    app.remove('../ran');
    const after = await session.save('b.test.js', testing('c', uses));
    assert.deepEqual(after.counts, { passed: 2, exitCode: 0 }, after.messages);
    assert.equal(app.read('../ran'), 'up c ');
  });
}

test('a default that the setup writes once is an input', async (t) => {
  const files = {
    ...MARKING,
    'up.js': hook(`if (!fs.existsSync('n.txt')) fs.writeFileSync('n.txt', '1');`),
    'a.test.js': testing('a', `expect(fs.readFileSync('n.txt', 'utf8')).toBe('1');`),
  };
  const session = await jestProject(t, files, { config: HOOKS }).watch();
  assert.deepEqual((await session.save('n.txt', '2')).statuses, { a: 'failed' });
});
