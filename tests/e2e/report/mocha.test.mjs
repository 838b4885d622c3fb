// Each of Mocha's formats, beside what Mocha itself prints for the same tests.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { test } from 'node:test';

import { project, REPOSITORY } from '../support/index.mjs';

const FILES = {
  'test/a.js': `import assert from 'node:assert/strict';
it('stands alone', () => {});
describe('cart', () => {
  describe('Totals, net', () => {
    it('adds', () => {
      const sum = [1, 2].reduce((a, b) => {
        return a + b;
      });
      assert.ok(sum < 4);
    });
    it('discounts', function () {
      throw new RangeError('too much');
    });
  });
  describe('empty', () => {});
  it.skip('ships', () => {});
  it('opens', () => assert.ok(true));
  it('closes');
});
`,
  'test/b.js': `describe('login', () => {
  it('fails', () => { throw new Error('no'); });
  it('works', () => {});
});
`,
};

const MOCHA = join(REPOSITORY, 'node_modules/mocha/bin/mocha.js');

/** Asserts that the two outputs are the same, once `essence` has been taken of each. */
function agrees(reporter, essence, ...options) {
  test(`${[reporter, ...options].join(' ')} agrees with Mocha`, async (t) => {
    const app = project(t, FILES);
    const args = ['--reporter', reporter, '--slow', '100000', '--no-color', ...options];
    const theirs = spawnSync(process.execPath, [MOCHA, ...args], {
      cwd: app.dir,
      encoding: 'utf8',
    });
    const ours = await app.perch(['run', ...args]);
    assert.equal(ours.code, 1);
    assert.equal(theirs.status, 2);
    assert.ok(!ours.stdout.includes('\u001b') && !ours.stdout.includes('\r'));
    assert.deepEqual(essence(ours.stdout, true), essence(theirs.stdout, false));
  });
}

/** All up to the first failure's message, and each failure's titles and message. */
function prose(text) {
  const plain = stripVTControlCharacters(text).replace(/\d+m?s\b/g, 'TIME');
  const [listing, failures] = plain.split(/(?<= failing\n)/);
  return [listing, failures.match(/^ {2}\d\) [^]*?Error: .*/gm)];
}

/** A picture's last frame, of `lines` lines, then the counts and failures. */
const picture =
  (lines, simplify = (frame) => frame) =>
  (text) => {
    const [listing, failures] = prose(text);
    const [frames, counts] = listing.split(/\n+(?= +\d+ passing)/);
    return [
      simplify(
        frames
          .split(/[\r\n]/)
          .slice(-lines)
          .join('\n'),
      ),
      counts,
      failures,
    ];
  };

const withoutStacks = (text) => text.replace(/^ +at .*\n/gm, '');

const VARYING = ['duration', 'start', 'end'];
const parse = (text) =>
  JSON.parse(text, (key, value) => {
    if (key === 'name') return undefined; // Mocha has it only where the error owns it
    return VARYING.includes(key) || key === 'stack' ? typeof value : value;
  });

agrees('spec', prose);
agrees('dot', prose);
// Mocha starts each line, then goes back over it.
agrees('list', (text) => prose(text.replace(/^.*\r/gm, '')));
agrees('min', (text) => prose(text.trimStart().replace(/^[^]*?(?=\d+ passing)/, '')));
agrees('progress', picture(1));
agrees('progress', picture(1), '-O', 'open=<,complete=#,close=>,verbose=true');
agrees('landing', picture(2));
agrees('nyan', (text, isOurs) => {
  // Mocha draws the counts, the rainbow and the cat of a frame one after the other.
  const [listing, failures] = prose(text);
  const lines = listing.split(/\n+(?= +\d+ passing)/)[0].split('\n');
  const part = (from) => lines.slice(isOurs ? -4 : from).slice(0, 4);
  const frame = part(-4).map((cat, i) =>
    isOurs ? cat : part(-12)[i].padEnd(5) + part(-8)[i] + cat.trimEnd(),
  );
  return [frame, failures];
});
agrees('tap', withoutStacks);
// Mocha's own YAML is more than `prove` can read.
agrees('tap', (text) => withoutStacks(text.replace(/^ {2}.*\n/gm, '')), '-O', 'tapVersion=13');
agrees('json', parse);
agrees('json-stream', (text) => text.trim().split('\n').map(parse));
agrees('doc', (text) => text.replace(/&#x([\dA-F]+);/g, (_, code) => NAMED[code]));
// Mocha leaves failures out, and links to an empty suite that has no heading.
agrees('markdown', (text) => text.split('# Failures\n')[0].replace(/.*#cart-empty.*\n/, ''));

const NAMED = { 27: '&apos;', '3C': '&lt;', '3E': '&gt;' };

const xml = (text) =>
  text.replace(/ (time|timestamp)="[^"]*"/g, ' $1').replace(/\n +at [^<]*/g, '');
agrees('xunit', xml);
agrees('xunit', xml, '-O', 'suiteName=shop,showRelativePaths=true');
