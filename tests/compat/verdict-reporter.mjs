/** A node:test reporter that writes one JSON array: each test's status and path of titles. */
export default async function* report(events) {
  const titles = [];
  const verdicts = [];
  for await (const { type, data } of events) {
    if (type === 'test:start') titles.splice(data.nesting, Infinity, data.name);
    if ((type !== 'test:pass' && type !== 'test:fail') || data.details.type === 'suite') continue;
    const outcome = type === 'test:pass' ? 'passed' : 'failed';
    const status = data.skip ? 'skipped' : data.todo ? 'todo' : outcome;
    verdicts.push({ status, path: [...titles.slice(0, data.nesting), data.name] });
  }
  yield JSON.stringify(verdicts);
}
