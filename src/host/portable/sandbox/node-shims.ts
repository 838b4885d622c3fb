// The little of Node that the bundled libraries touch. Tests never see it.

import { format, inspect } from 'node-inspect-extracted';

const same = (text: string): string => text;

const modules: Record<string, object> = {
  util: { format, inspect },
  'util/types': { isNativeError: (value: unknown) => value instanceof Error },
  path: {
    sep: '/',
    resolve: same,
    basename: same,
    dirname: same,
    relative: (_from: string, to: string) => to,
  },
  module: { builtinModules: [] },
};

export function requireForLibrary(name: string): object {
  return modules[name.replace(/^node:/, '')] ?? {};
}

export const libraryProcess = { env: {}, argv: [], versions: {}, cwd: () => '/' };
