import assert from 'node:assert/strict';
import { test } from 'node:test';

import { gate } from '../support/index.mjs';
import { jestProject } from '../support/jest.mjs';

const testing = (body) => `test('a', async () => {
  require('fs').appendFileSync('../pids', process.pid + ' ');
  ${body};
}, 60000);`;
const pidsOf = (app) => app.read('../pids').trim().split(' ');
const real = (name) => `require('vm').runInThisContext('${name}')`;
const listening = `require('net').createServer().listen(0, '127.0.0.1')`;

const LEFTOVERS = [
  `require('dns').getServers = jest.fn()`,
  `require('fs').promises.readFile = async () => ''`,
  `require('fs').closeSync = require('fs').fsyncSync`,
  `delete require('zlib').Gzip.prototype.constructor`,
  `require('events').prototype.emit.extra = 1`,
  `require('events').defaultMaxListeners = 1`,
  `require('https').globalAgent.options.rejectUnauthorized = false`,
  `require('http').globalAgent = new (require('http').Agent)()`,
  `require('util').inspect.defaultOptions.depth = 0`,
  `require('dns').setDefaultResultOrder('ipv4first')`,
  `require('diagnostics_channel').channel('a').subscribe(() => {})`,
  `process.umask(0o077)`,
  `process.stdout.write = () => true`,
  `performance.now = () => 0`,
  `performance.mark('a')`,
  `crypto.subtle.digest = jest.fn()`,
  `URL.createObjectURL = () => ''`,
  `${real('Error')}.prepareStackTrace = () => ''`,
  `${real('globalThis')}.extra = 1`,
  `${real('process')}.on('exit', () => {})`,
  listening,
  `${listening}.unref()`,
  `setInterval(() => {}, 1e6).unref()`,
];

test('a worker in which a test left something serves no other run', async (t) => {
  const app = jestProject(t, { 'a.test.js': testing('') });
  const session = await app.watch();
  for (const body of [...LEFTOVERS, '']) {
    const after = await session.save('a.test.js', testing(body));
    assert.deepEqual(after.statuses, { a: 'passed' }, `${body}\n${after.messages}`);
  }
  const pids = pidsOf(app).slice(1);
  assert.deepEqual(
    LEFTOVERS.filter((body, index) => pids[index] === pids[index + 1]),
    [],
  );
});

test('nor does one whose run a save has cancelled', async (t) => {
  const held = await gate(t);
  const wait = held.wait.replace("import('node:net')", "Promise.resolve(require('net'))");
  const stub = `require('dns').getServers = () => ['stub'];`;
  const relies = `expect(require('dns').getServers()).toEqual(['stub'])`;
  const app = jestProject(t, { 'a.test.js': testing(`${stub} ${wait} ${relies}`) });
  const session = app.startWatch(['--jobs', '1']);
  await held.reached();
  app.write('a.test.js', testing(relies));
  await session.waitFor(({ event, run }) => event === 'run-start' && run === 2);
  held.open();
  assert.deepEqual((await session.settle()).counts, { failed: 1, exitCode: 1 });
});

const TIDY = [
  `for (const name of require('module').builtinModules)
    if (!/^_|^(sys|punycode|wasi|domain|trace_events|repl|node:.*)$/.test(name)) require(name)`,
  `jest.spyOn(require('fs'), 'readFileSync'); jest.spyOn(performance, 'now');
    jest.spyOn(process.stdout, 'write'); jest.spyOn(require('fs').promises, 'rm');
    jest.spyOn(crypto, 'randomUUID'); jest.spyOn(require('util'), 'parseArgs');
    jest.restoreAllMocks()`,
  `jest.useFakeTimers(); setTimeout(() => {}, 1e6); global.fetch = jest.fn(); process.env.A = '1';
    process.on('exit', () => {}); process.chdir('..'); process.umask()`,
  `console.log(new Error('a').stack); process.stderr.write('b'); expect({}).toMatchSnapshot();
    require('graceful-fs'); clearTimeout(setTimeout(() => {}, 1e6).unref());
    require('child_process').execSync('true'); await require('fs/promises').readdir('.');
    await crypto.subtle.digest('SHA-1', Buffer.from('a')); require('crypto').randomUUID()`,
  `const server = require('http').createServer((request, response) => response.end());
    await require('events').once(server.listen(0, '127.0.0.1'), 'listening');
    const url = 'http://127.0.0.1:' + server.address().port;
    await (await fetch(url)).text();
    await new Promise((end) => require('http').get(url, (answer) => answer.resume().on('end', end)));
    server.closeAllConnections();
    await new Promise((end) => server.close(end))`,
];

test('a worker that tests leave as they found it is kept', async (t) => {
  const app = jestProject(t, { 'a.test.js': testing('') }, { config: {}, link: ['graceful-fs'] });
  const session = await app.watch();
  for (const body of [...TIDY, '']) {
    const after = await session.save('a.test.js', testing(body));
    assert.deepEqual(after.statuses, { a: 'passed' }, `${body}\n${after.messages}`);
    app.remove('__snapshots__');
    await session.settle();
  }
  assert.equal(new Set(pidsOf(app)).size, 1, app.read('../pids'));
});
