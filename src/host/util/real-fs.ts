// Libraries such as mock-fs replace the native functions beneath node:fs. Holding on to the public
// ones is then not enough to reach perch's socket or the disk.

import { bindingOf } from './bindings';

const binding = bindingOf('fs');
const native = { ...binding };

/** Runs synchronous `work` with the native functions in place. */
export function withRealFs<T>(work: () => T): T {
  if (binding.writeBuffer === native.writeBuffer) return work();
  const replaced = { ...binding };
  Object.assign(binding, native);
  try {
    return work();
  } finally {
    Object.assign(binding, replaced);
  }
}
