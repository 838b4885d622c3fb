// What Node's own loader reads, and what anyone reads of installed packages. Both go past the public
// functions of node:fs, or are too many to tell one by one, so they are met in the native ones.

import { resolve } from 'node:path';
import { bindingOf } from '../util/bindings';
import { callersOf } from '../util/call-sites';
import { isInCall, unrecorded } from './fs-calls';
import type { Recorder } from './recorder';

type Call = (...parameters: unknown[]) => unknown;

const OPENING = ['open', 'openFileHandle', 'readFileUtf8'];
/** From the native function to the loader, on the way through node:fs. */
const FRAMES_TO_LOADER = 5;
const WRITES = 3;

function isCalledByLoader(callee: (...parameters: never[]) => unknown): boolean {
  return callersOf(callee, FRAMES_TO_LOADER).some((site) =>
    site.getFileName()?.startsWith('node:internal/modules/'),
  );
}

export function traceLoads(current: () => Recorder | undefined): void {
  const binding = bindingOf('fs');
  const apply = (target: Call, self: unknown, parameters: unknown[]): unknown => {
    const [given, flags] = parameters;
    const recorder = typeof given === 'string' && !(Number(flags) & WRITES) ? current() : undefined;
    const path = recorder && resolve(String(given));
    const isOwn = path !== undefined && !recorder?.noteInstalled(path);
    if (isOwn && !isInCall() && recorder?.wantsLoad(path) && isCalledByLoader(apply)) {
      unrecorded(() => {
        recorder.read(path, 'content');
      });
    }
    return Reflect.apply(target, self, parameters);
  };
  for (const name of OPENING) {
    if (typeof binding[name] === 'function')
      binding[name] = new Proxy(binding[name] as Call, { apply });
  }
}
