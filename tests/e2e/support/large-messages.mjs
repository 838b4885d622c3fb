// Test files that say more than a line of the protocol may hold, and what must come of them.
import assert from 'node:assert/strict';

/** An error of which the message and the stack take 114 kB together. */
export const LARGE_ERROR = `new Error('long' + '語'.repeat(19_000))`;
/** So many of those do not fit in a line. */
export const TOO_MANY = 150;
/** The `failsOften` of the built-in runner. */
export const FAILS_EACH_RETRY = `it('chosen: fails often', function () {
  this.retries(${TOO_MANY - 1});
  throw ${LARGE_ERROR};
});`;

/**
 * `prelude` provides `it`. `failsOften` declares the test "chosen: fails often", which has TOO_MANY
 * errors, on a runner where a test can have more than one.
 */
export function largeMessages(prelude, failsOften = '') {
  return {
    'output.test.js': `${prelude}
      it('chosen: logs often', () => { for (let n = 0; n < 20; n++) console.log('x'.repeat(1e6)); });
      it('chosen: logs once', () => console.log('first' + '語'.repeat(6e6) + 'last'));`,
    'titles.test.js': `${prelude}
      it('chosen: first' + '語'.repeat(3e6) + 'last', () => {});
      for (let n = 0; n < 300; n++) it(n + '語'.repeat(19_000), () => { throw new Error('ran'); });
      it('chosen: comes last', () => {});`,
    'errors.test.js': `${prelude}
      it('chosen: fails at length', () => {
        throw Object.assign(new Error('m'.repeat(3e4)), { name: 'N'.repeat(9e6) });
      });
      ${failsOften}`,
  };
}

export async function assertLargeMessagesAreCut(app, args = []) {
  const run = await app.run(['--timeout', '30000', '--grep', 'chosen', ...args]);
  const failsOften = app.read('errors.test.js').includes('fails often');
  const problems = Object.values(run.lastRuns).flatMap(({ errors = [] }) => errors);
  assert.deepEqual(problems, []);
  assert.deepEqual(run.counts, { passed: 4, failed: failsOften ? 2 : 1, exitCode: 1 });

  assert.match(run.test('chosen: logs often').output, /x\n\[perch cut the middle[^\n]*\nx/);
  assert.match(run.test('chosen: logs once').output, /first語+[\n[]+perch cut[^\n]*\n語+last\n/);
  const [title] = run.lastRuns['titles.test.js'].tests[0].path;
  assert.match(title, /^chosen: first語+\s… \d+ more characters …\s語+last$/);
  assert.match(run.test('chosen: fails at length').errors[0].message, /m\n… \d+ more characters/);
  if (!failsOften) return;
  const { errors } = run.test('chosen: fails often');
  assert.equal(errors.at(-1).message, `${TOO_MANY - errors.length + 1} more errors are left out.`);
}
