// Explaining beside the rest of a watch: the screen, saves, restarts and git.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually, project } from '../support/index.mjs';
import { scripted } from '../support/own-runner.mjs';

const CART = `import type { Item } from './item';
const total = 0;
export function sum(items: Item[], rate: number): number {
  const total = items.reduce((all, { price }) => all + price, 0);
  if (total > 100) throw new RangeError('too much');
  return total * rate;
}

export function unused(): number {
  return total;
}
`;
const SAMPLE = {
  '.gitignore': 'secret.json\n',
  'src/cart.ts': CART,
  'cart.test.ts': `import assert from 'node:assert';
import { sum } from './src/cart';
it('sums', () => {
  assert.equal(sum([{ price: 60 }], 2), 120);
});`,
};
const BROKEN = CART.replace('> 100', '> 10').replace('return total;', 'return -total;');
const explain = async (app, args = [], options) =>
  (await app.perch(['explain', ...args], options)).output;

test('the screen shows what changed, across a restart, and then the guilty edit', async (t) => {
  const app = project(t, SAMPLE);
  await (await app.watch()).stop();
  app.write('src/cart.ts', BROKEN);
  const terminal = await app.terminal([], { columns: 160, rows: 50 });
  await terminal.waitFor(
    /Changed since it passed[^]*src\/cart\.ts:5, in sum[^]*cart\.ts:10, in unused/,
  );
  await terminal.keys('i');
  const screen = await terminal.waitFor(/Fails every time[^]*broke it[^]*total = 60[^]*rate = 2/);
  assert.doesNotMatch(screen, /in unused/);
});

test('with no pass on record the base is HEAD, also with no watch under CI', async (t) => {
  const app = project(t, SAMPLE);
  app.commit();
  app.write('src/cart.ts', BROKEN);
  app.edit('cart.test.ts', 'sums', 'adds up');
  const text = await explain(app, [], { env: { CI: '1' } });
  assert.match(text, /^✗ adds up\nsrc\/cart\.ts:5:\d+: RangeError: too much\n/);
  assert.match(text, /broke it\nsrc\/cart\.ts:5, in sum\n.*\n.*\nTo see/);
  assert.deepEqual(app.processes(), []);
});

test('a syntax error is explained, and a pass is not', async (t) => {
  const app = project(t, SAMPLE);
  await app.watch();
  assert.match(await explain(app), /Passes 20 of 20 times alone\.\n$/);
  app.write('src/cart.ts', CART.replace('rate;', 'rate +;').replace('= 0', '= 1'));
  assert.match(await explain(app), /broke it\nsrc\/cart\.ts:6\b/);
});

test('what git ignores is not kept, and what a build wrote blames nothing', async (t) => {
  const app = scripted(t, 'cp source.js built.js && mocha a.test.js', {
    '.gitignore': 'built.js\nnode_modules\n',
    'source.js': 'module.exports = "hush";',
    'other.js': 'module.exports = 1;',
    'a.test.js': `it('a', () => { require('./other.js'); if (require('./built.js') !== 'hu' + 'sh') throw new Error('no'); });`,
  });
  app.commit();
  const session = await app.watch();
  await session.save({ 'source.js': 'module.exports = 2;', 'other.js': 'module.exports = 2;' });
  const from = session.events.length;
  const text = await explain(app);
  assert.match(text, /none is blamed\.\nbuilt\.js changed too/);
  assert.doesNotMatch(text, /hush/);
  assert.deepEqual((await session.settle(from)).of('run-start'), []);
});

test('a polluter in another file of the same process is named', async (t) => {
  const app = project(t, {
    'a.test.js': `it('clean', () => {});\nit('dirty', () => { globalThis.dirt = 1; });`,
    'b.test.js': `it('victim', () => { if (globalThis.dirt) throw new Error('dirt'); });`,
    '.perchrc': { isolation: 'none' },
  });
  assert.match(
    await explain(app),
    /after `dirty` in a\.test\.js\.\nTo see it: .* a\.test\.js:2 b\.test\.js:1/,
  );
  app.write('a.test.js', `globalThis.dirt = 1; it('clean', () => {});`);
  assert.match(await explain(app), /after the loading of a\.test\.js\./);
});

/** Its test hangs under the old text, which only explaining runs once it has passed. */
async function hanging(t) {
  const app = project(t, {
    'value.js': 'export default 1;',
    'a.test.js': `import fs from 'node:fs'; import value from './value.js';
      import { expect } from 'perch:test';
      it('a', async function () {
        this.timeout(0);
        if (value === 2) throw new Error('two');
        if (value === 3 || !fs.existsSync('../hangs')) return;
        expect(value).toMatchSnapshot();
        fs.writeFileSync('../begun', '');
        await new Promise(() => setInterval(() => {}, 1000));
      });`,
  });
  app.commit();
  const terminal = await app.terminal();
  await terminal.waitFor(/1 passed/);
  app.write({ '../hangs': '', 'value.js': 'export default 2;' });
  await terminal.waitFor(/1 failed/);
  await terminal.keys('i');
  await terminal.waitFor(/Explaining: run 2, taking edits back/);
  await eventually(() => app.exists('../begun'));
  return { app, terminal };
}

test('it can be cancelled, and yields to a save', async (t) => {
  const { app, terminal } = await hanging(t);
  await terminal.keys('x');
  await terminal.waitFor(/1 failed[^]*Explaining was cancelled/);
  await terminal.keys('i');
  await terminal.waitFor(/Explaining: run 2/);
  app.write('value.js', 'export default 3;');
  assert.doesNotMatch(await terminal.waitFor(/1 fixed/), /Explaining/);
});

test('after a SIGKILL in the middle, the working tree is as it was', async (t) => {
  const { app } = await hanging(t);
  const [perch] = app.processes().filter(({ command }) => /^\S*bin\/perch\s*$/.test(command));
  process.kill(perch.pid, 'SIGKILL');
  await eventually(() => !app.processes().some(({ command }) => command.includes('libexec')));
  assert.equal(app.git('status', '--porcelain', '--ignored'), 'M value.js');
  assert.equal(app.read('value.js'), 'export default 2;');
});

test('a result that flips with no change is flaky, and a key repeats until it fails', async (t) => {
  const app = project(t, {
    'a.test.js': `import fs from 'node:fs';
      it('a', () => { fs.appendFileSync('../n', 'x'); if (fs.statSync('../n').size === 5) throw new Error('5'); });`,
  });
  const terminal = await app.terminal();
  await terminal.waitForTitle('✓ 1 passed - project - perch');
  await terminal.keys('!');
  await terminal.waitFor(/Flaky: failed 1 of 5 runs[^]*Failed in round 4/);
  await terminal.keys('r');
  assert.doesNotMatch(await terminal.waitFor(/flaky 1\/6[^]*1 flipped with no change/), /fixed/);
});

test('changed code that no test runs is named, and the coverage opens on it', async (t) => {
  const app = project(t, { ...SAMPLE, 'src/idle.ts': 'export function idle() {}' });
  app.commit();
  assert.doesNotMatch((await app.perch(['status'])).stdout, /no test/);
  app.write({
    'src/cart.ts': CART.replace('* rate', '* +rate').replace('return total;', 'return -total;'),
    'src/new.ts': 'export function fresh() {}',
  });
  const { stdout } = await app.perch(['status']);
  assert.match(stdout, /run by no test: src\/cart\.ts:9 `unused`, src\/new\.ts\ntests: 1 passed/);
  app.remove('src/new.ts');
  const terminal = await app.terminal(['--coverage'], { columns: 160, rows: 50 });
  await terminal.waitFor(/\*[^]*covered/);
  await terminal.keys('c');
  await terminal.waitFor(/▌.*src\/cart\.ts +changed[^]*▌10\+/);
});
