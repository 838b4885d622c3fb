// ./dev compare DIR: runs an installed project with `npm test` and with `perch run`, and prints where
// they differ. It exits with 0 if they agree.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';
import { parseArgs } from 'node:util';

import { PERCH } from '../e2e/support/environment.mjs';

const MOST_LINES = 30;
const STATUSES = { pending: 'skipped', todo: 'skipped', disabled: 'skipped' };

const { positionals, values } = parseArgs({
  allowPositionals: true,
  options: { verbose: { type: 'boolean' } },
});
if (positionals.length !== 1) {
  console.error('Usage: ./dev compare [--verbose] DIR');
  process.exit(2);
}
const dir = realpathSync(positionals[0]);
const scratch = mkdtempSync(join(tmpdir(), 'perch-compare-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

function run(program, args, env) {
  const started = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd: dir,
    // Turborepo would replay the first side's run for the second.
    env: { ...process.env, TURBO_FORCE: 'true', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  return { code: status, output: stdout + stderr, seconds };
}

const jsonLines = (path) =>
  readFileSync(path, 'utf8')
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));

function lineOf({ status, file, titles }) {
  const title = titles.join(' ').replaceAll('\0', '\uFFFD').replace(/\s+/g, ' ').trim();
  return `${STATUSES[status] ?? status}: ${relative(dir, resolve(dir, file))}: ${title}`;
}

/** Jest and Vitest write the same report. */
const testsOfReport = (path) =>
  JSON.parse(readFileSync(path, 'utf8')).testResults.flatMap(({ name, assertionResults }) =>
    assertionResults.map(({ status, ancestorTitles, title }) => ({
      status,
      file: name,
      // Vitest puts a type test's file among its suites.
      titles: [...ancestorTitles.filter((each) => !name.endsWith(`/${each}`)), title],
    })),
  );

function runOwn() {
  // Coverage tools leave out what lies in node_modules.
  const witness = join(scratch, 'node_modules/witness.cjs');
  cpSync(join(import.meta.dirname, 'witness.cjs'), witness);
  const ended = run('npm', ['test'], {
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(witness)}`,
    WITNESS_DIR: scratch,
  });
  const tests = readdirSync(scratch)
    .filter((name) => name.includes('.json'))
    .flatMap((name) => (name.endsWith('.jsonl') ? jsonLines : testsOfReport)(join(scratch, name)));
  return { ...ended, lines: tests.map(lineOf) };
}

function runPerch() {
  const path = join(scratch, 'events');
  const ended = run(PERCH, ['run', '--reporter', `dot,events=${path}`]);
  const events = ended.code > 1 ? [] : jsonLines(path);
  const tests = events.filter(({ event }) => event === 'test');
  return { ...ended, lines: tests.map((test) => lineOf({ ...test, titles: test.path })) };
}

/** The lines that `others` lacks, each as often as it does. */
function surplus(lines, others) {
  const counts = new Map();
  for (const line of others) counts.set(line, (counts.get(line) ?? 0) + 1);
  return lines.filter((line) => counts.set(line, (counts.get(line) ?? 0) - 1).get(line) < 0).sort();
}

function print(heading, lines) {
  if (lines.length === 0) return;
  console.log(`${heading} (${lines.length}):`);
  for (const line of values.verbose ? lines : lines.slice(0, MOST_LINES)) console.log(`  ${line}`);
}

const own = runOwn();
const perch = runPerch();
const codesAgree = perch.code === Math.min(own.code ?? 1, 1);
for (const [name, { code, lines, seconds, output }] of Object.entries({ 'npm test': own, perch })) {
  const failed = lines.filter((line) => line.startsWith('failed')).length;
  if (values.verbose || !codesAgree) console.log(output.split('\n').slice(-MOST_LINES).join('\n'));
  console.log(`${name}: exit ${code}, ${lines.length} tests, ${failed} failed, ${seconds} s`);
}
// perch goes on after a red linter or runner, where `&&` stops.
const ownFiles = new Set(own.lines.map((line) => line.split(': ')[1]));
const isReached = (line) =>
  (own.code === 0 && ownFiles.size > 0) || ownFiles.has(line.split(': ')[1]);
const onlyOwn = surplus(own.lines, perch.lines);
const onlyPerch = surplus(perch.lines, own.lines);
print('Only under npm test', onlyOwn);
print('Only under perch', onlyPerch.filter(isReached));
const unseen = onlyPerch.filter((line) => !isReached(line)).length;
if (unseen > 0) console.log(`${unseen} tests are in files of which npm test reported none.`);
const agrees = codesAgree && onlyOwn.length === 0 && !onlyPerch.some(isReached);
console.log(
  agrees ? `They agree${own.lines.length ? '' : ' in their exit code'}.` : 'They differ.',
);
process.exitCode = agrees ? 0 : 1;
