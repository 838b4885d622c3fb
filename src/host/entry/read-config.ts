// Loads the JavaScript config file named by its argument. The last line that it prints is the
// answer: the settings as JSON text and the project files that were loaded, or an error.
import { createRequire } from 'node:module';
import { extname } from 'node:path';
import { pathToFileURL } from 'node:url';

type Answer = { json: string; loaded: string[] } | { error: string };

async function load(file: string): Promise<Answer> {
  // With no extension it is CommonJS, whatever its package's type.
  const exported = (
    extname(file) ? await import(pathToFileURL(file).href) : createRequire(file)(file)
  ) as { default?: unknown };
  const settings: unknown = await (exported.default ?? { ...exported });
  if (typeof settings !== 'object') return { error: `${file}: it does not export an object` };
  return {
    json: JSON.stringify(settings, (_key, value: unknown) =>
      value instanceof RegExp ? String(value) : value,
    ),
    loaded: Object.keys(require.cache).filter(
      (path) => path !== __filename && !path.includes('/node_modules/'),
    ),
  };
}

function describe(error: unknown, file: string): string {
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  const after = stack.split(file).at(1) ?? stack.split(pathToFileURL(file).href).at(1) ?? '';
  const line = /^:\d+/.exec(after)?.[0] ?? '';
  return `${file}${line}: ${String(error).split('\n', 1).join('')}`;
}

// The arguments after it are those of the file's own tool.
const [file = ''] = process.argv.splice(2, 1);
void load(file)
  .catch((error: unknown): Answer => ({ error: describe(error, file) }))
  .then((answer) => process.stdout.write(`\n${JSON.stringify(answer)}`, () => process.exit(0)));
