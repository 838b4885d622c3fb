// What the tests of the screen share.
import { project } from './index.mjs';

export const CART = `import assert from 'node:assert/strict';
import { net } from './price';

describe('cart', () => {
  describe('totals', () => {
    it('sums the lines', () => console.log('summing up'));
    it('applies a discount', () => {
      assert.deepEqual({ net: net(), tax: 18 }, { net: 90, tax: 18 }, 'totals differ');
    });
  });
  it('starts empty', () => {});
});
`;

export const price = (net) => `export const net = (): number => ${net};\n`;

export const login = (body = '') => `describe('login', () => {
  it('takes a password', async () => { ${body} });
  it('locks out', () => {});
});
`;

/** Five tests in two files, all passing. */
export const SHOP = { 'price.ts': price(90), 'cart.test.ts': CART, 'login.test.ts': login() };

/** The same with one failure. */
export const BROKEN_SHOP = { ...SHOP, 'price.ts': price(91) };

/** Starts the screen on a new project. */
export async function start(t, files, args = [], options = {}) {
  const app = project(t, files, { name: 'shop' });
  return { app, terminal: await app.terminal(args, { columns: 120, ...options }) };
}

/** The same, once the first run has ended. */
export async function open(...parameters) {
  const opened = await start(...parameters);
  return { ...opened, screen: await opened.terminal.waitFor(/cache: |newly broke/) };
}

/** Presses keys, with spaces between their names, and waits for the screen to answer. */
export async function press(terminal, keys, wanted) {
  await terminal.keys(...keys.split(' '));
  return terminal.waitFor(wanted);
}

/** For waitFor: the cursor is on a row with this text. */
export const on = (text) => new RegExp(`▌[^│┃\\n]*${text}`);

/** For waitFor: the screen has no such text. */
export const without = (text) => (screen) => !screen.includes(text);

/** The first pane's rows, without their borders and figures. */
export function rows(screen) {
  return [...screen.matchAll(/^│[▌ ](.*?)[│┃]/gm)]
    .map(([, row]) => row.trim().replace(/\s{2,}.*/, ''))
    .filter(Boolean);
}

/** Opens the runner log and waits for that run's line, which it returns. */
export async function runEnded(terminal, run) {
  if (!(await terminal.screen()).includes('Runner log')) await terminal.keys('L');
  const line = new RegExp(`Run ${run} (?:ended|was cancelled).*`);
  return line.exec(await terminal.waitFor(line))[0];
}
