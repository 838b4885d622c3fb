// What the model's tests must give, worked out from the files as they are now, with no run.
import { readdirSync, realpathSync } from 'node:fs';

/** A copy of the choices that the files of settings were written from. git keeps it in step. */
export const CHOSEN = 'chosen.json';

export const chosenSettings = (app) => JSON.parse(app.read(CHOSEN));

/** Each runner has its own way with modules that import each other, so only a run can tell. */
class CircularImport extends Error {}

/** What the module at `stem` exports. Throws if it cannot be loaded. */
export function valueOf(model, stem, importers = []) {
  const { app, runner } = model;
  const named = stem.replace('@', chosenSettings(app).dir);
  const file = `${named}.${runner.extension}`;
  const path = realpathSync(
    app.path(app.exists(file) ? file : `${named}/index.${runner.extension}`),
  );
  if (importers.includes(path)) throw new CircularImport();
  const [, literal, list] = /value(?:: string)? = (?:'(.*)'|\[(.*)\].*);/.exec(app.read(path));
  if (literal) return literal;
  const [own, ...names] = list.split(',');
  return own + names.map((name) => valueOf(model, `@/${name}`, [...importers, path])).join('');
}

/** What `sees` gives, or `otherwise` if it throws. */
function attempt(sees, otherwise) {
  try {
    return String(sees()).trim();
  } catch (error) {
    if (error instanceof CircularImport) throw error;
    return otherwise;
  }
}

/** Undefined when only a run can tell. */
function unlessCircular(predict) {
  try {
    return predict();
  } catch (error) {
    if (error instanceof CircularImport) return undefined;
    throw error;
  }
}

const seenBy = (model, look) => attempt(() => model.looks[look](model), 'nothing');

/** What the expression `look` gives in a test, or undefined. */
export const predictLook = (model, look) => unlessCircular(() => seenBy(model, look));

function predictLooks(model, text) {
  const lines = text.split('\n');
  const results = [];
  for (const [index, line] of lines.entries()) {
    const look = /^ {2}try \{ seen = (.*); \} catch/.exec(line)?.[1];
    if (!look) continue;
    const seen = seenBy(model, look);
    const title = `looks ${results.length}`;
    results.push(
      lines[index + 1].includes(`!== '${seen}')`)
        ? `passed: ${title}`
        : `failed: ${title}: saw <${seen}> at line ${index + 2}`,
    );
  }
  return results;
}

export const UNLOADABLE = ['failed'];

function predictFile(model, path) {
  const text = model.app.read(path);
  const [, stem] = /'(?:\.\.\/)?((?:@|src)\/\w)'/.exec(text);
  const value = attempt(() => valueOf(model, stem));
  if (value === undefined) return UNLOADABLE;
  const shown = model.parts.map((part) => part.shown).filter(Boolean);
  const tests =
    path === model.always
      ? [`passed: ${[value, ...shown.map(([, sees]) => sees(model))]}`]
      : [`passed: imports ${value}`, ...predictLooks(model, text)].sort();
  return [tests[0].startsWith('failed') ? 'failed' : 'passed', ...tests];
}

/** By test file: its status, then a line for each test, sorted. Undefined if only a run can tell. */
export function predictResults(model) {
  const { app } = model;
  const tests = ['test', 'spec']
    .filter((dir) => app.exists(dir))
    .flatMap((dir) => readdirSync(app.path(dir)).map((name) => `${dir}/${name}`));
  return unlessCircular(() =>
    Object.fromEntries([model.always, ...tests].map((path) => [path, predictFile(model, path)])),
  );
}
