// What Vitest's config and plugins make a test file depend on.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { gate } from '../support/index.mjs';
import { refusing } from '../support/runners.mjs';
import { config, IMPORTS, vitestProject } from '../support/vitest.mjs';

const expectsOne = (title, value, imports = '') =>
  `${IMPORTS} ${imports}\ntest('${title}', async () => expect(${value}).toBe(1));`;
const NODE = `import fs from 'node:fs'; import cp from 'node:child_process';`;

const ranAfter = async (session, files) => [...new Set((await session.save(files)).ran)].sort();

async function check(session, files, statuses) {
  const after = await session.save(files);
  assert.deepEqual(after.statuses, statuses, `${JSON.stringify(files)}\n${after.messages}`);
}

const TRIGGERED = {
  'vitest.config.mjs': config(`{ test: {
    forceRerunTriggers: ['**/*.sql', '**/dist/**'],
    watchTriggerPatterns: [
      { pattern: /mails\\/(\\w+)\\.html$/g, testsToRun: (path, [, name]) => name + '.test.ts' },
      { pattern: /\\.css$/, testsToRun: (path) => (path.includes('used') ? ['./b.test.ts'] : null) },
    ],
  } }`),
  '.gitignore': 'dist\nnode_modules\n',
  'db/one.sql': '',
  'dist/deep/old.bin': '',
  'mails/a.html': '',
  'used.css': '',
  'other.css': '',
  'a.test.ts': expectsOne('a', 1),
  'b.test.ts': expectsOne('b', 1),
};
const BOTH = ['a.test.ts', 'b.test.ts'];

test('forceRerunTriggers and watchTriggerPatterns rerun the files that they name', async (t) => {
  const app = vitestProject(t, TRIGGERED);
  app.git('init');
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 2, exitCode: 0 }, session.messages);
  for (const [files, ran] of [
    [{ 'db/one.sql': '1' }, BOTH],
    [{ 'two.sql': '' }, BOTH],
    [{ 'two.sql': null }, BOTH],
    [{ 'dist/deep/new.bin': '' }, BOTH],
    [{ 'mails/a.html': '1' }, ['a.test.ts']],
    [{ 'mails/b.html': '' }, ['b.test.ts']],
    [{ 'used.css': '1' }, ['b.test.ts']],
    [{ 'other.css': '1', 'notes.txt': '' }, []],
  ]) {
    assert.deepEqual(await ranAfter(session, files), ran, JSON.stringify(files));
  }
});

test('they also count for --related, --cached and why', async (t) => {
  const app = vitestProject(t, TRIGGERED);
  await app.run(['--cached']);
  assert.deepEqual((await app.run(['--related', 'db/one.sql'])).ran.sort(), BOTH);
  assert.deepEqual((await app.run(['--related', 'mails/a.html'])).ran, ['a.test.ts']);
  assert.match((await app.perch(['why', 'used.css'])).stdout, /^used.css\n└─ [a-z ]* b.test.ts\n$/);
  app.write('used.css', '1');
  const files = (await app.run(['--cached'])).of('file');
  assert.deepEqual(
    files.filter(({ cached }) => !cached).map(({ file }) => file),
    ['b.test.ts'],
  );
});

test('a glob in projects takes in a new folder, and its config', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { projects: ['packages/*'] } }`),
    'packages/one/a.test.ts': expectsOne('a', 1),
  });
  const withN = (n) => config(`{ test: { env: { N: '${n}' } } }`);
  const session = await app.watch();
  await check(session, { 'packages/one/notes/new.txt': '' }, {});
  const added = await session.save({
    'packages/two/vitest.config.mjs': withN(2),
    'packages/two/b.test.ts': expectsOne('b', '+process.env.N'),
  });
  assert.deepEqual(added.counts, { passed: 1, failed: 1, exitCode: 1 }, added.messages);
  const mended = await session.save('packages/two/vitest.config.mjs', withN(1));
  assert.deepEqual(mended.counts, { passed: 2, exitCode: 0 }, mended.messages);
  const removed = await session.change(() => app.removeAtOnce('packages/two'));
  assert.deepEqual(removed.counts, { passed: 1, exitCode: 0 }, removed.messages);
});

test('what a plugin reads or names in any hook is an input', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': `import plugin from 'plugin'; export default { plugins: [plugin] };`,
    'node_modules/plugin/package.json': { type: 'module', exports: './index.js' },
    'node_modules/plugin/index.js': `${NODE}
      const read = (path) => fs.readFileSync(path, 'utf8');
      const values = {};
      let aliases, once;
      export default {
        name: 'busy',
        configResolved() { values.listed = fs.readdirSync('pages').length; },
        configureServer() {
          values.late = new Promise(setImmediate).then(() => read('late.js'));
        },
        buildStart() { values.started = read('started.js'); this.addWatchFile('early.bin'); },
        resolveId(id) {
          if (id === 'aliased') return process.cwd() + '/' + (aliases ??= JSON.parse(read('aliases.json')))[id];
          if (id === 'probed') return process.cwd() + (fs.existsSync('special.js') ? '/special.js' : '/one.js');
          if (id.startsWith('value:')) return '\\0' + id;
        },
        async load(id) {
          if (id.startsWith('\\0value:')) return 'export default ' + await values[id.slice(7)];
        },
        transform(code, id) {
          if (id.endsWith('named.js')) this.addWatchFile(process.cwd() + '/named.bin');
          if (id.endsWith('.once.js')) return 'export default ' + (once ??= read('once.txt'));
        },
      };`,
    'pages/a': '',
    'late.js': '1',
    'started.js': '1',
    'early.bin': '',
    'aliases.json': { aliased: 'one.js' },
    'one.js': 'export default 1;',
    'two.js': 'export default 2;',
    'named.js': 'export default 1;',
    'named.bin': '',
    'once.txt': '1',
    'x.once.js': '',
    'y.once.js': '',
    'a.test.js': ['value:listed', 'value:late', 'value:started', 'aliased', 'probed', './x.once.js']
      .map((id, n) => `import v${n} from '${id}'; test('${id}', () => expect(v${n}).toBe(1));`)
      .concat(IMPORTS)
      .join('\n'),
    'b.test.js': expectsOne('b', 'y', `import y from './y.once.js'; import './named.js';`),
  });
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 7, exitCode: 0 }, session.messages);
  assert.deepEqual(await ranAfter(session, { 'README.md': '' }), []);
  assert.deepEqual(await ranAfter(session, { 'named.bin': '1' }), ['b.test.js']);
  assert.deepEqual(await ranAfter(session, { 'early.bin': '1' }), ['a.test.js', 'b.test.js']);
  for (const [files, failed] of [
    [{ 'special.js': 'export default 2;' }, 1],
    [{ 'once.txt': '2' }, 3],
    [{ 'aliases.json': { aliased: 'two.js' } }, 4],
    [{ 'pages/b': '' }, 5],
    [{ 'late.js': '2' }, 6],
    [{ 'started.js': '2' }, 7],
  ]) {
    assert.equal((await session.save(files)).counts.failed, failed, JSON.stringify(files));
  }
});

test("so is a module of the project's that Node loads for the config", async (t) => {
  const app = vitestProject(t, {
    'vitest.config.mjs': `import N from 'linked'; export default { test: { env: { N } } };`,
    'linked/package.json': { type: 'module', exports: './index.js' },
    'linked/index.js': `export { default } from './n.js';`,
    'linked/n.js': `export default '1';`,
    'a.test.js': expectsOne('a', '+process.env.N'),
  });
  app.symlink(app.path('linked'), 'node_modules/linked');
  await check(await app.watch(), { 'linked/n.js': `export default '2';` }, { a: 'failed' });
});

for (const isTraced of [true, false]) {
  const how = isTraced ? 'with the tracer' : 'with the tracer refused';

  for (const [who, before, value] of [
    ['the config', `const n = String(cp.execSync('cat n'));`, 'n'],
    ['a plugin', '', `cp.execSync('cat n')`],
  ]) {
    test(`what a process of ${who} reads is an input, ${how}`, async (t) => {
      const app = vitestProject(t, {
        'vitest.config.mjs': `${NODE} ${before} export default { plugins: [{
          name: 'starting',
          transform: (code, id) => (id.endsWith('/a.js') ? 'export default ' + ${value} : null),
        }] };`,
        n: '1',
        'a.js': '',
        'a.test.js': expectsOne('a', 'a', `import a from './a.js';`),
      });
      const session = await app.watch([], isTraced ? {} : refusing(app));
      assert.deepEqual(session.statuses, { a: 'passed' }, session.messages);
      await check(session, { n: '2' }, { a: 'failed' });
      if (isTraced) await check(session, { 'README.md': '' }, {});
    });
  }
}

test('without isolation, a worker that has been traced takes no other file', async (t) => {
  const starting = `import { Worker } from 'node:worker_threads'; import { once } from 'node:events';
    beforeEach(() => { console.log(process.pid); return once(new Worker('', { eval: true }), 'exit'); });`;
  const app = vitestProject(t, {
    'vitest.config.mjs': config(`{ test: { isolate: false } }`),
    'a.test.js': expectsOne('a', 1, starting),
    'b.test.js': expectsOne('b', 1, starting),
  });
  const run = await app.run(['--jobs', '1']);
  assert.deepEqual(run.counts, { passed: 2, exitCode: 0 }, run.messages);
  assert.notEqual(run.test('a').output, run.test('b').output);
});

test('a computed import follows a new file that outranks the one it found', async (t) => {
  const app = vitestProject(t, {
    'lib/b/index.ts': 'export const n = 1;',
    'a.test.ts': `import { it, expect } from 'vitest';
      it('a', async () => expect((await import('./lib/' + 'b'.trim())).n).toBe(1));`,
  });
  const session = await app.watch();
  assert.equal((await session.save('lib/b.ts', 'export const n = 2;')).idle.failed, 1);
});

test('an import follows its link to a folder of the same shape, and to a folder in its place', async (t) => {
  const app = vitestProject(t, {
    'one/c.js': 'export default 1;',
    'two/c.js': 'export default 2;',
    'a.test.js': `import { it } from 'vitest';
      import fixed from './picked/c';
      it('a', async () => { throw new Error('saw ' + fixed + (await import('./picked/' + 'c'.trim())).default); });`,
  });
  app.symlink('one', 'picked');
  const session = await app.watch();
  const seen = async (change) => (await session.change(change)).of('test').at(-1).errors[0].message;
  const retarget = () => {
    app.symlink('two', 'next');
    app.rename('next', 'picked');
  };
  assert.equal(await seen(retarget), 'saw 22');
  const replace = () => app.write({ picked: null, 'picked/c.js': 'export default 3;' });
  assert.equal(await seen(replace), 'saw 33');
});

test('a module keeps its source map if Vite forgets all while compiling it', async (t) => {
  const held = await gate(t);
  const app = vitestProject(t, {
    'vitest.config.js': `let hasWaited = false;
      const transform = async (code, id) => {
        if (!id.endsWith('a.test.ts') || hasWaited) return;
        hasWaited = true;
        ${held.wait}
      };
      export default { plugins: [{ name: 'slow', transform }] };`,
    'a.test.ts': `${IMPORTS}\n\n\n\n\n\ntest('fails', () => { throw new Error('no'); });`,
    'b.test.ts': `${IMPORTS} import './x'; test('passes', () => {});`,
    'x/index.ts': '',
  });
  const session = app.startWatch(['-j2']);
  await held.reached();
  await session.waitFor(({ event, file }) => event === 'file' && file === 'b.test.ts');
  const from = session.events.length;
  app.write('x.ts', '');
  await session.waitFor(({ event, file }) => event === 'file' && file === 'b.test.ts', from);
  held.open();
  const { errors } = await session.waitFor(
    ({ event, file }) => event === 'test' && file === 'a.test.ts',
  );
  assert.equal(errors[0].line, 7);
});

test('a module that Vite itself invalidates as it compiles keeps its lines', async (t) => {
  const app = vitestProject(t, {
    'vitest.config.js': `let server, hasInvalidated = false;
      const transform = async (code, id) => {
        if (!id.endsWith('a.test.ts') || hasInvalidated) return;
        hasInvalidated = true;
        server.moduleGraph.onFileChange(id);
      };
      export default { plugins: [{ name: 'own', configureServer(own) { server = own; }, transform }] };`,
    'a.test.ts': `${IMPORTS}\n\n\n\n\n\ntest('fails', () => { throw new Error('no'); });`,
  });
  const { errors } = await app.startWatch().waitFor('test');
  assert.equal(errors[0].line, 7);
});

test('a computed import leads on when its module is saved unchanged and then deleted', async (t) => {
  const app = vitestProject(t, {
    'a.test.ts': expectsOne('a', `(await import('./' + 'x'.trim())).value`),
    'x.ts': 'export const value = 2;',
    'x/index.ts': 'export const value = 1;',
  });
  const session = await app.watch();
  assert.deepEqual(await ranAfter(session, { 'x.ts': app.read('x.ts') }), []);
  assert.deepEqual((await session.change(() => app.remove('x.ts'))).statuses, { a: 'passed' });
});
