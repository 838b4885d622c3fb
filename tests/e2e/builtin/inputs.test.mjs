// What the built-in runner's process tells the core about a test's use of the disk.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { relative } from 'node:path';
import { test } from 'node:test';

import { HostProcess } from '../support/host.mjs';
import { project } from '../support/index.mjs';

/** Runs `body` as a passing test, and gives the record as lines like 'content data/a.txt'. */
async function record(t, body, files = {}) {
  const app = project(t, {
    'data/a.txt': 'a',
    'data/deep/b.txt': 'b',
    'a.test.js': `import fs, { readFileSync } from 'node:fs';
      import { readFile } from 'node:fs/promises';
      import { createRequire } from 'node:module';
      import { tmpdir } from 'node:os';
      import { promisify } from 'node:util';
      const require = createRequire(import.meta.url);
      it('acts', async () => { ${body} });`,
    ...files,
  });
  const host = await new HostProcess(t, app, 'a.test.js').done();
  assert.deepEqual(host.of('result')[0].errors, undefined);
  const lines = host.messages
    .filter(({ type }) => ['input', 'wrote', 'effect'].includes(type))
    .map(({ type, aspect, path, kind }) => `${aspect ?? type} ${kind ?? relative(app.dir, path)}`);
  /** Whether the last stamp that was sent for a path still describes it. */
  const isCurrent = (name) => {
    const { size, ctimeNs, ino } = fs.statSync(app.path(name), { bigint: true });
    const { stamp } = host.of('input').findLast(({ path }) => path === app.path(name));
    return stamp === `${size}:${ctimeNs}:${ino}`;
  };
  return { host, lines, isCurrent };
}

test('each way of reading a file makes it an input, once', async (t) => {
  const names = ['sync', 'callback', 'promise', 'getter', 'stream', 'handle', 'url', 'stat'];
  const { lines, isCurrent } = await record(
    t,
    `readFileSync('sync');
     fs.readFileSync(Buffer.from('./sync'));
     await promisify(fs.readFile)('callback');
     await readFile('promise');
     await fs.promises.readFile('getter');
     await fs.createReadStream('stream').toArray();
     await (await fs.promises.open('handle')).close();
     fs.readFileSync(new URL('url', import.meta.url));
     fs.statSync('stat');`,
    Object.fromEntries(names.map((name) => [name, name])),
  );
  assert.deepEqual(
    lines,
    names.map((name) => `content ${name}`),
  );
  assert.ok(names.every(isCurrent));
});

test('probes and listings are inputs, also of what is not there', async (t) => {
  const { host, lines } = await record(
    t,
    `fs.existsSync('absent');
     await promisify(fs.exists)('data');
     await readFile('gone').catch(() => {});
     fs.readdirSync('data', { recursive: true });`,
  );
  assert.deepEqual(lines, [
    'exists absent',
    'exists data',
    'content gone',
    'listing data',
    'listing data/deep',
  ]);
  const stamps = host.of('input').map(({ stamp }) => stamp);
  assert.deepEqual(stamps.slice(0, 3), ['absent', 'dir', 'absent']);
});

test("packages, the system and the loader's own reads are left out", async (t) => {
  const { lines } = await record(
    t,
    `fs.readFileSync('node_modules/p/index.js');
     fs.readFileSync('/proc/self/stat');
     fs.writeFileSync(tmpdir() + '/scratch', '');
     require('./b.cjs');
     await import('./c.mjs');
     fs.readFileSync('b.cjs');`,
    { 'node_modules/p/index.js': '', 'b.cjs': '', 'c.mjs': '' },
  );
  assert.deepEqual(lines, ['content b.cjs']);
});

test('what a test wrote before reading is its output', async (t) => {
  const { lines } = await record(
    t,
    `fs.mkdirSync('out/sub', { recursive: true });
     await fs.promises.writeFile('out/sub/x', 'x');
     fs.readFileSync('out/sub/x');
     fs.readdirSync('out');
     fs.existsSync((await promisify(fs.mkdtemp)('out/')) + '/y');
     fs.mkdirSync('data', { recursive: true });
     fs.readFileSync('data/a.txt');`,
  );
  assert.deepEqual(lines.toSpliced(3, 1), [
    'wrote out',
    'wrote out/sub',
    'wrote out/sub/x',
    'content data/a.txt',
  ]);
});

test('the source of a copy or of a link is an input', async (t) => {
  const { lines } = await record(
    t,
    `fs.cpSync('data/deep', tmpdir() + '/copy', { recursive: true });
     fs.symlinkSync(process.cwd() + '/data', tmpdir() + '/link');
     fs.readFileSync(tmpdir() + '/link/a.txt');`,
  );
  assert.deepEqual(lines, ['listing data/deep', 'content data/deep/b.txt', 'content data/a.txt']);
});

test('an input that a test changed is current only if it was put back', async (t) => {
  const { isCurrent } = await record(
    t,
    `for (const [name, last] of [['data/a.txt', 'a'], ['data/deep/b.txt', 'other']]) {
       fs.readFileSync(name);
       fs.rmSync(name);
       fs.writeFileSync(name, last);
     }
     fs.readdirSync('.');
     fs.writeFileSync('passing', '');
     fs.rmSync('passing');`,
  );
  assert.deepEqual(['data/a.txt', 'data/deep/b.txt', '.'].map(isCurrent), [true, false, true]);
});

test('a listing that holds an output stays current when the output goes', async (t) => {
  const { isCurrent } = await record(
    t,
    `fs.writeFileSync('data/own', ''); fs.readdirSync('data'); fs.rmSync('data/own');`,
  );
  assert.ok(isCurrent('data'));
});

test('processes, threads and connections are effects', async (t) => {
  const { lines } = await record(
    t,
    `const { once } = require('node:events');
     (await import('node:child_process')).execSync('true');
     await once(new (require('node:worker_threads').Worker)('', { eval: true }), 'exit');
     const server = require('node:net').createServer((socket) => socket.end());
     await once(server.listen(0, '127.0.0.1'), 'listening');
     await once(require('node:net').connect(server.address().port, '127.0.0.1'), 'close');
     server.close();`,
  );
  assert.deepEqual(lines, ['effect process', 'effect thread', 'effect network']);
});

for (const connect of [
  "new (require('node:net').Socket)().connect(port, '127.0.0.1')",
  "require('node:tls').connect(port, '127.0.0.1')",
  "require('node:http2').connect(`http://127.0.0.1:${port}`)",
]) {
  test(`${connect} is an effect`, async (t) => {
    const { lines } = await record(
      t,
      `const { once } = require('node:events');
       const server = require('node:http').createServer();
       await once(server.listen(0, '127.0.0.1'), 'listening');
       const { port } = server.address();
       const client = ${connect}.on('error', () => {});
       (await once(server, 'connection'))[0].destroy();
       client.destroy();
       server.close();`,
    );
    assert.deepEqual(lines, ['effect network']);
  });
}

test('a file that is put back while a test reads it has the test run again', async (t) => {
  const app = project(t, {
    data: 'whole',
    'a.test.js': `import fs from 'node:fs';
      it('reads', async () => {
        fs.readFileSync('data');
        if (fs.existsSync('/proc/self/root' + process.env.ONCE)) return;
        fs.closeSync(fs.openSync('/proc/self/root' + process.env.ONCE, 'w'));
        fs.writeFileSync('/proc/self/cwd/data', 'whole');
        throw new Error('saw it empty');
      });`,
  });
  const session = await app.watch([], { env: { ONCE: app.path('../once') } });
  assert.equal((await session.settle()).idle.exitCode, 0);
});
