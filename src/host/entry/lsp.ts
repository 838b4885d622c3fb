// `perch lsp`. It shows what the watching perch knows, and starts none.

import { relative, resolve } from 'node:path';
import {
  type CodeLens,
  createConnection,
  type Diagnostic,
  DiagnosticSeverity,
  MarkupKind,
  Range,
  TextDocumentSyncKind,
} from 'vscode-languageserver/node';
import { type Answer, type AnswerNode, ask, follow, VERSION } from '../clients/perch';
import { toPath, toUrl } from '../util/paths';

const RUN = 'perch.run';

const connection = createConnection(process.stdin, process.stdout);
let root = process.cwd();
let refreshesLenses = false;

const within = (nodes: AnswerNode[] = []): AnswerNode[] =>
  nodes.flatMap((node) => [node, ...within(node.children)]);

/** To the end of that line. Both count from 1. */
function rangeAt(line: number, column = 1): Range {
  const index = Math.max(line, 1) - 1;
  return Range.create(index, column - 1, index + 1, 0);
}

function diagnosticsOf({ cwd = root, files }: Answer): Map<string, Diagnostic[]> {
  const byUri = new Map<string, Diagnostic[]>();
  for (const { title, errors = [], state } of within(files)) {
    for (const { file, line, column, message, diff } of state === 'failed' ? errors : []) {
      const uri = toUrl(resolve(cwd, file));
      const diagnostics = byUri.get(uri) ?? [];
      byUri.set(uri, diagnostics);
      diagnostics.push({
        range: rangeAt(line, column),
        severity: DiagnosticSeverity.Error,
        source: 'perch',
        message: [`${title}: ${message}`, diff].filter(Boolean).join('\n'),
      });
    }
  }
  return byUri;
}

async function showFailures(): Promise<void> {
  let shown: string[] = [];
  for await (const answer of follow(root)) {
    const byUri = diagnosticsOf(answer);
    for (const uri of new Set([...shown, ...byUri.keys()])) {
      await connection.sendDiagnostics({ uri, diagnostics: byUri.get(uri) ?? [] });
    }
    shown = [...byUri.keys()];
    if (refreshesLenses)
      connection.sendRequest('workspace/codeLens/refresh').catch(() => undefined);
  }
}

connection.onInitialize(({ workspaceFolders, capabilities }) => {
  root = toPath(workspaceFolders?.[0]?.uri ?? root);
  refreshesLenses = capabilities.workspace?.codeLens?.refreshSupport ?? false;
  return {
    serverInfo: { name: 'perch', version: VERSION },
    capabilities: {
      textDocumentSync: { openClose: true, change: TextDocumentSyncKind.None },
      codeLensProvider: {},
      hoverProvider: true,
      executeCommandProvider: { commands: [RUN] },
    },
  };
});

connection.onInitialized(() => void showFailures());

connection.onCodeLens(async ({ textDocument }): Promise<CodeLens[]> => {
  const answer = await ask({ method: 'list', patterns: [toPath(textDocument.uri)] }, root);
  return within(answer?.files).flatMap(({ id, kind, line, state }) =>
    line && kind !== 'error'
      ? {
          range: rangeAt(line),
          command: { title: `Run (${state})`, command: RUN, arguments: [id] },
        }
      : [],
  );
});

connection.onExecuteCommand(async ({ arguments: ids }) => {
  if (!(await ask({ method: 'run', ids }, root)))
    connection.window.showWarningMessage('No perch is watching.');
  return null;
});

connection.onHover(async ({ textDocument, position }) => {
  const place = `${toPath(textDocument.uri)}:${String(position.line + 1)}`;
  const { callers = [] } = (await ask({ method: 'why', place }, root)) ?? {};
  const value = ['Run by:', ...callers.map((path) => relative(root, path))].join('\n');
  return callers.length > 0 ? { contents: { kind: MarkupKind.PlainText, value } } : null;
});

connection.listen();
