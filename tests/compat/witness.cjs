// Preloaded into every Node under `npm test`, so that the project's own runner leaves its results in
// WITNESS_DIR. It knows Mocha, node:test, Jest and Vitest.
const { appendFileSync, realpathSync } = require('node:fs');
const Module = require('node:module');
const { join } = require('node:path');
const { isMainThread } = require('node:worker_threads');

const dir = process.env.WITNESS_DIR;
const report = dir && join(dir, `${process.pid}.json`);
const write = (status, file, titles) =>
  appendFileSync(`${report}l`, `${JSON.stringify({ status, file, titles })}\n`);

/** What a runner's tests start is no part of the suite. */
const claim = () => delete process.env.WITNESS_DIR;

function before(owner, name, notice) {
  const original = owner[name];
  owner[name] = function (...args) {
    notice.apply(this, args);
    return original.apply(this, args);
  };
}

function witnessMocha() {
  const statuses = { pass: 'passed', fail: 'failed', pending: 'skipped' };
  before(require('node:events').prototype, 'emit', function (event, test) {
    if (this.constructor?.name !== 'Runner' || !this.suite) return;
    claim();
    if (Object.hasOwn(statuses, event) && test?.type === 'test')
      write(statuses[event], test.file, test.titlePath());
  });
}

/** A test file's process serializes its events for the parent. */
function witnessNodeTest() {
  claim();
  const open = [];
  before(require('node:v8').Serializer.prototype, 'writeValue', ({ type, data } = {}) => {
    if (type === 'test:start') open.splice(data.nesting, Infinity, data.name);
    if ((type !== 'test:pass' && type !== 'test:fail') || data.details.type === 'suite') return;
    const status = type === 'test:pass' ? 'passed' : 'failed';
    const titles = [...open.slice(0, data.nesting), data.name];
    write(data.skip || data.todo ? 'skipped' : status, process.argv[1], titles);
  });
}

function addArguments(...args) {
  claim();
  process.argv.push(...args);
}

if (dir && isMainThread && process.argv[1]) {
  const main = Module._findPath(process.argv[1]) || process.argv[1];
  const program = main.startsWith('/') ? realpathSync(main) : main;
  if (/\/jest(-cli)?\/bin\/jest\.js$/.test(program))
    addArguments('--json', `--outputFile=${report}`);
  else if (program.endsWith('/vitest/vitest.mjs'))
    addArguments('--reporter=default', '--reporter=json', `--outputFile.json=${report}`);
  else if (process.env.NODE_TEST_CONTEXT) witnessNodeTest();
  else witnessMocha();
}
