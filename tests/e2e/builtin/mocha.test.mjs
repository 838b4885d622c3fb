// Each fixture runs under real Mocha and under perch, and must do the same in the same order.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { project, REPOSITORY } from '../support/index.mjs';

const FIXTURES = join(REPOSITORY, 'tests/fixtures/mocha-order');
const MOCHA = join(REPOSITORY, 'node_modules/mocha/bin/mocha.js');

function underMocha(app, file) {
  const args = [MOCHA, '--reporter', 'json', '--exit', file];
  const report = JSON.parse(spawnSync(process.execPath, args, { cwd: app.dir }).stdout);
  const isHook = ({ title }) => /^"(before|after) (all|each)" hook/.test(title);
  const marked = (rows, status) => rows.map(({ fullTitle }) => [fullTitle, status]);
  return {
    statuses: Object.fromEntries([
      ...marked(report.passes, 'passed'),
      ...marked(report.pending, 'skipped'),
      ...marked(
        report.failures.filter((row) => !isHook(row)),
        'failed',
      ),
    ]),
    failedHooks: report.failures.filter(isHook).length,
    failed: report.failures.length > 0,
  };
}

for (const file of fs.readdirSync(FIXTURES).filter((name) => name.endsWith('.spec.cjs'))) {
  test(`${file} runs as under Mocha`, async (t) => {
    const app = project(t);
    for (const name of [file, 'trace.cjs']) app.write(name, fs.readFileSync(join(FIXTURES, name)));
    const mocha = underMocha(app, file);
    const mochaTrace = app.read(`${file}.trace`);
    app.remove(`${file}.trace`);

    const run = await app.run();
    assert.equal(app.read(`${file}.trace`), mochaTrace);
    const statuses = Object.fromEntries(
      run.of('test').map(({ path, status }) => [path.join(' '), status]),
    );
    const omitted = Object.keys(statuses).filter((title) => !(title in mocha.statuses));
    assert.deepEqual(statuses, {
      ...mocha.statuses,
      ...Object.fromEntries(omitted.map((title) => [title, 'skipped'])),
    });
    assert.equal(run.of('file')[0].errors.length, mocha.failedHooks);
    assert.equal(run.code, mocha.failed ? 1 : 0);
  });
}
