// What a newcomer meets first: the commonest failures of a real project, and habits from elsewhere.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { gate, project } from '../support/index.mjs';
import { jestProject } from '../support/jest.mjs';
import { on, open, press, rows, SHOP, without } from '../support/screen.mjs';
import { config, IMPORTS, vitestProject } from '../support/vitest.mjs';

const WIDE = { columns: 160, rows: 50 };

async function show(app, wanted, size = WIDE, args = []) {
  const terminal = await app.terminal(args, size);
  return { terminal, screen: await terminal.waitFor(wanted) };
}

test('a message of many pages comes after the code frame and the output', async (t) => {
  const { terminal } = await open(
    t,
    {
      'a.test.js': `it('finds the button', () => {
  console.log('rendered');
  const roles = Array.from({ length: 200 }, (_, i) => '  <div id="' + i + '" />').join('\\n');
  throw new Error('Unable to find the role "button"\\n\\nHere are the roles:\\n' + roles);
});`,
    },
    [],
    WIDE,
  );
  const screen = await terminal.waitFor(/Unable to find the role[^]*4 │ +throw[^]*rendered/);
  assert.ok(screen.indexOf('<div id="0"') > screen.lastIndexOf(' rendered'));
});

test('an exception of four tests is one row, and shows in each of them', async (t) => {
  const app = vitestProject(t, {
    'a.test.js': `${IMPORTS}
const render = () => setTimeout(() => { throw new TypeError('items is undefined'); });
test.each([1, 2, 3, 4])('renders %i', async () => {
  render();
  await new Promise((resolve) => setTimeout(resolve));
  expect.fail('nothing was shown');
});`,
  });
  const { terminal, screen } = await show(app, '5 failed');
  assert.equal(rows(screen).filter((row) => row.includes('items is undefined')).length, 1);
  await press(terminal, 'n', on('renders 2'));
  await terminal.waitFor(/Output[^]*TypeError: items is undefined/);
});

const IMPORTER = `${IMPORTS}\nimport './Cart.tsx';\ntest('renders', () => {});`;

for (const [fault, line] of [
  ['a syntax error', `export const label = '${'wide '.repeat(20)}' + ;`],
  ['an unresolved import', "import './gone';"],
]) {
  test(`${fault} under Vitest leads each test file to its line`, async (t) => {
    const app = vitestProject(t, {
      'Cart.tsx': `// The cart.\n\n${line}\n`,
      'a.test.ts': IMPORTER,
      'b.test.ts': IMPORTER,
    });
    const env = { EDITOR: `sh -c 'echo "editing $*"; read x' --` };
    const { terminal } = await show(app, '2 files do not load', { ...WIDE, env });
    const frame = /Cart\.tsx:3[^]*3 │ (export const label|import '\.\/gone')/;
    assert.match(await press(terminal, 'g n', /a\.test\.ts.*\n.▌/), frame);
    assert.match(await press(terminal, 'n', /b\.test\.ts.*\n.▌/), frame);
    await press(terminal, 'e', /editing .*Cart\.tsx/);
  });
}

test('the screen names the runner that is starting', async (t) => {
  const held = await gate(t);
  const app = jestProject(t, {
    'jest.config.js': `module.exports = async () => { ${held.wait} return { transform: {} }; };`,
    'a.test.js': "test('a', () => {});",
  });
  const { terminal, screen } = await show(app, 'Starting Jest');
  assert.doesNotMatch(screen, /No tests/);
  held.open();
  await terminal.waitFor('1 passed');
});

test('the header shows the patterns, and a drops them', async (t) => {
  const { terminal, screen } = await open(t, SHOP, ['cart']);
  assert.match(screen, /scope: files matching cart[^]*3 passed/);
  await press(terminal, 'a', /scope: all tests[^]*5 passed/);
});

test('a file that the runner does not list is traced to its script', async (t) => {
  const scripts = { test: 'jest', 'test:e2e': 'jest --config e2e.json' };
  const app = jestProject(t, {
    'package.json': { name: 'sample', scripts },
    'e2e.json': { testRegex: 'e2e-spec.js$', transform: {} },
    'a.test.js': "test('a', () => {});",
    'test/app.e2e-spec.js': "test('b', () => {});",
  });
  await show(app, /does not list it[^]*--script test:e2e/, WIDE, ['run', 'test/app.e2e-spec.js']);
  const run = await app.run(['--script', 'test:e2e', 'test/app.e2e-spec.js']);
  assert.deepEqual([run.code, run.ran], [0, ['test/app.e2e-spec.js']]);
});

test('the footer offers u on a failed snapshot', async (t) => {
  const app = vitestProject(t, {
    'a.test.js': `${IMPORTS}\ntest('draws', () => { expect(2).toMatchInlineSnapshot(\`1\`); });`,
  });
  const { terminal } = await show(app, / u update/, { columns: 80, rows: 24 });
  await press(terminal, 'u', 'Update snapshots');
  await press(terminal, 'Enter', '1 passed');
  await terminal.waitFor(without(' u update'));
});

test('words from other runners do what was meant, or lead to it', async (t) => {
  const app = project(t, SHOP);
  for (const [args, wanted] of [
    [['-t', 'locks out'], /use --grep/],
    [['--run'], /5 passed/],
    [['related', 'price.ts', '--run'], /3 passed/],
    [['test', '--run'], /5 passed/],
    [['run', 'help'], /^Commands:/m],
  ]) {
    const terminal = await app.terminal(args, WIDE);
    await terminal.exitCode();
    assert.match(await terminal.screen({ history: true }), wanted);
  }
});

test('--inspect-brk in NODE_OPTIONS prints the address', async (t) => {
  const app = project(t, {
    'a.test.js': "it('a', () => {});",
    '.perchrc.json': { env: { NODE_OPTIONS: '--inspect-brk' } },
  });
  await show(app, /ws:\/\/127\.0\.0\.1:\d+/, WIDE, ['run']);
});

const LOGS = `test('talks', () => {
  for (let i = 0; i < 30; i++) console.log('again');
  console.log('once');
});`;

for (const [runner, make] of Object.entries({
  builtin: (t) => project(t, { 'a.test.js': `const test = it;\n${LOGS}` }),
  vitest: (t) => vitestProject(t, { 'a.test.js': `${IMPORTS}\n${LOGS}` }),
  jest: (t) => jestProject(t, { 'a.test.js': `\n${LOGS}` }),
  node: (t) => project(t, { 'a.test.js': `import { test } from 'node:test';\n${LOGS}` }),
})) {
  test(`${runner}: output has its place, and a file's time has its parts`, async (t) => {
    const { terminal } = await show(make(t), '1 passed');
    await press(terminal, 'g', /start \S+ ?m?s, imports \S+ ?m?s, tests /);
    await press(terminal, 'o', /30x again +a\.test\.js:3[^]*once +a\.test\.js:4/);
  });
}

test('a branch switch is named as one', async (t) => {
  const app = project(t, SHOP);
  app.commit();
  app.git('switch', '-c', 'discount');
  app.write('price.ts', 'export const net = (): number => 91;\n');
  app.commit();
  const { terminal } = await show(app, '1 failed');
  app.git('switch', '-');
  await terminal.waitFor('5 passed');
  await press(terminal, 'L', /Switched to the branch (main|master)/);
});

test("the runner's setup files do not count as coverage", async (t) => {
  const app = vitestProject(t, {
    'vitest.config.js': config("{ test: { setupFiles: 'src/prepare.js' } }"),
    'src/prepare.js': 'globalThis.unused = () => 1;',
    'src/sum.js': 'export const sum = (a, b) => a + b;',
    'src/a.test.js': `${IMPORTS}\nimport { sum } from './sum.js';\ntest('a', () => { sum(1, 2); });`,
  });
  const { screen } = await show(app, /sum\.js[^]*1 passed|1 passed[^]*sum\.js/, WIDE, [
    'run',
    '--coverage',
  ]);
  assert.doesNotMatch(screen, /prepare\.js/);
});

test('a script with nothing but steps has its verdict in the header', async (t) => {
  const app = project(t, {
    'package.json': { scripts: { test: 'node check.cjs' } },
    'check.cjs': 'process.exit(1);',
  });
  const { terminal, screen } = await show(app, 'The test script fails');
  assert.doesNotMatch(screen, /i explain/);
  app.write('check.cjs', '');
  await terminal.waitFor('The test script passes');
});
