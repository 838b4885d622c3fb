// Finishing, suspending, themes, odd terminals and hostile text.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';

import { BROKEN_SHOP, login, on, open, press, price, SHOP, start } from '../support/screen.mjs';
import { eventually, gate, PERCH, project, Terminal } from '../support/index.mjs';

async function assertFinishes(terminal, key, code) {
  await terminal.keys(key);
  assert.equal(await terminal.exitCode(), code);
  assert.deepEqual(await terminal.modes(), Terminal.RESTORED);
  return terminal.screen({ history: true });
}

async function openStale(t) {
  const { app, terminal } = await open(t, SHOP);
  await press(terminal, 'w', 'auto-rerun off');
  app.write('price.ts', price(91));
  await terminal.waitFor('3 stale');
  return terminal;
}

test('q restores the terminal, prints the report and exits 0 when green', async (t) => {
  const { terminal } = await open(t, SHOP);
  assert.match(await assertFinishes(terminal, 'q', 0), /5 pass/);
});

test('q exits 1 when red', async (t) => {
  const { terminal } = await open(t, BROKEN_SHOP);
  assert.match(await assertFinishes(terminal, 'q', 1), /totals differ/);
});

test('q exits 3 when tests are stale', async (t) => {
  await assertFinishes(await openStale(t), 'q', 3);
});

test('Q runs what is stale, then finishes', async (t) => {
  assert.match(await assertFinishes(await openStale(t), 'Q', 1), /totals differ/);
});

test('Ctrl-C exits 130, even from the scope box', async (t) => {
  const { terminal } = await open(t, SHOP);
  await press(terminal, '/', 'found');
  await assertFinishes(terminal, 'C-c', 130);
});

const isStopped = ({ pid }) => /^State:\s+T/m.test(readFileSync(`/proc/${pid}/status`, 'utf8'));

test('started in the background, perch waits for the terminal and can be killed', async (t) => {
  const app = project(t, { 'login.test.ts': login('') });
  const terminal = await app.terminal(['--norc'], { binary: 'bash', env: { PS1: 'ready ' } });
  await terminal.waitFor('ready');
  // bash's own notices of its jobs come late, or not at all.
  const job = () => app.processes().find(({ command }) => command.startsWith(PERCH));
  const startJob = async () => {
    await terminal.type(`'${PERCH}' &\r`);
    return eventually(() => job() && isStopped(job()) && job());
  };
  const { pid } = await startJob();
  process.kill(pid, 'SIGTERM');
  process.kill(pid, 'SIGCONT');
  await eventually(() => !job());
  await startJob();
  await terminal.type('jobs; fg\r');
  await terminal.waitFor('✓ 2 passed');
});

test('Ctrl-Z stops perch and its tests, and fg brings them back', async (t) => {
  const held = await gate(t);
  const app = project(t, { 'login.test.ts': login(held.wait) });
  const terminal = await app.terminal(['--norc'], { binary: 'bash', env: { PS1: 'ready ' } });
  await terminal.waitFor('ready');
  await terminal.type(`'${PERCH}' --timeout=0\r`);
  await held.reached();
  await terminal.waitFor('x cancel');
  await press(terminal, 'C-z', 'Stopped');
  assert.equal((await terminal.modes()).alternateScreen, false);
  await eventually(() =>
    app.processes().some((each) => /node/.test(each.command) && isStopped(each)),
  );
  held.open();
  await terminal.type('fg\r');
  await terminal.waitFor('✓ 2 passed');
  await press(terminal, 'Right', 'locks out');
});

test('Ctrl-L draws over what another program wrote', async (t) => {
  const { app, terminal, screen } = await open(t, SHOP);
  app.write(await terminal.format('#{pane_tty}'), '\x1b[2Jscribble');
  await terminal.waitFor('scribble');
  await press(terminal, 'C-l', (now) => now === screen);
});

test('details go beside or below the tree, and 1x1 is survived in every view', async (t) => {
  const { terminal, screen } = await open(t, BROKEN_SHOP);
  assert.match(screen, /Tests .* Failure /);
  await terminal.resize(80, 24);
  await terminal.waitFor(/^╭─ Failure [^]*totals differ[^]*q finish$/m);
  const views = { L: 'Runner log', b: 'Causes', o: 'Output', '/': 'words', '?': 'Help', m: 'Menu' };
  for (const [key, title] of Object.entries(views)) {
    await press(terminal, key, title);
    await terminal.resize(1, 1);
    await terminal.waitFor((now) => now.length <= 1);
    await terminal.resize(30, 8);
    await terminal.waitFor('Window too small');
    await terminal.resize(40, 12);
    await terminal.waitFor(title);
    await terminal.resize(80, 24);
    await terminal.waitFor(/^╰─{60}/m);
    await press(terminal, 'Escape', /r run/);
  }
});

test('pasted text and unknown sequences never act as keys', async (t) => {
  const { terminal } = await open(t, SHOP);
  await terminal.type('\x1b[200~q\r\x03\x1b[201~\x1b[1;99Qj');
  await terminal.waitFor(on('login.test.ts'));
  await terminal.type('/\x1b[200~locks\nout\x1b[201~');
  await terminal.waitFor(/\/ locks out[^]* 1 found/);
});

test('a paste ends though its last marker arrives in two parts', async (t) => {
  const { terminal } = await open(t, SHOP);
  await terminal.type('/\x1b[200~locks\x1b[2');
  await terminal.waitFor(/\/ locks[^]* 1 found/);
  await terminal.type('01~\x03');
  assert.equal(await terminal.exitCode(), 130);
});

test('an unknown TERM is drawn as an xterm, and a dumb one is refused', async (t) => {
  const { screen } = await open(t, SHOP, [], { env: { TERM: 'no-such-terminal' } });
  assert.match(screen, /✓ 5 passed/);
  const { terminal } = await start(t, SHOP, [], { env: { TERM: 'dumb' } });
  assert.equal(await terminal.exitCode(), 2);
  assert.match(await terminal.screen(), /"dumb"[^]*Set TERM/);
});

test('a lost terminal ends perch even where SIGHUP is ignored', async (t) => {
  const via = ['sh', '-c', 'trap "" HUP; exec "$@"', 'sh'];
  const { app, terminal } = await open(t, SHOP, [], { via });
  await terminal.close();
  await app.noProcesses();
});

test('hostile titles and output break neither the layout nor the terminal', async (t) => {
  const { terminal } = await open(t, {
    'a.test.ts': String.raw`
      const evil = '\x1b]2;owned\x07\x1b[2J\x1b[?1049l\x9b2J';
      for (const title of ['wide ' + '好'.repeat(99), 'e\u0301\u0301 marks', 'two\nlines\r', 'lone \ud800', 'x'.repeat(10000)])
        it(title, () => {});
      it('evil' + evil, () => {
        process.stdout.write(Buffer.from([0xff, 0xfe, 10]));
        console.log(evil + 'printed');
        throw new Error(evil + 'thrown');
      });`,
  });
  const assertFramed = (screen) => {
    const width = (line) => [...line.replace(/\p{M}/gu, '').replaceAll('好', '..')].length;
    for (const line of screen.split('\n').slice(2, -2)) assert.equal(width(line), 120, line);
  };
  assertFramed(await terminal.waitFor(/two lines[^]*x…/));
  assert.match(await terminal.screen(), /thrown[^]*printed/);
  assertFramed(await press(terminal, 'k', 'Passed in'));
  assertFramed(await press(terminal, '/', 'found'));
  assertFramed(await press(terminal, 'Enter o', '2 lines'));
  assert.doesNotMatch(await terminal.format('#{pane_title}'), /owned/);
  assert.equal((await terminal.modes()).alternateScreen, true);
});

test('a 100 MB log and a huge diff are cut, and keys still answer', async (t) => {
  const files = {
    'a.test.ts': `const differ = (actual, expected) => Object.assign(new Error('lists differ'), { actual, expected });
      it('chatters', () => {
        const megabyte = ('chatter '.repeat(125) + '\\n').repeat(1000);
        for (let i = 0; i < 100; i++) process.stdout.write(megabyte);
        console.log('the last word');
      });
      const list = (word) => Array.from({ length: 20000 }, (_, i) => word + i);
      it('differs', () => { throw differ(list('a'), list('b')); });`,
  };
  const { terminal } = await open(t, files, ['--timeout=0']);
  await press(terminal, 'Tab G', 'a.test.ts:8');
  await press(terminal, 'Tab k Tab G', 'more bytes are not shown');
  await press(terminal, 'o', 'the last word');
});

test('each theme draws in its own colours, and NO_COLOR in none', async (t) => {
  const coloursOf = async (args, env) => {
    const { terminal } = await open(t, BROKEN_SHOP, args, { env });
    return (await terminal.screen({ colors: true })).replaceAll('\x1b', '');
  };
  assert.doesNotMatch(await coloursOf([]), /\[[34]8;/);
  assert.match(await coloursOf(['--theme=slate']), /\[48;5;235m/);
  assert.match(await coloursOf(['--theme=light']), /\[48;5;231m/);
  assert.match(await coloursOf(['--theme=high-contrast']), /\[48;5;16m/);
  assert.doesNotMatch(await coloursOf([], { NO_COLOR: '1' }), /\[([349]|10)[0-8][;m]/);
});

test("the user's own theme loads by name or by path", async (t) => {
  const theme = '[glyphs]\npassed = P\n';
  const files = { ...SHOP, 'my.theme': theme, '../home/.config/perch/themes/mine.theme': theme };
  for (const name of ['mine', 'my.theme'])
    assert.match((await open(t, files, ['--theme', name])).screen, /P 5 passed/);
});

test('a locale without UTF-8 gets ASCII', async (t) => {
  const files = { ...BROKEN_SHOP, 'é.test.ts': `it('好', () => {});` };
  const { screen } = await open(t, files, [], { env: { LANG: 'C' } });
  assert.match(screen, /x 1 failed +\+ 5 passed/);
  assert.match(screen, /^[ -~\n]+$/);
});

test('a bad theme or binding gives its file, its line and the nearest name', async (t) => {
  const cases = [
    [{}, ['--theme=slat'], /"slate"/],
    [{ 'my.theme': '[roles]\nfaild = red' }, ['--theme=my.theme'], /my\.theme:2: [^]*"failed"/],
    [{ '.perchrc': '{ "keys": {\n"finnish": "v" } }' }, [], /\.perchrc:2: [^]*"finish"/],
  ];
  for (const [files, args, message] of cases) {
    const { terminal } = await start(t, { ...SHOP, ...files }, args);
    assert.equal(await terminal.exitCode(), 2);
    assert.match(await terminal.screen({ history: true }), message);
  }
});
