// A value as a short text, from what the inspector says of it. None of the program's code runs for it.

import type { Runtime } from 'node:inspector';

export type PropertiesOf = (objectId: string) => Runtime.PropertyDescriptor[];

const MOST_MEMBERS = 8;
const MOST_STRING = 80;
const MOST_TEXT = 300;
const LONGEST_OPENED_ARRAY = 1000;

const shorten = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most)}…` : text;

const quote = (text: string): string => JSON.stringify(shorten(text, MOST_STRING));

function enclose(
  { subtype, description = '' }: Pick<Runtime.RemoteObject, 'subtype' | 'description'>,
  members: string[],
  hasMore: boolean,
): string {
  const more = hasMore || members.length > MOST_MEMBERS ? ['…'] : [];
  const inner = [...members.slice(0, MOST_MEMBERS), ...more].join(', ');
  const name = /^(Object|Array\(\d+\))$/.test(description) ? '' : `${description} `;
  if (subtype === 'array' || subtype === 'typedarray') return `${name}[${inner}]`;
  return name + (inner ? `{ ${inner} }` : '{}');
}

const label = (name: string, text: string): string =>
  /^\d+$/.test(name) ? text : `${name}: ${text}`;

function memberText({ type, value = '' }: Pick<Runtime.PropertyPreview, 'type' | 'value'>): string {
  if (type === 'accessor') return '[Getter]';
  if (type === 'function') return '[Function]';
  if (type === 'string') return quote(value);
  return value === 'Object' ? '{…}' : (value.split('\n')[0] ?? '');
}

function previewText(preview: Runtime.ObjectPreview): string {
  if (preview.type !== 'object') return memberText({ ...preview, value: preview.description });
  const members = preview.entries?.map(({ key, value }) =>
    [key, value].flatMap((part) => (part ? previewText(part) : [])).join(' => '),
  );
  const own = preview.properties.map((each) => label(each.name, memberText(each)));
  return enclose(preview, members ?? own, preview.overflow);
}

function isOpenable({ subtype, description = '' }: Runtime.RemoteObject): boolean {
  return (
    !subtype || (subtype === 'array' && Number(/\d+/.exec(description)) < LONGEST_OPENED_ARRAY)
  );
}

function textOf(value: Runtime.RemoteObject, propertiesOf?: PropertiesOf): string {
  const { type, subtype = '', description, objectId, preview } = value;
  if (type === 'string') return quote(value.value as string);
  if (type === 'function') return '[Function]';
  if (!objectId || !preview || ['error', 'date', 'regexp', 'node'].includes(subtype))
    return (description ?? String(value.value)).split('\n')[0] ?? '';
  if (!propertiesOf || !isOpenable(value)) return previewText(preview);
  const members = propertiesOf(objectId)
    .filter(({ enumerable, symbol }) => enumerable && !symbol)
    .slice(0, MOST_MEMBERS + 1)
    .map(({ name, value: own }) => label(name, own ? textOf(own) : '[Getter]'));
  return enclose(value, members, false);
}

/** It goes two levels deep. */
export function valueText(value: Runtime.RemoteObject, propertiesOf: PropertiesOf): string {
  return shorten(textOf(value, propertiesOf), MOST_TEXT);
}
