// The deep equality of `assertEquals`.

type Members = Record<PropertyKey, unknown>;
type Equal = (a: unknown, b: unknown) => boolean;

/** What these hold cannot be read at once and without harm, and two that look empty may differ. */
const OPAQUE =
  /^(Promise|Weak(Map|Set|Ref)|Blob|File|Request|Response|(Readable|Writable)Stream|(Async)?Generator|\w+ Iterator|Iterator Helper)$/;

const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

function bytesOf(value: ArrayBufferLike | ArrayBufferView): Uint8Array {
  if (!ArrayBuffer.isView(value)) return new Uint8Array(value);
  return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
}

function sameBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && a.every((byte, index) => byte === b[index]);
}

/** Whether each member of one list can be paired with an equal one of the other. */
function sameInAnyOrder(a: unknown[], b: unknown[], equal: Equal): boolean {
  if (a.length !== b.length) return false;
  // Taken from the end, so that lists in the same order cost one comparison a member.
  const unpaired = b.toReversed();
  return a.every((member) => {
    const index = unpaired.findLastIndex((other) => equal(member, other));
    if (index >= 0) unpaired.splice(index, 1);
    return index >= 0;
  });
}

function definedKeys(value: object): PropertyKey[] {
  return Reflect.ownKeys(value).filter(
    (key) =>
      Object.prototype.propertyIsEnumerable.call(value, key) &&
      (value as Members)[key] !== undefined,
  );
}

function sameMembers(a: object, b: object, equal: Equal): boolean {
  const keys = definedKeys(a);
  return (
    keys.length === definedKeys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && equal((a as Members)[key], (b as Members)[key]))
  );
}

function sameObjects(a: object, b: object, equal: Equal): boolean {
  const tag = tagOf(a);
  if (tag !== tagOf(b) || OPAQUE.test(tag)) return false;
  if (tag.startsWith('Temporal.')) return JSON.stringify(a) === JSON.stringify(b);
  const same = (...keys: string[]): boolean =>
    keys.every((key) => Object.is((a as Members)[key], (b as Members)[key]));
  if (ArrayBuffer.isView(a) || tag.endsWith('ArrayBuffer')) {
    return sameBytes(bytesOf(a as ArrayBuffer), bytesOf(b as ArrayBuffer));
  }
  switch (tag) {
    case 'Date':
    case 'Number':
    case 'String':
    case 'Boolean':
    case 'BigInt':
    case 'Symbol':
      return Object.is(a.valueOf(), b.valueOf());
    case 'RegExp':
      return same('source', 'flags');
    case 'Error':
    case 'DOMException':
      return same('name', 'message');
    case 'URL':
      return same('href');
    case 'Map':
    case 'Set':
    case 'Headers':
    case 'FormData':
    case 'URLSearchParams':
      return sameInAnyOrder([...(a as Set<unknown>)], [...(b as Set<unknown>)], equal);
    default:
      return (tag !== 'Array' || same('length')) && sameMembers(a, b, equal);
  }
}

export function deepEqual(actual: unknown, expected: unknown): boolean {
  /** The pairs being compared. Meeting one again closes a cycle, which is no difference. */
  const open: [object, object][] = [];
  const equal: Equal = (a, b) => {
    if (Object.is(a, b)) return true;
    if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
    if (open.some(([x, y]) => x === a && y === b)) return true;
    open.push([a, b]);
    const result = sameObjects(a, b, equal);
    open.pop();
    return result;
  };
  return equal(actual, expected);
}
