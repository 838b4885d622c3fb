import { fileURLToPath, pathToFileURL } from 'node:url';

/** Paths of these characters read the same in a URL, which saves parsing one for every import. */
const PLAIN_PATH = /^[\w/.@+-]+$/;
const SCHEME = 'file://';

export function toUrl(path: string): string {
  return PLAIN_PATH.test(path) ? SCHEME + path : pathToFileURL(path).href;
}

/** The path of a file URL, without its query. Any other name is returned as it is. */
export function toPath(name: string): string {
  if (!name.startsWith(`${SCHEME}/`)) return name;
  const rest = name.slice(SCHEME.length);
  return PLAIN_PATH.test(rest) ? rest : fileURLToPath(name);
}

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** Whether a path belongs to an installed package. The project itself may lie in one. */
export function isInstalled(root: string, path: string): boolean {
  return /(^|\/)node_modules(\/|$)/.test(isWithin(root, path) ? path.slice(root.length) : path);
}

/** The letter that tells the language of a script by its extension. Other files have none. */
function languageOf(path: string): string | undefined {
  return /\.[cm]?([jt])sx?$/.exec(path)?.[1];
}

export const isScript = (path: string): boolean => languageOf(path) !== undefined;
export const isJavaScript = (path: string): boolean => languageOf(path) === 'j';
export const isTypeScript = (path: string): boolean => languageOf(path) === 't';
export const isDeclarationFile = (path: string): boolean => /\.d\.[cm]?ts$/.test(path);

/** Whether an import names a path, and not a package or an alias. */
export function isPathSpecifier(specifier: string): boolean {
  return /^(\.\.?(\/|$)|\/)/.test(specifier);
}

/** Whether a path is one of perch's own bundles. */
export function isOwnFile(path: string): boolean {
  return path.startsWith(`${__dirname}/`);
}
