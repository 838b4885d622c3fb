import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { eventually } from '../support/wait.mjs';

const SAMPLE = { 'a.test.js': `it('a', () => {});` };
const STATUS = `b'{"version": 1, "method": "status"}\\n'`;

/** Runs Python, in which `connect()` gives a socket and `say(bytes)` the answer. Node 20 pads addresses. */
function client(app, code, options) {
  const address = `perch-${process.getuid()}-${createHash('sha256').update(app.dir).digest('hex')}`;
  const script = `import socket, sys
def connect():
    s = socket.socket(socket.AF_UNIX)
    s.connect('\\0${address}')
    return s
def say(text):
    s = connect()
    try:
        s.sendall(text)
    except OSError:
        pass
    try:
        return s.makefile().readline()
    except OSError:
        return ''
${code}`;
  const { stdout, stderr } = spawnSync('/usr/bin/python3', ['-c', script], {
    encoding: 'utf8',
    cwd: '/',
    ...options,
  });
  assert.equal(stderr, '');
  return stdout;
}

const ask = (app, request) => app.perch(['ask', JSON.stringify(request)]);

test('malformed and silent clients get their cause, and hold up no other', async (t) => {
  const app = project(t, SAMPLE);
  await app.watch();
  const answers = client(
    app,
    `silent = connect()
for text in [b'nonsense\\n', b'{"version": 2}\\n', b'{"version": 1, "method": "x"}\\n',
    b'{"version": 1, "method": "run", "ids": [1]}\\n', b'[' * 2000000, ${STATUS}]:
    print(say(text), end='')
print(silent.makefile().readline(), end='')
crowd = [connect() for _ in range(70)]
print(crowd[-1].makefile().readline(), end='')`,
  );
  const causes = [
    /JSON object/,
    /version/,
    /`method` must/,
    /list of strings/,
    /1 MiB/,
    /"passed":1/,
    /in time/,
    /64 clients/,
  ];
  assert.equal(answers.trim().split('\n').length, causes.length, answers);
  answers
    .trim()
    .split('\n')
    .forEach((line, index) => assert.match(line, causes[index]));
});

test('another user gets no answer', async (t) => {
  const app = project(t, SAMPLE);
  await app.watch();
  const code = `print(len(say(${STATUS})) > 0)`;
  assert.equal(client(app, code), 'True\n');
  // Only root can be someone else.
  if (process.getuid() === 0)
    assert.equal(client(app, code, { uid: 61000, gid: 61000 }), 'False\n');
});

test('a second watch takes the socket when the first has been killed', async (t) => {
  const app = project(t, SAMPLE);
  const first = await app.watch();
  await app.watch(['--fgrep=none']);
  const passed = async () =>
    /"passed":(\d)/.exec((await ask(app, { method: 'status' })).stdout)?.[1];
  assert.equal(await passed(), '1');
  await first.stop('SIGKILL');
  await eventually(async () => (await passed()) === '0');
});

test('`perch ask` says when there is nobody to ask', async (t) => {
  const app = project(t, SAMPLE);
  assert.match((await ask(app, { method: 'status' })).stderr, /No perch is watching/);
  assert.match((await app.perch(['ask', 'status'])).stderr, /needs a JSON object/);
});
