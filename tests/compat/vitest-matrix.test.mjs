// Runs the Vitest runner's end-to-end tests on each supported Vitest and Node, and a Cloudflare
// Worker's test in workerd. The packages come from npm and Node from conda-forge, once.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';

import { project, REPOSITORY } from '../e2e/support/index.mjs';
import { CACHE, nodeOf } from '../e2e/support/nodes.mjs';

const VITEST = ['vitest', '@vitest/coverage-v8', '@vitest/coverage-istanbul'];
const JSDOM = 'jsdom@26.1.0';
const CLOUDFLARE = '@cloudflare/vitest-plugin@1.11.3';
/** Vitest 5 and Cloudflare's pool need Node 22. */
const MATRIX = { '3.2.7': [20, 22, 24], '4.1.12': [20, 22, 24], '5.1.2': [22, 24] };

/** Gives a node_modules folder with these packages. */
function installed(...packages) {
  const dir = join(CACHE, 'vitest', packages.join('+').replaceAll('/', '-'));
  if (!existsSync(join(dir, 'installed'))) {
    mkdirSync(dir, { recursive: true });
    writeFileSync(join(dir, 'package.json'), '{}');
    // npm leaves out native packages that the Node in use is too old for.
    const env = { ...process.env, PATH: dirname(nodeOf(24)) + delimiter + process.env.PATH };
    const flags = ['--silent', '--ignore-scripts', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...flags, ...packages], { cwd: dir, env });
    writeFileSync(join(dir, 'installed'), '');
  }
  return join(dir, 'node_modules');
}

for (const [version, majors] of Object.entries(MATRIX)) {
  for (const major of majors) {
    test(`Vitest ${version} on Node ${major}`, () => {
      const env = {
        ...process.env,
        NODE_TEST_CONTEXT: undefined,
        PERCH_TEST_NODE: nodeOf(major),
        PERCH_TEST_VITEST: installed(...VITEST.map((name) => `${name}@${version}`), JSDOM),
      };
      const files = ['run', 'verdict', 'snapshots', 'watch'].map(
        (name) => `tests/e2e/vitest/${name}.test.mjs`,
      );
      const options = { cwd: REPOSITORY, env, encoding: 'utf8' };
      const args = ['--test', '--test-concurrency=2', '--test-reporter=spec', ...files];
      const { status, stdout } = spawnSync(process.execPath, args, options);
      assert.equal(status, 0, stdout);
    });
  }
}

const worker = (text) => `export default { fetch: () => new Response('${text}') };`;
const wrangler = (name) => ({
  name: 'sample',
  main: 'worker.ts',
  compatibility_date: '2025-09-01',
  vars: { NAME: name },
});

for (const [version, major] of [
  ['4.1.12', 22],
  ['5.1.2', 24],
]) {
  test(`a Cloudflare Worker's test in workerd, with Vitest ${version} on Node ${major}`, async (t) => {
    const app = project(t, {
      'package.json': { type: 'module', scripts: { test: 'vitest' } },
      'wrangler.json': wrangler('world'),
      'vitest.config.mjs': `import { cloudflareTest } from '@cloudflare/vitest-plugin';
        const options = { remoteBindings: false, wrangler: { configPath: './wrangler.json' } };
        export default { plugins: [cloudflareTest(options)] };`,
      'worker.ts': worker('hello'),
      'worker.test.ts': `import { env, SELF } from 'cloudflare:test';
        import { expect, test } from 'vitest';
        test('is in workerd', () => expect(navigator.userAgent).toBe('Cloudflare-Workers'));
        test('has its variables', () => expect(env.NAME).toBe('world'));
        test('takes snapshots', () => {
          expect(1).toMatchSnapshot();
          expect(2).toMatchInlineSnapshot();
        });
        test('answers', async () => {
          expect(await (await SELF.fetch('http://sample.test/')).text()).toBe('hello');
        });`,
    });
    const packages = installed(`vitest@${version}`, CLOUDFLARE);
    for (const name of ['vitest', '@cloudflare'])
      app.symlink(join(packages, name), `node_modules/${name}`);
    const env = { CLOUDFLARE_CF_FETCH_ENABLED: 'false', WRANGLER_SEND_METRICS: 'false' };
    const options = { node: nodeOf(major), env };

    const scoped = await app.run(['--grep', 'answers'], options);
    assert.deepEqual(scoped.statuses, { answers: 'passed' }, scoped.messages);
    const session = await app.watch([], options);
    assert.deepEqual(session.counts, { passed: 4, exitCode: 0 }, session.messages);
    assert.match(app.read('__snapshots__/worker.test.ts.snap'), /snapshots 1`\] = `1`/);
    assert.match(app.read('worker.test.ts'), /InlineSnapshot\(`2`\)/);
    assert.equal((await session.save({ 'worker.ts': worker('bye') })).statuses.answers, 'failed');
    const renamed = await session.save({ 'wrangler.json': wrangler('moon') });
    assert.equal(renamed.statuses['has its variables'], 'failed');
  });
}
