// The page of --manual-browser, in a real browser.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { test } from 'node:test';

import { launch } from 'puppeteer-core';

import { project } from '../support/index.mjs';

const SUITE = `import { rate } from './rate.js';
describe('cart', () => {
  it('knows <b>where</b>', () => console.log(typeof document));
  it('taxes', () => { if (rate !== 20) throw new Error('<img src=x> is wrong'); });
});`;

const PASSED_ROW = '✓\nknows <b>where</b>';

async function openBrowser(t) {
  const browser = await launch({
    executablePath: execSync('command -v chromium').toString().trim(),
    args: [
      '--disable-gpu',
      '--disable-component-update',
      ...(process.getuid() === 0 ? ['--no-sandbox'] : []),
    ],
    pipe: true,
  });
  t.after(() => browser.close());
  return browser;
}

test('the manual page', async (t) => {
  const app = project(t, { 'cart.test.ts': SUITE, 'rate.ts': 'export const rate: number = 19;' });
  const session = app.startWatch(['--manual-browser=slate', '--timeout', '20000']);
  const page = await (await openBrowser(t)).newPage();
  const scripts = [];
  const devTools = await page.createCDPSession();
  devTools.on('Debugger.scriptParsed', (script) => scripts.push(script));
  await devTools.send('Debugger.enable');
  const shows = (text, is = true) =>
    page.waitForFunction(`document.body.innerText.includes(${JSON.stringify(text)}) === ${is}`);
  const click = (name) => page.locator(`::-p-text(${name})`).click();
  await page.goto(await session.until(() => /http:\S+\/browser/.exec(session.output)?.[0]));

  await t.test('runs the tests, and shows their text as text', async () => {
    await shows('Error: <img src=x> is wrong');
    await shows(PASSED_ROW);
    await shows('cart.test.ts:4');
    assert.equal(await page.evaluate('document.documentElement.dataset.style'), 'slate');
    assert.equal((await session.waitFor('test')).output, 'object\n');
  });

  await t.test('gives DevTools the TypeScript', async () => {
    const { url, sourceMapURL } = scripts.find((script) => script.url.endsWith('/cart.test.ts'));
    const { sections } = await (await fetch(new URL(sourceMapURL, url))).json();
    assert.ok(sections.some(({ map }) => map.sourcesContent[0] === SUITE));
  });

  await t.test('hides what passed', async () => {
    await page.keyboard.press('f');
    await shows(PASSED_ROW, false);
    await click('Failed only');
    await shows(PASSED_ROW);
  });

  await t.test('keeps the scope in its address and across targets', async () => {
    await page.keyboard.type('/WHERE cart\n');
    await shows('1 failing outside the scope');
    const { id } = session.of('test')[0];
    const from = session.events.length;
    await page.select('select', 'worker');
    const rerun = await session.waitFor('test', from);
    assert.deepEqual([rerun.id, rerun.output], [id, 'undefined\n']);
    await page.waitForFunction(`location.href.endsWith('/worker?scope=${id}')`);
  });

  await t.test('reruns on a save, and on request', async () => {
    await click('All tests');
    await page.waitForFunction(`location.search === ''`);
    await session.save('rate.ts', 'export const rate: number = 20;');
    await shows('2 passed');
    const from = session.events.length;
    await page.keyboard.press('r');
    await session.waitFor('run-end', from);
  });

  await t.test('runs a row again, and takes the scope from its address', async () => {
    const { id } = session.of('test').find(({ path }) => path.at(-1) === 'taxes');
    await page.locator('summary').click();
    const from = session.events.length;
    await page.locator(`#again-${id}`).click();
    await session.waitFor('run-end', from);
    assert.deepEqual(
      (await session.settle(from)).of('test').map((each) => each.id),
      [id],
    );
    await page.goto(new URL(`?scope=${session.of('test')[0].id}`, page.url()).href);
    await page.waitForFunction(`document.querySelector('input').placeholder.includes('knows')`);
  });

  await t.test('finishes perch', async () => {
    await click('Finish');
    assert.equal((await session.ended()).code, 0);
    await shows('perch has ended');
  });
});
