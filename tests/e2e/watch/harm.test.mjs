// Ways in which a watcher could harm itself or the user.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';

import { eventually, gate, project, Terminal } from '../support/index.mjs';
import { countWatches } from '../support/processes.mjs';
import { testing, TWO_MODULES } from '../support/samples.mjs';

test('a test that writes a file and reads it back runs once', async (t) => {
  const body = `fs.writeFileSync('time.txt', String(process.hrtime.bigint())); fs.readFileSync('time.txt');`;
  const app = project(t, { 'a.test.ts': testing('a', body) });
  app.commit();
  const session = await app.watch();
  assert.deepEqual((await session.settle()).counts, { passed: 1, exitCode: 0 });
  assert.deepEqual(session.ran, ['a.test.ts']);
});

test('two Mocha files that listen on one port both pass', async (t) => {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');

  // The first to listen keeps the port until the other has tried for it.
  const held = await gate(t);
  const body = `const server = createServer().listen(${port}, '127.0.0.1');
    try { await once(server, 'listening'); } finally { ${held.wait} server.close(); }`;
  const imports = `import { once } from 'node:events'; import { createServer } from 'node:net';`;
  const app = project(t, {
    '.mocharc.json': { spec: '*.test.ts', timeout: 0 },
    'a.test.ts': testing('a', body, imports),
    'b.test.ts': testing('b', body, imports),
  });
  const running = app.run(['--jobs', '2']);
  await held.reached(2);
  held.open();
  const run = await running;
  assert.deepEqual(run.statuses, { a: 'passed', b: 'passed' });
  assert.equal(run.code, 0);
});

test('20,000 folders in node_modules cost no watches', async (t) => {
  const app = project(t, TWO_MODULES);
  const fill = (name) => {
    for (let i = 0; i < 10_000; i++)
      mkdirSync(app.path(`node_modules/${name}/${i}`), { recursive: true });
  };
  fill('before');
  const session = await app.watch();
  await session.change(() => fill('after'));
  const watches = countWatches(session.pid);
  assert.ok(watches > 0 && watches < 30, `${watches} watches`);
});

test('an endless loop leaves the keys alive, and a save replaces it', async (t) => {
  const app = project(t, { 'a.test.ts': testing('a') });
  const terminal = await app.terminal(['--timeout', '0']);
  await terminal.waitFor(/1 passed/);
  const held = await gate(t);
  held.open();
  app.write(
    'a.test.ts',
    testing('a', `fs.writeFileSync('../pid', String(process.pid)); ${held.wait} for (;;);`),
  );
  await held.reached();
  const spinner = Number(app.read('../pid'));
  await terminal.keys('w');
  await terminal.waitFor(/auto-rerun off/);
  await terminal.keys('w');
  await terminal.waitFor(/auto-rerun on/);
  app.write('a.test.ts', `${testing('a')} it('mended', () => {});`);
  await terminal.waitFor(/2 passed/);
  await eventually(() => app.processes().every(({ pid }) => pid !== spinner));
});

test('process.exit(0) in a test fails its file, and the others run', async (t) => {
  const app = project(t, {
    'a.test.ts': `${testing('exits', 'process.exit(0);')} it('fails', () => assert.fail());`,
    'b.test.ts': testing('b'),
  });
  const run = await app.run();
  assert.equal(run.files['a.test.ts'].status, 'failed');
  assert.notEqual(run.statuses.fails, 'passed');
  assert.equal(run.statuses.b, 'passed');
  assert.equal(run.code, 1);
});

for (const ending of ['C-c', 'SIGTERM', 'SIGHUP', 'SIGSEGV', 'SIGKILL']) {
  test(`${ending} in mid-run restores the terminal, leaves no child, and is no success`, async (t) => {
    const held = await gate(t);
    const body = `spawn('tail', ['-f', '/dev/null'], { detached: true, stdio: 'ignore' }); ${held.wait}`;
    const app = project(t, {
      'a.test.ts': testing('a', body, `import { spawn } from 'node:child_process';`),
    });
    const terminal = await app.terminal(['--timeout', '0']);
    await held.reached();
    await terminal.waitFor('a.test.ts');
    if (ending === 'C-c') await terminal.keys(ending);
    else terminal.signal(ending);
    assert.notEqual(await terminal.exitCode(), 0);
    await app.noProcesses();
    await eventually(async () => isDeepStrictEqual(await terminal.modes(), Terminal.RESTORED));
  });
}

test('a scope picks one test, whatever its title looks like and though it has a twin', async (t) => {
  const titles = ['sum(a+b) [x]', 'sumab x', 'twin', 'twin'];
  const app = project(t, {
    'a.test.ts': titles
      .map((title, i) => `it('${title}', () => console.log('body ${i}'));`)
      .join('\n'),
  });
  const ids = (await app.run()).of('test').map(({ id }) => id);
  assert.equal(ids.length, titles.length);
  for (const index of [0, 3]) {
    const run = await app.run(['--scope', ids[index]]);
    assert.deepEqual(run.output.match(/body \d/g), [`body ${index}`]);
    assert.deepEqual(run.counts, { passed: 1, exitCode: 0 });
  }
});
