// Coverage as files change, with and without the screen.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { coverageOf, hitsOf, PRICE, PRICE_HITS, shop } from '../support/coverage.mjs';
import { on, press } from '../support/screen.mjs';
import { eventually } from '../support/index.mjs';

const REFUND_TEST = `import { refund } from '../src/price'; it('refunds', () => void refund(1));`;

test('after edits, coverage equals that of a fresh run', async (t) => {
  const app = shop(t, { 'test/refund.test.ts': REFUND_TEST });
  const session = await app.watch(['--coverage', '--coverage-reporter=json']);
  const assertFresh = async () =>
    assert.deepEqual(coverageOf(session), coverageOf(await app.run(['--coverage'])));

  const after = await session.save('test/refund.test.ts', REFUND_TEST.replace('(1)', '()'));
  assert.deepEqual(after.ran, ['test/refund.test.ts']);
  await session.save({
    'src/price.ts': `// moved\n\n${PRICE}`,
    'src/new/one.ts': 'export const one = 1;',
  });
  await assertFresh();

  await session.save({
    'test/refund.test.ts': null,
    'src/unused.js': null,
    'src/two.js': 'two();',
  });
  await session.save('src/new/one.ts', '\nexport const one = 1;');
  await assertFresh();
  const written = JSON.parse(app.read('coverage/coverage-final.json'));
  assert.deepEqual(
    Object.keys(written).sort(),
    Object.keys(coverageOf(session)).map((name) => app.path(name)),
  );
});

test('c shows the gaps and keeps up, and a scoped run loses nothing', async (t) => {
  const app = shop(t, { '.perchrc': { editor: `sh -c 'echo {line} > ../line' {file}` } });
  const terminal = await app.terminal([], { columns: 130 });
  await terminal.waitFor('2 passed');
  await press(terminal, 'c', 'Coverage is off.');

  app.write('.perchrc', {
    ...JSON.parse(app.read('.perchrc')),
    coverage: true,
    coverageReporters: ['json', 'text'],
  });
  await terminal.waitFor(/55% covered[^]* 0% .*src\/types\.ts[^]* 71% .*src\/price\.ts +5\/7/);
  const screen = await press(terminal, 'G', /10 +✗ +throw new RangeError/);
  assert.match(screen, /12 +2x +this\.total/);
  assert.match(screen, /17 +1x ○ export const discount/);
  await press(terminal, 'n', on('17 +1x'));
  await terminal.keys('e');
  await eventually(() => app.exists('../line') && app.read('../line') === '17\n');

  await press(terminal, 'c', 'Tests');
  await press(terminal, 'l G Enter', /scope: .*discounts/);
  await press(terminal, 'L', /Run \d ended.* 1 passed/);
  const report = 'coverage/coverage-final.json';
  await eventually(() => app.exists(report) && app.read(report).endsWith('\n}\n'));
  const written = JSON.parse(app.read(report));
  assert.deepEqual(hitsOf(written[app.path('src/price.ts')]), PRICE_HITS);

  await press(terminal, 'a c G', /20 +✗/);
  app.write('test/refund.test.ts', REFUND_TEST);
  await terminal.waitFor(/▌ 85% .*src\/price\.ts[^]*20 +1x ○/);
  await terminal.keys('q');
  assert.equal(await terminal.exitCode(), 0);
  assert.match(await terminal.screen(), /price\.ts +\| +87\.5/);
});
