// Choosing what runs, and running it.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  BROKEN_SHOP,
  CART,
  login,
  on,
  open,
  press,
  price,
  runEnded,
  SHOP,
  start,
  without,
} from '../support/screen.mjs';
import { gate } from '../support/index.mjs';

test('the scope box matches terms in any order, and Enter runs nothing', async (t) => {
  const { terminal } = await open(t, SHOP);
  const all = await press(terminal, '/', '10 found');
  assert.match(all, /file +✓ cart\.test\.ts[^]*suite +✓ cart[^]*test +✓ cart > starts empty/);
  await terminal.type('DISC cart');
  await terminal.waitFor(/ 1 found/);
  const colours = (await terminal.screen({ colors: true })).replaceAll('\x1b', '');
  assert.match(colours, /\[(\d+;)*4m(\[[\d;]+m)*disc\[/);
  await press(terminal, 'Enter', 'scope: cart > totals > applies a discount');
  await terminal.waitFor(/◆ +✓ applies a discount/);
  await terminal.keys('r');
  assert.match(await runEnded(terminal, 2), /: 1 passed/);
});

test('in the box Tab marks several, Ctrl-R runs them and Esc changes nothing', async (t) => {
  const { terminal } = await open(t, SHOP);
  await terminal.type('/login');
  await terminal.waitFor('4 found');
  await press(terminal, 'Escape', /scope: all tests[^]*q finish/);
  await terminal.type('/sumx\x7fs\t\x15login\x17locks');
  await press(terminal, 'Tab', '2 marked');
  await press(terminal, 'C-r', 'scope: cart > totals > sums the lines and 1 more');
  assert.match(await runEnded(terminal, 2), /: 2 passed/);
});

test('an empty box, or one with no match, means all tests and says so', async (t) => {
  const { terminal } = await open(t, SHOP);
  await press(terminal, '/ Down Down Up Enter', 'scope: cart.test.ts');
  await press(terminal, '/ Enter', /scope: all tests[^]*The scope is all tests/);
  await press(terminal, 'Space', 'scope: cart.test.ts');
  await press(
    terminal,
    '/ z z q Enter',
    /scope: all tests[^]*Nothing matched, so the scope is all/,
  );
});

test('Enter runs a row, a clears the scope and Backspace goes back', async (t) => {
  const { terminal } = await open(t, SHOP);
  await press(terminal, 'j Enter', 'scope: login.test.ts');
  assert.match(await runEnded(terminal, 2), /: 2 passed/);
  await press(terminal, 'a', 'scope: all tests');
  await press(terminal, 'BSpace', 'scope: login.test.ts');
  await press(terminal, 'BSpace', 'scope: all tests');
  await press(terminal, 'BSpace', 'There is no earlier scope');
});

test('Space adds a row, and takes one out from within a scoped file', async (t) => {
  const { terminal } = await open(t, SHOP);
  await press(terminal, 'Space j Space', /scope: cart\.test\.ts and 1 more[^]*5 passed/);
  await press(terminal, 'l G Space', /4 passed[^]*◆ +✓ takes a password/);
  await press(terminal, 'g Space', /scope: login > takes a password[^]*1 passed/);
});

test('what a green could hide is named', async (t) => {
  const { app, terminal } = await open(t, BROKEN_SHOP);
  await press(terminal, 'G Space', /✓ 2 passed.*\n.*Outside the scope: ✗ 1 failed/);
  app.write('price.ts', price(92));
  await terminal.waitFor(/Outside the scope: ◌ 3 stale/);
  app.write('login.test.ts', login().replace("it('locks", "it.only('locks"));
  await terminal.waitFor('.only leaves out 1 test in login.test.ts');
});

test('a scoped suite takes in new tests, and falls back when it disappears', async (t) => {
  const { app, terminal } = await open(t, SHOP);
  await terminal.type('/totals\r');
  await terminal.waitFor(/scope: cart > totals[^]*2 passed/);
  app.write('cart.test.ts', CART.replace("it('sums", "it('is new', () => {});\nit('sums"));
  await terminal.waitFor('3 passed');
  app.write('cart.test.ts', CART.replace("'totals'", "'sums'"));
  await terminal.waitFor(/scope: cart {2}[^]*is gone, so the scope is now cart/);
});

test('what a scope left out of a failing run is run by the next save without it', async (t) => {
  const held = await gate(t);
  const { app, terminal } = await open(t, SHOP, ['--timeout', '0']);
  await terminal.type('/password\r');
  await terminal.waitFor('scope: login > takes a password');
  app.write('login.test.ts', login(`${held.wait} throw new Error('refused');`));
  await held.reached();
  await press(terminal, 'a', 'scope: all tests');
  held.open();
  assert.match(await runEnded(terminal, 2), /: 0 passed, 1 failed/);
  app.write('price.ts', price('89 + 1 + 0 * Math.random()'));
  assert.match(await runEnded(terminal, 3), /: 4 passed, 1 failed/);
});

test('finishing prints the --scope that reopens the scope, as does --resume', async (t) => {
  const { app, terminal } = await open(t, SHOP);
  await press(terminal, 'j Space', 'scope: login.test.ts');
  await terminal.keys('q');
  await terminal.exitCode();
  const [, id] = /--scope[ =](\w+)/.exec(await terminal.screen({ history: true }));
  for (const args of [['--resume'], ['--scope', id]])
    await (await app.terminal(args)).waitFor(/scope: login\.test\.ts[^]*✓ 2 passed/);
});

test('with auto-rerun off saves only mark tests stale, and R runs what is pending', async (t) => {
  const { app, terminal } = await open(t, BROKEN_SHOP);
  await press(terminal, 'w', 'auto-rerun off');
  app.write('login.test.ts', login('Math.random();'));
  await terminal.waitFor('◌ 2 stale');
  await terminal.keys('R');
  assert.match(await runEnded(terminal, 2), /: 2 passed, 1 failed/);
  await press(terminal, 'w', 'auto-rerun on');
});

test('focus reruns just the failures, and the rest once they pass', async (t) => {
  const { app, terminal } = await open(t, BROKEN_SHOP);
  await press(terminal, 'F', 'focus on failures');
  app.write('price.ts', price(92));
  assert.match(await runEnded(terminal, 2), /: 0 passed, 1 failed/);
  await terminal.waitFor('◌ 2 stale');
  app.write('price.ts', price(90));
  await terminal.waitFor('✓ 5 passed');
  await press(terminal, 'F', without('focus on failures'));
});

test('x cancels a run', async (t) => {
  const held = await gate(t);
  const { app, terminal } = await open(t, SHOP, ['--timeout=0']);
  app.write('login.test.ts', login(held.wait));
  await held.reached();
  await terminal.waitFor('x cancel');
  await press(terminal, 'x x', /stale[^]*Cancelled\./);
});

test('d waits for an inspector and shows its address', async (t) => {
  const { terminal } = await open(t, BROKEN_SHOP);
  await terminal.waitFor(on('applies a discount'));
  await press(terminal, 'd', /Debugger: .*127\.0\.0\.1:\d+/);
  await press(terminal, 'x x', without('Debugger:'));
});

test('an edit between two processes of one run leaves the results of the first stale', async (t) => {
  const held = await gate(t);
  const tests = `import { net } from './price';
    it('first', () => { if (net() !== 90) throw new Error('no'); });
    it('dies', async () => { ${held.wait} process.kill(process.pid, 'SIGKILL'); });
    it('last', () => {});`;
  const files = { 'price.ts': price(90), 'a.test.ts': tests };
  const { app, terminal } = await start(t, files, ['--timeout', '0']);
  await held.reached();
  await press(terminal, 'w', /auto-rerun off[^]*1 passed/);
  app.write('price.ts', price(91));
  await terminal.waitFor(without('1 passed'));
  held.open();
  await runEnded(terminal, 1);
  await terminal.waitFor(/✓ 1 passed +◌ 2 stale/);
});

test('tests outside the scope that a filter no longer leaves out are stale', async (t) => {
  const { app, terminal } = await open(t, { ...SHOP, '.perchrc': { fgrep: 'locks' } });
  await press(terminal, 'Space', /scope: login/);
  app.write('.perchrc', {});
  await terminal.waitForTitle('✓ 2 passed - shop - perch');
  await press(terminal, 'a q', '3 stale');
  assert.equal(await terminal.exitCode(), 3);
});
