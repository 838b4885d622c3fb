import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { test } from 'node:test';

import { HostProcess } from '../support/host.mjs';
import { eventually, project } from '../support/index.mjs';

function start(t, source, options) {
  return new HostProcess(t, project(t, { 'a.test.js': source }), 'a.test.js', options);
}

const statuses = (host) => host.of('result').map(({ status }) => status);

for (const PERCH_WARM of ['1', undefined]) {
  test(`a ${PERCH_WARM ? 'warmed' : 'cold'} process shows tests nothing of perch`, async (t) => {
    const source = `it('looks', () => console.log(JSON.stringify([
      process.execArgv,
      Object.keys(process.env).filter((name) => name.startsWith('PERCH')),
      Object.keys(globalThis).filter((name) => /perch/i.test(name)),
      process.env.PERCH_WORKER_ID,
    ])));`;
    const host = await start(t, source, { env: { PERCH_WARM }, job: { worker: 2 } }).done();
    assert.deepEqual(JSON.parse(host.output), [[], ['PERCH_WORKER_ID'], [], '2']);
    assert.deepEqual(host.messages[0], { type: 'ready' });
    assert.deepEqual(statuses(host), ['passed']);
  });
}

test('only the selected tests and their hooks run', async (t) => {
  const host = start(
    t,
    `describe('a', () => { before(() => console.log('a')); it('twin', () => console.log(1)); });
     describe('b', () => { it('twin', () => console.log(2)); it('twin', () => console.log(3)); });`,
    { job: { ask: true } },
  );
  const { nodes } = await host.waitFor('declare');
  host.send({ type: 'select', tests: [nodes.at(-1).n] });
  await host.done();
  assert.equal(host.output, '3\n');
  assert.deepEqual(statuses(host), ['passed']);
});

test('a test is declared at the line of the file that led to it', async (t) => {
  const app = project(t, {
    'helper.js': `export const check = (title) => it(title, () => {});`,
    'a.test.js': `import { check } from './helper.js';\n\ncheck('through a helper');`,
  });
  const { nodes } = await new HostProcess(t, app, 'a.test.js').waitFor('declare');
  assert.equal(nodes[0].line, 3);
});

test('a cancel abandons the waiting test and runs the teardown', async (t) => {
  const host = start(
    t,
    `afterEach(() => console.log('afterEach'));
     after(() => console.log('after'));
     it('waits', (done) => { setInterval(() => {}, 1000); console.log('waiting'); });
     it('is next', () => console.log('next'));`,
  );
  await host.waitFor('output');
  host.send({ type: 'cancel' });
  host.child.kill('SIGUSR2');
  await host.done();
  assert.equal(host.output, 'waiting\nafterEach\nafter\n');
  assert.deepEqual(statuses(host), []);
});

test("a test's own SIGUSR2 cancels nothing", async (t) => {
  const host = await start(
    t,
    `it('signals', (done) => { process.once('SIGUSR2', () => done()); process.kill(process.pid, 'SIGUSR2'); });
     it('is next', () => {});`,
  ).done();
  assert.deepEqual(statuses(host), ['passed', 'passed']);
});

test('a new timeout moves the deadline, and a hook names its kind', async (t) => {
  const source = `beforeEach(() => {}); it('a', function () { this.timeout(70000); });`;
  const host = await start(t, source, { job: { timeout: 60000 } }).done();
  assert.deepEqual(
    host.of('begin').map(({ n, hook, timeout }) => [n, hook, timeout]),
    [
      [1, 'before each', 60000],
      [1, undefined, 60000],
      [1, undefined, 70000],
    ],
  );
});

test('output keeps its order, and holds only what the protocol allows', async (t) => {
  const host = await start(
    t,
    String.raw`it('title \ud800 \\u0000', () => {
      process.stdout.write('a');
      process.stderr.write('b\0');
      process.stdout.write(Buffer.from('é').subarray(0, 1));
      process.stdout.write(Buffer.from('é').subarray(1));
    });`,
  ).done();
  assert.equal(host.output, 'ab\ufffdé');
  assert.equal(host.of('declare')[0].nodes[0].title, 'title \ufffd \\u0000');
});

test('tests that replace timers, JSON and fs do not disturb the harness', async (t) => {
  const host = await start(
    t,
    `import fs from 'node:fs';
     before(() => {
       const broken = () => { throw new Error('stub'); };
       Object.assign(globalThis, { setTimeout: broken, setImmediate: broken, Date: broken });
       JSON.stringify = fs.writeSync = fs.statSync = process.uptime = broken;
     });
     it('passes', async () => void fs.readFileSync('package.json'));
     it('fails', () => { throw new Error('own'); });`,
    { job: { timeout: 60000 } },
  ).done();
  assert.deepEqual(statuses(host), ['passed', 'failed']);
});

test('the harness works while the layer beneath fs is replaced, as by mock-fs', async (t) => {
  const host = await start(
    t,
    `import assert from 'node:assert';
     import fs from 'node:fs';
     before(() => {
       const binding = process.binding('fs');
       for (const [name, value] of Object.entries(binding)) {
         if (typeof value === 'function') binding[name] = () => assert.fail('mocked');
       }
     });
     it('reads', () => assert.throws(() => fs.statSync('package.json'), /mocked/));
     it('differs', () => assert.equal(1, 2));`,
  ).done();
  assert.deepEqual(statuses(host), ['passed', 'failed']);
  assert.equal(host.of('result')[1].errors[0].diff, '- 2\n+ 1');
  assert.notEqual(host.of('input')[0].stamp, 'absent');
});

test('emit loads without --expose-internals too', async (t) => {
  const app = project(t);
  const imports = [{ specifier: './b.js', kind: 'import', path: app.path('b.ts') }];
  const code = `import { b } from './b.js'; it('a', () => console.log(b, import.meta.resolve('./b.js')));`;
  const modules = [
    { path: app.path('a.test.ts'), format: 'module', code, imports },
    { path: app.path('b.ts'), format: 'commonjs', code: 'exports.b = 2;' },
  ];
  const options = { nodeArgs: [], job: { modules } };
  const host = await new HostProcess(t, app, 'a.test.ts', options).done();
  assert.match(host.output, /^2 file:.*\/b\.ts\n$/);
});

test('a debugger stops in the first test, where no timeout applies', async (t) => {
  const source = `it('a', () => {\n  console.log('ran');\n});\nit('b', () => {});`;
  const host = start(t, source, { job: { inspect: true, timeout: 1 } });
  const { url } = await host.waitFor('inspector');
  assert.match(url, /^ws:\/\/127\.0\.0\.1:\d+\//);

  const client = spawn(process.execPath, ['inspect', new URL(url).host]);
  t.after(() => client.kill('SIGKILL'));
  let screen = '';
  client.stdout.on('data', (text) => (screen += text));
  await eventually(
    () => /a\.test\.js:2\n[^]*debug> /.test(screen),
    () => `a pause in ${screen}`,
  );
  assert.equal(host.output, '');
  client.stdin.write('cont\n');
  await host.done();
  assert.deepEqual(statuses(host), ['passed', 'passed']);
});
