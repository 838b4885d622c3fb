// Node's modules and globals are the same objects in every sandbox. This remembers each as it was
// when a test could first reach it, and later tells what differs.

import { types } from 'node:util';
import { unwrapped } from './lasting-calls';

type Key = string | symbol;

interface Property extends PropertyDescriptor {
  /** What its getter gave before anyone could set it, once that is known. */
  first?: { value: unknown };
}

interface Remembered {
  name: string;
  prototype: object | null;
  properties: Map<Key, Property>;
}

/** Enough for `https.globalAgent.options.ca`, and for a method of a class in a nested module. */
const MOST_DEPTH = 5;

/** What Node and Jest change as they work. */
const RESTLESS = new Set([
  'Error.stackTraceLimit',
  'RegExp',
  'module._cache',
  'module._pathCache',
  'process.env',
  'process.exitCode',
  'process.mainModule',
  'process.moduleLoadList',
]);
/** Of any stream or emitter. Listeners are told apart by who made them. */
const RESTLESS_KEYS = new Set<Key>([
  '_events',
  '_eventsCount',
  '_handle',
  '_readableState',
  '_writableState',
]);

function isObject(value: unknown): value is object {
  return typeof value === 'function' || (typeof value === 'object' && value !== null);
}

/** Whether a value was made in a sandbox, or by Jest for one. */
function isOfTests(value: unknown): boolean {
  return isObject(value) && (!(value instanceof Object) || '_isMockFunction' in value);
}

function hasListenerOfTests(object: object): boolean {
  const events: unknown = Reflect.getOwnPropertyDescriptor(object, '_events')?.value;
  if (!isObject(events)) return false;
  // `once` wraps its listener.
  return Reflect.ownKeys(events)
    .flatMap((event) => (Reflect.get(events, event) as { listener?: unknown } | undefined) ?? [])
    .some((each) => isOfTests(each.listener ?? each));
}

function isPrototype(object: object): boolean {
  const owner: unknown = Reflect.getOwnPropertyDescriptor(object, 'constructor')?.value;
  return typeof owner === 'function' && owner.prototype === object;
}

/** Reading a deprecated member would warn the user. */
function read(object: object, property: Property): unknown {
  const { emitWarning } = process;
  process.emitWarning = () => undefined;
  try {
    return property.get?.call(object);
  } catch {
    return undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

export class SharedObjects {
  private readonly objects = new Map<object, Remembered>();

  /** Remembers a value and what it holds, unless that has been done. */
  remember(name: string, value: unknown, depth = 0): void {
    // Breadth first, so that each object gets its shortest name.
    const queue = [{ name, value, depth }];
    for (const { name, value, depth } of queue) {
      if (!isObject(value) || this.objects.has(value) || ArrayBuffer.isView(value)) continue;
      if (types.isRegExp(value) || depth > MOST_DEPTH) continue;
      const prototype = Reflect.getPrototypeOf(value);
      const properties = new Map<Key, Property>();
      this.objects.set(value, { name, prototype, properties });
      queue.push({ name: `${name}.__proto__`, value: prototype, depth });
      const hasState = !isPrototype(value);
      for (const key of Reflect.ownKeys(value)) {
        const path = nameOf(name, key);
        const property: Property | undefined = Reflect.getOwnPropertyDescriptor(value, key);
        if (!property || isRestless(path, key)) continue;
        properties.set(key, property);
        if (hasState && property.get && typeof key === 'string') {
          this.watchGetter(value, key, property, (got) => {
            this.remember(path, got, depth + 1);
          });
        }
        queue.push({ name: path, value: property.value, depth: depth + 1 });
      }
    }
  }

  /** The name of something that is not as it was, and that Jest's own tools did not change. */
  findChange(): string | undefined {
    for (const [object, { name, prototype, properties }] of this.objects) {
      if (Reflect.getPrototypeOf(object) !== prototype) return `the prototype of ${name}`;
      if (hasListenerOfTests(object)) return `the listeners of ${name}`;
      let kept = 0;
      for (const key of Reflect.ownKeys(object)) {
        const before = properties.get(key);
        if (before) kept++;
        const now = Reflect.getOwnPropertyDescriptor(object, key) ?? {};
        if (before ? this.holds(object, before, now) : this.isHarmless(prototype, key, now))
          continue;
        if (!isRestless(nameOf(name, key), key)) return nameOf(name, key);
      }
      if (kept === properties.size) continue;
      return nameOf(name, [...properties.keys()].find((key) => !Object.hasOwn(object, key)) ?? '');
    }
    return undefined;
  }

  /** Many getters load a module, so each is read only when someone else first uses it. */
  private watchGetter(
    object: object,
    key: Key,
    property: Property,
    onValue: (value: unknown) => void,
  ): void {
    const original = { ...property };
    const learn = (): void => {
      if (property.first) return;
      property.first = { value: undefined };
      onValue((property.first.value = read(object, original)));
    };
    if (!property.configurable) {
      learn();
      return;
    }
    const apply = (target: () => unknown, self: unknown, parameters: unknown[]): unknown => {
      learn();
      return Reflect.apply(target, self, parameters);
    };
    for (const half of ['get', 'set']) {
      const call: unknown = Reflect.get(original, half);
      if (isObject(call)) Reflect.set(property, half, new Proxy(call, { apply }));
    }
    Reflect.defineProperty(object, key, property);
  }

  private holds(object: object, before: Property, now: PropertyDescriptor): boolean {
    if ('value' in now) {
      // A lazy getter puts its value in its own place.
      const old = 'value' in before ? before : before.first;
      const isSame = !!old && Object.is(unwrapped(old.value), unwrapped(now.value));
      return isSame || this.isToolsFunction(now.value);
    }
    if (now.get !== before.get || now.set !== before.set) return this.isToolsFunction(now.get);
    return !now.set || !before.first || Object.is(before.first.value, read(object, before));
  }

  /** Of a new property. Code that puts back an inherited member leaves a copy of it. */
  private isHarmless(prototype: object | null, key: Key, now: PropertyDescriptor): boolean {
    if ('value' in now && now.value === inherited(prototype, key)) return true;
    const value: unknown = now.get ?? now.value;
    if (typeof value === 'function') return this.isToolsFunction(value);
    return !isOfTests(value) && (isObject(value) || typeof key === 'symbol');
  }

  /** Tools such as graceful-fs patch Node as they load, and do the same under a fresh Jest. */
  private isToolsFunction(value: unknown): boolean {
    if (typeof value !== 'function' || isOfTests(value) || this.objects.has(value)) return false;
    // A test can bind one of Node's functions, or put a proxy around it. Jest 30 binds this one.
    const hasSource = !Function.prototype.toString.call(value).endsWith('{ [native code] }');
    return hasSource || value === Error.prepareStackTrace;
  }
}

function inherited(prototype: object | null, key: Key): unknown {
  if (!prototype) return undefined;
  const own = Reflect.getOwnPropertyDescriptor(prototype, key);
  return own ? own.value : inherited(Reflect.getPrototypeOf(prototype), key);
}

function nameOf(owner: string, key: Key): string {
  return owner === 'globalThis' ? String(key) : `${owner}.${String(key)}`;
}

function isRestless(name: string, key: Key): boolean {
  return RESTLESS.has(name) || RESTLESS_KEYS.has(key);
}
