import assert from 'node:assert/strict';
import { test } from 'node:test';

import { POKE } from '../support/session.mjs';
import { FEATURES } from '../support/typescript-features.mjs';
import {
  spyOnStarts,
  titlesUnderTsc,
  tsconfig,
  typeScriptProject,
} from '../support/typescript.mjs';

const testFile = (show, head = '') =>
  `${head}\ndeclare const it: any;\nit(String(${show}), () => {});\nexport {};\n`;

function filesOf({ files, head, show, options, config }) {
  return {
    'tsconfig.json': tsconfig({ outDir: 'out', rootDir: '.', ...options }, config),
    'a.test.ts': testFile(show, head),
    ...files,
  };
}

function assertShows(log, title) {
  assert.deepEqual(log.statuses, { [title]: 'passed' }, log.messages);
}

for (const [name, feature] of Object.entries(FEATURES)) {
  test(`${name}: as under tsc, cold, from the cache and after an edit`, async (t) => {
    const { before, after, edit, why } = feature;
    const built = typeScriptProject(t, filesOf(feature));
    assert.deepEqual(await titlesUnderTsc(built, 'out/a.test.js'), [before]);
    built.edit(...edit);
    assert.deepEqual(await titlesUnderTsc(built, 'out/a.test.js'), [after]);

    // A session would add this file, and the listing of the folder is an input.
    const app = typeScriptProject(t, { ...filesOf(feature), [POKE]: '' });
    const spy = spyOnStarts(app);
    const { output } = await app.perch(['run'], spy.options);
    assert.equal(/✔ (.*?)( \(\d+ms\))?$/m.exec(output)?.[1], before, output);
    assert.equal(/^cache: .*whole-program emit, since (.*)/m.exec(output)?.[1], why);
    assert.equal(spy.take().includes('types-emit'), why !== undefined);

    const warm = await app.watch([], spy.options);
    assertShows(warm, before);
    assert.equal(warm.of('run-end')[0].compiled, 0);
    assert.doesNotMatch(spy.take(), /types-emit/);
    assertShows(await warm.change(() => app.edit(...edit)), after);
    await warm.stop();

    app.edit(edit[0], edit[2], edit[1]);
    assertShows(await app.run(), before);
  });
}

const LEVELS = FEATURES['a global const enum'];

test('a const enum that appears while watching is picked up, and its file is the reason', async (t) => {
  const app = typeScriptProject(t, { 'a.test.ts': testFile('Level.Low') });
  const session = await app.watch();
  assert.match(session.messages, /Level is not defined/);
  assertShows(await session.save('deep/er/levels.d.ts', LEVELS.files['levels.d.ts']), '1');
  const after = await session.change(() => app.edit('deep/er/levels.d.ts', '1', '2'));
  assertShows(after, '2');
  assert.match(after.of('file')[0].reason, /levels\.d\.ts changed/);
  assert.deepEqual((await session.change(() => app.edit('a.test.ts', 'it(', '/**/ it('))).ran, []);
});

test('under whole-program emit, errors point at the source', async (t) => {
  const app = typeScriptProject(
    t,
    {
      'a.test.ts': `interface Unseen {\r\n}\r\nit('é', () => {\r\n  const n: number = 1;\r\n  throw new Error('no');\r\n});`,
      'b.test.ts': '\nconst = 1;',
    },
    { name: 'my café' },
  );
  const run = await app.run(['--no-isolated-transpile']);
  const places = run.errors.map(({ file, line, column }) => `${file}:${line}:${column}`);
  assert.deepEqual([...new Set(places)].sort(), ['a.test.ts:5:9', 'b.test.ts:2:7']);
});

test('--isolated-transpile never starts the compiler', async (t) => {
  const app = typeScriptProject(t, filesOf(LEVELS));
  assert.match((await app.run(['--isolated-transpile'])).messages, /Level is not defined/);
});

test('a project that needs TypeScript and lacks it is told so', async (t) => {
  const app = typeScriptProject(t, { ...filesOf(LEVELS), 'node_modules/typescript': null });
  const run = await app.run();
  assert.equal(run.code, 1);
  assert.match(run.messages, /TypeScript is not installed for .*\nInstall it/);
});

test('JSX that the tsconfig preserves is compiled', async (t) => {
  const feature = FEATURES['JSX settings'];
  const app = typeScriptProject(
    t,
    filesOf({ ...feature, options: { ...feature.options, jsx: 'preserve' } }),
  );
  assertShows(await app.run(), 'one b');
  assertShows(await app.run(['--no-isolated-transpile']), 'one b');
});

test("compiler options in perch's config are laid over the project's", async (t) => {
  const app = typeScriptProject(t, {
    ...filesOf(FEATURES['JSX settings']),
    '.perchrc.json': { tsconfig: { jsxImportSource: 'two' } },
  });
  assertShows(await app.run(), 'two b');
  assertShows(await app.run(['--no-isolated-transpile']), 'two b');
});

test('extends follows the exports of a linked package, then goes on from its real place', async (t) => {
  const files = {
    'node_modules/configs': { link: '../packages/configs' },
    'packages/configs/package.json': { exports: { './*': { default: './all/*.json' } } },
    'packages/configs/all/base.json': { extends: '../../fields.json' },
    'packages/fields.json': { compilerOptions: { useDefineForClassFields: false } },
  };
  const head = 'class Box { size?: number }';
  const show = 'Object.keys(new Box()).length';
  const all = filesOf({ files, head, show, config: { extends: 'configs/base' } });
  assert.deepEqual(await titlesUnderTsc(typeScriptProject(t, all), 'out/a.test.js'), ['0']);
  assertShows(await typeScriptProject(t, all).run(), '0');
});

test('a missing extends is warned about', async (t) => {
  const app = typeScriptProject(t, filesOf({ show: '1', config: { extends: './gone.json' } }));
  const run = await app.perch(['run']);
  assert.equal(run.code, 0);
  assert.match(run.output, /tsconfig\.json extends \.\/gone\.json, which is missing/);
});

test('a file with no import or export is not made strict', async (t) => {
  const app = typeScriptProject(t, {
    'package.json': { name: 'sample' },
    'tsconfig.json': tsconfig({ strict: false }),
    'a.test.ts': `important = 1;\nexports.key = 2;\nit(String(important), () => {});`,
  });
  assertShows(await app.run(), '1');
});
