// Finds the GRegex patterns in a C file, and spells them as JavaScript's, for regexps.mjs.

/** By the function or macro that takes a pattern: its place among the arguments, and fixed flags. */
const TAKERS = {
  g_regex_new: { index: 0 },
  g_regex_match_simple: { index: 0 },
  g_regex_split_simple: { index: 0 },
  pattern_finds: { index: 0, flags: 'm' },
  pattern_match: { index: 0, flags: 'm' },
  PATTERN_EACH: { index: 1, flags: 'm' },
};
const FLAGS = {
  G_REGEX_CASELESS: 'i',
  G_REGEX_MULTILINE: 'm',
  G_REGEX_DOTALL: 's',
  G_REGEX_ANCHORED: 'y',
};
const TOKEN = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\/\*[^]*?\*\/|\/\/.*|\w+|\\\n|\S/g;
const OPENING = '([{';
const CLOSING = ')]}';

function tokensOf(text) {
  return [...text.matchAll(TOKEN)]
    .filter(([token]) => !/^(\/[*/]|\\\n)/.test(token))
    .map(({ 0: token, index }) => ({ token, line: text.slice(0, index).split('\n').length }));
}

/** The arguments of the call whose opening bracket is at `open`, each as a list of tokens. */
function argumentsAt(tokens, open) {
  const all = [[]];
  let depth = 0;
  for (const { token } of tokens.slice(open + 1)) {
    if (OPENING.includes(token)) depth++;
    if (CLOSING.includes(token) && depth-- === 0) break;
    if (token === ',' && depth === 0) all.push([]);
    else all.at(-1).push(token);
  }
  return all;
}

/** The tokens that the last macro or constant of this name before `end` stands for. */
function definitionOf(name, tokens, end) {
  const at = (index) => tokens[index]?.token;
  for (let index = end - 1; index > 0; index--) {
    if (at(index) !== name) continue;
    const rest = tokens.slice(index + 1);
    if (at(index - 1) === 'define') return rest.filter(({ line }) => line === tokens[index].line);
    const isConstant = at(index - 1) === 'const' || at(index - 2) === 'const';
    const [start, stop] = ['=', ';'].map((mark) => rest.findIndex(({ token }) => token === mark));
    if (isConstant && (start === 0 || (start === 2 && at(index + 1) === '['))) {
      return rest.slice(start + 1, stop);
    }
  }
  return undefined;
}

/** The text of literals and constants side by side. Anything else has none before run time. */
function textOf(words, tokens, end) {
  const parts = words.map((word) => {
    if (word.startsWith('"'))
      return JSON.parse(word.replace(/\\(.)/g, (all, c) => (c === "'" ? c : all)));
    const definition = definitionOf(word, tokens, end)?.map(({ token }) => token);
    return definition && textOf(definition, tokens, end);
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}

const PCRE_PIECE =
  /\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?:\?(?:<?[=!]|[:|>]|i:))?|[*+?][+?]?|\{\d+(?:,\d*)?\}[+?]?|[^]/g;
/** GRegex ends a line at any of \v, as JavaScript does at any of these. */
const CLASSES = { '\\h': ' \\t', '\\v': '\\n\\r\\u2028\\u2029' };
const RESPELLED = {
  '\\z': '(?![^])',
  '\\A': '(?<![^])',
  '(': '(?:',
  '(?|': '(?:',
  '(?i:': '(?:',
};

/**
 * What backtracks in the same way in JavaScript, where an atomic group is a lookahead and a
 * reference to what that matched.
 */
function toJavaScript(pattern, flags) {
  const atoms = [];
  const openings = [];
  let groups = 0;
  const atomic = (inside) => `(?:(?=(?<a${++groups}>${inside}))\\k<a${groups}>)`;
  for (const [piece] of pattern.matchAll(PCRE_PIECE)) {
    if (piece.startsWith('(')) {
      openings.push({ piece, start: atoms.length });
    } else if (piece === ')') {
      const { piece: opening, start } = openings.pop();
      const inside = atoms.splice(start).join('');
      atoms.push(opening === '(?>' ? atomic(inside) : `${RESPELLED[opening] ?? opening}${inside})`);
    } else if (/^[*+?{].*\+$/.test(piece)) {
      atoms.push(atomic(atoms.pop() + piece.slice(0, -1)));
    } else if (piece.startsWith('[')) {
      const members = piece.replace(/\\./g, (escape) => CLASSES[escape] ?? escape);
      atoms.push(members.replace(/^(\[\^?)\]/, '$1\\]'));
    } else if (Object.hasOwn(CLASSES, piece)) {
      atoms.push(`[${CLASSES[piece]}]`);
    } else if (piece === '\\z' && !flags.includes('m')) {
      atoms.push('$');
    } else {
      atoms.push(RESPELLED[piece] ?? piece);
    }
  }
  return atoms.join('');
}

/** Each has a `line`, and its `source` and `flags` unless it is made at run time. */
export function patternsInC(text) {
  const tokens = tokensOf(text);
  return tokens.flatMap(({ token, line }, at) => {
    if (!Object.hasOwn(TAKERS, token) || tokens[at + 1]?.token !== '(') return [];
    const { index, flags: fixed = '' } = TAKERS[token];
    const all = argumentsAt(tokens, at + 1);
    const isDeclaration = all[index][0] === 'const';
    if (isDeclaration) return [];
    const pattern = textOf(all[index], tokens, at);
    if (pattern === undefined) return [{ line }];
    const named = Object.keys(FLAGS).filter((name) => all.flat().includes(name));
    const flags = fixed + named.map((name) => FLAGS[name]).join('');
    return [{ line, source: toJavaScript(pattern, flags), flags, written: pattern }];
  });
}
