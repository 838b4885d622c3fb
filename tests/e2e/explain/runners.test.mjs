// What `perch explain` finds, on each runner.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { RUNNERS } from '../support/runners.mjs';

const range = (count) => [...Array(count).keys()];

/** Each function is a hunk of its own when its body changes. */
const moduleOf = (bodies) =>
  bodies.map((body, i) => `function f${i}(n) {\n  return ${body};\n}\n`).join('\n') +
  `module.exports = (n) => ${bodies.map((_, i) => `f${i}(n)`).join(' + ')};\n`;
const SUM = `assert.equal(require('./a.cjs')(1) + require('./b.cjs')(1), 10);`;
const plain = (changes = {}) => moduleOf(range(5).map((i) => changes[i] ?? 'n'));
const reworded = (changes = {}) => moduleOf(range(5).map((i) => changes[i] ?? 'n * 1'));

const places = (text) =>
  /(?:broke it|together)\n([^]*?)\nTo see/.exec(text)?.[1].match(/^\S+:\d+/gm);

for (const [name, { make, testing }] of Object.entries(RUNNERS)) {
  const header = testing('').replace(/^it\('works'.*\n/m, '');

  /** Explains what the edits break, and checks that the watch is none the worse for it. */
  async function explain(t, files, edits = {}, args = []) {
    const app = make(t, files);
    const session = await app.watch();
    const { counts } = await session.save(edits);
    const { stdout, stderr } = await app.perch(['explain', ...args]);
    assert.equal(stderr, '');
    const after = await session.settle();
    assert.deepEqual([after.ran, after.counts.failed], [[], counts.failed]);
    return { app, session, text: stdout };
  }

  test(`${name}: one guilty hunk among ten, in several files`, async (t) => {
    const { app, text } = await explain(
      t,
      { 'a.cjs': plain(), 'b.cjs': plain(), 'a.test.js': testing(SUM) },
      { 'a.cjs': reworded(), 'b.cjs': reworded({ 2: 'n + 1' }) },
    );
    assert.match(text, /Fails every time\.\n\nThe edit that broke it\nb\.cjs:10, in f2\n/);
    assert.match(
      text,
      /^- {3}return n;\n\+ {3}return n \+ 1;\nTo see it: perch run a\.test\.js:\d/m,
    );
    // No variant is left in a runner's cache.
    assert.match((await app.perch(['status', '--again'])).stdout, /11[^]*1 failed/);
  });

  test(`${name}: two hunks that only fail together, beside a rename`, async (t) => {
    const limit = `assert.ok(require('./a.cjs')(1) + require('./b.cjs')(1) < 12);`;
    const renamed = reworded({ 3: 'n + 1' }).replaceAll('f0', 'first');
    const { text } = await explain(
      t,
      { 'a.cjs': plain(), 'b.cjs': plain(), 'a.test.js': testing(limit) },
      { 'a.cjs': renamed, 'b.cjs': plain({ 1: 'n + 1', 4: '+n' }) },
    );
    assert.deepEqual(places(text), ['a.cjs:14', 'b.cjs:6'], text);
  });

  test(`${name}: a guilty fixture`, async (t) => {
    const body = `${SUM} assert.match(await fs.promises.readFile('é x.txt', 'utf8'), /two/);`;
    const { text } = await explain(
      t,
      {
        'a.cjs': plain(),
        'b.cjs': plain(),
        'é x.txt': 'one\r\n\r\ntwo',
        'a.test.js': testing(body),
      },
      { 'a.cjs': reworded(), 'é x.txt': 'ONE\r\n\r\ntoo' },
    );
    assert.match(text, /The edit that broke it\né x\.txt:3\n- two\n\+ too\n/);
  });

  const fifty = (special, last) => `${header}let shared = 0;
${range(50)
  .map((i) => `it('test ${i}', () => { ${i === 31 ? special : ''} });`)
  .join('\n')}
it('last', () => { ${last} });`;

  test(`${name}: a polluter among 50 tests`, async (t) => {
    const { app, text } = await explain(t, {
      'a.test.js': fifty('shared++', 'assert.ok(!shared)'),
    });
    assert.match(text, /Fails only after `test 31`\./);
    const shown = await app.run(/To see it: perch run (.*)/.exec(text)[1].split(' '));
    assert.deepEqual([shown.counts.passed, shown.counts.failed], [1, 1]);
  });

  test(`${name}: a test that needs another`, async (t) => {
    const source = fifty('shared++', 'assert.ok(shared)');
    const line = source.split('\n').length;
    const { text } = await explain(t, { 'a.test.js': source }, {}, [`a.test.js:${line}`]);
    assert.match(text, /Passes only after `test 31`\./);
  });

  const counting = (condition) =>
    `${header}it('counts', () => { const log = '../count'; fs.appendFileSync(log, 'x'); const n = fs.statSync(log).size; assert.ok(${condition}, 'no'); });`;

  test(`${name}: a flake of one in four`, async (t) => {
    const { text } = await explain(t, { 'a.test.js': counting('n % 4 !== 1') });
    assert.match(text, /Fails [456] of 20 times alone\.\nTo see it: perch run --repeat 20 a\.test/);
  });

  test(`${name}: --repeat and --retries`, async (t) => {
    const app = make(t, { 'a.test.js': counting('n !== 4 && n !== 5 && n !== 6') });
    assert.equal((await app.run(['--repeat=2'])).code, 0);
    assert.equal((await app.run(['--repeat=9'])).code, 1);
    const retried = await app.run(['--retries=2']);
    assert.equal(retried.code, 0);
    assert.deepEqual(
      retried.of('test').map(({ flaky, attempts }) => [flaky, attempts]),
      [[true, 3]],
    );
  });

  test(`${name}: the values in the user's frames, with no getter called`, async (t) => {
    const source = `const total = 1;
module.exports = function pay(order, rate) {
  const total = order.items.length * rate, seen = new Map([['a', 1]]), many = Array(5000).fill(0);
  throw new Error('cannot pay ' + total + seen.size + many.length);
};`;
    const body = `const order = { items: [{ id: 1 }], get secret() { fs.writeFileSync('called', ''); } };
      require('./pay.cjs')(order, 3);`;
    const { app, text } = await explain(t, { 'pay.cjs': source, 'a.test.js': testing(body) });
    assert.match(
      text,
      /pay\.cjs:4, in pay\n {2}throw new Error.*\n {2}total = 3\n {2}seen = Map\(1\) \{ "a" => 1 \}\n/,
    );
    assert.match(text, /many = \[0, 0, 0, 0, 0, 0, 0, 0, …\]/);
    assert.match(
      text,
      /rate = 3\n\S*a\.test\.js:\d+.*\n.*\n {2}order = \{ items: \[\{…\}\], secret: \[Getter\] \}/,
    );
    assert.ok(!app.exists('called'));
  });

  test(`${name}: an edit that only a child process reads blames no other`, async (t) => {
    const body = `${SUM} assert.equal(cp.execFileSync(process.execPath, ['cli.cjs']) + '', '1\\n');`;
    const { text } = await explain(
      t,
      {
        'a.cjs': plain(),
        'b.cjs': plain(),
        'cli.cjs': 'console.log(1);',
        'a.test.js': testing(body),
      },
      { 'a.cjs': reworded(), 'cli.cjs': 'console.log(2);' },
    );
    assert.match(
      text,
      /none is blamed\.\nIt starts a child process[^]*Changed since it passed[^]*cli\.cjs:1/,
    );
  });

  test(`${name}: --shuffle reports the order that ran`, async (t) => {
    const tests = range(8).map((i) => `it('t${i}', () => fs.appendFileSync('../order', 't${i}'));`);
    const app = make(t, { 'a.test.js': header + tests.join('\n') });
    const { stdout } = await app.perch([
      'run',
      '--shuffle=5',
      '-R',
      'spec',
      '-R',
      'json=../r.json',
    ]);
    assert.equal(stdout.match(/(?<=✔ )t\d/g).join(''), app.read('../order'));
    assert.equal(
      JSON.parse(app.read('../r.json'))
        .tests.map(({ title }) => title)
        .join(''),
      app.read('../order'),
    );
  });
}
