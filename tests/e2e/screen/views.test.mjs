// Causes, output, the log, the menu and help, and the programs that the screen starts.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import {
  BROKEN_SHOP,
  on,
  open,
  press,
  runEnded,
  SHOP,
  start,
  without,
} from '../support/screen.mjs';
import { eventually, gate } from '../support/index.mjs';

test('b groups failures by cause, the largest first', async (t) => {
  const { terminal } = await open(t, {
    'a.test.ts': `const connect = () => { throw new Error('no database'); };
      it('alone', () => { throw new Error('no database'); });
      for (let i = 0; i < 300; i++) it('query ' + i, connect);`,
  });
  const screen = await press(terminal, 'b', '301 failures, 2 causes');
  assert.match(screen, /300 +no database +a\.test\.ts:1.*\n.* 1 +no database +a\.test\.ts:2/);
  await press(terminal, 'l j j', on('query 1 '));
  await press(terminal, 'Enter', /Tests[^]*▌ +✗ query 1 /);
  await press(terminal, 'b', 'Causes');
  await press(terminal, 'Escape', without('Causes'));
});

test('o shows output live with its source, searches it and pages it', async (t) => {
  const held = await gate(t);
  const files = {
    'a.test.ts': `console.log('importing');
      describe('db', () => {
        before(() => console.error('connecting'));
        it('reads', async () => { console.log('\\x1b[35mviolet\\x1b[m'); ${held.wait} console.log('done'); });
      });`,
  };
  const env = { PAGER: `sh -c 'cat > ../paged; mv ../paged ../read'` };
  const { app, terminal } = await start(t, files, ['--timeout=0'], { env });
  await terminal.waitFor('Tests');
  await press(
    terminal,
    'o',
    /a\.test\.ts.*│ importing[^]*db.*│ connecting[^]*db > reads +│ violet/,
  );
  const colours = (await terminal.screen({ colors: true })).replaceAll('\x1b', '');
  assert.match(colours, /\[35m(\[49m)?violet/);
  held.open();
  await terminal.waitFor('│ done');

  await terminal.type('/READS viol\r');
  await terminal.waitFor(/ 1 line [^]*p pager/);
  await terminal.keys('p');
  await eventually(() => app.exists('../read'));
  assert.equal(app.read('../read'), '# a.test.ts > db > reads\nviolet\n');
  await terminal.waitFor('p pager');
  await press(terminal, 'Escape', '4 lines');
  await press(terminal, 'o', 'Tests');
});

test("a rerun replaces a test's output", async (t) => {
  const { app, terminal } = await open(t, SHOP);
  await press(terminal, 'o', 'summing up');
  app.edit('cart.test.ts', 'summing up', 'adding');
  assert.doesNotMatch(await terminal.waitFor('│ adding'), /summing/);
});

test('the menu wraps, jumps and closes', async (t) => {
  const { terminal } = await open(t, SHOP);
  await press(terminal, 'm', on('Reload tests'));
  await press(terminal, 'Up', on('Finish'));
  await press(terminal, 'Down', on('Reload tests'));
  await press(terminal, 'End', on('Finish'));
  await press(terminal, 'Home', on('Reload tests'));
  await press(terminal, 'Escape', without('Menu'));
});

test('the menu clears, reloads, changes the theme and finishes', async (t) => {
  const { terminal } = await open(t, SHOP);
  await runEnded(terminal, 1);
  await press(terminal, 'm j j Enter', 'The log is empty.');
  await press(terminal, 'L', without('Runner log'));
  await press(terminal, 'm j Enter', /cart\.test\.ts +not run/);
  await terminal.keys('m', 'Enter');
  assert.match(await runEnded(terminal, 2), /: 5 passed/);
  await press(terminal, 'm End k Enter', '(now high-contrast)');
  await terminal.keys('j', 'Enter');
  assert.equal(await terminal.exitCode(), 0);
});

test('a rebound key acts, and shows in the footer and in help', async (t) => {
  const { app, terminal, screen } = await open(t, {
    ...SHOP,
    '.perchrc': { keys: { run: ['F5'] } },
  });
  assert.match(screen, /F5 run /);
  await press(terminal, '?', /F5 +Run the scope/);
  await press(terminal, 'G', /Ctrl-Z +Suspend[^]*◌ stale/);
  await press(terminal, '? F5', without('Help'));
  await runEnded(terminal, 2);
  app.write('.perchrc', { keys: { run: ['F6'] } });
  await terminal.waitFor('F6 run ');
});

test('$EDITOR gets the terminal at the failing line, and saves still rerun', async (t) => {
  const files = {
    'a $(b).test.ts': `\nit('bad', () => {\n  throw new Error('no');\n});`,
    '../editor': `printf '<%s>' "$@"; read -r line`,
  };
  const { app, terminal } = await open(t, files, [], { env: { EDITOR: 'sh ../editor' } });
  await press(terminal, 'e', `<+3><${app.path('a $(b).test.ts')}>`);
  app.write(
    'a $(b).test.ts',
    `import fs from 'node:fs';\nit('bad', () => fs.writeFileSync('../ran', ''));`,
  );
  await eventually(() => app.exists('../ran'));
  await press(terminal, 'C-c Enter', '1 fixed');
  await press(terminal, 'e', `<+2><`);
  await press(terminal, 'Enter', 'q finish');
  await terminal.keys('q');
  assert.equal(await terminal.exitCode(), 0);
});

test('the editor setting leaves the screen up', async (t) => {
  const editor = `sh -c 'echo "$0" > ../opening; mv ../opening ../opened' {file}:{line}`;
  const { app, terminal } = await open(t, { ...BROKEN_SHOP, '.perchrc': { editor } });
  await terminal.keys('e');
  await eventually(() => app.exists('../opened'));
  assert.equal(app.read('../opened'), `${app.path('cart.test.ts')}:8\n`);
  assert.equal((await terminal.modes()).alternateScreen, true);
});

test('a missing editor or pager is a notice', async (t) => {
  const { terminal } = await open(t, BROKEN_SHOP, [], { env: { PAGER: 'no-such-pager' } });
  await press(terminal, 'e', 'No editor is set');
  await press(terminal, 'p', /no-such-pager.*Check \$PAGER/);
});

test('y copies the failure', async (t) => {
  const { terminal } = await open(t, BROKEN_SHOP);
  await press(terminal, 'y', 'Copied the failure.');
  assert.match(
    await terminal.tmux('show-buffer'),
    /^cart\.test\.ts > cart > totals > applies a discount[^]*totals differ[^]*cart\.test\.ts:8/,
  );
  await press(terminal, 'G y', 'This row has no failure.');
});

test('u shows the snapshots that would change, and updates only once confirmed', async (t) => {
  const { terminal } = await open(t, {
    'a.test.ts': `import assert from 'node:assert/strict';
      it('renders', () => assert.deepEqual(['new'], ['old'], 'Snapshot does not match'));
      it('counts', () => assert.deepEqual([1], [2]));`,
  });
  await press(terminal, 'g u', /1 snapshot will take the actual value[^]*- .*'old'[^]*\+ .*'new'/);
  await press(terminal, 'Escape', without('Update snapshots'));
  await press(terminal, 'G u', 'No snapshot differed');
  await terminal.keys('Enter');
  assert.match(await runEnded(terminal, 2), /: 0 passed, 1 failed/);
  await terminal.waitFor('Ran because you asked to update its snapshots');
});
