// What each runner measures, and which files count.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';

import {
  coverageOf,
  hitsOf,
  PRICE,
  PRICE_HITS,
  PRICE_TEST,
  shop,
  SOURCES,
} from '../support/coverage.mjs';
import { jestProject } from '../support/jest.mjs';
import { project, REPOSITORY } from '../support/index.mjs';
import { vitestProject } from '../support/vitest.mjs';

const THROWING = `${PRICE_TEST} it('throws', () => void new Till().add({ price: -1 }));`;

async function assertMeasures(app) {
  const run = await app.run(['--coverage']);
  assert.equal(run.code, 0, run.output);
  const coverage = coverageOf(run);
  assert.deepEqual(Object.keys(coverage), ['src/price.ts', 'src/types.ts', 'src/unused.js']);
  assert.deepEqual(hitsOf(coverage['src/price.ts']), PRICE_HITS);
  assert.deepEqual(hitsOf(coverage['src/unused.js']), {
    statements: '2:0',
    functions: '1:0',
    branches: '2:0,0',
  });
}

async function assertPointsAtSource(app) {
  const { file, line, stack } = (await app.run(['--coverage'])).test('throws').errors[0];
  assert.deepEqual([file, line], ['src/price.ts', 10]);
  assert.match(stack, /price\.ts:10:13/);
}

test('the built-in runner measures the source of ES modules, and errors keep their places', async (t) => {
  const app = shop(t);
  await assertMeasures(app);
  app.write('test/price.test.ts', THROWING);
  await assertPointsAtSource(app);
});

test('node:test measures the same in CommonJS, with CRLF and a byte-order mark', async (t) => {
  await assertMeasures(
    shop(t, {
      'package.json': {},
      'src/price.ts': `\uFEFF${PRICE.replaceAll('\n', '\r\n')}`,
      'test/price.test.ts': `import { it } from 'node:test'; ${PRICE_TEST}`,
    }),
  );
});

test('a byte-order mark moves no column of the first line', async (t) => {
  const app = project(t, {
    'src/one.ts': '\uFEFFexport const one: number = 1;',
    'a.test.ts': `\uFEFFimport './src/one'; it('throws', () => { throw new Error('no'); });`,
  });
  const run = await app.run(['--coverage']);
  assert.equal(hitsOf(coverageOf(run)['src/one.ts']).statements, '1:1');
  assert.equal(run.test('throws').errors[0].column, 48);
});

test('Vitest measures the same with no provider, and errors keep their places', async (t) => {
  const imports = `import { it } from 'vitest';`;
  const app = vitestProject(t, { ...SOURCES, 'test/price.test.ts': imports + PRICE_TEST });
  await assertMeasures(app);
  app.write('test/price.test.ts', imports + THROWING);
  await assertPointsAtSource(app);
});

test(`a runner's own thresholds get one warning, and only with --coverage`, async (t) => {
  const tests = { 'a.test.js': `it('a', () => {});`, 'b.test.js': `it('b', () => {});` };
  const apps = {
    "Vitest's coverage.thresholds": vitestProject(t, {
      ...tests,
      'vitest.config.mjs': `export default { test: { globals: true, coverage: { thresholds: { lines: 90 } } } };`,
    }),
    "Jest's coverageThreshold": jestProject(t, {
      ...tests,
      'jest.config.js': `module.exports = { coverageThreshold: { global: { lines: 90 } } };`,
    }),
  };
  const warningsOf = (run) => (run.stdout + run.stderr).match(/\S+ \S+(?= has no effect: only)/g);
  for (const [setting, app] of Object.entries(apps)) {
    const measured = await app.run(['--coverage']);
    assert.deepEqual(warningsOf(measured), [setting]);
    assert.equal(measured.code, 0);
    assert.equal(warningsOf(await app.run()), null);
  }
});

test('Jest measures the same through a transformer that has lowered the code', async (t) => {
  const typescript = JSON.stringify(join(REPOSITORY, 'node_modules/typescript'));
  await assertMeasures(
    jestProject(t, {
      ...SOURCES,
      'test/price.test.ts': PRICE_TEST,
      'jest.config.js': `module.exports = { transform: { ts$: '<rootDir>/transform.cjs' } };`,
      'transform.cjs': `exports.process = (text, fileName) => {
        const compilerOptions = { module: 'commonjs', target: 'es2017', sourceMap: true };
        const made = require(${typescript}).transpileModule(text, { fileName, compilerOptions });
        return { code: made.outputText, map: JSON.parse(made.sourceMapText) };
      };`,
    }),
  );
});

test('JavaScript is measured in either format, when imported late too, and hints are honoured', async (t) => {
  const app = project(t, {
    'src/late.cjs': `exports.late = () => 1;\n/* istanbul ignore next */\nexports.rare = () => 2;\n`,
    'src/plain.js': `export const url = import.meta.url;\n`,
    'a.test.js': `import { url } from './src/plain.js';
      it('loads', async function () {
        this.timeout(0);
        (await import(new URL('late.cjs', url))).late();
      });`,
  });
  const run = await app.run(['--coverage']);
  assert.equal(run.code, 0, run.output);
  assert.equal(hitsOf(coverageOf(run)['src/late.cjs']).statements, '1:1 1:1');
  assert.equal(hitsOf(coverageOf(run)['src/plain.js']).statements, '1:1');
});

test('--coverage-src chooses the files, and warns of a pattern or a file that gives nothing', async (t) => {
  const app = project(t, {
    'lib/a.ts': 'export const a = 1;',
    'lib/a.d.ts': '',
    'lib/broken.ts': 'export const = ;',
    'lib/made/b.ts': 'export const b = 1;',
    'lib/a.test.ts': `it('passes', () => {});`,
  });
  const patterns = ['lib', '!lib/made', 'scr/**'].map((each) => `--coverage-src=${each}`);
  const run = await app.run(['--coverage', ...patterns]);
  assert.equal(run.code, 0);
  assert.deepEqual(Object.keys(coverageOf(run)), ['lib/a.ts', 'lib/broken.ts']);
  assert.match(run.stderr, /--coverage-src "scr\/\*\*" matches no source file/);
  assert.match(run.stderr, /lib\/broken\.ts cannot be measured/);

  const empty = await app.run(['--coverage', '--coverage-threshold=1']);
  assert.equal(empty.code, 1);
  assert.match(empty.stderr, /no script under src\//);
});

test('--erased-coverage-mode applies to files of types alone', async (t) => {
  const app = project(t, {
    'src/types.ts': 'import type { A } from "a";\nexport type B = A[];',
    'src/index.ts': `export * from './types';`,
    'a.test.ts': `import './src/index'; it('passes', () => {});`,
  });
  for (const [mode, hits] of [['zero', { 0: 0 }], ['full', { 0: 1 }], ['ignore']]) {
    const coverage = coverageOf(await app.run(['--coverage', `--erased-coverage-mode=${mode}`]));
    assert.deepEqual([coverage['src/types.ts']?.s, coverage['src/index.ts'].s], [hits, {}], mode);
  }
  await app.run(['--coverage']);
  for (const [mode, hits] of [['full', { 0: 1 }], ['ignore']]) {
    await app.perch([
      'coverage-report',
      '--coverage-reporter=json',
      `--erased-coverage-mode=${mode}`,
    ]);
    const coverage = JSON.parse(app.read('coverage/coverage-final.json'));
    assert.deepEqual(coverage[app.path('src/types.ts')]?.s, hits, mode);
  }
});

test('without --coverage nothing is measured, and its other flags are refused', async (t) => {
  const app = shop(t, { '.perchrc': { coverageThreshold: 100 } });
  const run = await app.run();
  assert.deepEqual([run.code, run.of('coverage')], [0, []]);
  const refused = await app.run(['--coverage-threshold', '90']);
  assert.equal(refused.code, 2);
  assert.match(refused.stderr, /--coverage-threshold.* does nothing by itself/);
});
