// `perch mcp`. Each tool is a command of perch's, so an agent reads what a person would.

import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';
import { call, VERSION } from '../clients/perch';

/** Green, red and stale. */
const VERDICTS = [0, 1, 3];

const patterns = z
  .array(z.string())
  .default([])
  .describe('Test files, FILE:LINE, folders, globs or parts of paths. Without any, all tests.');

async function perch(words: string[], operands: string[], signal: AbortSignal) {
  const { code, stdout, stderr } = await call([...words, '--no-color', '--', ...operands], {
    signal,
  });
  return {
    content: [{ type: 'text' as const, text: stderr + stdout }],
    isError: !VERDICTS.includes(code),
  };
}

function createServer(): McpServer {
  const server = new McpServer({ name: 'perch', version: VERSION });
  server.registerTool(
    'status',
    {
      description:
        'What fails, as of the last save. It runs only the tests that edits have affected, so call it after every edit.',
      inputSchema: z.object({
        patterns,
        bail: z.boolean().default(false).describe('Return at the first failure.'),
      }),
    },
    (input, { mcpReq }) =>
      perch(input.bail ? ['status', '--bail'] : ['status'], input.patterns, mcpReq.signal),
  );
  server.registerTool(
    'run',
    {
      description: 'Runs tests again even if no file has changed, as after a change to a database.',
      inputSchema: z.object({ patterns }),
    },
    (input, { mcpReq }) => perch(['status', '--again'], input.patterns, mcpReq.signal),
  );
  server.registerTool(
    'explain',
    {
      description:
        'Why the first failure fails: the edit that broke it, the values of its variables, the test that pollutes it, or that it is flaky.',
      inputSchema: z.object({ patterns }),
    },
    (input, { mcpReq }) => perch(['explain'], input.patterns, mcpReq.signal),
  );
  server.registerTool(
    'list',
    {
      description: 'Lists test files, suites and tests, and runs none.',
      inputSchema: z.object({ patterns }),
    },
    (input, { mcpReq }) => perch(['list'], input.patterns, mcpReq.signal),
  );
  server.registerTool(
    'why',
    {
      description: 'The test files that a file affects, or that run the function at FILE:LINE.',
      inputSchema: z.object({ place: z.string().describe('FILE or FILE:LINE') }),
    },
    ({ place }, { mcpReq }) => perch(['why'], [place], mcpReq.signal),
  );
  server.registerTool(
    'failure',
    {
      description:
        'One failure in full, with its whole message, diff, code frame, stack and output.',
      inputSchema: z.object({ test: z.string().describe('The FILE:LINE of its rerun command.') }),
    },
    ({ test }, { mcpReq }) => perch(['status', '--reporter=spec'], [test], mcpReq.signal),
  );
  return server;
}

serveStdio(createServer);
