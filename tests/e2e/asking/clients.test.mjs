import assert from 'node:assert/strict';
import { dirname } from 'node:path';
import { test } from 'node:test';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

import { cleanEnvironment, PERCH } from '../support/environment.mjs';
import { project } from '../support/index.mjs';
import { readPage } from '../support/manual.mjs';
import { MARK } from '../support/processes.mjs';

const doubling = (factor) => `export function double(n) {\n  return n * ${factor};\n}\n`;
const SAMPLE = {
  'double.js': doubling(2),
  'é a.test.js': `import assert from 'node:assert';
import { double } from './double.js';
it('doubles', () => {
  assert.equal(double(2), 4);
});`,
};

test("the SDK's client calls every tool", async (t) => {
  const app = project(t, SAMPLE);
  const client = new Client({ name: 'test', version: '1' });
  const env = { ...cleanEnvironment(dirname(app.dir)), [MARK]: app.dir };
  await client.connect(
    new StdioClientTransport({ command: PERCH, args: ['mcp'], cwd: app.dir, env }),
  );
  t.after(() => client.close());
  const call = async (name, input = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: input });
    assert.equal(isError, false, content[0].text);
    return content[0].text;
  };
  const { tools } = await client.listTools();
  assert.deepEqual(
    tools.map(({ name }) => name),
    ['status', 'run', 'explain', 'list', 'why', 'failure'],
  );
  assert.match(await call('status'), /1 passed/);
  app.write('double.js', doubling(3));
  assert.match(await call('status', { bail: true }), /rerun: perch run 'é a\.test\.js:3'/);
  assert.match(await call('failure', { test: 'é a.test.js:3' }), /> 4 \| {3}assert\.equal/);
  assert.match(await call('explain'), /The edit that broke it\ndouble\.js:2/);
  assert.match(await call('run'), /1 failed/);
  assert.match(await call('run', { patterns: ['--help'] }), /No test file matches "--help"/);
  assert.match(await call('list'), /doubles/);
  assert.match(await call('why', { place: 'double.js' }), /imported by é a\.test\.js/);
});

const EDITOR = `
local function await(what, check) assert(vim.wait(60000, check, 10), what) end
local function save(text) vim.fn.writefile(vim.split(text, '\\n'), 'double.js') end
local function work()
  -- Debian 12 has Neovim 0.7.
  vim.lsp.start = vim.lsp.start or function(config) vim.lsp.buf_attach_client(0, vim.lsp.start_client(config)) end
  vim.env.PATH = vim.fn.fnamemodify(vim.env.PERCH, ':h') .. ':' .. vim.env.PATH
  ${readPage('docs/asking.md').blocks.find(({ language }) => language === 'lua').text}
  vim.cmd('edit ' .. vim.fn.fnameescape('é a.test.js'))
  local id = 1
  await('a failure', function() return #vim.diagnostic.get(0) == 1 end)
  local function request(method, params) return vim.lsp.buf_request_sync(0, method, params, 60000)[id].result end
  local failure = vim.diagnostic.get(0)[1]
  local lens = request('textDocument/codeLens', { textDocument = { uri = vim.uri_from_bufnr(0) } })[1]
  request('workspace/executeCommand', lens.command)
  local hover = request('textDocument/hover',
    { textDocument = { uri = vim.uri_from_fname(vim.fn.getcwd() .. '/double.js') }, position = { line = 1, character = 2 } })
  save(${JSON.stringify(doubling(2))})
  await('no failure', function() return #vim.diagnostic.get(0) == 0 end)
  return { failure.lnum + 1, failure.message, lens.range.start.line + 1, hover.contents.value }
end
io.stdout:write(vim.json.encode({ pcall(work) }))
vim.cmd('qall!')
`;

test('Neovim shows a failure at its line, and clears it after the mend', async (t) => {
  const app = project(t, { ...SAMPLE, 'double.js': doubling(3), '../editor.lua': EDITOR });
  const session = await app.watch();
  const args = ['--headless', '--clean', '-n', '-c', 'luafile ../editor.lua'];
  const editor = await app.perch(args, { binary: 'nvim', env: { PERCH } });
  const [isDone, seen] = JSON.parse(editor.stdout);
  assert.ok(isDone, seen);
  assert.match(seen[1], /^doubles: 6 == 4/);
  assert.deepEqual([seen[0], seen[2], seen[3]], [4, 3, 'Run by:\né a.test.js']);
  await session.waitFor(({ reason }) => reason === 'requested');
  await session.stop();
  await app.noProcesses();
});
