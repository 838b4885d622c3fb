// What the tracer sees, and that tests cannot tell that it is there.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { chmodSync, cpSync } from 'node:fs';
import { createServer } from 'node:net';
import { test } from 'node:test';

import { project } from '../support/index.mjs';
import { asPlainUser } from '../support/other-user.mjs';
import { compile, RUNNERS } from '../support/runners.mjs';

const { make, testing } = RUNNERS.mocha;

const printing = (command, text = '1') =>
  testing(`assert.equal(String(cp.execSync(${JSON.stringify(command)})).trim(), '${text}');`);

const FILTERS = String.raw`/Seccomp_filters:\s*(\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1]`;

const cachedIn = (run) =>
  run
    .of('file')
    .filter(({ cached }) => cached)
    .map(({ file }) => file)
    .sort();

async function greenWatch(app, args, options) {
  const session = await app.watch(args, options);
  assert.equal(session.idle.exitCode, 0, session.messages);
  await session.settle();
  return session;
}

test('children of any kind, and addons, are seen', async (t) => {
  const app = make(t, {
    'python.test.js': printing(`python3 -B -c 'import helper; print(helper.n)'`),
    'helper.py': `n = open('python.txt').read()`,
    'other.txt': '1',
    'static.test.js': printing('./static'),
    'script.test.js': printing('./script'),
    script: '#!/bin/sh\nenv -i /bin/cat script.txt',
    'addon.test.js': testing(`assert.equal(require('./addon.node'), 1);`),
    ...Object.fromEntries(['python', 'static', 'script', 'addon'].map((n) => [`${n}.txt`, '1'])),
  });
  chmodSync(app.path('script'), 0o755);
  const first = (name) => `#include <stdio.h>\n#define FIRST fgetc(fopen("${name}.txt", "r"))\n`;
  compile(app, 'static', `${first('static')} int main(void) { putchar(FIRST); }`, '-static');
  const addon = `int napi_create_int32(void *, int, void **);
    void *napi_register_module_v1(void *env, void *made) {
      napi_create_int32(env, FIRST - '0', &made);
      return made;
    }`;
  compile(app, 'addon.node', first('addon') + addon, '-shared', '-fPIC');

  const session = await greenWatch(app);
  for (const name of ['python', 'static', 'script', 'addon']) {
    const log = await session.save(`${name}.txt`, '2');
    assert.deepEqual([...new Set(log.ran)], [`${name}.test.js`]);
    assert.equal(log.files[`${name}.test.js`].status, 'failed');
  }
  assert.equal((await session.save('helper.py', 'n = 1')).idle.failed, 3);
  assert.equal((await session.save('script', '#!/bin/sh\necho 1')).idle.failed, 2);
  assert.deepEqual((await session.save('other.txt', '2')).ran, []);
});

test('what a child writes starts no run, but reruns another file that reads it', async (t) => {
  const app = make(t, {
    'build.test.js': printing(
      'mkdir -p out && cp in.txt out/new && mv out/new out/a && date +%N >>log && echo 1',
    ),
    'read.test.js': testing(`assert.equal(fs.readFileSync('out/a', 'utf8'), '1');`),
    'in.txt': '1',
    'out/a': '1',
  });
  const session = await greenWatch(app);
  assert.deepEqual(session.ran, ['build.test.js', 'read.test.js']);
  const log = await session.save('in.txt', '2');
  assert.equal(log.ran.filter((file) => file === 'build.test.js').length, 1);
  assert.deepEqual(log.counts, { passed: 1, failed: 1, exitCode: 1 });
});

test('a command runner needs no triggers', async (t) => {
  const app = project(t, {
    '.perchrc': { runners: { shell: { files: '*.sh', command: 'sh {file}' } } },
    'a.sh': 'echo 1..1; . ./lib/a.inc',
    'b.sh': 'echo 1..1; echo ok 1 b',
    'lib/a.inc': 'echo ok 1 a',
  });
  const session = await greenWatch(app);
  const log = await session.save('lib/a.inc', 'echo not ok 1 a');
  assert.deepEqual(log.ran, ['a.sh']);
  assert.deepEqual(log.counts, { passed: 1, failed: 1, exitCode: 1 });
});

test('only what a test starts is filtered, and it sees no sign of the preload', async (t) => {
  const app = make(t, {
    'own.test.js': testing(`cp.execSync('true'); fs.writeFileSync('../own', ${FILTERS});`),
    'child.test.js': testing(`
      const script = ${JSON.stringify(`console.log(JSON.stringify([${FILTERS}, process.env]))`)};
      const env = { ONLY: 'this' };
      const [filters, seen] = JSON.parse(cp.execFileSync(process.execPath, ['-e', script], { env }));
      assert.deepEqual(seen, env);
      assert.equal(String(cp.execFileSync('/usr/bin/env', ['/usr/bin/env'], { env })), 'ONLY=this\\n');
      fs.writeFileSync('../child', filters);`),
  });
  const filters = async (...args) => {
    const run = await app.run(args);
    assert.equal(run.code, 0, run.messages);
    return ['../own', '../child'].map((name) => Number(app.read(name)));
  };
  const [own, child] = await filters('--no-tracer');
  assert.deepEqual(await filters(), [own, child + 1]);
});

test('without the tracer a file that starts something reruns on any change, last', async (t) => {
  const app = make(t, {
    'a.test.js': printing('cat data.txt'),
    'plain.test.js': testing(''),
    'z.test.js': testing(`require('./z.cjs');`),
    'data.txt': '1',
    'z.cjs': '',
  });
  const session = await greenWatch(app, ['--no-tracer', '--jobs', '1']);
  const events = (await session.save('z.cjs', 'exports.n = 1;')).of('file');
  assert.deepEqual(
    events.map(({ file, reason }) => `${file}: ${reason}`),
    [
      'z.test.js: z.cjs changed',
      'a.test.js: z.cjs changed, and not all of its reads are known: it starts something, and the tracer is off',
    ],
  );
  await session.stop();
  assert.deepEqual((await app.run(['--no-tracer', '--related', 'data.txt'])).ran, ['a.test.js']);
  await app.run(['--no-tracer', '--cached']);
  assert.deepEqual(cachedIn(await app.run(['--no-tracer', '--cached'])), [
    'plain.test.js',
    'z.test.js',
  ]);
});

test('a pass is not reused when a child has talked to a daemon', async (t) => {
  const app = make(t, {
    'local.test.js': printing('echo 1'),
    'daemon.test.js': printing(`node -e "net.connect('../daemon').pipe(process.stdout)"`),
  });
  const daemon = createServer((socket) => socket.end('1')).listen(app.path('../daemon'));
  t.after(() => daemon.close());
  await once(daemon, 'listening');
  assert.equal((await app.run(['--cached'])).code, 0);
  assert.deepEqual(cachedIn(await app.run(['--cached'])), ['local.test.js']);
});

test('a shell tests 7,500 files rightly while its jobs end, for a user who is not root', async (t) => {
  const app = make(t, {
    'a.test.js': printing('sh count.sh', '7500'),
    'count.sh': `n=0
      for i in $(seq 7500); do
        [ $((i % 10)) = 0 ] && { true & }
        [ -f files/$i ] && n=$((n + 1))
      done
      wait
      echo $n`,
  });
  for (let i = 1; i <= 7500; i++) app.write(`files/${i}`, '');
  // The loader splits the list of preloads at spaces.
  const session = await greenWatch(app, [], asPlainUser(app, '../a build'));
  const log = await session.save('files/7499', null);
  assert.match(log.messages, /7499/);
  assert.equal(log.of('file').at(-1).reason, 'files/7499 was deleted');
});

test('a test that starts Chromium passes, for a user who is not root', async (t) => {
  const flags = [
    ...['--headless', '--disable-gpu', '--disable-quic', '--no-first-run', '--disable-sync'],
    ...['--disable-background-networking', '--disable-component-update'],
    // A container may have no sandbox to offer.
    ...['--no-sandbox', '--host-resolver-rules=MAP * ~NOTFOUND', '--dump-dom', 'page.html'],
  ];
  const app = make(t, {
    'a.test.js': testing(`
      const page = cp.execFileSync('chromium', ${JSON.stringify(flags)}, { stdio: 'pipe' });
      assert.match(String(page), /<p>42<\\/p>/);`),
    'page.html': '<p></p><script src="page.js"></script>',
    'page.js': `document.querySelector('p').textContent = 6 * 7;`,
  });
  const session = await greenWatch(app, [], asPlainUser(app));
  const log = await session.save('page.js', '');
  assert.equal(log.idle.failed, 1);
});

test('a file that needs a setuid program runs untraced, by itself', async (t) => {
  const app = make(t, { 'data.txt': '1' });
  // Only root can make such a program. Any other user has su, and can look at what would stop it.
  const isRoot = process.getuid() === 0;
  const command = isRoot
    ? '../id -u'
    : 'su --version >/dev/null; grep -c "NoNewPrivs:.1" /proc/self/status; true';
  app.write('a.test.js', printing(`cat data.txt >/dev/null; ${command}`, '0'));
  const options = asPlainUser(app);
  if (isRoot) {
    cpSync('/usr/bin/id', app.path('../id'));
    chmodSync(app.path('../id'), 0o4755);
  }
  const session = await greenWatch(app, [], options);
  assert.deepEqual(session.statuses, { works: 'passed' });
  const log = await session.save('data.txt', null);
  assert.match(log.of('file')[0].reason, /not all of its reads are known: it runs \w+, a setuid/);
});
