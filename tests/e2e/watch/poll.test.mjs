import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { eventually, project } from '../support/index.mjs';
import { countWatches } from '../support/processes.mjs';
import { exporting, reading, testing, TWO_MODULES, WAYS_TO_SAVE } from '../support/samples.mjs';

test('--poll sees every way to save, without inotify', async (t) => {
  const app = project(t, TWO_MODULES);
  const session = await app.watch(['--poll=20']);
  assert.equal(countWatches(session.pid), 0);
  for (const save of Object.values(WAYS_TO_SAVE)) {
    for (const value of [2, 1]) {
      const after = await session.change(() => save(app, 'a.ts', exporting(value)));
      assert.deepEqual(after.statuses, { a: value === 1 ? 'passed' : 'failed' });
    }
  }
});

test('--poll sees folders come and go, and fixtures outside the project', async (t) => {
  const app = project(t, { '../data.json': '1', 'a.test.ts': reading('a', '../data.json') });
  const session = await app.watch(['--poll=20']);
  assert.deepEqual((await session.save('p/q/b.test.ts', testing('b'))).statuses, { b: 'passed' });
  assert.deepEqual((await session.save('p', null)).counts, { passed: 1, exitCode: 0 });
  assert.deepEqual((await session.save('../data.json', '2')).statuses, { a: 'failed' });
});

test('--poll comes to rest where files take longer to list than folders to sweep', async (t) => {
  const files = Array.from({ length: 6000 }, (_, i) => [`data/${i % 200}/${i}.txt`, '']);
  const app = jestProject(t, { 'a.test.js': "it('a', () => {});", ...Object.fromEntries(files) });
  const session = await app.watch(['--poll=250']);
  assert.equal((await session.save('b.test.js', "it('b', () => {});")).statuses.b, 'passed');
});

test('at the watch limit perch names the setting, and polls until it is raised', async (t) => {
  const app = project(t, { ...TWO_MODULES, '../full': '' });
  const library = app.path('../no_watches.so');
  const source = join(import.meta.dirname, '../support/no_watches.c');
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, source]);
  const session = await app.watch([], {
    env: {
      LD_PRELOAD: library,
      NO_WATCHES_WHILE: app.path('../full'),
      ASAN_OPTIONS: 'verify_asan_link_order=0',
    },
  });
  await session.until(() => session.output.includes('fs.inotify.max_user_watches'));
  assert.deepEqual((await session.save('a.ts', exporting(2))).statuses, { a: 'failed' });
  assert.equal(countWatches(session.pid), 0);

  app.remove('../full');
  await eventually(() => countWatches(session.pid) > 0);
  assert.deepEqual((await session.save('a.ts', exporting(1))).statuses, { a: 'passed' });
});
