// Retries and paging, over real HTTP and with a clock that the tests control.
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';

import { RUN, startProbara, TOKEN } from '../support/probara.mjs';
import { PERCH } from '../support/index.mjs';

const { Client } = createRequire(PERCH)(join(PERCH, '../../libexec/perch/probara.cjs'));

async function start(t, random = 0) {
  const server = await startProbara(t);
  const clock = { waits: [], deadlines: [] };
  const client = new Client(
    { baseUrl: `${server.baseUrl}/`, token: TOKEN },
    {
      sleep: async (ms) => clock.waits.push(ms),
      deadline(ms) {
        const controller = new AbortController();
        clock.deadlines.push(ms);
        clock.expire = () => controller.abort();
        return controller.signal;
      },
      now: () => 0,
      random: () => random,
    },
  );
  return { server, clock, client };
}

const after = (status, wait) => ({ status, headers: { 'retry-after': wait } });

test('a request is retried four times, ever later, under one idempotency key', async (t) => {
  const { server, clock, client } = await start(t, 1);
  server.script = [408, 500, 502, 503, 504].map((status) => ({ status }));
  await assert.rejects(client.close(RUN), /HTTP 504/);
  assert.deepEqual(clock.waits, [1200, 2400, 4800, 9600]);
  await client.close(RUN);
  const keys = server.requests.map(({ headers }) => headers['idempotency-key']);
  assert.deepEqual(keys.slice(0, 5), Array(5).fill(keys[0]));
  assert.notEqual(keys[5], keys[0]);
});

test('Retry-After sets the wait, up to two minutes', async (t) => {
  const { server, clock, client } = await start(t);
  const date = new Date(7000).toUTCString();
  server.script = [after(429, '3'), after(409, '999'), after(503, date), after(429, 'soon')];
  await client.close(RUN);
  assert.deepEqual(clock.waits, [3000, 120_000, 7000, 8000]);
  assert.ok(server.isClosed);
});

test('time-outs and broken connections are retried', async (t) => {
  const { server, clock, client } = await start(t);
  const hang = () => clock.expire();
  server.script = [hang, (response) => response.destroy()];
  assert.deepEqual(await client.cases(RUN), []);
  assert.deepEqual(clock.deadlines, [30_000, 30_000, 30_000]);
  server.script = Array(5).fill(hang);
  await assert.rejects(client.cases(RUN), /no answer in 30 s/);
});

test('a refusal or a redirect is final, and a closed run may be closed again', async (t) => {
  const { server, clock, client } = await start(t);
  server.script = [{ status: 403 }, { status: 307, headers: { location: '/elsewhere' } }];
  await assert.rejects(client.close(RUN), /HTTP 403/);
  await assert.rejects(client.close(RUN), /HTTP 307/);
  server.isClosed = true;
  await client.close(RUN);
  assert.deepEqual([server.requests.length, clock.waits], [3, []]);
});

test('paging fails on a cursor that does not grow, and on what is not a page', async (t) => {
  const { server, client } = await start(t);
  server.script = Array(2).fill({ status: 200, body: { items: [], nextCursor: 'A' } });
  await assert.rejects(client.cases(RUN), /does not advance/);
  server.script = [{ status: 200, body: { items: [7], nextCursor: null } }, { status: 200 }];
  await assert.rejects(client.cases(RUN), /not a page/);
  await assert.rejects(client.cases(RUN), /not JSON/);
});
