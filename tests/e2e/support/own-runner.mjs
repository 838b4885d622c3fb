// The project's own test script as the oracle.
import assert from 'node:assert/strict';

/** Runs the test script as `npm test` would, to its end. */
export function runScript(app, options) {
  const { test } = JSON.parse(app.read('package.json')).scripts;
  return app.perch(['-c', `PATH=node_modules/.bin:$PATH; ${test}`], { ...options, binary: 'sh' });
}

/** Asserts that the script and `perch run` both end with `code`, and gives perch's run. */
export async function assertBothEnd(app, code, options) {
  const own = await runScript(app, options);
  assert.equal(own.code, code, own.output);
  const run = await app.run([], options);
  assert.equal(run.code, code, run.output);
  return run;
}

export function setScript(app, test) {
  app.write('package.json', { ...JSON.parse(app.read('package.json')), scripts: { test } });
}
