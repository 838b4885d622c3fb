type Callee = (...parameters: never[]) => unknown;

const NativeError = Error;
const keepSites = (_error: Error, sites: NodeJS.CallSite[]): NodeJS.CallSite[] => sites;

/** Up to `limit` frames of the present stack, starting with the caller of `callee`. */
export function callersOf(callee: Callee, limit: number): NodeJS.CallSite[] {
  const saved: unknown = Reflect.get(NativeError, 'prepareStackTrace');
  const savedLimit = NativeError.stackTraceLimit;
  const holder: { stack?: unknown } = {};
  try {
    NativeError.prepareStackTrace = keepSites;
    NativeError.stackTraceLimit = limit;
    NativeError.captureStackTrace(holder, callee);
    // V8 gives text when it is already preparing another stack.
    return Array.isArray(holder.stack) ? (holder.stack as NodeJS.CallSite[]) : [];
  } finally {
    Reflect.set(NativeError, 'prepareStackTrace', saved);
    NativeError.stackTraceLimit = savedLimit;
  }
}

/** The name of the script that called `callee`. */
export function callingScript(callee: Callee): string {
  return callersOf(callee, 1)[0]?.getFileName() ?? '';
}
