// Taken now, since tests replace such things.
const { stringify } = JSON;

/** NUL and lone surrogates, as JSON escapes them. A pair of backslashes is matched to pass it. */
const UNSENDABLE = /\\(?:\\|u0000|ud[89a-f][\da-f]{2})/g;

/** A message as a line that perch can parse. */
export function toLine(message: object): string {
  const json = stringify(message);
  if (!json.includes('\\u')) return `${json}\n`;
  return `${json.replace(UNSENDABLE, (escape) => (escape === '\\\\' ? escape : '\ufffd'))}\n`;
}
