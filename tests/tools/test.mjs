// ./dev test [--full], once build/ and build/asan/ are built.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';

import { nodeOf } from '../e2e/support/nodes.mjs';
import { execute, ROOT, runJobs } from './jobs.mjs';
import { lint, listFiles } from './linters.mjs';

const TIMEOUT_MS = 30 * 60_000;
const OTHER_NODES = [20, 22, 24].filter((major) => !process.versions.node.startsWith(`${major}.`));

// Some of their tests race real timers, so nothing runs beside them.
const REAL_SUITES = 'tests/compat/suites.test.mjs';

// GLib's slice allocator would hide leaks and stale pointers from ASan.
const SANITIZED = { G_SLICE: 'always-malloc', UBSAN_OPTIONS: 'print_stacktrace=1' };

const args = process.argv.slice(2);
const isFull = args.includes('--full');
if (args.some((arg) => arg !== '--full')) {
  console.error('Usage: ./dev test [--full]');
  process.exit(2);
}

const total = { passed: 0, failed: 0 };

const occurrences = (text, pattern) => text.match(pattern)?.length ?? 0;

function countCmocka(output) {
  return {
    passed: occurrences(output, /^\[ +OK \]/gm),
    failed: occurrences(output, /^\[ RUN +\]/gm) - occurrences(output, /^\[ +OK \]/gm),
  };
}

/** A test that did not pass has failed: none may be skipped. */
function countNodeTest(output) {
  const figure = (name) => Number(new RegExp(`^ℹ ${name} (\\d+)$`, 'm').exec(output)?.[1] ?? 0);
  return { passed: figure('pass'), failed: figure('tests') - figure('pass') };
}

function job(name, command, count, env) {
  return async () => {
    const { ok, output, seconds } = await execute(command, { env, timeout: TIMEOUT_MS });
    const counts = count(output);
    // A crash, a leak found at exit and a file without tests each count as one failure.
    const failed = counts.failed || (ok && counts.passed > 0 ? 0 : 1);
    total.passed += counts.passed;
    total.failed += failed;
    if (failed) console.log(output);
    console.log(`${failed ? 'FAIL' : 'ok  '} ${name} (${counts.passed}, ${seconds.toFixed(1)} s)`);
  };
}

function unitJobs(file) {
  const name = basename(file, '.c');
  const env = { G_DEBUG: 'fatal-criticals' };
  return [
    job(file, [`build/unit/${name}`], countCmocka, env),
    job(`${file} with sanitizers`, [`build/asan/unit/${name}`], countCmocka, {
      ...env,
      ...SANITIZED,
    }),
  ];
}

function nodeJob(file, name = file, env = {}, node = process.execPath) {
  const command = [node, '--test', '--test-reporter=spec', file];
  return job(name, command, countNodeTest, { FORCE_COLOR: '0', ...env });
}

function sanitizedNodeJob(file) {
  const env = { ...SANITIZED, PERCH_BIN: join(ROOT, 'build/asan/bin/perch') };
  return nodeJob(file, `${file} with sanitizers`, env);
}

/** What forks, or runs inside Node's loader or beside node:test, differs from one version to the next. */
function otherNodeJobs(files) {
  const sensitive = files.filter((file) =>
    /^tests\/e2e\/(builtin\/|node-test\/|vitest\/|running\/fork|watch\/first|asking\/status)/.test(
      file,
    ),
  );
  return OTHER_NODES.flatMap((major) => {
    const node = nodeOf(major);
    return sensitive.map((file) => nodeJob(file, `${file} on Node ${major}`, {}, node));
  });
}

console.log('Linting');
total.failed += (await lint(listFiles())).length;

// The longest files tend to be the slowest, and should not be left for last.
const size = (file) => statSync(join(ROOT, file)).size;
const endToEnd = listFiles(['tests/e2e/*/*.test.mjs']).sort((a, b) => size(b) - size(a));
const slow = isFull ? listFiles(['tests/compat/*.test.mjs']) : [];
await runJobs([
  ...slow.filter((file) => file !== REAL_SUITES).map((file) => nodeJob(file)),
  ...endToEnd.map((file) => nodeJob(file)),
  ...(isFull ? [...otherNodeJobs(endToEnd), ...endToEnd.map(sanitizedNodeJob)] : []),
  ...listFiles(['tests/unit/*_test.c']).flatMap(unitJobs),
]);
if (isFull) await nodeJob(REAL_SUITES)();

console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed > 0 ? 1 : 0;
