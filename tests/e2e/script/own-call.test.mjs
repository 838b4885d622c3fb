// Scripts that call perch or Tripwire, and the settings that they carry.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { checking, scripted } from '../support/own-runner.mjs';

const CHECKS = {
  'checks/a.js': checking('assert.equal(this.timeout(), 5000);', 'Waits'),
  'other.test.js': checking('assert.fail();'),
};

for (const program of ['tripwire', 'perch run']) {
  test(`the flags and globs of "${program}" apply`, async (t) => {
    const app = scripted(t, `${program} --timeout 5000 --reporter tap "checks/*.js"`, CHECKS);
    assert.deepEqual((await app.run()).statuses, { Waits: 'passed' });
    assert.deepEqual((await app.run(['--timeout', '9'])).statuses, { Waits: 'failed' });
    const session = await app.watch();
    const edited = await session.change(() => app.edit('package.json', '5000', '6000'));
    assert.deepEqual(edited.statuses, { Waits: 'failed' });
  });
}

test('another script that calls perch has only its own flags', async (t) => {
  const app = scripted(t, 'perch run "checks/*.js"', CHECKS);
  assert.deepEqual((await app.run([], { env: { npm_lifecycle_event: 'x' } })).ran, [
    'other.test.js',
  ]);
});

test("Tripwire's spellings", async (t) => {
  const app = project(t, {
    '.tripwirerc': { noServer: true },
    'a.test.ts': `const n: number = 'text'; it('Adds', () => n); it('other', () => {});`,
    'node_modules/@scope/name/index.js': `module.exports = ({ event }) => event === 'idle' && console.log('heard');`,
  });
  const run = await app.run(['--fgrep', 'aDDS', '--transpile-only', '--strict-type-check']);
  assert.deepEqual([run.code, run.statuses, run.stderr], [0, { Adds: 'passed' }, '']);
  assert.match((await app.perch(['run', '--reporter', '@scope/name'])).stdout, /heard/);
});
