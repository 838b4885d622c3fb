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
    await shows('You can close this page');
  });
});

async function openPage(t, files, args = []) {
  const app = project(t, files);
  const session = app.startWatch(['--manual-browser', '--timeout', '60000', ...args]);
  const page = await (await openBrowser(t)).newPage();
  await page.goto(await session.until(() => /http:\S+\/browser/.exec(session.output)?.[0]));
  const shows = (text, is = true) =>
    page
      .waitForFunction(`document.body.innerText.includes(${JSON.stringify(text)}) === ${is}`)
      .catch(async () =>
        assert.fail(`${text}?\n${await page.evaluate('document.body.innerText')}`),
      );
  const judges = (verdict) => page.waitForSelector(`body[data-verdict=${verdict}]`);
  const click = (name) => page.locator(`::-p-text(${name})`).click();
  return { app, session, page, shows, judges, click };
}

const PASSES = "it('adds', () => {});\n";
/** It goes on until the page says so. */
const WAITS = `it('waits', () => new Promise((resolve) => { top.release = resolve; }));\n`;

test('the page is red for whatever makes perch red', async (t) => {
  const { app, session, shows, judges } = await openPage(t, {
    'a.test.js': "import { used } from './src/lib.js';\nit('adds', used);\n",
    'src/lib.js': 'export function used() {}\nexport function unused() {\n  return 1;\n}\n',
    '.perchrc.json': '{}',
  });
  await shows('1 passed');
  await judges('passed');

  app.write('.perchrc.json', '{ "timeout": ');
  await judges('failed');
  await shows('.perchrc.json');

  app.write('.perchrc.json', '{ "coverage": true, "coverageThreshold": "functions=100" }');
  await shows('functions');
  await judges('failed');

  await session.save('.perchrc.json', '{}');
  await judges('passed');
  app.remove('a.test.js');
  await shows('No test files');
  await judges('failed');
});

test('the page counts flaky tests and assertions, and labels attempts', async (t) => {
  const { page, shows } = await openPage(
    t,
    {
      'a.test.js': `import { expect } from 'perch:test';
let tries = 0;
it('wobbles', () => expect(++tries).toBe(3));`,
    },
    ['--retries', '2'],
  );
  await shows('1 flaky');
  await shows('assertion');
  await page.keyboard.type('/wobbles\n');
  await page.locator('.test-node > summary').click();
  await shows('Attempt 1');
  await shows('Attempt 2');
});

test('the menu of the page does what that of the screen does', async (t) => {
  const { session, page, shows, click } = await openPage(t, { 'a.test.js': PASSES });
  await shows('1 passed');
  await click('Runner log');
  await page.waitForFunction(`document.querySelector('.log pre').innerText.includes('http')`);
  await click('Clear log');
  await page.waitForFunction(`!document.querySelector('.log pre').innerText.includes('http')`);
  await click('Clear results');
  await shows('1 passed', false);
  const from = session.events.length;
  await click('Reload tests');
  await session.waitFor('test', from);
  await shows('1 passed');
});

test('Finish prints the report without a terminal, and a crash looks different', async (t) => {
  const app = project(t, { 'a.test.js': PASSES });
  const page = await (await openBrowser(t)).newPage();
  const shows = (text) => page.waitForFunction(`document.body.innerText.includes('${text}')`);
  const visit = async () => {
    const perch = app.start(['watch', '--manual-browser']);
    await page.goto(await perch.until(() => /http:\S+\/browser/.exec(perch.output)?.[0]));
    await shows('1 passed');
    return perch;
  };
  const finished = await visit();
  await page.keyboard.type('/adds\n');
  await page.waitForFunction('location.search');
  await page.locator('::-p-text(Finish)').click();
  assert.match((await finished.ended()).stdout, /--scope [0-9a-f]{16}/);
  await shows('You can close this page');

  await (await visit()).stop('SIGKILL');
  await shows('perch has gone away');
});

test('the frame of a test takes neither keys nor typed text', async (t) => {
  const { page, shows } = await openPage(t, {
    'a.test.js': `it('takes the focus', async () => {
  await new Promise((resolve) => { top.release = resolve; });
  const input = document.body.appendChild(document.createElement('input'));
  input.focus();
  await new Promise((resolve) => { top.end = resolve; });
  if (input.value) throw new Error('got ' + input.value);
});`,
  });
  await page.waitForFunction('window.release');
  await page.mouse.click(400, 500);
  await page.keyboard.type('/fo');
  await page.evaluate('release()');
  await page.waitForFunction(`document.activeElement.tagName === 'IFRAME'`);
  await page.keyboard.type('cus');
  assert.equal(await page.evaluate(`document.querySelector('input').value`), 'focus');
  await page.evaluate('end()');
  await shows('1 passed');
});

test('a click on a row counts although a result arrives before its release', async (t) => {
  const { page, shows } = await openPage(t, { 'a.test.js': PASSES + WAITS });
  await shows('1 passed');
  await page.waitForFunction('window.release');
  await page.hover('.file-node .title');
  await page.mouse.down();
  await page.evaluate('release()');
  await shows('2 passed');
  await page.mouse.up();
  await shows('waits');
});

test('a scope that no longer exists gives way to what is around it', async (t) => {
  const { session, page, shows } = await openPage(t, {
    'a.test.js': PASSES,
    'b.test.js': "it('other', () => {});",
  });
  await shows('2 passed');
  await page.keyboard.type('/nothing like it');
  await shows('Nothing matches');
  await page.keyboard.press('Escape');
  await page.keyboard.type('/adds\n');
  await page.waitForSelector('.test-node .scoped');
  const address = page.url();

  await session.save('a.test.js', "it('sums', () => {});");
  await shows('is gone, so the scope is now a.test.js');
  await page.goto(address);
  await shows('no longer exists');
  await page.waitForSelector('.file-node > .row .scoped');
  await shows('1 passed');
  await page.keyboard.press('f');
  await shows('Nothing fails');
});

test('a file whose page is reloaded runs again', async (t) => {
  const { session, page, shows } = await openPage(t, { 'a.test.js': WAITS });
  await page.waitForFunction('window.release');
  await page.reload();
  await page.waitForFunction('window.release');
  await page.evaluate('release()');
  await shows('1 passed');
  assert.ok(session.of('file').every(({ status }) => status !== 'failed'));
});

test('at the width of a phone the header has two rows, and titles have room', async (t) => {
  const { page, shows, click } = await openPage(t, {
    'a.test.js': `describe('a', () => describe('b', () => describe('c', () =>
  it('has a title of some length that is worth reading', () => { throw new Error('no'); }))));`,
  });
  await page.setViewport({ width: 390, height: 800 });
  await shows('1 failed');
  const box = async (selector) => (await page.$(selector)).boundingBox();
  assert.ok((await box('header')).height < 100);
  assert.ok((await box('.test-node .title')).width > 180);
  assert.equal(await page.evaluate('document.documentElement.scrollWidth'), 390);
  await click('Menu');
  await shows('Reload tests');
});
