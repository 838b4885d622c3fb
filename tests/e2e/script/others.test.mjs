// `node --test` and the runners that perch drives by their command lines, against themselves.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { assertBothEnd, scripted } from '../support/own-runner.mjs';

const NODE = `const { test } = require('node:test');`;

test('node --test takes the files that Node takes', async (t) => {
  const app = scripted(t, 'node --test', {
    'src/bundle/b.test.js': `${NODE} test('b', () => { throw new Error('no'); });`,
    'test.config.js': 'throw 1;',
    'db.test.helper.js': 'throw 1;',
    'plain.test.js': `require('node:assert').ok(true);`,
  });
  const run = await assertBothEnd(app, 1);
  assert.deepEqual(run.statuses, { b: 'failed', 'plain.test.js': 'passed' });
  app.remove('src');
  await assertBothEnd(app, 0);
  app.remove('plain.test.js');
  await assertBothEnd(app, 0);
});

const CHECK = `require('../v.js') === 1`;
const RUNNERS = {
  ava: {
    'test/a.js': `require('ava')('a', (t) => t.true(${CHECK}));`,
    'test/b.js': `require('ava')('b', (t) => t.pass());`,
    'test/_helper.js': 'throw 1;',
    'test/fixtures/x.js': 'throw 1;',
  },
  'tape "test/*.js" | cat': {
    'test/a.js': `require('tape')('a', (t) => { t.ok(${CHECK}); t.end(); });`,
    'test/b.js': `require('tape')('b', (t) => { t.pass(); t.end(); });`,
  },
  jasmine: {
    'spec/support/jasmine.json': { spec_dir: 'test', spec_files: ['*.js'] },
    'test/a.js': `it('a', () => expect(${CHECK}).toBe(true));`,
    'test/b.js': `describe('b', () => it('#1', () => expect(1).toBe(1)));`,
  },
  'uvu test': {
    'test/a.js': `const { test } = require('uvu'); test('a', () => require('assert').ok(${CHECK})); test.run();`,
    'test/b.js': `const { test } = require('uvu'); test('b', () => {}); test.run();`,
  },
};
for (const [script, files] of Object.entries(RUNNERS)) {
  test(`${script} runs with no setting, a file at a time`, async (t) => {
    const app = scripted(t, script, { 'v.js': 'module.exports = 1;', ...files });
    assert.deepEqual((await assertBothEnd(app, 0)).counts, { passed: 2, exitCode: 0 });
    const session = await app.watch();
    const broken = await session.save('v.js', 'module.exports = 2;');
    assert.deepEqual(broken.ran, ['test/a.js']);
    assert.deepEqual(broken.counts, { passed: 1, failed: 1, exitCode: 1 });
  });
}
