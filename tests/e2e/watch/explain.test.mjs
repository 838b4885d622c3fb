import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as nextTurn } from 'node:timers/promises';

import { project } from '../support/index.mjs';
import { checking, exporting, reading, testing, TWO_MODULES } from '../support/samples.mjs';

const SHOP = {
  'price.ts': exporting(1),
  'cart.ts': "export { value } from './price';",
  'cart.test.ts': checking('cart', './cart'),
  'data.json': '1',
  'data.test.ts': reading('data', 'data.json'),
};

test('why gives each affected test file with its chain', async (t) => {
  const app = project(t, SHOP);
  assert.equal(
    (await app.perch(['why', 'price.ts'])).stdout,
    'price.ts\n└─ imported by cart.ts\n   └─ imported by cart.test.ts\n',
  );
  assert.match((await app.perch(['why', 'data.json'])).stdout, /not on record/);
  await app.run();
  assert.match((await app.perch(['why', 'data.json'])).stdout, /data\.json\n└─ read by data\.test/);
  assert.match((await app.perch(['why', 'package.json'])).stdout, /configures cart\.test\.ts/);
  assert.equal((await app.perch(['why'])).code, 2);
});

test('reads lists what tests read and do not import', async (t) => {
  const app = project(t, {
    ...SHOP,
    'cases/one.txt': '',
    'list.test.ts': testing('lists', "fs.readdirSync('cases'); fs.existsSync('none');"),
  });
  const { stdout, code } = await app.perch(['reads']);
  assert.equal(stdout, 'cases/\ndata.json\n');
  assert.equal(code, 0);
});

test('--related runs what a file leads to, and nothing for a file that leads nowhere', async (t) => {
  const app = project(t, { ...SHOP, 'notes.md': '' });
  assert.deepEqual((await app.run(['--related', 'price.ts'])).ran, ['cart.test.ts']);
  await app.run();
  const none = await app.run(['--related', 'notes.md']);
  assert.deepEqual([none.ran, none.code], [[], 0]);
  assert.match(none.stderr, /No test file is affected/);
});

test('a rerun says what changed, and by which imports', async (t) => {
  const session = await project(t, SHOP).watch();
  const after = await session.save('price.ts', exporting(2));
  assert.equal(after.of('run-start')[0].reason, 'price.ts changed');
  assert.equal(after.of('file')[0].reason, 'price.ts changed, by cart.ts');
});

test('a file that nothing reads, saved just after a module, is not the reason', async (t) => {
  const app = project(t, SHOP);
  const session = await app.watch();
  for (let value = 2; value < 12; value++) {
    const after = await session.change(async () => {
      app.write('price.ts', exporting(value));
      await nextTurn();
      app.write('notes.txt', String(value));
    });
    assert.equal(after.of('run-start')[0].reason, 'price.ts changed');
  }
});

test('comments, layout and types rerun nothing, unless a failure has moved', async (t) => {
  const app = project(t, TWO_MODULES);
  const session = await app.watch();
  assert.deepEqual((await session.save('a.ts', '// x\nexport const value =\n  1;')).ran, []);

  const { line } = (await session.save('a.ts', exporting(2))).errors[0];
  const source = app.read('a.test.ts');
  assert.deepEqual((await session.save('a.test.ts', `${source}// below\n`)).ran, []);
  assert.equal((await session.save('a.test.ts', `// above\n${source}`)).errors[0].line, line + 1);
});

test('triggers rerun a test whose input perch cannot see', async (t) => {
  const app = project(t, {
    ...TWO_MODULES,
    '.perchrc': { triggers: { 'sql/*.sql': ['a.test.ts'] } },
    'sql/one.sql': 'select 1',
  });
  const session = await app.watch();
  assert.deepEqual((await session.save('sql/one.sql', 'select 1')).ran, []);
  for (const change of [{ 'sql/one.sql': '2' }, { 'sql/two.sql': '' }, { 'sql/two.sql': null }]) {
    assert.deepEqual((await session.save(change)).ran, ['a.test.ts']);
  }
});

test('a config takes effect with no restart, and a broken one is never green', async (t) => {
  const app = project(t, { 'a.test.ts': testing('a', "assert.equal(process.env.X, '1');") });
  const session = await app.watch();
  const mended = await session.save('.perchrc', { env: { X: '1' } });
  assert.equal(mended.of('run-start')[0].reason, '.perchrc changed');
  assert.equal(mended.idle.exitCode, 0);
  assert.equal((await session.save('.perchrc', '{ nonsense')).idle.exitCode, 2);
  assert.equal((await session.save('.perchrc', { env: { X: '1' } })).idle.exitCode, 0);
});

test('a computed import is followed, also while its file is missing', async (t) => {
  const body = "const name = 'plugin'; assert.equal((await import(`./${name}.js`)).value, 1);";
  const session = await project(t, { 'a.test.ts': testing('a', body) }).watch();
  assert.equal(session.idle.failed, 1);
  assert.equal((await session.save('plugin.ts', exporting(1))).idle.exitCode, 0);
  assert.equal((await session.save('plugin.ts', exporting(2))).idle.exitCode, 1);
});

test('a computed import follows a link and an alias to their new targets', async (t) => {
  const loading = (from) =>
    testing(from, `assert.equal((await import('${from}/' + 'n'.trim())).value, 1);`);
  const aliasing = (dir) => ({ compilerOptions: { paths: { '@/*': [`./${dir}/*`] } } });
  const app = project(t, {
    'one/n.ts': exporting(1),
    'two/n.ts': exporting(2),
    'tsconfig.json': { extends: './base.json' },
    'base.json': aliasing('one'),
    'alias.test.ts': loading('@'),
    'link.test.ts': loading('./current'),
  });
  app.symlink('one', 'current');
  const session = await app.watch();
  assert.deepEqual(session.counts, { passed: 2, exitCode: 0 });
  const retargeted = await session.change(() => {
    app.symlink('two', 'next');
    app.rename('next', 'current');
  });
  assert.deepEqual(retargeted.statuses, { './current': 'failed' });
  assert.deepEqual((await session.save('base.json', aliasing('two'))).statuses, { '@': 'failed' });
});

test('tests that keep changing their own input stop after three runs, stale', async (t) => {
  const body = "fs.writeFileSync('count', String(Number(fs.readFileSync('count', 'utf8')) + 1));";
  const app = project(t, { count: '0', 'a.test.ts': testing('a', body) });
  const session = await app.watch();
  await session.settle();
  assert.equal(app.read('count'), '3');
  assert.deepEqual(session.counts, { stale: 1, exitCode: 3 });
  assert.match(session.stderr, /keep changing what a\.test\.ts depends on \(count changed\)/);
  assert.equal((await app.run()).code, 0);
});

test('a module that a test writes and then imports is its output', async (t) => {
  const body = `const now = String(process.hrtime.bigint());
    fs.writeFileSync('made.ts', 'export const at: string = "' + now + '";');
    assert.equal((await import('./made')).at, now);`;
  const app = project(t, { 'a.test.ts': testing('a', body) });
  const session = await app.watch();
  await session.settle();
  assert.deepEqual([session.ran, session.counts], [['a.test.ts'], { passed: 1, exitCode: 0 }]);
  assert.equal((await session.save('a.test.ts', testing('b', body))).idle.exitCode, 0);
});
