// A file in any folder of mocks stands in for the package of its name, in the whole project.

import { join, resolve } from 'node:path';
import type { Config } from '@jest/types';
import type { SerializableModuleMap } from 'jest-haste-map';

export const MOCKS = '__mocks__';

/** The usual places, whether they exist or not. */
export function rootMockFolders({ roots }: Config.ProjectConfig): string[] {
  return roots.map((root) => join(root, MOCKS));
}

/** The other folders that hold a mock. */
export function mockFoldersOf(
  config: Config.ProjectConfig,
  { mocks }: SerializableModuleMap,
): string[] {
  const usual = rootMockFolders(config);
  const folders = [...mocks].map(([, path]) => {
    const [parent = ''] = resolve(config.rootDir, path).split(`/${MOCKS}/`);
    return join(parent, MOCKS);
  });
  return [...new Set(folders)].filter((folder) => !usual.includes(folder));
}
