// What real consumers make of the reports.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

import { parse as parseJunit } from 'junit2json';
import { Parser } from 'tap-parser';

import { project } from '../support/index.mjs';

const TITLE = '<b>&"x" ]]> # TODO \\ ::error::\u001b[31m\u0001\uffff 100%,\n`é`';
const SHOWN = '<b>&"x" ]]> # TODO \\ ::error::\uffff 100%, `é`';
const MESSAGE = ' </failure> ]]>\u0007\r\n::warning::x\n  not ok 7\n---\n...\nBail out!\n```\n1..9';

const HOSTILE = {
  'a, b.test.js': `describe('suite', () => {
  it(${JSON.stringify(TITLE)}, () => { throw new Error(${JSON.stringify(MESSAGE)}); });
  it('passes # SKIP', () => {});
  it.skip('waits', () => {});
});`,
};

/** Runs perch once with each of `names` writing to a file, and returns the files' texts. */
async function reports(app, names, ...args) {
  const run = await app.perch(['run', '-R', names.map((n) => `${n}=out/${n}`).join(), ...args]);
  assert.equal(run.stdout, '');
  return { run, ...Object.fromEntries(names.map((name) => [name, app.read(`out/${name}`)])) };
}

function readTap(text) {
  const events = Parser.parse(text);
  const of = (kind) => events.filter(([name]) => name === kind).map(([, value]) => value);
  assert.deepEqual([of('child'), of('bailout')], [[], []]);
  return { points: of('assert'), summary: of('complete')[0] };
}

async function readJunit(text) {
  execFileSync('xmllint', ['--noout', '-'], { input: text });
  return parseJunit(text);
}

test('titles and messages stay text in XML, HTML, Markdown and annotations', async (t) => {
  const app = project(t, HOSTILE);
  const out = await reports(app, ['junit', 'doc', 'markdown', 'github', 'quickfix', 'json']);

  const suite = await readJunit(out.junit);
  assert.deepEqual([suite.tests, suite.errors, suite.skipped], [3, 1, 1]);
  assert.equal(suite.testcase[0].name, SHOWN.replace('\uffff', '\ufffd'));
  assert.match(suite.testcase[0].failure[0].inner, /<\/failure> \]\]>\n::warning::x\n/);

  const count = (xpath) =>
    Number(execFileSync('xmllint', ['--xpath', `count(${xpath})`, '-'], { input: out.doc }));
  assert.deepEqual([count('//b'), count('//dt[@class="error"][starts-with(., "<b>&")]')], [0, 1]);

  assert.ok(out.markdown.includes(String.raw`suite \<b\>\&"x" \]\]\> \# TODO \\ ::error::`));
  assert.match(out.markdown, /\n``````\nError: {2}<\/failure>[^]*\n```\n[^]*\n``````\n\n$/);

  assert.match(
    out.github,
    /^::error file=a%2C b\.test\.js,line=2,col=\d+,title=[^:,\n]+100%25%2C%0A`é`::Error: .*%0A1\.\.9\n$/,
  );
  assert.match(out.quickfix, /^a, b\.test\.js:2:\d+: suite > <b>.*: Error: .* 1\.\.9\n$/);
  assert.equal(JSON.parse(out.json).failures[0].title, TITLE);
});

for (const version of [12, 13]) {
  test(`titles and messages stay text in TAP ${version}`, async (t) => {
    const { tap } = await reports(project(t, HOSTILE), ['tap'], '-O', `tapVersion=${version}`);
    const { points, summary } = readTap(tap);
    assert.deepEqual(
      points.map(({ ok, name, skip, todo }) => [ok, name, Boolean(skip), todo]),
      [
        [false, `suite ${SHOWN}`, false, false],
        [true, 'suite passes # SKIP', false, false],
        [true, 'suite waits', true, false],
      ],
    );
    assert.deepEqual([summary.ok, summary.count, summary.failures.length], [false, 3, 1]);
    if (version === 13) assert.equal(points[0].diag.message, MESSAGE.replace('\u0007\r', ''));
  });
}

test('subtests, a failed hook and a file that does not load are all counted', async (t) => {
  const app = project(t, {
    'a.test.js': `import { test } from 'node:test';
      test('outer', async (t) => { await t.test('inner', () => {}); });`,
    'b.test.js': `describe('db', () => { before(() => { throw new Error('down'); }); it('reads', () => {}); });`,
    'c.test.js': `throw new Error('broken');`,
  });
  const out = await reports(app, ['tap', 'xunit', 'json']);
  const { points } = readTap(out.tap);
  const names = (ok) =>
    points.filter((point) => point.ok === ok && !point.skip).map(({ name }) => name);
  assert.deepEqual(names(true), ['outer', 'outer inner']);
  assert.match(names(false).join('\n'), /^c\.test\.js .*\ndb "before all" hook.*$/);
  assert.equal((await readJunit(out.xunit)).testcase.filter((one) => one.failure).length, 2);
  assert.equal(JSON.parse(out.json).stats.failures, 2);
});

test('a run with no tests is red for a TAP parser and a JUnit parser', async (t) => {
  const out = await reports(project(t, HOSTILE), ['tap', 'xunit'], '--grep', 'nothing like it');
  assert.equal(out.run.code, 1);
  assert.equal(readTap(out.tap).summary.ok, false);
  assert.match((await readJunit(out.xunit)).testcase[0].failure[0].inner, /No test matched/);
});

test('a flaky pass is green, and shows every attempt', async (t) => {
  const app = project(t, {
    'a.test.js': `let n = 0;
      it('wobbles', () => { if (++n < 3) throw new Error('try' + n); }).retries(2);`,
  });
  const names = 'spec list min dot tap xunit json json-stream doc markdown cargo github quickfix';
  const { run, ...texts } = await reports(app, names.split(' '));
  assert.equal(run.code, 0);
  for (const [name, text] of Object.entries(texts)) assert.match(text, /try1[^]*try2/, name);
  assert.equal(readTap(texts.tap).summary.ok, true);
  assert.equal((await readJunit(texts.xunit)).testcase[0].failure, undefined);
  assert.doesNotMatch(texts.github, /::error/);
});

test('cargo has the layout of cargo test', async (t) => {
  const app = project(t, {
    'a.test.js': `describe('m', () => {
      it('a', () => {});
      it.skip('c', () => {});
      it('b', () => { console.log('said'); throw new Error('no'); });
      it('d', () => { throw new Error('nor'); });
    });`,
  });
  const cargo = async (...args) => {
    const { stdout } = await app.perch(['run', '-R', 'cargo', ...args]);
    return stdout.replace(/^ +at .*\n/gm, '').replace(/\d+\.\d\ds/, '0.09s');
  };
  assert.equal(
    await cargo(),
    `
running 4 tests
test m::a ... ok
test m::c ... ignored
test m::b ... FAILED
test m::d ... FAILED

failures:

---- m::b stdout ----
said
no
Error: no

---- m::d stdout ----
nor
Error: nor


failures:
    m::b
    m::d

test result: FAILED. 1 passed; 2 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.09s

`,
  );
  assert.equal(
    await cargo('--grep', 'm a'),
    '\nrunning 1 test\ntest m::a ... ok\n\n' +
      'test result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 3 filtered out; finished in 0.09s\n\n',
  );
});

test('github shares stdout with spec, and gives paths from the top of the checkout', async (t) => {
  const app = project(t, { 'web/a.test.js': `it('a', () => { throw new Error('no'); });` });
  const env = { GITHUB_WORKSPACE: app.dir };
  const { stdout } = await app.perch(['run', '-R', 'spec,github'], { cwd: 'web', env });
  assert.match(
    stdout,
    /1 failing[^]*\n::error file=web\/a\.test\.js,line=1,col=\d+,title=a::Error: no\n$/,
  );
});

test('in GitHub Actions, only annotations are workflow commands', async (t) => {
  const app = project(t, {
    'a.test.js': String.raw`describe('::group::suite', () => it('a ##[error]title', () => {
      console.log('::add-mask::' + 'sec' + 'ret\n\u00a0::stop-commands::output\nstd::vector');
      throw new Error('no\n::warning::message');
    }));`,
  });
  const run = async (reporters, env) => (await app.perch(['run', '-R', reporters], { env })).stdout;
  const commands = (text) => text.split('\n').filter((line) => /^\s*::|##\[/.test(line));
  const env = { GITHUB_ACTIONS: 'true' };

  const log = await run('spec,github,list=list.txt', env);
  assert.equal(commands(log).length, 1);
  assert.match(commands(log)[0], /^::error file=a\.test\.js,/);
  assert.ok(log.includes('\\::add-mask::***\n\u00a0\\::stop-commands::output\nstd::vector\n'), log);
  assert.ok(log.includes('1) a ##\\[error]title\n'), log);

  assert.match(app.read('list.txt'), /^::add-mask::secret$/m);
  assert.equal(JSON.parse(await run('json', env)).failures[0].title, 'a ##[error]title');
  assert.match(await run('spec', {}), /^::add-mask::secret$/m);
});

test('--slow decides which tests are marked', async (t) => {
  const app = project(t, {
    'a.test.js': `it('a', () => { for (const end = Date.now() + 5; Date.now() < end; ); });`,
  });
  const slow = await reports(app, ['spec', 'json'], '--slow', '1');
  assert.match(slow.spec, /✔ a \(\d+ms\)/);
  assert.equal(JSON.parse(slow.json).passes[0].speed, 'slow');
  assert.match((await reports(app, ['spec'], '--slow', '100000')).spec, /✔ a\n/);
});

test('junit tells tests of one name apart', async (t) => {
  const same = `it('same', () => {});`;
  const app = project(t, { 'a.test.js': same + same, 'b.test.js': same });
  const { stdout } = await app.perch(['run', '--reporter', 'junit']);
  assert.deepEqual(stdout.match(/classname=".*?" name=".*?"/g), [
    'classname="a.test.js" name="same"',
    'classname="a.test.js" name="same (2)"',
    'classname="b.test.js" name="same"',
  ]);
});

test('prove reads a failure in TAP 13', async (t) => {
  const app = project(t, {
    'a.test.js': `it('a', () => { throw new Error(' one\\n\\n...\\n"two"'); });`,
  });
  await app.perch(['run', '--reporter', 'tap=a.tap', '-O', 'tapVersion=13']);
  const { output } = await app.perch(['--exec', 'cat', 'a.tap'], { binary: 'prove' });
  assert.match(output, /Tests: 1 Failed: 1/);
  assert.doesNotMatch(output, /Parse errors/);
});
