// With no tests, perch says where it looked and shows a first one, which has to work as shown.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { jestProject } from '../support/jest.mjs';
import { project } from '../support/index.mjs';
import { vitestProject } from '../support/vitest.mjs';

const withScript = (script) => (t) => project(t, { 'package.json': { scripts: { test: script } } });

const PROJECTS = {
  'a new package': (t) => project(t),
  'a CommonJS package': (t) => project(t, { 'package.json': { type: 'commonjs' } }),
  'Mocha with its own folder': withScript('mocha'),
  'Mocha with a spec and tdd': withScript("mocha --ui tdd 'src/**/*.spec.ts'"),
  'node:test': withScript('node --test'),
  Vitest: (t) => vitestProject(t, {}),
  Jest: (t) => jestProject(t, {}),
};

for (const [name, make] of Object.entries(PROJECTS)) {
  test(`the first test that perch shows passes in ${name}`, async (t) => {
    const app = make(t);
    const { output } = await app.perch(['run']);
    const shown = /Looked for .+\n\nTo start, save this as ([^\s:,]+).*\n((?:\n| {2}.*\n)+)/.exec(
      output,
    );
    assert.ok(shown, output);

    app.write(shown[1], shown[2]);
    const after = await app.perch(['run']);
    assert.match(after.output, /tests: 1 passed/);
    assert.equal(after.code, 0);
  });
}

test('a pattern that matches nothing gets no first test', async (t) => {
  const { output } = await project(t).perch(['run', 'cart']);
  assert.match(output, /Looked for cart in /);
  assert.doesNotMatch(output, /To start/);
});

test('the screen shows where perch looked, until there is a test', async (t) => {
  const app = project(t);
  const terminal = await app.terminal();
  await terminal.waitFor(/Looked for \*\.test\.\*[^]*save this as first\.test\.mjs/);
  app.write('first.test.mjs', "it('adds', () => {});");
  await terminal.waitFor(/1 passed/);
  assert.doesNotMatch(await terminal.screen(), /Looked for/);
});
