export type Binding = Record<string, unknown>;

/** The native functions beneath one of Node's modules. It is empty if Node keeps them to itself. */
export function bindingOf(name: string): Binding {
  const own = process as { binding?: (name: string) => Binding; noDeprecation?: boolean };
  // Under --pending-deprecation, tests would get a warning.
  const hushes = own.binding?.name !== 'binding' && !own.noDeprecation;
  if (hushes) own.noDeprecation = true;
  try {
    return own.binding?.(name) ?? {};
  } catch {
    return {};
  } finally {
    if (hushes) delete own.noDeprecation;
  }
}
