/**
 * Jest, Vitest and node:test number the snapshots of tests with one name through. So a test finds
 * its own only if those of that name before it run too. These are the ones that were not chosen.
 */
export function earlierTwins<Test>(
  tests: Test[],
  isChosen: (test: Test) => boolean,
  nameOf: (test: Test) => string,
): Test[] {
  const laterNames = new Set<string>();
  return [...tests].reverse().filter((test) => {
    if (!isChosen(test)) return laterNames.has(nameOf(test));
    laterNames.add(nameOf(test));
    return false;
  });
}
