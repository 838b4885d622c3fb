// Each wait of perch's own ends, and a slow one is named.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { cpSync, existsSync } from 'node:fs';
import { test } from 'node:test';

import { eventually, gate, project } from '../support/index.mjs';
import { jestProject } from '../support/jest.mjs';
import { signalProcess } from '../support/processes.mjs';
import { exporting, testing, TWO_MODULES } from '../support/samples.mjs';
import { IMPORTS, vitestProject } from '../support/vitest.mjs';

const compilers = (app) => app.processes().filter(({ command }) => /^\S+esbuild --/.test(command));

/** A passing test in each of two folders, and how to make a project of them. */
const KEPT_RUNNERS = {
  vitest: (t, script, more = {}) => {
    const text = (title) => `${IMPORTS} test('${title}', () => {});`;
    const files = { 'unit/a.test.js': text('a'), 'e2e/b.test.js': text('b'), ...more };
    return vitestProject(t, files, script);
  },
  jest: (t, script, more = {}) => {
    const text = (title) => `test('${title}', () => {});`;
    const files = { 'unit/a.test.js': text('a'), 'e2e/b.test.js': text('b'), ...more };
    return jestProject(t, files, { script });
  },
};

for (const [runner, make] of Object.entries(KEPT_RUNNERS)) {
  test(`a script that calls ${runner} twice runs both lists`, async (t) => {
    const call = runner === 'vitest' ? 'vitest run' : 'jest';
    const run = await make(t, `${call} unit/ && ${call} e2e/`).run();
    assert.deepEqual(run.ran, ['e2e/b.test.js', 'unit/a.test.js']);
    assert.deepEqual(run.counts, { passed: 2, exitCode: 0 });
  });

  test(`a ${runner} watch recovers when its folder is deleted and restored`, async (t) => {
    const app = make(t, runner);
    const session = await app.watch();
    cpSync(app.dir, app.path('../backup'), { recursive: true, verbatimSymlinks: true });
    app.removeAtOnce('.');
    await session.waitFor(({ exitCode }) => exitCode === 2);
    assert.equal(existsSync(app.dir), false);
    const from = session.events.length;
    app.rename('../backup', '.');
    await session.waitFor(({ exitCode }) => exitCode === 0, from);

    const after = await session.change(() => app.edit('unit/a.test.js', '{}', '{ missing(); }'));
    assert.deepEqual(after.counts, { passed: 1, failed: 1, exitCode: 1 });
  });
}

test('a Vitest that cannot start gives its error, and is not started a third time', async (t) => {
  const text = `${IMPORTS} test('a', () => {});`;
  const app = vitestProject(t, {
    'package.json': { type: 'module', workspaces: ['packages/*'] },
    'packages/shop/package.json': { name: 'shop', type: 'module' },
    ...Object.fromEntries([1, 2, 3, 4].map((n) => [`packages/shop/cart${n}.test.js`, text])),
    'vite.config.js': `import fs from 'node:fs';
      fs.appendFileSync('../../../starts', process.pid + ' ');
      throw new Error('no such project');`,
  });
  const run = await app.run(['cart', '--jobs', '1'], { cwd: 'packages/shop' });
  assert.equal(run.of('run-start').length, 1);
  assert.deepEqual(run.counts, { failed: 4, exitCode: 1 });
  for (const { message } of run.errors) assert.match(message, /no such project/);
  assert.equal(new Set(app.read('../starts').trim().split(' ')).size, 2);
});

test('a test with a new title each time, which kills its process, ends its run', async (t) => {
  const app = project(t, {
    'a.test.js': `it('at ' + Math.random(), () => process.kill(process.pid, 'SIGKILL'));
      it('never starts', () => {});`,
  });
  const run = await app.run();
  assert.equal(run.code, 1);
  assert.match(run.messages, /killed by SIGKILL/);
});

test('a compiler that has been stopped is named, and replaced', async (t) => {
  const app = project(t, TWO_MODULES);
  const session = await app.watch();
  const [{ pid }] = compilers(app);
  signalProcess(pid, 'SIGSTOP');
  const after = await session.save('a.ts', exporting(2));
  assert.deepEqual(after.statuses, { a: 'failed' });
  assert.ok(session.waits.includes('esbuild to compile a.ts'), session.waits.join());
  assert.ok(!compilers(app).some((compiler) => compiler.pid === pid));
});

test('a slow global setup is named on the screen, until it is ready', async (t) => {
  const { wait, open } = await gate(t);
  const app = project(t, { ...TWO_MODULES, 'up.js': `export default async () => { ${wait} };` });
  const terminal = await app.terminal(['--global-setup', 'up.js']);
  await terminal.waitFor('Waiting for the global setup.');
  open();
  assert.doesNotMatch(await terminal.waitFor(/2 passed[^]*cache: /), /Waiting/);
});

test('a slow runner is named in a pipe', async (t) => {
  const { wait, open } = await gate(t);
  const app = KEPT_RUNNERS.vitest(t, 'vitest', {
    'vitest.config.js': `${wait} export default {};`,
  });
  const perch = app.start(['run']);
  await perch.until(() => perch.waits.includes('Vitest to start'));
  open();
  assert.equal((await perch.ended()).code, 0);
});

test('a slow config is named before anything else has started', async (t) => {
  const { wait, open } = await gate(t);
  const app = project(t, { ...TWO_MODULES, 'perch.config.mjs': `${wait} export default {};` });
  const perch = app.start(['run']);
  await perch.until(() => perch.waits.includes(`Node to load ${app.path('perch.config.mjs')}`));
  open();
  assert.equal((await perch.ended()).code, 0);
});

test('logs that are written without end do not keep perch from finishing', async (t) => {
  const app = project(t, { ...TWO_MODULES, '.gitignore': '*.log' });
  app.commit();
  const session = await app.watch();
  // Each starts a third of a second after the last, so that one is always unsettled.
  const script = `for (const n of [0, 1, 2]) setTimeout(() => {
      const fd = fs.openSync(n + '.log', 'w');
      setInterval(() => fs.writeSync(fd, '.'), 1);
    }, n * 333);`;
  const writer = spawn(process.execPath, ['-e', script], { cwd: app.dir });
  t.after(() => writer.kill());
  await eventually(() => app.exists('2.log'));
  assert.equal((await session.save('a.ts', exporting(2))).idle.failed, 1);
  assert.equal((await session.stop()).code, 1);
});

test('a key during a global teardown is obeyed after it', async (t) => {
  const { wait, reached, open } = await gate(t);
  const member = (name, fixtures) => ({
    [`${name}/package.json`]: {
      name,
      type: 'module',
      scripts: { test: 'mocha -r ./up.js *.test.js' },
    },
    [`${name}/up.js`]: fixtures,
    [`${name}/${name}.test.js`]: testing(name),
  });
  const app = project(t, {
    'package.json': { workspaces: ['a', 'b'] },
    ...member(
      'a',
      `import fs from 'node:fs';
      export const mochaGlobalSetup = () => fs.statSync('../../mended');`,
    ),
    ...member('b', `export const mochaGlobalTeardown = async () => { ${wait} };`),
  });
  // Freed memory is overwritten, so that any use of it crashes.
  const env = { MALLOC_PERTURB_: '165', GLIBC_TUNABLES: 'glibc.malloc.tcache_count=0' };
  const terminal = await app.terminal([], { env });
  await terminal.waitFor(/1 passed.*1 failed|1 failed.*1 passed/);
  app.write('../mended', '');
  app.edit('b/up.js', 'export', 'globalThis.edited = true; export');
  await reached();
  await terminal.keys('r');
  await terminal.waitFor('queued');
  open();
  await terminal.waitFor(/^ ✓ 2 passed(?!.*stale)/m);
  await terminal.keys('q');
  assert.equal(await terminal.exitCode(), 0);
});

test('keys after q are ignored', async (t) => {
  const [inTest, inTeardown] = [await gate(t), await gate(t)];
  const app = project(t, {
    'a.test.js': testing('a', inTest.wait),
    'up.js': `export default () => async () => { ${inTeardown.wait} };`,
  });
  const env = { EDITOR: `sh -c 'echo > ../edited'` };
  const terminal = await app.terminal(['--timeout', '0', '--global-setup', 'up.js'], { env });
  await inTest.reached();
  await terminal.type('qer?');
  await inTeardown.reached();
  assert.doesNotMatch(await terminal.waitFor(/Finishing\.|Waiting for/), /once the scope|Keys/);
  inTeardown.open();
  assert.equal(await terminal.exitCode(), 3);
  assert.ok(!app.exists('../edited'));
});

test('Q waits for an editor that was opened meanwhile', async (t) => {
  const { wait, reached, open } = await gate(t);
  const app = project(t, {
    'a.test.js': testing('a', wait),
    '../editor': `echo editing; read -r line; echo "$line" > ../typed`,
  });
  const args = ['--timeout', '0', '--reporter', `events=${app.path('../events')}`];
  const terminal = await app.terminal(args, { env: { EDITOR: 'sh ../editor' } });
  await reached();
  await terminal.type('Qe');
  await terminal.waitFor('editing');
  open();
  await eventually(() => app.read('../events').includes('"idle"'));
  await terminal.type('still here\r');
  assert.equal(await terminal.exitCode(), 0);
  assert.equal(app.read('../typed'), 'still here\n');
  assert.doesNotMatch(await terminal.screen({ history: true }), /passed[^]*still here/);
});
