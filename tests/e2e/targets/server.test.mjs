// The test server and its guards, on loopback. No browser is started.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';

import { eventually, project } from '../support/index.mjs';

const PASSING = { 'a.test.js': `it('a', () => {});` };
const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': Buffer.alloc(16).toString('base64'),
};

const addressOf = (perch) => perch.until(() => /http:\/\/127\.0\.0\.1:\d+/.exec(perch.output)?.[0]);

/** Unlike fetch, it sends the path and the headers as they are. */
async function ask(origin, path, options) {
  const sent = request(origin, { path, agent: false, ...options }).end();
  const [response, socket] = await Promise.race([once(sent, 'response'), once(sent, 'upgrade')]);
  socket?.destroy();
  return { status: response.statusCode, body: socket ? '' : await text(response), response };
}

test('the server', async (t) => {
  const app = project(t, {
    'a.test.js': `it('fetches', async () => console.log(await (await fetch(process.env.PERCH_SERVER_URL + '/é b.json')).text()));`,
    'public/é b.json': '"served"',
    'public/.env': 'hidden',
    'public/.git/config': 'hidden',
    'outside.txt': 'hidden',
  });
  app.symlink('../outside.txt', 'public/out.txt');
  app.symlink('.env', 'public/env.txt');
  const session = await app.watch([
    '--server',
    '--server-root',
    'public',
    '--verbose',
    '--timeout',
    '20000',
  ]);
  const origin = await addressOf(session);

  await t.test('is offered to tests on Node, and logs requests', async () => {
    assert.equal(session.of('test')[0].output, '"served"\n');
    await session.until(() => session.output.includes('GET /%C3%A9%20b.json 200'));
    assert.equal(
      (await ask(origin, '/%C3%A9%20b.json')).response.headers['content-type'],
      'application/json',
    );
  });

  await t.test('serves nothing outside its root, and no dotfile', async () => {
    const paths = [
      '/../outside.txt',
      '/%2e%2e%2foutside.txt',
      '/out.txt',
      '/.env',
      '/env.txt',
      '/.git/config',
      '/%00',
    ];
    for (const path of paths) assert.equal((await ask(origin, path)).status, 404, path);
    assert.equal((await ask(origin, '/%')).status, 400);
    assert.equal((await ask(origin, '/browser', { method: 'POST' })).status, 405);
  });

  await t.test('refuses other hosts and other sites', async () => {
    const embedded = { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'script' };
    for (const headers of [
      { host: 'other.example' },
      { origin: 'http://other.example' },
      embedded,
    ]) {
      assert.equal((await ask(origin, '/browser', { headers })).status, 403);
    }
    assert.equal((await ask(origin, '/browser', { headers: { origin } })).status, 200);
  });

  await t.test('opens a socket only with the token', async () => {
    const [, token] = /data-token="(.*?)"/.exec((await ask(origin, '/browser')).body);
    const open = async (query, headers) =>
      (await ask(origin, `/__perch.socket${query}`, { headers: { ...UPGRADE, ...headers } }))
        .status;
    assert.equal(await open(''), 403);
    assert.equal(await open('?token=wrong'), 403);
    assert.equal(await open(`?token=${token}`, { origin: 'http://other.example' }), 403);
    assert.equal(await open(`?token=${token}`, { origin }), 101);
  });
});

test('open hands the address to the browser, and a busy port is not fatal', async (t) => {
  const app = project(t, { ...PASSING, '../opener': '#!/bin/sh\necho "$1" > "$0.log"\n' });
  chmodSync(app.path('../opener'), 0o755);
  const first = await addressOf(app.startWatch(['--manual-browser']));
  const second = await addressOf(
    app.startWatch(['--open-browser', '--target', 'worker', '--browser', app.path('../opener')]),
  );
  assert.notEqual(second, first);
  await eventually(
    () => app.exists('../opener.log') && app.read('../opener.log') === `${second}/worker\n`,
  );
});

test('--bind-address 0.0.0.0 listens on every address, and warns', async (t) => {
  const session = await project(t, PASSING).watch(['--server', '--bind-address', '0.0.0.0']);
  await session.until(() => /Anyone who reaches the server can read/.test(session.output));
  const { host, port } = new URL(await addressOf(session));

  // This is loopback too, but a server at 127.0.0.1 would not answer there.
  const status = async (headers) =>
    (await ask(`http://127.0.0.2:${port}`, '/browser', { headers })).status;
  assert.equal(await status({ host }), 200);
  assert.equal(await status({ host: 'other.example' }), 403);
});

test('--browser-launch manual:STYLE serves a page in that style', async (t) => {
  const origin = await addressOf(project(t, PASSING).startWatch(['--browser-launch=manual:slate']));
  assert.match((await ask(origin, '/browser')).body, /"slate"/);
});

test('a root that does not exist is an error', async (t) => {
  const run = await project(t, PASSING).perch(['run', '--server', '--server-root', 'absent']);
  assert.equal(run.code, 2);
  assert.match(run.output, /absent, does not exist/);
});

test('the screen shows the address, and t changes the target', async (t) => {
  const app = project(t, PASSING);
  const terminal = await app.terminal(['--manual-browser', '--target', 'node'], { columns: 120 });
  await terminal.waitFor(/1 passed/);
  await terminal.waitFor(/http:\/\/127\.0\.0\.1:\d+\/browser/);
  await terminal.keys('t', 't');
  await terminal.waitFor(/ worker /);
  await terminal.keys('q');
  assert.equal(await terminal.exitCode(), 3);
});
