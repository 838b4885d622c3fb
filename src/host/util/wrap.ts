export type Call = (...parameters: unknown[]) => unknown;

/** Puts a proxy in the place of a method, which keeps its name, its length and its properties. */
export function wrap(owner: object, name: string, handler: ProxyHandler<Call>): boolean {
  const original: unknown = Reflect.get(owner, name);
  return (
    typeof original === 'function' && Reflect.set(owner, name, new Proxy(original as Call, handler))
  );
}
