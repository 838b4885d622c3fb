// The tree, the details and the keys that move among them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  BROKEN_SHOP,
  login,
  on,
  open,
  press,
  price,
  rows,
  runEnded,
  SHOP,
  start,
  without,
} from '../support/screen.mjs';
import { gate, project } from '../support/index.mjs';

const many = (count, body = '') =>
  `for (let i = 1; i <= ${count}; i++) it('case ' + i + '.', () => { ${body} });`;

test('the header names the project, branch, scope, target and counts', async (t) => {
  const app = project(t, SHOP, { name: 'shop' });
  app.commit();
  const terminal = await app.terminal([], { columns: 120 });
  await terminal.waitFor(/perch +shop +main +scope: all tests +node +auto-rerun on/);
  const screen = await terminal.waitFor(/✓ 5 passed +━+ +[\d.]+ m?s[^]*cache: 3 compiled/);
  assert.deepEqual(rows(screen), ['▸ ✓ cart.test.ts', '▸ ✓ login.test.ts']);
  assert.match(screen, /\/ scope +Enter run this +r run .* \? help +q finish/);
  await terminal.waitForTitle('✓ 5 passed - shop - perch');
  app.write('price.ts', price(91));
  await terminal.waitFor(/main\*[^]*newly broke/);
  await terminal.waitForTitle('✗ 1 failed, 4 passed - shop - perch');
});

test('a new failure unfolds and explains itself, and a fix leaves the cursor', async (t) => {
  const { app, terminal } = await open(t, SHOP, [], { rows: 40 });
  app.write('price.ts', price(91));
  const red = await terminal.waitFor('1 newly broke: applies a discount');
  for (const part of [
    on('✗ applies a discount'),
    /cart > totals > applies a discount/,
    /AssertionError: totals differ/,
    /- .*net: 90[^]*\+ .*net: 91/,
    /cart\.test\.ts:8:\d+/,
    /> +8 │ +assert\.deepEqual/,
    /Ran because price\.ts changed/,
  ])
    assert.match(red, part);

  app.write('price.ts', price(90));
  const green = await terminal.waitFor('1 fixed: applies a discount');
  assert.match(green, on('✓ applies a discount'));
  assert.ok(rows(green).includes('▸ ✓ login.test.ts'));
});

test('the diff is in colour, with the changed word picked out', async (t) => {
  const { terminal } = await open(t, BROKEN_SHOP);
  const screen = (await terminal.screen({ colors: true })).replaceAll('\x1b', '');
  assert.match(screen, /\[32m- [^[]*net: \[1;7m90/);
  assert.match(screen, /\[31m\+ [^[]*net: \[1;7m91/);
});

test("details show the user's own frames and that test's output", async (t) => {
  const { screen } = await open(t, {
    'deep.ts': `export function explode() {\n  throw new Error('bang');\n}`,
    'a.test.ts': `import { explode } from './deep';
      it('quiet', () => console.log('not mine'));
      it('loud', () => { console.log('mine alone'); explode(); });`,
  });
  assert.match(screen, /at explode deep\.ts:2:\d+[^]*at .*a\.test\.ts:3:\d+[^]*mine alone/);
  assert.match(screen, /✗ loud +≡/);
  assert.doesNotMatch(screen, /not mine|node:internal/);
});

test('a long message does not push the diff out of view', async (t) => {
  const source = `import assert from 'node:assert';
    const list = (last) => [...Array(40).keys(), last];
    it('differs', () => assert.deepEqual(list('mine'), list('theirs')));`;
  const { terminal, screen } = await open(t, { 'a.test.ts': source });
  assert.match(screen, /- +'theirs'[^]*\+ +'mine'/);
  await press(terminal, 'Tab NPage NPage', 'should loosely deep-equal');
});

test('compile errors and hook failures are rows with details', async (t) => {
  const { terminal } = await open(t, {
    'a.test.ts': 'const = 1;',
    'b.test.ts': `describe('db', () => { before(() => { throw new Error('no database'); }); it('reads', () => {}); });`,
  });
  await press(terminal, 'g n', /a\.test\.ts:1:\d+[^]*> 1 │ const = 1/);
  await press(terminal, 'n', /before all.*no database/);
});

test('each state has its glyph', async (t) => {
  const held = await gate(t);
  const files = {
    'a.test.ts': `it('good', () => {}); it('bad', () => { throw new Error('no'); });
      it.skip('later', () => {}); it('slow', async () => { ${held.wait} }); it('last', () => {});`,
    'b.test.ts': `it('other', () => {});`,
  };
  const { app, terminal } = await start(t, files, ['--timeout=0', '--jobs=1', '--start=none']);
  await terminal.waitFor(/· a\.test\.ts +not run/);
  await press(terminal, 'r', /✓ good[^]*✗ bad[^]*○ later[^]*● slow[^]*◦ b\.test\.ts/);
  held.open();
  await terminal.waitFor('cache:');
  await press(terminal, 'w', 'auto-rerun off');
  app.write('b.test.ts', `it('another', () => {});`);
  await terminal.waitFor(/◌ b\.test\.ts +stale/);
});

test('keys move by row, half page, page and to the ends', async (t) => {
  const { terminal } = await open(t, { 'a.test.ts': many(99) }, [], { rows: 26 });
  await press(terminal, 'l', '1 of 100');
  const steps = {
    j: 2,
    Down: 3,
    k: 2,
    Up: 1,
    NPage: 20,
    'C-d': 30,
    'C-u': 20,
    PPage: 1,
    G: 100,
    g: 1,
    End: 100,
    Home: 1,
  };
  for (const [key, row] of Object.entries(steps)) await press(terminal, key, ` ${row} of 100`);
});

test('keys fold, unfold and climb', async (t) => {
  const { terminal } = await open(t, SHOP);
  await press(terminal, 'Right', 'sums the lines');
  await press(terminal, 'l l', on('▾ ✓ totals'));
  await press(terminal, 'h', on('▸ ✓ totals'));
  await press(terminal, 'Left', on('▾ ✓ cart '));
  await press(terminal, 'z', on('▸ ✓ cart.test.ts'));
  await press(terminal, 'z', /sums the lines[^]*locks out/);
});

test('the cursor, folds and scroll position survive a rerun', async (t) => {
  const { app, terminal } = await open(t, { 'a.test.ts': many(99), 'b.test.ts': many(1) });
  await runEnded(terminal, 1);
  const before = await press(terminal, 'l NPage NPage j', on('case 33\\.'));
  app.write('a.test.ts', many(99, 'Math.random();'));
  await runEnded(terminal, 2);
  const after = await terminal.screen();
  assert.deepEqual(rows(after).slice(0, 15), rows(before).slice(0, 15));
  assert.match(after, on('case 33\\.'));
});

test('a failure being read stays when another arrives', async (t) => {
  const { app, terminal } = await open(t, BROKEN_SHOP);
  await press(terminal, 'k', 'summing up');
  await press(terminal, 'j', 'totals differ');
  app.write('login.test.ts', login(`throw new Error('wrong password');`));
  assert.match(await terminal.waitFor('newly broke: takes a password'), /totals differ/);
  await press(terminal, 'n', 'Error: wrong password');
  await press(terminal, 'n', 'totals differ');
  await press(terminal, 'N', 'Error: wrong password');
});

test('past ten failures nothing more unfolds', async (t) => {
  const failing = (i) => [`f${i}.test.ts`, `it('bad', () => { throw new Error('no'); });`];
  const files = Object.fromEntries(Array.from({ length: 12 }, (_, i) => failing(i)));
  const { screen } = await open(t, files);
  assert.equal(screen.match(/▾ ✗/g).length, 10);
  assert.equal(screen.match(/▸ ✗/g).length, 2);
});

test('failed only keeps a running test until it passes', async (t) => {
  const held = await gate(t);
  const { app, terminal } = await open(t, { ...SHOP, 'login.test.ts': login('throw 1;') }, [
    '--timeout=0',
  ]);
  const screen = await press(terminal, 'f', without('✓ cart.test.ts'));
  assert.match(screen, /auto-rerun on +failed only/);
  assert.deepEqual(rows(screen), ['▾ ✗ login.test.ts', '▾ ✗ login', '✗ takes a password']);
  app.write('login.test.ts', login(held.wait));
  await terminal.waitFor('● takes a password');
  held.open();
  await terminal.waitFor('Nothing has failed.');
  await press(terminal, 'f', '✓ cart.test.ts');
});

test('Tab moves the keys to the details, which scroll', async (t) => {
  const message = `Array.from({ length: 80 }, (_, i) => 'line ' + i).join('\\n')`;
  const { terminal } = await open(t, { 'a.test.ts': many(1, `throw new Error(${message});`) });
  await press(terminal, 'Tab G', 'line 79');
  assert.match(await press(terminal, 'Tab k', on('a.test.ts')), /line 79/);
});

test('the mouse selects, folds and scrolls, unless it is off', async (t) => {
  const { terminal } = await open(t, { 'a.test.ts': many(99), 'b.test.ts': many(1) });
  const click = (x, y) => terminal.type(`\x1b[<0;${x};${y}M\x1b[<0;${x};${y}m`);
  await click(15, 5);
  await terminal.waitFor(on('▸ ✓ b.test.ts'));
  await click(4, 4);
  await terminal.waitFor(on('▾ ✓ a.test.ts'));
  await terminal.type('\x1b[<65;10;10M');
  await terminal.waitFor((screen) => rows(screen)[0] === '✓ case 3.');
  await terminal.type('\x1b[<64;10;10M');
  await terminal.waitFor((screen) => rows(screen)[0] === '▾ ✓ a.test.ts');
  assert.equal((await terminal.modes()).mouse, true);

  const plain = await open(t, SHOP, ['--no-mouse']);
  assert.equal((await plain.terminal.modes()).mouse, false);
});

test('the remembered tree can be scoped while the first run goes on', async (t) => {
  const held = await gate(t);
  const { app, terminal } = await open(t, SHOP);
  await terminal.keys('q');
  await terminal.exitCode();
  app.write('setup.mjs', held.wait);
  const again = await app.terminal(['--require=./setup.mjs', '--timeout=0']);
  await held.reached();
  await again.type('/locks\r');
  await again.waitFor('scope: login > locks out');
});
