// A test cannot tell that its process was forked, or that its packages were prepared.
// PERCH_TEST_STEPS sets the number of files in the long run.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { steps } from '../support/random.mjs';
import { vitestProject } from '../support/vitest.mjs';

const RUNNERS = {
  builtin: [project, ''],
  node: [project, `import { it } from 'node:test';`],
  vitest: [vitestProject, `import { it } from 'vitest';`],
};
const FILES = ['a', 'b', 'c', 'd', 'e', 'f'];
const ONE_JOB = ['--jobs', '1'];

const note = (name) => `(globalThis.order ??= []).push('${name}:' + process.env.MODE);`;
const PACKAGES = {
  'node_modules/common/index.js': `${note('common')} exports.inner = require('./inner');
    exports.fail = function fail() { return new Error('x'); };`,
  'node_modules/common/inner.js': `${note('inner')} module.exports = 1;`,
  'node_modules/modern/package.json': { type: 'module', exports: './index.js' },
  'node_modules/modern/index.js': `import './inner.js'; import wrapped from 'wrapped';
    ${note('modern')} export { wrapped }; export { value } from './inner.js';`,
  'node_modules/modern/inner.js': `${note('modern inner')} export const value = 1;`,
  'node_modules/wrapped/index.js': `${note('wrapped')} module.exports = 1;`,
};

/** Each file prints what `body` returns. */
function make(t, name, body, more = {}) {
  const [create, head] = RUNNERS[name];
  const source = `${head} import Module, { createRequire } from 'node:module';
    const require = createRequire(import.meta.url);
    it('looks', async () => { console.log(JSON.stringify(await (async () => { ${body} })())); });`;
  const tests = FILES.map((stem) => [`${stem}.test.mjs`, source]);
  return create(t, { ...PACKAGES, ...Object.fromEntries(tests), ...more });
}

function seenIn(log) {
  assert.equal(log.idle.exitCode, 0, log.messages);
  return log.of('test').map(({ output }) => JSON.parse(output));
}

const distinct = (values) => new Set(values.map((value) => JSON.stringify(value))).size;

for (const name of Object.keys(RUNNERS)) {
  test(`${name}: forked files share a parent, and no state or random value`, async (t) => {
    const app = make(
      t,
      name,
      `const crypto = require('node:crypto'), fs = require('node:fs');
      const before = [globalThis.left, process.env.LEFT, process.cwd(), process.umask()];
      globalThis.left = process.env.LEFT = 'x';
      process.umask(0o77);
      const shell = require('node:child_process').execSync('echo $PPID');
      return {
        parent: process.ppid,
        before,
        knowsItself: [process.pid, (await import('node:process')).pid, +shell].every((pid) => pid === +fs.readlinkSync('/proc/self')),
        random: [Math.random(), crypto.randomUUID(), crypto.randomBytes(8).toString('hex'), crypto.randomInt(2 ** 40),
          require('node:vm').runInNewContext('Math.random()')],
        pool: (await fs.promises.readFile(new URL(import.meta.url))).length > 0,
      };`,
    );
    const seen = seenIn(await app.run(ONE_JOB));
    assert.equal(distinct(seen.map(({ parent }) => parent)), 1);
    assert.equal(distinct(seen.map(({ before }) => before)), 1);
    assert.ok(seen.every(({ knowsItself, pool }) => knowsItself && pool));
    const values = seen.flatMap(({ random }) => random);
    assert.equal(distinct(values), values.length);
  });

  test(`${name}: a prepared module runs when it is asked for, as in a booted process`, async (t) => {
    const app = make(
      t,
      name,
      `const cached = () => Object.keys(require.cache).filter((path) => /node_modules\\/(common|wrapped)\\//.test(path)).length;
      const seen = [globalThis.order ?? null, cached(), require.resolve('wrapped') in require.cache];
      const { _compile } = Module.prototype;
      Module.prototype._compile = function (text, path, ...rest) {
        return _compile.call(this, path.endsWith('common/inner.js') ? text.replace('= 1', '= 2') : text, path, ...rest);
      };
      process.env.MODE = 'first';
      const common = require('common');
      seen.push(common.inner, cached(), common.fail().stack.split('\\n')[1], String(common.fail));
      process.env.MODE = 'second';
      seen.push({ ...(await import('modern')) }, cached());
      delete require.cache[require.resolve('common')];
      seen.push(require('common') === common, globalThis.order, process.execArgv.filter((flag) => flag.includes('internals')));
      return seen;`,
    );
    const [booted] = seenIn(await app.run([...ONE_JOB, '--no-fork', '--no-prepare']));
    assert.equal(booted[3], 2);
    for (const args of [[], [], ['--no-fork'], ['--no-prepare']]) {
      for (const seen of seenIn(await app.run([...ONE_JOB, ...args])))
        assert.deepEqual(seen, booted, args.join());
    }
    assert.ok(readdirSync(app.path('node_modules/.cache/perch/packages')).length > 0);
  });

  test(`${name}: a prepared CommonJS module stays one, whoever comes to it first`, async (t) => {
    const [create, head] = RUNNERS[name];
    const importing = (statements) => `${head} import Module, { createRequire } from 'node:module';
      it('looks', async () => { process.env.MODE = 'set'; ${statements}; console.log(JSON.stringify(globalThis.order)); });`;
    const app = create(t, {
      ...PACKAGES,
      'node_modules/facade/index.js': `module.exports = require('wrapped');`,
      'node_modules/both/index.mjs': `import 'facade'; import 'wrapped';`,
      'node_modules/hooks/index.mjs': `import { register } from 'node:module'; register('data:text/javascript,');`,
      'node_modules/hooked/index.mjs': `import 'hooks/index.mjs'; import 'wrapped';`,
      'a.test.mjs': importing(`await import('wrapped')`),
      'b.test.mjs': importing(`await import('both/index.mjs')`),
      'c.test.mjs': importing(`await import('facade'); await import('wrapped')`),
      'd.test.mjs': importing(`await import('hooked/index.mjs')`),
      'e.test.mjs': importing(`const require = createRequire(import.meta.url);
        const mock = Object.assign(new Module('mock'), { loaded: true, exports: ['wrapped:set'] });
        require.cache[require.resolve('wrapped')] = mock;
        globalThis.order = (await import('wrapped')).default`),
    });
    for (const round of ['cold', 'warm']) {
      const seen = seenIn(await app.run(ONE_JOB));
      assert.deepEqual(seen, Array(5).fill(['wrapped:set']), round);
    }
  });

  test(`${name}: an edited or added file of a package is never served stale`, async (t) => {
    const app = make(
      t,
      name,
      `const { value, wrapped } = await import('modern');
      return [value, wrapped, require('common').inner];`,
      {
        'node_modules/common/inner.js': null,
        'node_modules/common/inner/index.js': 'module.exports = 1;',
      },
    );
    const assertAll = (log, expected) =>
      assert.deepEqual(seenIn(log).slice(-FILES.length), Array(FILES.length).fill(expected));
    assertAll(await app.run(ONE_JOB), [1, 1, 1]);
    app.write('node_modules/common/inner/index.js', 'module.exports = 2;');
    assertAll(await app.run(ONE_JOB), [1, 1, 2]);

    const session = await app.watch(ONE_JOB);
    assertAll(
      await session.save('node_modules/modern/inner.js', 'export const value = 3;'),
      [3, 1, 2],
    );
    assertAll(
      await session.save('node_modules/wrapped/index.js', 'module.exports = 4;'),
      [3, 4, 2],
    );
    app.write('node_modules/common/inner.js', 'module.exports = 5;');
    assertAll(
      await session.save('node_modules/wrapped/index.js', 'module.exports = 6;'),
      [3, 6, 5],
    );
  });

  test(`${name}: a file that kills its process fails alone`, async (t) => {
    const app = make(
      t,
      name,
      `if (import.meta.url.endsWith('c.test.mjs')) process.kill(process.pid, 'SIGKILL'); return 1;`,
    );
    const { files } = await app.run(ONE_JOB);
    assert.deepEqual(
      Object.keys(files).filter((file) => files[file].status === 'failed'),
      ['c.test.mjs'],
    );
    await app.noProcesses();
  });
}

test('a damaged pack is a miss', async (t) => {
  const app = make(t, 'builtin', `return require('common').inner;`);
  await app.run(ONE_JOB);
  const folder = 'node_modules/.cache/perch/packages';
  for (const entry of readdirSync(app.path(folder))) app.write(`${folder}/${entry}`, 'not a pack');
  assert.deepEqual(seenIn(await app.run(ONE_JOB)), Array(FILES.length).fill(1));
});

test('where a fork is in doubt, each file boots', async (t) => {
  const app = make(t, 'builtin', 'return process.ppid;');
  const run = await app.run(ONE_JOB, { env: { NODE_V8_COVERAGE: app.path('../coverage') } });
  assert.equal(distinct(seenIn(run)), FILES.length);
});

test('many forks beside two busy loops give no hang, and leave no process', async (t) => {
  const loops = [0, 1].map(() => spawn('sh', ['-c', 'while :; do :; done'], { stdio: 'ignore' }));
  t.after(() => loops.forEach((loop) => loop.kill()));
  const count = steps(60);
  const source = `it('uses the pool', () => require('node:fs').promises.stat('.'));`;
  const app = project(
    t,
    Object.fromEntries(Array.from({ length: count }, (_, i) => [`${i}.test.cjs`, source])),
  );
  assert.deepEqual((await app.run(['--jobs', '2'])).counts, { passed: count, exitCode: 0 });
  await app.noProcesses();

  const session = app.startWatch(['--jobs', '2']);
  await session.waitFor('file');
  await session.stop('SIGKILL');
  await app.noProcesses();
});
