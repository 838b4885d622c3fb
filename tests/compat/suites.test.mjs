// Holds perch to the verdict of each real suite's own runner, test by test, before and after the
// edit that suites.json lists. The suites come from the npm registry, once.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { test } from 'node:test';

import { project } from '../e2e/support/index.mjs';
import { CACHE } from '../e2e/support/nodes.mjs';

const SUITES = JSON.parse(readFileSync(join(import.meta.dirname, 'suites.json'), 'utf8'));
const SUITE_CACHE = join(CACHE, 'suites');

const line = (status, file, title) => `${status} ${file} ${title}`;

/** Jest and Vitest write the same report. */
function runLikeJest(app, name, ...args) {
  const output = app.path('../report.json');
  spawnSync(app.path(`node_modules/.bin/${name}`), [...args, `--outputFile=${output}`], {
    cwd: app.dir,
  });
  return JSON.parse(app.read(output)).testResults.flatMap((file) =>
    file.assertionResults.map(({ status, ancestorTitles, title }) =>
      line(
        status === 'pending' ? 'skipped' : status,
        relative(app.dir, file.name),
        [...ancestorTitles, title].join(' '),
      ),
    ),
  );
}

/** By the `runner` of suites.json: runs the suite, and gives a `line` for each test. */
const OWN_RUNNERS = {
  mocha(app) {
    const output = app.path('../report.json');
    const args = ['--reporter=json', `--reporter-option=output=${output}`];
    spawnSync(app.path('node_modules/.bin/mocha'), args, { cwd: app.dir });
    const { passes, failures, pending } = JSON.parse(app.read(output));
    return Object.entries({ passed: passes, failed: failures, skipped: pending }).flatMap(
      ([status, tests]) => tests.map((t) => line(status, relative(app.dir, t.file), t.fullTitle)),
    );
  },
  vitest: (app) => runLikeJest(app, 'vitest', 'run', '--reporter=json'),
  jest: (app) => runLikeJest(app, 'jest', '--json'),
  'node:test'(app, command) {
    // The script's own files, each in a process of its own, so that its tests are at the top level.
    const files = execFileSync('sh', ['-c', command.replace('node --test', 'ls')], {
      cwd: app.dir,
      encoding: 'utf8',
    });
    const reporter = `--test-reporter=${join(import.meta.dirname, 'verdict-reporter.mjs')}`;
    return files
      .trim()
      .split('\n')
      .flatMap((file) => {
        const args = [reporter, '--test-reporter-destination=../report.json', file];
        spawnSync(process.execPath, args, { cwd: app.dir, env: {} });
        return JSON.parse(app.read('../report.json')).map(({ status, path }) =>
          line(status, file, path.join(' ')),
        );
      });
  },
};

function installed(name) {
  const recipe = createHash('sha256').update(JSON.stringify(SUITES[name])).digest('hex');
  const dir = join(SUITE_CACHE, `${name}-${recipe.slice(0, 8)}`);
  if (!existsSync(dir)) {
    rmSync(`${dir}.part`, { recursive: true, force: true });
    execFileSync('python3', [join(import.meta.dirname, 'install.py'), name, `${dir}.part`]);
    renameSync(`${dir}.part`, dir);
  }
  return dir;
}

function ownVerdicts(app, { runner, command }, expected) {
  const lines = OWN_RUNNERS[runner](app, command).sort();
  const count = (status) => lines.filter((each) => each.startsWith(`${status} `)).length;
  assert.deepEqual({ passed: count('passed'), failed: count('failed') }, expected);
  return lines;
}

function assertAgrees(log, verdicts) {
  const latest = new Map(log.of('test').map((event) => [event.id, event]));
  const lines = [...latest.values()].map((t) => line(t.status, t.file, t.path.join(' ')));
  const apart = (some, others) => some.filter((each) => !others.includes(each));
  assert.deepEqual(apart(lines, verdicts), apart(verdicts, lines));
  assert.deepEqual(lines.sort(), verdicts);
  assert.equal(log.idle.stale, 0);
  assert.equal(log.idle.exitCode, verdicts.some((each) => each.startsWith('failed ')) ? 1 : 0);
}

for (const [name, suite] of Object.entries(SUITES)) {
  const { runner, expect, edit } = suite;
  test(`${name} gets the verdicts that ${runner} gives`, async (t) => {
    const app = project(t);
    execFileSync('cp', ['-a', `${installed(name)}/.`, app.dir]);
    const original = app.read(edit.file);
    const apply = () => app.edit(edit.file, edit.old, edit.new);
    const undo = () => app.write(edit.file, original);

    const before = ownVerdicts(app, suite, expect);
    assertAgrees(await app.run(), before);
    apply();
    const after = ownVerdicts(app, suite, edit.expect);
    assertAgrees(await app.run(), after);
    undo();

    const session = await app.watch();
    assertAgrees(session, before);
    await session.change(apply);
    assertAgrees(session, after);
    await session.change(undo);
    assertAgrees(session, before);
  });
}
