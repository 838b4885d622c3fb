// The formats, thresholds and `perch coverage-report`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';

import { hitsOf, PRICE_HITS, shop } from '../support/coverage.mjs';

test('the table takes its colour from FORCE_COLOR, as the reporters do', async (t) => {
  const run = await shop(t).run(['--coverage'], { env: { FORCE_COLOR: '1' } });
  assert.ok(run.stderr.includes('\x1b['), run.stderr);
});

test('genhtml and xmllint accept the reports, in which names stay text', async (t) => {
  const app = shop(t, { 'src/<b>&é/a "b".ts': 'export const tag = "<script>";' });
  const formats = '--coverage-reporter=text,lcov,html,json,cobertura';
  const run = await app.run(['--coverage', formats]);
  assert.equal(run.code, 0, run.output);
  assert.match(run.stderr, /price\.ts +\| +75 \| +50 \| +75 \| +71\.42 \| 10,20/);
  for (const line of run.stdout.trim().split('\n')) assert.ok(JSON.parse(line).event);

  const tool = (name, ...args) =>
    execFileSync(name, args, { cwd: app.dir, stdio: 'pipe' }).toString();
  const summary = tool('genhtml', '--branch-coverage', '-o', '../html', 'coverage/lcov.info');
  assert.match(summary, /5 of 10 lines[^]*3 of 5 functions[^]*4 of 10 branches/);
  const names = tool(
    'xmllint',
    '--nonet',
    '--xpath',
    'string(//class[contains(@name, "b")]/@filename)',
    'coverage/cobertura-coverage.xml',
  );
  assert.equal(names.trim(), 'src/<b>&é/a "b".ts');
  const json = JSON.parse(app.read('coverage/coverage-final.json'));
  assert.deepEqual(hitsOf(json[app.path('src/price.ts')]), PRICE_HITS);

  assert.ok(app.exists('coverage/base.css') && app.exists('coverage/prettify.js'));
  assert.doesNotMatch(app.read('coverage/src/<b>&é/a "b".ts.html'), /<b>|"<script>"/);
});

test('a merge with a threshold fails when no shard measured', async (t) => {
  const app = shop(t);
  await app.perch(['run', '--reporter', 'events=shard.jsonl']);
  assert.equal((await app.perch(['merge', 'shard.jsonl'])).code, 0);
  const merged = await app.perch(['merge', 'shard.jsonl', '--coverage-threshold=1']);
  assert.equal(merged.code, 1);
  assert.match(merged.output, /shard\.jsonl has no coverage/);
});

test('a threshold fails the run, and coverage-report gives the last coverage again', async (t) => {
  const app = shop(t);
  const none = await app.perch(['coverage-report']);
  assert.equal(none.code, 2);
  assert.match(none.stderr, /no coverage on record/);

  const run = await app.perch(['run', '--coverage', '--coverage-threshold=lines=56,functions=60']);
  assert.equal(run.code, 1);
  assert.match(
    run.stdout,
    /All files[^]*Coverage of lines is 55\.55% \(5 of 9\), below the threshold of 56%/,
  );
  assert.doesNotMatch(run.stdout, /Coverage of functions/);
  assert.ok(!app.exists('coverage'));

  const again = await app.perch([
    'coverage-report',
    '--coverage-reporter=text,lcov',
    '--coverage-dir=out',
  ]);
  assert.equal(again.code, 0);
  assert.ok(run.stdout.includes(again.stdout));
  assert.match(app.read('out/lcov.info'), /SF:src\/price\.ts[^]*DA:10,0/);
  assert.equal((await app.perch(['coverage-report', '--coverage-threshold=90'])).code, 1);
});

test('an unknown format, or a report that cannot be written, is an error that leaves nothing', async (t) => {
  const app = shop(t, { 'coverage/lcov.info/in the way': '' });
  const unknown = await app.run(['--coverage', '--coverage-reporter=lvoc']);
  assert.deepEqual([unknown.code, unknown.ran], [2, []]);
  assert.match(unknown.stderr, /no coverage reporter "lvoc"/);

  const run = await app.run(['--coverage', '--coverage-reporter=lcov']);
  assert.equal(run.code, 2);
  assert.match(run.stderr, /The coverage report cannot be written/);
  assert.deepEqual(readdirSync(app.path('coverage')), ['lcov.info']);
});
