// Changes that no import leads to. Each turns just one test file red, with the tracer or without.
import assert from 'node:assert/strict';
import { chmodSync } from 'node:fs';
import { test } from 'node:test';

import { refusing, RUNNERS } from './runners.mjs';

const ONE = 'module.exports = 1;';
const TWO = 'module.exports = 2;';
const FLAGS = ['--experimental-vm-modules', '--no-warnings'];

/** By the name of the test file: its body, its other files, and the change that breaks it. */
const CASES = {
  child: [
    `assert.equal(String(cp.execFileSync('node', ['bin/cli.mjs'])), '1\\n');`,
    { 'bin/cli.mjs': `import n from '../lib.cjs'; console.log(n);`, 'lib.cjs': ONE },
    (app) => app.write('lib.cjs', TWO),
  ],
  shell: [
    `assert.equal((await once(cp.spawn('sh', ['-c', 'cd sub && test ! -e lock'], { env: {} }), 'exit'))[0], 0);`,
    { 'sub/.keep': '' },
    (app) => app.write('sub/lock', ''),
  ],
  thread: [
    `assert.equal((await once(new Worker('./w.cjs'), 'message'))[0], 1);`,
    {
      'w.cjs': `require('node:worker_threads').parentPort.postMessage(require('./n.cjs'));`,
      'n.cjs': ONE,
    },
    (app) => app.write('n.cjs', TWO),
  ],
  mode: [
    `fs.accessSync('run.sh', fs.constants.X_OK);`,
    { 'run.sh': '' },
    (app) => chmodSync(app.path('run.sh'), 0o644),
  ],
  link: [
    `assert.equal(fs.readlinkSync('current'), 'v1');`,
    { v1: '', v2: '' },
    (app) => {
      app.symlink('v2', 'next');
      app.rename('next', 'current');
    },
  ],
  installed: [
    `assert.equal(require('number'), 1);`,
    {
      'node_modules/number/index.js': `module.exports = require('./inner/value.js');`,
      'node_modules/number/inner/value.js': ONE,
    },
    (app) => app.write('node_modules/number/inner/value.js', TWO),
  ],
  autoloaded: [
    `assert.deepEqual([...(await (await import('autoload')).default(process.cwd() + '/routes'))], [1]);`,
    {
      'node_modules/autoload/package.json': { type: 'module', exports: './index.js' },
      'node_modules/autoload/index.js': `import fs from 'node:fs';
        export default (dir) =>
          Promise.all(fs.readdirSync(dir).map(async (name) => (await import(dir + '/' + name)).default));`,
      'routes/r.mjs': 'export default 1;',
    },
    (app) => app.write('routes/r.mjs', 'export default 2;'),
  ],
};

/** These are red without the tracer because they rerun on any change. */
const STARTING = ['child.test.js', 'shell.test.js', 'thread.test.js'];

const failing = (log) =>
  Object.entries(log.files)
    .filter(([, { status }]) => status === 'failed')
    .map(([file]) => file)
    .sort();

function projectOfCases(t, { make, testing }) {
  const files = Object.entries(CASES).map(([name, [body, others]]) => ({
    [`${name}.test.js`]: testing(body),
    ...others,
  }));
  const app = make(t, Object.assign({}, ...files));
  chmodSync(app.path('run.sh'), 0o755);
  app.symlink('v1', 'current');
  return app;
}

export function testMissedSaves(name) {
  const runner = RUNNERS[name];
  const { make, testing } = runner;
  const args = name === 'jest' ? FLAGS.map((flag) => `--node-arg=${flag}`) : [];

  for (const isTraced of [true, false]) {
    const how = isTraced ? 'with the tracer' : 'with the tracer refused';
    const options = (app, more) => ({ ...(!isTraced && refusing(app)), ...more });

    test(`${name}: each unimported input reruns its file, ${how}`, async (t) => {
      const app = projectOfCases(t, runner);
      const session = await app.watch(args, options(app));
      assert.deepEqual(session.counts, { passed: 7, exitCode: 0 }, session.messages);
      await session.settle();
      const broken = [];
      for (const [each, [, , change]] of Object.entries(CASES)) {
        const log = await session.change(() => change(app));
        broken.push(`${each}.test.js`);
        assert.deepEqual(failing(session), broken.toSorted());
        const wanted = new Set([broken.at(-1), ...(isTraced ? [] : STARTING)]);
        assert.deepEqual([...new Set(log.ran)], [...wanted].sort(), each);
      }
    });

    test(`${name}: a global setup runs again when what it used changes, ${how}`, async (t) => {
      const app = make(t, {
        'setup.cjs': `const fs = require('node:fs'), cp = require('node:child_process');
          module.exports = async () => {
            const parts = [fs.readFileSync('seed.txt'), require('./late.cjs'), cp.execSync('cat third')];
            process.env.SEED = parts.join('');
          };`,
        'seed.txt': '1',
        'late.cjs': ONE,
        third: '1',
        'a.test.js': testing(`assert.ok(process.env.SEED === '111', process.env.SEED);`),
      });
      const session = await app.watch([], options(app));
      assert.deepEqual(session.counts, { passed: 1, exitCode: 0 }, session.messages);
      assert.match((await session.save('seed.txt', '2')).messages, /211/);
      assert.match((await session.save('late.cjs', TWO)).messages, /221/);
      assert.match((await session.save('third', '2')).messages, /222/);
      if (isTraced) assert.deepEqual((await session.save('README.md', '')).ran, []);
    });

    test(`${name}: what a preload imports or reads is an input, ${how}`, async (t) => {
      const app = make(t, {
        'pre.mjs': `import fs from 'node:fs'; import n from './n.cjs';
          process.env.PRELOADED = n + fs.readFileSync('data.txt', 'utf8');`,
        'n.cjs': ONE,
        'data.txt': '1',
        'a.test.js': testing(`assert.ok(process.env.PRELOADED === '11', process.env.PRELOADED);`),
      });
      const env = { NODE_OPTIONS: '--import=./pre.mjs' };
      const session = await app.watch([], options(app, { env }));
      assert.deepEqual(session.counts, { passed: 1, exitCode: 0 }, session.messages);
      assert.match((await session.save('n.cjs', TWO)).messages, /21/);
      assert.match((await session.save('data.txt', '2')).messages, /22/);
      if (isTraced) assert.deepEqual((await session.save('README.md', '')).ran, []);
    });
  }

  test(`${name}: --cached, --related, why and reads use the whole record`, async (t) => {
    const app = projectOfCases(t, runner);
    const reads = (await app.perch(['reads', ...args])).stdout.split('\n');
    for (const path of ['lib.cjs', 'n.cjs']) assert.ok(reads.includes(path), path);
    assert.match(
      (await app.perch(['why', 'lib.cjs', ...args])).stdout,
      /^lib.cjs\n└─ [a-z ]* child.test.js[^\n]*\n$/,
    );
    assert.deepEqual((await app.run(['--related', 'n.cjs', ...args])).ran, ['thread.test.js']);

    const ranAnew = async (options) =>
      (await app.run(['--cached', ...args], options))
        .of('file')
        .filter(({ cached }) => !cached)
        .map(({ file }) => file)
        .sort();
    assert.equal((await ranAnew()).length, 7);
    assert.deepEqual(await ranAnew(), []);
    const withVariable = await ranAnew({ env: { ANYTHING: '1' } });
    for (const file of STARTING) assert.ok(withVariable.includes(file), file);
    await ranAnew();
    for (const [, , change] of Object.values(CASES)) change(app);
    assert.deepEqual((await app.run(['--cached', ...args])).counts, { failed: 7, exitCode: 1 });
  });
}
