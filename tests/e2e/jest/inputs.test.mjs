// What Jest's config, resolver and transformers make a test file depend on.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { refusing } from '../support/runners.mjs';

const expecting = (title, value) => `test('${title}', () => expect(${value}).toBe(1));`;
const exporting = (value) => `module.exports = ${value};`;

async function check(session, files, statuses) {
  const after = await session.save(files);
  assert.deepEqual(after.statuses, statuses, `${JSON.stringify(files)}\n${after.messages}`);
}

for (const glob of ['packages/*', '<rootDir>/packages/*/jest.config.json']) {
  test(`projects: ['${glob}'] takes in a new project, and its config`, async (t) => {
    const withN = (n) => ({ transform: {}, globals: { n } });
    const files = {
      'packages/one/jest.config.json': withN(1),
      'packages/one/a.test.js': expecting('a', 'n'),
    };
    const app = jestProject(t, files, { config: { projects: [glob] } });
    const session = await app.watch();
    await check(session, { 'packages/one/notes/new.txt': '' }, {});
    await session.save('packages/two/b.test.js', expecting('b', 'n'));
    const added = await session.save('packages/two/jest.config.json', withN(2));
    assert.deepEqual(added.counts, { passed: 1, failed: 1, exitCode: 1 }, added.messages);
    const mended = await session.save('packages/two/jest.config.json', withN(1));
    assert.deepEqual(mended.counts, { passed: 2, exitCode: 0 }, mended.messages);
  });
}

test('a new folder of mocks, anywhere, stands in for a package', async (t) => {
  const app = jestProject(t, {
    'node_modules/library/index.js': exporting(1),
    'test/a.test.js': expecting('a', `require('library')`),
  });
  const session = await app.watch();
  await check(session, { 'far/away/__mocks__/library.js': exporting(2) }, { a: 'failed' });
  await check(session, { 'far/away/__mocks__/other.js': '' }, {});
  await check(session, { 'far/away/__mocks__/library.js': null }, { a: 'passed' });
});

test('a file that a custom resolver looked for reruns the files that import it', async (t) => {
  const files = {
    'resolver.js': `const fs = require('fs'), seen = new Map();
      module.exports = (name, options) => {
        if (name.startsWith('~')) {
          const own = __dirname + '/own/' + name.slice(1) + '.js';
          if (!seen.has(own)) seen.set(own, fs.existsSync(own));
          return seen.get(own) ? own : __dirname + '/x.js';
        }
        try {
          return options.defaultResolver(name + '.web', options);
        } catch {
          return options.defaultResolver(name, options);
        }
      };`,
    'x.js': exporting(1),
    'y.js': exporting(1),
    'a.test.js': expecting('a', `require('~x')`),
    'sub/b.test.js': expecting('b', `require('~x')`),
    'c.test.js': expecting('c', `require('./y')`),
  };
  const app = jestProject(t, files, { config: { transform: {}, resolver: './resolver.js' } });
  const session = await app.watch(['--jobs', '1']);
  assert.deepEqual(session.counts, { passed: 3, exitCode: 0 }, session.messages);
  await check(session, { 'own/x.js': exporting(2) }, { a: 'failed', b: 'failed' });
  await check(session, { 'y.web.js': exporting(2) }, { c: 'failed' });
  await check(session, { 'y.web.js': exporting(1) }, { c: 'passed' });
});

test('what a transformer or the config imports, lists or looks for is an input', async (t) => {
  const app = jestProject(t, {
    'jest.config.js': exporting(`{
      transform: { test: './transform.mjs' }, cache: false,
      globals: { configured: require('fs').readdirSync('packages').length },
    }`),
    'transform.mjs': `import fs from 'node:fs'; import word from './word.mjs';
      const flag = fs.existsSync('flag') ? 2 : 1;
      export default { process: (text) => ({
        code: text.replace('WORD', word).replace('FLAG', flag).replace('PAGES', fs.readdirSync('pages').length),
      }) };`,
    'word.mjs': 'export default 1;',
    'pages/a': '',
    'packages/a': '',
    'a.test.js': ['WORD', 'FLAG', 'PAGES', 'configured']
      .map((value, n) => expecting(n, value))
      .join('\n'),
  });
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 4, exitCode: 0 }, session.messages);
  await check(session, { 'README.md': '' }, {});
  const changes = { 'word.mjs': 'export default 2;', flag: '', 'pages/b': '', 'packages/b': '' };
  for (const [n, [path, text]] of Object.entries(changes).entries()) {
    assert.equal((await session.save(path, text)).counts.failed, n + 1, path);
  }
});

for (const isTraced of [true, false]) {
  const how = isTraced ? 'with the tracer' : 'with the tracer refused';

  test(`what a transformer's process reads is an input, ${how}`, async (t) => {
    const files = {
      'transform.js': `exports.process = (text) =>
        ({ code: text.replace('WORD', require('child_process').execSync('cat word')) });`,
      word: '1',
      'a.test.js': expecting('a', 'WORD'),
    };
    const config = { transform: { test: './transform.js' }, cache: false };
    const app = jestProject(t, files, { config });
    const session = await app.watch([], isTraced ? {} : refusing(app));
    assert.deepEqual(session.statuses, { a: 'passed' }, session.messages);
    await check(session, { word: '2' }, { a: 'failed' });
    if (isTraced) await check(session, { 'README.md': '' }, {});
  });
}

test('a worker that has been traced takes no other file', async (t) => {
  const starting = (title) => `test('${title}', () => {
    console.log(process.pid);
    return require('events').once(new (require('worker_threads').Worker)('', { eval: true }), 'exit');
  });`;
  const app = jestProject(t, { 'a.test.js': starting('a'), 'b.test.js': starting('b') });
  const run = await app.run(['--jobs', '1']);
  assert.deepEqual(run.counts, { passed: 2, exitCode: 0 }, run.messages);
  const pidOf = (title) => /\d+/.exec(run.test(title).output)[0];
  assert.notEqual(pidOf('a'), pidOf('b'));
});
