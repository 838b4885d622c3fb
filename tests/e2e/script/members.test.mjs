// A workspace's members are its package manager's.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { checking, scripted } from '../support/own-runner.mjs';

const member = (dir, manifest = {}) => ({
  [`${dir}/package.json`]: { name: dir.split('/').at(-1), scripts: { test: 'mocha' }, ...manifest },
  [`${dir}/test/a.js`]: checking(''),
});
const MEMBERS = { ...member('packages/a'), ...member('packages/ba'), ...member('packages/bb') };
const namesOf = (run) => run.ran.map((file) => file.split('/').at(-3));

for (const workspaces of [
  ['packages/*', '!packages/b*', 'packages/bb'],
  ['packages/*', '!packages/b*'],
]) {
  test(`npm's members for ${workspaces.join(' ')}`, async (t) => {
    const app = scripted(t, {}, MEMBERS, { workspaces });
    const listed = await app.perch(['pkg', 'get', 'name', '--workspaces', '--json'], {
      binary: 'npm',
    });
    assert.deepEqual(namesOf(await app.run()), Object.keys(JSON.parse(listed.stdout)).sort());
  });
}

test('pnpm reads only its own file', async (t) => {
  const files = { ...MEMBERS, 'pnpm-workspace.yaml': 'packages:\n  - packages/a\n' };
  const app = scripted(t, {}, files, { workspaces: ['packages/*'] });
  assert.deepEqual(namesOf(await app.run()), ['a']);
});

test("Yarn's members may have their own", async (t) => {
  const files = { ...member('packages/a', { workspaces: ['in/*'] }), ...member('packages/a/in/b') };
  const app = scripted(t, {}, files, { workspaces: ['packages/*'] });
  assert.deepEqual(namesOf(await app.run()), ['a']);
  app.write('yarn.lock', '');
  assert.deepEqual(namesOf(await app.run()), ['b', 'a']);
});
