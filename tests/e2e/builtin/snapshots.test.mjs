import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { testSnapshots } from '../support/snapshots.mjs';

const SNAP = '__snapshots__/a.test.ts.snap';
const IMPORT = `import { test, expect } from 'perch:test'; import { value } from './value';\n`;
const valueFile = (value) => ({ 'value.ts': `export const value: unknown = ${value};` });
const snapping = (...titles) =>
  IMPORT +
  titles.map((title) => `test('${title}', () => expect(value).toMatchSnapshot());`).join('\n');

function sample(t, source) {
  return project(t, { ...valueFile(1), 'a.test.ts': source });
}

async function passes(app, args, options) {
  const run = await app.run(args, options);
  assert.equal(run.code, 0, run.output);
  return run;
}

test('a snapshot is written when new, fails on a change, and is updated by -u', async (t) => {
  const app = sample(t, snapping('a'));
  await passes(app);
  assert.equal(app.read(SNAP), '// perch snapshots v1\n\nexports[`a 1`] = `1`;\n');

  app.write(valueFile(2));
  const changed = await app.run();
  assert.deepEqual(
    [changed.code, changed.errors[0].diff, changed.errors[0].line],
    [1, '- 1\n+ 2', 2],
  );
  await passes(app, ['-u']);
  await passes(app);
  assert.deepEqual(fs.readdirSync(app.path('__snapshots__')), ['a.test.ts.snap']);
});

test('under CI a missing snapshot fails, and nothing is written', async (t) => {
  const source = `${snapping('a')}\ntest('b', () => expect(value).toMatchInlineSnapshot());`;
  const app = sample(t, source);
  const run = await app.run([], { env: { CI: 'true' } });
  assert.deepEqual(run.statuses, { a: 'failed', b: 'failed' });
  assert.match(run.messages, /none is written under CI/);
  assert.deepEqual([app.exists(SNAP), app.read('a.test.ts')], [false, source]);
});

test('a scoped update keeps the other snapshots, and a whole one drops the obsolete', async (t) => {
  const app = sample(t, snapping('twin', 'twin', 'gone'));
  const second = (await passes(app)).of('test')[1].id;
  const entries = () =>
    app
      .read(SNAP)
      .match(/^exports.*/gm)
      .join(' ')
      .replace(/exports|`/g, '');

  app.write({ ...valueFile(2), 'a.test.ts': snapping('twin', 'twin') });
  await passes(app, ['-u', '--scope', second]);
  assert.equal(entries(), '[gone 1] = 1; [twin (2) 1] = 2; [twin 1] = 1;');
  await passes(app, ['-u']);
  assert.equal(entries(), '[twin (2) 1] = 2; [twin 1] = 2;');
});

test('inline snapshots are written into the source, and match from then on', async (t) => {
  const source = (a, b, c) =>
    [
      `\ufeff${IMPORT.trim()}`,
      `test('a', async () => {`,
      `  expect({ value, at: Date.now() } as object).toMatchInlineSnapshot({ at: expect.any(Number) }${a});`,
      `  await expect(Promise.resolve('\`')).resolves.toMatchInlineSnapshot(${b});`,
      `  expect(() => { throw new Error('no'); }).toThrowErrorMatchingInlineSnapshot(${c});`,
      `});`,
    ].join('\n');
  const app = sample(t, source('', '', ''));
  await passes(app);
  const object = ', `\n    {\n      "at": Any<Number>,\n      "value": 1,\n    }\n  `';
  assert.equal(app.read('a.test.ts'), source(object, '`"\\`"`', '`"no"`'));
  await passes(app, [], { env: { CI: 'true' } });
});

test('files with CRLF keep it when snapshots are written into them', async (t) => {
  const source = `${snapping('file')}\ntest('inline', () => expect(value).toMatchInlineSnapshot());\n`;
  const app = project(t, { 'a.test.ts': source.replaceAll('\n', '\r\n'), ...valueFile('[1]') });
  assert.equal((await app.run()).code, 0);
  app.write({ [SNAP]: app.read(SNAP).replaceAll('\n', '\r\n'), ...valueFile('[2]') });
  assert.equal((await app.run(['-u'])).code, 0);
  for (const file of ['a.test.ts', SNAP]) {
    assert.match(app.read(file), /2,\r\n/);
    assert.doesNotMatch(app.read(file), /(?<!\r)\n/);
  }
  assert.equal((await app.run([], { env: { CI: '1' } })).code, 0);
});

test('a retried test takes the same snapshot again', async (t) => {
  const app = sample(
    t,
    `${IMPORT}let n = 0;
     test('a', () => { expect(value).toMatchSnapshot(); expect(++n).toBe(2); }, { retries: 1 });`,
  );
  await passes(app);
  assert.equal(app.read(SNAP).match(/^exports/gm).length, 1);
});

test('files that share a helper each write their inline snapshot into it', async (t) => {
  const files = ['a', 'b', 'c'];
  const check = (name) =>
    `export const ${name} = () => expect(['${name}']).toMatchInlineSnapshot();`;
  const app = project(t, {
    'checks.ts': [`import { expect } from 'perch:test';`, ...files.map(check)].join('\n'),
  });
  for (const name of files) {
    app.write(`${name}.test.ts`, `import { ${name} } from './checks'; it('${name}', ${name});`);
  }
  await passes(app, ['--jobs', '3']);
  await passes(app, [], { env: { CI: '1' } });
});

test('a snapshot that cannot be written fails its file', async (t) => {
  const app = sample(t, snapping('a'));
  app.write('__snapshots__', 'a file');
  const run = await app.run();
  assert.equal(run.code, 1);
  assert.match(
    run.messages,
    /^__snapshots__\/a\.test\.ts\.snap cannot be written: Not a directory/,
  );
});

testSnapshots({
  project,
  head: `import { test, expect } from 'perch:test'; import value from './value.js';`,
  exports: 'export default',
  match: (what) => `expect(${what}).toMatchSnapshot();`,
  stored: '__snapshots__/a.test.js.snap',
  inline: true,
});
