// Libraries such as mock-fs replace the native functions beneath node:fs. Holding on to the public
// ones is then not enough to reach perch's socket or the disk.

type Binding = Record<string, unknown>;

function findBinding(): Binding {
  const { binding } = process as { binding?: (name: string) => Binding };
  // Where Node wraps the function to warn of its deprecation, tests would get the warning.
  return binding?.name === 'binding' ? binding('fs') : {};
}

const binding = findBinding();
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
