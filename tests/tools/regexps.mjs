// node tests/tools/regexps.mjs FILE...
// Fails if a regular expression in these TypeScript or C files can take more than linear time.
//
// recheck proves a pattern linear by its automaton. One with a lookaround, an atomic group or a
// backreference has none, and another's is too large. For those it searches for a slow input.
import { readFileSync } from 'node:fs';

import { check } from 'recheck';
import ts from 'typescript';

import { patternsInC } from './c-regexps.mjs';

/** A comment that starts so, above a pattern that is made at run time, says why that is safe. */
const EXCUSE = 'Unchecked pattern:';
const EXCUSE_LINES = 3;

const PROOF = { checker: 'automaton', timeout: 20_000 };
/** It counts steps and not time, so that a busy machine gives the same answer. */
const SEARCH = {
  checker: 'fuzz',
  timeout: 120_000,
  randomSeed: 1,
  attackLimit: 100_000_000,
  attackTimeout: null,
  incubationTimeout: null,
  seedingTimeout: null,
};

async function analyse(source, flags) {
  const proof = await check(source, flags, PROOF);
  return proof.status === 'unknown' ? check(source, flags, SEARCH) : proof;
}

/** Each has a `line`, and its `source` and `flags` unless it is made at run time. */
function patternsInTypeScript(file, text) {
  const tree = ts.createSourceFile(file, text, ts.ScriptTarget.Latest);
  const found = [];
  const add = (node, source, flags) => {
    const { line } = tree.getLineAndCharacterOfPosition(node.getStart(tree));
    found.push({ line: line + 1, source, flags });
  };
  const visit = (node) => {
    const isCall = ts.isNewExpression(node) || ts.isCallExpression(node);
    if (ts.isRegularExpressionLiteral(node)) {
      const end = node.text.lastIndexOf('/');
      add(node, node.text.slice(1, end), node.text.slice(end + 1));
    } else if (isCall && node.expression.getText(tree) === 'RegExp') {
      const [source, flags] = node.arguments;
      if (node.arguments.every(ts.isStringLiteralLike)) add(node, source.text, flags?.text ?? '');
      else add(node);
    }
    ts.forEachChild(node, visit);
  };
  visit(tree);
  return found;
}

async function objection({ line, source, flags, written = source }, text) {
  if (source === undefined) {
    const above = text.split('\n').slice(Math.max(0, line - 1 - EXCUSE_LINES), line);
    if (above.some((each) => each.includes(EXCUSE))) return undefined;
    return `the pattern is made at run time. Write it out, or add a comment "${EXCUSE} REASON"`;
  }
  const { status, complexity, attack, error } = await analyse(source, flags);
  if (status === 'safe') return undefined;
  const problem = attack
    ? `is ${complexity.summary} on ${attack.pattern}`
    : `cannot be checked: ${error.message ?? error.kind}`;
  return `/${written}/${flags} ${problem}`;
}

for (const file of process.argv.slice(2)) {
  const text = readFileSync(file, 'utf8');
  for (const pattern of file.endsWith('.c')
    ? patternsInC(text)
    : patternsInTypeScript(file, text)) {
    const problem = await objection(pattern, text);
    if (!problem) continue;
    console.log(`${file}:${pattern.line}: ${problem}`);
    process.exitCode = 1;
  }
}
