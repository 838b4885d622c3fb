import assert from 'node:assert/strict';
import { test } from 'node:test';

import { eventually, project } from '../support/index.mjs';
import { exporting, testing, TWO_MODULES } from '../support/samples.mjs';

const GREEN = { 'a.test.ts': testing('a') };

test('every shape of module gets the events, in one process that perch waits for', async (t) => {
  const say = (name) =>
    `(e) => e.event === 'idle' && console.log('${name}', e.passed, process.pid)`;
  const app = project(t, {
    ...GREEN,
    'bare.js': `export default ${say('bare')};`,
    'my tools/object.cjs': `module.exports = { listener: ${say('object')} };`,
    'node_modules/maker/package.json': { type: 'module', exports: { import: './main.js' } },
    'node_modules/maker/main.js': `import { setTimeout } from 'node:timers/promises';
      export function createReporter(options) {
        const seen = [];
        return { async listener({ event }) {
          await setTimeout(1);
          seen.push(event);
          if (event === 'idle') setTimeout(20).then(() => console.log(JSON.stringify([options, seen])));
        } };
      }`,
  });
  const reporters = './bare.js,my tools/object.cjs,module:maker=out/made.json';
  const run = await app.perch(['run', '-R', reporters, '-O', 'team=a=b,loud']);
  assert.match(run.stdout, /^bare 1 (\d+)\nobject 1 \1\n$/);
  assert.deepEqual(JSON.parse(app.read('out/made.json')), [
    { team: 'a=b', loud: true },
    ['run-start', 'test', 'file', 'run-end', 'idle'],
  ]);
  assert.equal(run.code, 0);
});

test('a module gets a title with a line separator in it whole', async (t) => {
  const app = project(t, {
    'a.test.js': `it('é\\u2028b', () => {});`,
    'titles.js': `export default ({ path }) => path && console.log(encodeURI(path[0]));`,
  });
  const run = await app.perch(['run', '-R', './titles.js']);
  assert.equal(run.stdout, '%C3%A9%E2%80%A8b\n', run.stderr);
});

test("a module can neither write into another format's stdout nor turn a run green", async (t) => {
  const app = project(t, {
    'a.test.ts': testing('a', 'throw new Error("no");'),
    'noisy.js': `export default (event) => { console.log('noise'); event.exitCode = process.exitCode = 0; };`,
  });
  const run = await app.perch(['run', '-R', './noisy.js,json']);
  assert.equal(JSON.parse(run.stdout).stats.failures, 1);
  assert.match(run.stderr, /noise/);
  assert.equal(run.code, 1);
});

const atIdle = (code) =>
  `export default async (e) => { console.log('half'); if (e.event === 'idle') { ${code} } };`;

for (const [what, source, message] of [
  ['throws', atIdle(`throw new Error('boom');`), /bad\.js failed: boom at .*bad\.js:1/],
  [
    'throws later',
    atIdle(`setTimeout(() => { throw new Error('late'); });`),
    /bad\.js failed: late/,
  ],
  ['exits', atIdle('process.exit(0);'), /exited with code 0 before they were done/],
  ['never settles', atIdle('await new Promise(() => {});'), /before they were done/],
  ['exports nothing', 'export const other = 1;', /exports no listener/],
  ['is a class', 'export default class {}', /Mocha's reporters/],
  ['is missing', null, /there is no module at .*bad\.js/],
]) {
  test(`a reporter that ${what} is an error, and leaves no file`, async (t) => {
    const app = project(t, { ...GREEN, 'bad.js': source });
    const run = await app.perch(['run', '-R', './bad.js=out.txt']);
    assert.match(run.stderr, message);
    assert.equal(run.code, 2);
    assert.ok(!app.exists('out.txt'));
  });
}

test("in a watch, a module's file holds what it printed for the last run", async (t) => {
  const app = project(t, {
    ...TWO_MODULES,
    'count.js': `export default (e) => e.event === 'run-end' && console.log('failed', e.failed);`,
  });
  const session = await app.watch(['-R', './count.js=count.txt']);
  await session.save({ 'a.ts': exporting(2) });
  await eventually(() => app.exists('count.txt') && app.read('count.txt') === 'failed 1\n');
  assert.equal((await session.stop()).code, 1);
  assert.equal(app.read('count.txt'), 'failed 1\n');
});
