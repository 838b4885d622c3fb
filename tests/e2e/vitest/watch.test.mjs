import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { eventually, gate } from '../support/index.mjs';
import { config, IMPORTS, MAJOR, vitestProject } from '../support/vitest.mjs';

const expectsOne = (title, value, imports = '') =>
  `${IMPORTS} ${imports}\ntest('${title}', async () => expect(${value}).toBe(1));`;

/** Saves files, and checks that just these tests reran, with these results. */
async function check(session, files, statuses) {
  const after = await session.save(files);
  assert.deepEqual(after.statuses, statuses, `${JSON.stringify(files)}\n${after.messages}`);
  return after;
}

test('reruns a file for each kind of input, and no other file', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { setupFiles: './setup.ts' } }`),
    'setup.ts': '',
    'a.ts': `export { default } from './leaf';`,
    'leaf.ts': 'export default 1;',
    'late.ts': 'export default 1;',
    'old.cjs': 'module.exports = 1;',
    'data.txt': '1',
    'parts/one.ts': '',
    'a.test.ts': expectsOne(
      'a',
      `a * Object.keys(import.meta.glob('./parts/*')).length`,
      `import a from './a';`,
    ),
    'b.test.ts': expectsOne(
      'b',
      `(await import(name)).default * require('./old.cjs') * readFileSync('data.txt', 'utf8')`,
      `import { readFileSync } from 'node:fs'; const name = './late.ts';`,
    ),
  });
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 2, exitCode: 0 }, session.messages);
  await check(session, { 'leaf.ts': 'export default 1 / 2;' }, { a: 'failed' });
  await check(session, { 'parts/two.ts': '' }, { a: 'passed' });
  await check(session, { 'late.ts': 'export default 2;' }, { b: 'failed' });
  await check(session, { 'old.cjs': 'module.exports = 1 / 2;' }, { b: 'passed' });
  await check(session, { 'data.txt': '2' }, { b: 'failed' });
  await check(session, { 'setup.ts': '// edited' }, { a: 'passed', b: 'failed' });
});

test('resolves afresh when files are created, renamed and deleted', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ resolve: { alias: { '@': process.cwd() } } }`),
    'a.test.ts': expectsOne('a', 'x * y', `import x from './x'; import y from '@/y';`),
    'x/index.ts': 'export default 1;',
  });
  const session = await app.watch();
  assert.equal(session.idle.exitCode, 1);
  await check(session, { 'y.ts': 'export default 1;' }, { a: 'passed' });
  await check(session, { 'x.ts': 'export default 2;' }, { a: 'failed' });
  await check(session, { 'x.ts': null }, { a: 'passed' });
  await check(session, { 'y.js': 'export default 2;', 'y.ts': null }, { a: 'failed' });
  const broken = await session.save({ 'y.js': 'export default (' });
  assert.equal(broken.idle.exitCode, 1);
  await check(session, { 'y.js': 'export default 1;' }, { a: 'passed' });
  const moved = await session.change(() => app.rename('a.test.ts', 'b.test.ts'));
  assert.deepEqual([moved.ran, moved.counts], [['b.test.ts'], { passed: 1, exitCode: 0 }]);
});

test('sees a manual mock appear, for a module and for a package', async (t) => {
  const mocking = (name) => `import get from '${name}'; vi.mock('${name}');`;
  const app = vitestProject(t, {
    'lib/own.ts': 'export default () => 2;',
    'node_modules/library/package.json': { name: 'library', type: 'module', main: 'index.js' },
    'node_modules/library/index.js': 'export default () => 2;',
    'own.test.ts': expectsOne('own', 'get()', mocking('./lib/own')),
    'library.test.ts': expectsOne('library', 'get()', mocking('library')),
  });
  const session = await app.watch();
  assert.deepEqual(session.statuses, { own: 'failed', library: 'failed' }, session.messages);
  await check(session, { 'lib/__mocks__/own.ts': 'export default () => 1;' }, { own: 'passed' });
  await check(
    session,
    { '__mocks__/library.js': 'export default () => 1;' },
    { library: 'passed' },
  );
});

test('a plugin that keeps state or reads a file gives what a fresh Vitest would', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': `import { readFileSync } from 'node:fs';
      const memory = new Map();
      export default { plugins: [{
        name: 'forgetless',
        transform(code, id) {
          if (id.endsWith('factor.ts')) return 'export default ' + readFileSync('factor.txt', 'utf8');
          if (!id.endsWith('a.ts')) return;
          if (!memory.has(id)) memory.set(id, code);
          return memory.get(id);
        },
      }] };`,
    'a.ts': 'export default 1;',
    'factor.ts': '',
    'factor.txt': '1',
    'a.test.ts': expectsOne(
      'a',
      'a * factor',
      `import a from './a'; import factor from './factor';`,
    ),
  });
  const session = await app.watch();
  await check(session, { 'a.ts': 'export default 2;' }, { a: 'failed' });
  await check(session, { 'factor.txt': '0.5' }, { a: 'passed' });
});

test('follows its config, the global setup and tsconfig.json', async (t) => {
  const setup = (n) => `export default ({ provide }) => provide('n', ${n});`;
  const fields = (useDefineForClassFields) => ({ compilerOptions: { useDefineForClassFields } });
  const app = vitestProject(t, {
    'vitest.config.mjs': `import env from './env.mjs'; import { readFileSync } from 'node:fs';
      env.N *= readFileSync('n.txt', 'utf8');
      export default { test: { env, globalSetup: './global.ts' } };`,
    'env.mjs': `export default { N: '1' };`,
    'n.txt': '1',
    'global.ts': setup(1),
    'tsconfig.json': { extends: './base.json' },
    'base.json': fields(true),
    'a.test.ts': expectsOne(
      'a',
      `process.env.N * inject('n') * Object.keys(new (class { a?: 1 })()).length`,
    ),
  });
  const session = await app.watch();
  await check(session, { 'env.mjs': `export default { N: '2' };` }, { a: 'failed' });
  await check(session, { 'global.ts': setup(0.5) }, { a: 'passed' });
  await check(session, { 'n.txt': '2' }, { a: 'failed' });
  await check(session, { 'n.txt': '1' }, { a: 'passed' });
  await check(session, { 'base.json': fields(false) }, { a: 'failed' });
});

test("sees a project's first config, and a change to the list of projects", async (t) => {
  // Only Vitest 3 reads a workspace file.
  const [list, around] =
    MAJOR < 4
      ? ['vitest.workspace.mjs', 'projects']
      : ['vitest.config.mjs', '{ test: { projects } }'];
  const app = vitestProject(t, {
    [list]: `import projects from './projects.mjs'; ${config(around)}`,
    'projects.mjs': config(`['./one']`),
    'one/a.test.ts': expectsOne('a', '+(process.env.N ?? 1)'),
    'two/b.test.ts': expectsOne('b', 1),
  });
  const session = await app.watch();
  assert.deepEqual(session.statuses, { a: 'passed' }, session.messages);
  const own = config(`{ test: { env: { N: '2' } } }`);
  await check(session, { 'one/vitest.config.mjs': own }, { a: 'failed' });
  await check(session, { 'projects.mjs': config(`['./two']`) }, { b: 'passed' });
});

test("follows the imports of a global setup without Vite's module runner", async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': config(
      `{ test: { globalSetup: './global.js', experimental: { viteModuleRunner: false } } }`,
    ),
    'global.js': `import n from './n.js'; export default (project) => project.provide('n', n);`,
    'n.js': 'export default 1;',
    'a.test.js': expectsOne('a', `inject('n')`),
  });
  const session = await app.watch();
  assert.deepEqual(session.statuses, { a: 'passed' }, session.messages);
  await check(session, { 'n.js': 'export default 2;' }, { a: 'failed' });
});

test('a save starts at once beside a running file, and cancels what it outdates', async (t) => {
  const held = await gate(t);
  const app = vitestProject(t, {
    'a.test.ts': expectsOne('a', 1),
    'held.test.ts': `${IMPORTS} import { writeFileSync } from 'node:fs';
      afterAll(() => writeFileSync('../torn-down', ''));
      test('held', ({ signal }) => new Promise(async (end) => {
        signal.onabort = end;
        ${held.wait}
      }), 0);`,
  });
  const session = app.startWatch(['--jobs', '2']);
  const ended = (status) =>
    session.waitFor((event) => event.event === 'file' && event.status === status);
  await Promise.all([held.reached(), ended('passed')]);
  app.write('a.test.ts', expectsOne('a', 2));
  await ended('failed');
  await check(session, { 'held.test.ts': expectsOne('mended', 1) }, { mended: 'passed' });
  assert.ok(app.exists('../torn-down'));
});

test('without isolation, files share a worker and still see each change', async (t) => {
  const file = (title) =>
    expectsOne(title, 'a', `import a from './a'; beforeEach(() => console.log(process.pid));`);
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { isolate: false } }`),
    'a.ts': `import { readFileSync } from 'node:fs'; export default +readFileSync('data.txt', 'utf8');`,
    'data.txt': '1',
    'a.test.ts': file('a'),
    'b.test.ts': file('b'),
  });
  const run = await app.run(['--jobs', '1']);
  assert.equal(run.test('a').output, run.test('b').output);
  const session = await app.watch(['--jobs', '1']);
  await check(session, { 'data.txt': '2' }, { a: 'failed', b: 'failed' });
  await check(session, { 'a.ts': 'export default 1;' }, { a: 'passed', b: 'passed' });
});

test('without isolation, files share what they share under that Vitest', async (t) => {
  const file = (title) => `${IMPORTS} import { seen } from './seen';
    test('${title}', () => console.log(seen.push(1) + ' ' + (document.body.innerHTML += 'x')));`;
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { isolate: false, environment: 'jsdom' } }`),
    'seen.ts': 'export const seen = [];',
    ...Object.fromEntries([...'abc'].map((name) => [`${name}.test.ts`, file(name)])),
  });
  const run = await app.run(['--jobs', '1']);
  assert.deepEqual(
    [...'abc'].map((name) => run.test(name).output.trim()).sort(),
    MAJOR >= 4 ? ['1 x', '2 xx', '3 xxx'] : ['1 x', '2 x', '3 x'],
  );
  await app.noProcesses();
});

test('without isolation, a worker that dies or spins fails its file alone', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { isolate: false } }`),
    'a.test.ts': expectsOne('a', 1),
    'b.test.ts': `${IMPORTS} test('dies', () => process.kill(process.pid, 'SIGKILL'));`,
    'c.test.ts': `${IMPORTS} test('spins', () => { for (;;); }, 100);`,
    'd.test.ts': expectsOne('d', 1),
  });
  const run = await app.run(['--jobs', '1']);
  assert.deepEqual([run.statuses.a, run.statuses.d], ['passed', 'passed'], run.messages);
  assert.equal(run.statuses.spins, 'failed');
  assert.match(run.messages, /Worker exited unexpectedly|Channel closed/);
  await app.noProcesses();
});

test('without isolation, a worker serves one run, also if a key starts the next', async (t) => {
  const held = await gate(t);
  const marking = (name, rest = '') => `${IMPORTS} import { appendFileSync } from 'node:fs';
    test('${name}', async () => { appendFileSync(process.env.TMPDIR + '/pids', process.pid + ' '); ${rest} }, 0);`;
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { isolate: false } }`),
    'a.test.ts': marking('a'),
    'b.test.ts': marking('b'),
    'held.test.ts': marking('held', held.wait),
  });
  const terminal = await app.terminal(['--jobs', '3']);
  await Promise.all([held.reached(), terminal.waitFor('2 passed')]);
  await terminal.keys('r');
  const pids = () => app.read(`${app.tmp}/pids`).trim().split(' ');
  await eventually(() => pids().length === 6);
  const [first, second] = [pids().slice(0, 3), pids().slice(3)];
  assert.deepEqual(
    first.filter((pid) => second.includes(pid)),
    [],
  );
});

for (const [verb, before, after] of [
  ['written', null, { env: { NEW: '1' } }],
  ['removed', { env: { NEW: '0' } }, null],
]) {
  test(`a file of settings that is ${verb} while tests are first looked for counts`, async (t) => {
    const held = await gate(t);
    const isOld = `process.env.NEW === ${before ? `'0'` : 'undefined'}`;
    const app = vitestProject(t, {
      '.perchrc': before,
      'vitest.config.mjs': `if (${isOld}) { ${held.wait} } export default {};`,
      'a.test.ts': `${IMPORTS} test((${isOld}) ? 'old' : 'new', () => {});`,
    });
    const perch = app.start(['watch', '--reporter', 'events']);
    await held.reached();
    app.write('.perchrc', after);
    held.open();
    await perch.until(() => perch.output.includes('"idle"'));
    assert.match(perch.output, /"path":\["new"\]/);
  });
}

test('a debugger that attaches stops in the test file', async (t) => {
  const app = vitestProject(t, { 'a.test.ts': expectsOne('a', 1) });
  const perch = app.start(['run', '--inspect-brk', '--reporter', 'events']);
  const [address] = await perch.until(() => /127\.0\.0\.1:\d+/.exec(perch.output));
  const client = spawn(process.execPath, ['inspect', address]);
  t.after(() => client.kill('SIGKILL'));
  let screen = '';
  client.stdout.on('data', (text) => (screen += text));
  await eventually(
    () => /a\.test\.ts:\d[^]*debug> /.test(screen),
    () => `a pause in ${screen}`,
  );
  client.stdin.write('cont\n');
  assert.equal((await perch.waitFor('test')).status, 'passed');
});

test('SIGKILL leaves nothing in the temporary folder, and the next start sweeps the cache', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': `import { tmpdir } from 'node:os';
      export default { test: { provide: { seen: tmpdir() } } };`,
    'a.test.ts': expectsOne('a', `+(inject('seen') === process.env.TMPDIR)`),
  });
  const session = await app.watch();
  assert.deepEqual(session.statuses, { a: 'passed' }, session.messages);
  await session.stop('SIGKILL');
  await app.noProcesses();
  assert.deepEqual(readdirSync(app.tmp), []);

  const scratch = app.path('node_modules/.cache/perch/scratch');
  assert.equal(readdirSync(scratch).length, 1);
  assert.equal((await app.run()).code, 0);
  assert.deepEqual(readdirSync(scratch), []);
});

test('the cache may be shared, deleted or impossible to write', async (t) => {
  const imports = `import one from './one';`;
  const app = vitestProject(t, {
    'one.ts': 'export default 1;',
    'a.test.ts': expectsOne('a', 'one', imports),
  });
  const session = await app.watch();
  const inUse = readdirSync(app.path('node_modules/.cache/perch/scratch'));
  assert.equal((await app.run()).code, 0);
  assert.deepEqual(readdirSync(app.path('node_modules/.cache/perch/scratch')), inUse);

  app.removeAtOnce('node_modules/.cache');
  await check(session, { 'a.test.ts': expectsOne('b', 'one', imports) }, { b: 'passed' });

  assert.equal((await app.run(['--cache-dir', 'one.ts/cache'])).code, 0);
  assert.deepEqual(readdirSync(app.tmp), []);
});
