import assert from 'node:assert/strict';
import { chmodSync, cpSync, symlinkSync } from 'node:fs';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { project } from '../support/index.mjs';
import { vitestProject } from '../support/vitest.mjs';

/** The files that were run, not reused. */
const executed = (log) =>
  log
    .of('file')
    .filter(({ cached }) => !cached)
    .map(({ file }) => file)
    .sort();

const passing = (body = '') => `it('works', async () => { ${body} });`;

async function cachedRun(app, env, args = []) {
  const run = await app.run(['--cached', ...args], { env });
  assert.equal(run.code, 0, run.output);
  return executed(run);
}

test('an unchanged run starts no Node, and marks its results as reused', async (t) => {
  const app = project(t, {
    '../spy.cjs': `require('node:fs').writeFileSync(__filename + '.saw', '');`,
    'a.test.ts': `describe('suite', () => { ${passing()} it.skip('later', () => {}); });`,
  });
  const env = { NODE_OPTIONS: `--require ${app.path('../spy.cjs')}` };
  // The spy is a preload, under which a pass is reused only on trust.
  app.write('.perchrc', { cachedAnyway: ['*.ts'] });
  const first = await app.run(['--cached'], { env });
  assert.ok(app.exists('../spy.cjs.saw'));
  app.remove('../spy.cjs.saw');

  const second = await app.run(['--cached'], { env });
  assert.equal(second.code, 0);
  assert.deepEqual(second.statuses, first.statuses);
  assert.equal(second.test('works').id, first.test('works').id);
  assert.equal(second.test('works').cached, true);
  assert.match((await app.perch(['run', '--cached'], { env })).stdout, /cached/);
  assert.deepEqual(await cachedRun(app, env, ['--shard=1/2']), []);
  assert.ok(!app.exists('../spy.cjs.saw'));
  assert.deepEqual(executed(await app.run([], { env })), ['a.test.ts']);
});

test('a pass holds for its modules, files and variables, also in another checkout', async (t) => {
  const app = project(t, {
    'value.ts': 'export const value = 1;',
    'data.txt': 'one',
    'files.test.ts': `import './value'; import fs from 'node:fs'; ${passing(`fs.readFileSync('data.txt')`)}`,
    'lists.test.ts': passing('Object.keys(process.env)'),
    'reads.test.ts': `import { env } from 'node:process'; ${passing('return env.COLOUR')}`,
  });
  const all = ['files.test.ts', 'lists.test.ts', 'reads.test.ts'];
  const run = (env) => cachedRun(app, env, ['--cache-dir', '../cache']);
  assert.deepEqual(await run(), all);
  assert.deepEqual(await run({ OTHER: '1' }), ['lists.test.ts']);
  assert.deepEqual(await run({ COLOUR: '' }), ['lists.test.ts', 'reads.test.ts']);
  const env = { TZ: 'Asia/Tokyo' };
  assert.deepEqual(await run(env), all);
  app.write('data.txt', 'two');
  assert.deepEqual(await run(env), ['files.test.ts']);
  app.write('value.ts', 'export const value = 2;');
  assert.deepEqual(await run(env), ['files.test.ts']);

  const other = project(t, {}, { name: 'elsewhere' });
  cpSync(app.dir, other.dir, { recursive: true });
  cpSync(app.path('../cache'), other.path('../cache'), { recursive: true });
  // Its HOME differs.
  assert.deepEqual(await cachedRun(other, env, ['--cache-dir', '../cache']), ['lists.test.ts']);
});

test('what failed, was flaky or partial, or was not traced is run again', async (t) => {
  const doubtful = {
    'addon.test.js': passing(`try { process.dlopen({}, 'absent.node'); } catch {}`),
    'fails.test.js': passing(`throw new Error('no')`),
    'flaky.test.js': `let tries = 0; ${passing(`if (tries++ === 0) throw new Error('once')`)}`,
    'network.test.js': `import net from 'node:net'; ${passing(`
      const server = net.createServer((socket) => socket.end());
      await new Promise((done) => server.listen(0, '127.0.0.1', done));
      await new Promise((done) => net.connect(server.address().port, '127.0.0.1').resume().on('close', done));
      server.close();`)}`,
    'only.test.js': `it.only('this', () => {}); it('that', () => {});`,
    'process.test.js': `import { execFileSync } from 'node:child_process'; ${passing(`execFileSync('true')`)}`,
    'rewrites.test.js': `import fs from 'node:fs'; ${passing(`fs.writeFileSync('own.txt', fs.readFileSync('own.txt'))`)}`,
    'thread.test.js': `import { Worker } from 'node:worker_threads'; ${passing(
      `await new Promise((done) => new Worker('', { eval: true }).on('exit', done))`,
    )}`,
  };
  const app = project(t, { ...doubtful, 'own.txt': 'text', 'plain.test.js': passing() });
  const run = async (...args) =>
    executed(await app.run(['--cached', '--no-tracer', '--retries=1', '--timeout=0', ...args]));
  await run();
  assert.deepEqual(await run(), Object.keys(doubtful));

  const trusting = ['process', '--cached-anyway', 'process.test.js'];
  assert.deepEqual(await run(...trusting), ['process.test.js']);
  assert.deepEqual(await run(...trusting), []);
  assert.deepEqual(await run('process'), ['process.test.js']);

  app.write('plain.test.js', `${passing()} it('breaks', () => { throw new Error('no'); });`);
  await run('plain', '--grep', 'works');
  assert.deepEqual(await run('plain'), ['plain.test.js']);
});

test('a pass does not outlive an edit to what a preload imports', async (t) => {
  const app = project(t, {
    'pre.cjs': `globalThis.value = require('./value.cjs');`,
    'value.cjs': 'module.exports = 1;',
    'a.test.js': passing(`if (value !== 1) throw new Error('no')`),
  });
  const args = ['--cached', '--node-arg=--require=./pre.cjs'];
  assert.equal((await app.run(args)).code, 0);
  app.write('value.cjs', 'module.exports = 2;');
  assert.equal((await app.run(args)).code, 1);
});

test('a pass holds for whether a file is executable, and for the text of a link', async (t) => {
  const using = (call) => `import fs from 'node:fs'; ${passing(`fs.${call}`)}`;
  const app = project(t, {
    'cli.sh': '',
    'one.txt': '',
    'two.txt': '',
    'access.test.js': using(`accessSync('cli.sh')`),
    'link.test.js': using(`readlinkSync('current')`),
    'stat.test.js': using(`statSync('cli.sh')`),
  });
  symlinkSync('one.txt', app.path('current'));
  await cachedRun(app);
  assert.deepEqual(await cachedRun(app), []);
  chmodSync(app.path('cli.sh'), 0o755);
  assert.deepEqual(await cachedRun(app), ['access.test.js', 'stat.test.js']);
  app.remove('current');
  symlinkSync('two.txt', app.path('current'));
  assert.deepEqual(await cachedRun(app), ['link.test.js']);
});

test('a watch reuses the pass of a state that it comes back to', async (t) => {
  const app = project(t, {
    'value.ts': 'export const value = 1;',
    'a.test.ts': `import { value } from './value'; ${passing(`if (value !== 1) throw new Error('no')`)}`,
  });
  await cachedRun(app);
  const session = await app.watch(['--cached']);
  assert.deepEqual([executed(session), session.idle.passed], [[], 1]);
  assert.equal((await session.save('value.ts', 'export const value = 2;')).idle.failed, 1);
  const back = await session.save('value.ts', 'export const value = 1;');
  assert.deepEqual([executed(back), back.idle.passed, back.idle.exitCode], [[], 1, 0]);
});

const RUNNERS = {
  node: (t) =>
    project(t, {
      'package.json': { type: 'module', scripts: { test: 'node --test' } },
      'value.js': '',
      'a.test.js': `import { it } from 'node:test'; import './value.js'; ${passing('return process.env.COLOUR')}`,
    }),
  vitest: (t) =>
    vitestProject(t, {
      'vitest.config.js': 'export default { define: { SIZE: String(process.env.SIZE) } };',
      'value.js': '',
      'a.test.js': `import { it } from 'vitest'; import './value.js'; ${passing('return import.meta.env.COLOUR')}`,
    }),
  jest: (t) =>
    jestProject(t, {
      'jest.config.js': 'module.exports = { transform: {}, globals: { SIZE: process.env.SIZE } };',
      'value.js': '',
      'a.test.js': `require('./value.js'); ${passing('return process.env.COLOUR')}`,
    }),
};

for (const [runner, make] of Object.entries(RUNNERS)) {
  test(`${runner} reuses a pass until a module or a variable that was read changes`, async (t) => {
    const app = make(t);
    const args = ['--cache-dir', '../cache'];
    assert.deepEqual(await cachedRun(app, {}, args), ['a.test.js']);
    const env = { COLOUR: 'red' };
    assert.deepEqual(await cachedRun(app, env, args), ['a.test.js']);
    if (runner !== 'node') {
      env.SIZE = '2';
      assert.deepEqual(await cachedRun(app, env, args), ['a.test.js']);
    }

    const other = make(t);
    cpSync(app.path('../cache'), other.path('../cache'), { recursive: true });
    const session = await other.watch(['--cached', ...args], { env: { ...env, OTHER: '1' } });
    assert.equal(session.of('file')[0].runner, runner);
    assert.deepEqual([executed(session), session.idle.passed], [[], 1]);
    const broken = await session.save('value.js', `throw new Error('no');`);
    assert.equal(broken.idle.exitCode, 1);
  });
}

const WITH_GLOBAL_SETUP = {
  vitest: (t) =>
    vitestProject(t, {
      'vitest.config.js': `export default { test: { globals: true, globalSetup: './setup.js' } };`,
      'setup.js': `import fs from 'node:fs'; export default () => { fs.readFileSync('seed.txt'); };`,
    }),
  jest: (t) =>
    jestProject(t, {
      'jest.config.js': `module.exports = { transform: {}, globalSetup: './setup.js' };`,
      'setup.js': `module.exports = () => { require('node:fs').readFileSync('seed.txt'); };`,
    }),
};

for (const [runner, make] of Object.entries(WITH_GLOBAL_SETUP)) {
  test(`a pass is reused until what ${runner}'s global setup read changes`, async (t) => {
    const app = make(t);
    app.write({ 'a.test.js': passing(), 'seed.txt': '1' });
    const run = () => cachedRun(app, {}, ['--cache-dir', '../cache']);
    await run();
    assert.deepEqual(await run(), []);
    app.write('seed.txt', '2');
    assert.deepEqual(await run(), ['a.test.js']);
  });
}
