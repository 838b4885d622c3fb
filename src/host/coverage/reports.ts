// Writes coverage in istanbul's formats. Each file appears whole or not at all.

import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { createCoverageMap, type FileCoverageData } from 'istanbul-lib-coverage';
import { type Context, createContext, type ReportNode } from 'istanbul-lib-report';
import Cobertura from 'istanbul-reports/lib/cobertura';
import Html from 'istanbul-reports/lib/html';
import Json from 'istanbul-reports/lib/json';
import JsonSummary from 'istanbul-reports/lib/json-summary';
import Lcov from 'istanbul-reports/lib/lcovonly';
import Text from 'istanbul-reports/lib/text';
import TextSummary from 'istanbul-reports/lib/text-summary';
import { readSource } from './module-source';

function escapeMarkup(text: string): string {
  return text.replace(/[&<>"]/g, (character) => `&#${String(character.charCodeAt(0))};`);
}

/** istanbul puts the names of files and folders into these links as they are. */
class SafeHtml extends Html {
  declare readonly linkMapper: { relativePath(from: ReportNode, to: ReportNode): string };

  getBreadcrumbHtml(node: ReportNode): string {
    const nameOf = (each: ReportNode) => escapeMarkup(each.getRelativeName() || 'All files');
    const links: string[] = [];
    for (
      let up = node.getParent() as ReportNode | null;
      up;
      up = up.getParent() as ReportNode | null
    ) {
      const target = escapeMarkup(this.linkMapper.relativePath(node, up));
      links.unshift(`<a href="${target}">${nameOf(up)}</a>`);
    }
    return [...links, nameOf(node)].join(' / ');
  }
}

/** And into `filename` and `source` here. */
function escapeCoberturaPaths(plain: Context): void {
  // Its types spell the method otherwise.
  const context = plain as Context & { getXMLWriter: Context['getXmlWriter'] };
  const create = context.getXMLWriter.bind(context);
  context.getXMLWriter = (content) => {
    const xml = create(content);
    const [openTag, inlineTag] = [xml.openTag.bind(xml), xml.inlineTag.bind(xml)];
    xml.openTag = (name, attributes?: { filename?: string }) => {
      const { filename } = attributes ?? {};
      openTag(name, filename ? { ...attributes, filename: escapeMarkup(filename) } : attributes);
    };
    xml.inlineTag = (name, attributes, text) => {
      inlineTag(name, attributes, text && escapeMarkup(text));
    };
    return xml;
  };
}

const REPORTS = {
  text: Text,
  'text-summary': TextSummary,
  lcov: Lcov,
  html: SafeHtml,
  json: Json,
  'json-summary': JsonSummary,
  cobertura: Cobertura,
};

export interface ReportRequest {
  reporters: (keyof typeof REPORTS)[];
  files: FileCoverageData[];
  root: string;
  dir: string;
  color: boolean;
  columns: number;
}

function isText(name: string): boolean {
  return name.startsWith('text');
}

function contextFor({ files }: ReportRequest, dir: string) {
  const coverageMap = createCoverageMap(Object.fromEntries(files.map((file) => [file.path, file])));
  return createContext({ dir, coverageMap, sourceFinder: readSource });
}

function print(request: ReportRequest): string {
  let text = '';
  const colors: Partial<Record<string, string>> = { low: '31;1', medium: '33;1', high: '32;1' };
  const writer = {
    write: (part: string) => (text += part),
    println: (line: string) => (text += `${line}\n`),
    colorize: (part: string, level: string) =>
      request.color && colors[level] ? `\x1b[${colors[level]}m${part}\x1b[0m` : part,
    close: () => undefined,
  };
  const context = contextFor(request, request.dir);
  Object.defineProperty(context, 'writer', { value: { writeFile: () => writer } });
  for (const name of request.reporters.filter(isText)) {
    new REPORTS[name]({ maxCols: request.columns }).execute(context);
  }
  return text;
}

function moveFiles(from: string, to: string): void {
  for (const entry of readdirSync(from, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const path = join(entry.parentPath, entry.name);
    const target = join(to, relative(from, path));
    mkdirSync(dirname(target), { recursive: true });
    renameSync(path, target);
  }
}

function writeFiles(request: ReportRequest): void {
  const names = request.reporters.filter((name) => !isText(name));
  if (names.length === 0) return;
  mkdirSync(request.dir, { recursive: true });
  const staging = mkdtempSync(join(request.dir, '.perch-'));
  try {
    const context = contextFor(request, staging);
    escapeCoberturaPaths(context);
    for (const name of names) new REPORTS[name]({ projectRoot: request.root }).execute(context);
    moveFiles(staging, request.dir);
  } finally {
    rmSync(staging, { recursive: true, force: true });
  }
}

export function writeReports(request: ReportRequest): { text: string } {
  writeFiles(request);
  return { text: print(request) };
}
