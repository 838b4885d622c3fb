import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { test } from 'node:test';
import { promisify } from 'node:util';

import { jestProject } from '../support/jest.mjs';
import { eventually } from '../support/index.mjs';

/** Attaches, prints the line of each pause, and lets the program go on. */
const DEBUGGER = `const socket = new WebSocket(process.argv[1]);
  const post = (method) => socket.send(JSON.stringify({ id: 1, method }));
  socket.onopen = () => ['Debugger.enable', 'Runtime.runIfWaitingForDebugger'].forEach(post);
  socket.onmessage = ({ data }) => {
    const { method, params } = JSON.parse(data);
    if (method !== 'Debugger.paused') return;
    console.log(params.callFrames[0].location.lineNumber + 1);
    post('Debugger.resume');
  };`;

test('a debugger stops at the first statement of the test', async (t) => {
  const app = jestProject(t, {
    'a.test.js': `test('stops', () => {\n  expect(1).toBe(1);\n}, 1);`,
  });
  const perch = app.start(['run', '--inspect-brk']);
  const [url] = await eventually(() => /ws:\/\/127\.0\.0\.1:\d+\/[\w-]+/.exec(perch.output));
  const args = ['--experimental-websocket', '-e', DEBUGGER, url];
  const { stdout } = await promisify(execFile)(process.execPath, args);
  assert.equal(stdout, '2\n');
  assert.equal((await perch.ended()).code, 0, perch.output);
});
