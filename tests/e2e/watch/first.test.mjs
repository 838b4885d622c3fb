// Which file a save runs first, by the functions that each ran.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { project } from '../support/index.mjs';
import { scripted } from '../support/own-runner.mjs';
import { vitestProject } from '../support/vitest.mjs';

const prices = (exporting, type) => `// Prices.
${exporting('RATE')} 5;

${exporting('total')} function (count${type}) {
  return count * 10;
};

${exporting('labels')} (names${type && ': string[]'}) =>
  names.map((name) => {
    return 'Item ' + name;
  });

${exporting('unused')} function () {
  return 1;
};
`;
const TYPED = prices((name) => `export const ${name} =`, ': number');
const COMMON = prices((name) => `exports.${name} =`, '');
const esm = (head) => `${head} import assert from 'node:assert'; import * as p from './prices';`;
const common = `const assert = require('node:assert'), p = require('./prices');`;

const RUNNERS = {
  builtin: [project, 'ts', TYPED, esm('')],
  mocha: [(t, files) => scripted(t, 'mocha "*.test.js"', files), 'js', COMMON, common],
  'ts-node': [
    (t, files) =>
      scripted(t, 'mocha -r ts-node/register/transpile-only "*.test.ts"', {
        ...files,
        'tsconfig.json': {
          compilerOptions: { module: 'commonjs', target: 'es2022', esModuleInterop: true },
        },
      }),
    'ts',
    TYPED,
    esm(''),
  ],
  node: [project, 'ts', TYPED, esm(`import { it } from 'node:test';`)],
  vitest: [vitestProject, 'ts', TYPED, esm(`import { it } from 'vitest';`)],
  jest: [(t, files) => jestProject(t, files, { config: {} }), 'js', COMMON, common],
};

const BODIES = {
  a: 'assert.ok(p);',
  b: 'p.labels([]);',
  c: 'assert.equal(p.RATE, 5);',
  d: `assert.ok(p.labels(['x'])[0]); assert.ok(p.labels(['y'])[0]);`,
  e: `assert.ok(p.labels(['x'])[0].startsWith('Item'));`,
  z: 'assert.equal(p.total(2), 20);',
};

function make(t, name, more = {}) {
  const [create, extension, source, head] = RUNNERS[name];
  const tests = Object.entries({ ...BODIES, ...more }).map(([stem, body]) => [
    `${stem}.test.${extension}`,
    `${head}\nit('${stem}', async () => { ${body} });`,
  ]);
  const path = `prices.${extension}`;
  const app = create(t, { [path]: source, ...Object.fromEntries(tests) });
  return { app, path, source };
}

const firstOf = (log) => {
  const [{ file, first }] = log.of('file');
  return `${file[0]}: ${first}`;
};

for (const name of Object.keys(RUNNERS)) {
  test(`${name}: the file that runs the edited code goes first`, async (t) => {
    const { app, path, source } = make(t, name);
    const session = await app.watch(['--jobs', '1']);
    assert.equal(session.idle.exitCode, 0, session.output);
    const edit = async (old, text) => {
      const log = await session.save(path, source.replace(old, text));
      await session.save(path, source);
      return log;
    };
    assert.equal(firstOf(await edit('* 10', '* 11')), 'z: it runs `total` in ' + path);
    assert.match(firstOf(await edit(`'Item '`, `'Thing '`)), /^e: it holds the edited text `Item`/);
    assert.match(firstOf(await edit(' 5;', ' 6;')), /^c: it names `RATE`/);
    assert.doesNotMatch(session.stderr, /No test runs/);
    assert.equal((await edit('return 1;', 'return 2;')).ran.length, 6);
    assert.match(session.stderr, /No test runs `unused` in prices/);
    await session.stop();

    const callers = async (line) =>
      (await app.perch(['why', `${path}:${line}`])).stdout.match(/^\w(?=\.test)/gm)?.join('');
    assert.deepEqual(
      [await callers(5), await callers(10), await callers(14)],
      ['z', 'de', undefined],
    );
    app.write(path, `\n\n\n${source.replace('* 10', '* 12')}`);
    assert.equal(await callers(8), 'z');
    assert.equal(firstOf(await app.run(['--related', path, '--jobs', '1']))[0], 'z');
  });
}

test('nothing is claimed of a function that a child may have run', async (t) => {
  const { app, path, source } = make(t, 'mocha', {
    child: `require('node:child_process').execSync('node -p "require(\\\\"./prices\\\\").unused()"');`,
  });
  const session = await app.watch();
  assert.equal((await session.save(path, source.replace('return 1', 'return 2'))).idle.exitCode, 0);
  assert.doesNotMatch(session.stderr, /No test runs/);
});

for (const name of ['builtin', 'vitest', 'jest']) {
  test(`${name}: a test that takes V8's coverage itself gets it`, async (t) => {
    const { app } = make(t, name, {
      own: `const session = new (process.getBuiltinModule('node:inspector').Session)();
        session.connect();
        session.post('Profiler.enable');
        session.post('Profiler.startPreciseCoverage', { callCount: true });
        p.total(1); p.total(1);
        session.post('Profiler.takePreciseCoverage', (error, { result }) => {
          const all = result.filter(({ url }) => url.includes('prices')).flatMap(({ functions }) => functions);
          globalThis.count = all.findLast(({ functionName }) => functionName.includes('total')).ranges[0].count;
        });
        session.disconnect();
        assert.equal(globalThis.count, 2);`,
    });
    const session = await app.watch();
    assert.equal(session.idle.exitCode, 0, session.output);
  });
}

test('a damaged record changes only the order', async (t) => {
  const { app, path, source } = make(t, 'builtin');
  const args = ['--cache-dir', 'cache'];
  await (await app.watch(args)).stop();
  for (const folder of ['cache/functions', 'cache/texts']) {
    for (const entry of readdirSync(app.path(folder))) app.write(`${folder}/${entry}`, 'prch');
  }
  app.write(path, source.replace('* 10', '* 11'));
  assert.deepEqual((await app.run([...args, '--related', path])).counts, {
    passed: 5,
    failed: 1,
    exitCode: 1,
  });
});

test('the screen says early that the edited code passes, and scopes to a function', async (t) => {
  const { app, path, source } = make(t, 'builtin', {
    slow: `assert.ok(p);
      const fs = await import('node:fs');
      while (fs.existsSync('/proc/self/root' + process.env.HOLD)) await new Promise((go) => setTimeout(go, 5));`,
  });
  const terminal = await app.terminal(['--timeout', '0'], {
    env: { HOLD: app.path('../hold') },
    columns: 120,
  });
  await terminal.waitForTitle('✓ 7 passed - project - perch');
  app.write('../hold', '');
  app.write(path, source.replace('count * 10', '10 * count'));
  await terminal.waitFor(/Edited code passes so far/);
  app.remove('../hold');
  await terminal.waitFor(/✓ 7 passed +━/);
  await terminal.keys('/');
  await terminal.type('prices.ts:5');
  await terminal.waitFor(/Enter scopes to the files that run/);
  await terminal.keys('Enter');
  await terminal.waitFor(/scope: z\.test\.ts/);
});
