// Each way to install perch, into a scratch folder, and a suite run with what was installed.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { delimiter, join } from 'node:path';
import { before, test } from 'node:test';

import { project, REPOSITORY } from '../support/index.mjs';

const readManifest = (dir) => JSON.parse(fs.readFileSync(join(dir, 'package.json'), 'utf8'));
const { version } = readManifest(REPOSITORY);
const BUILD = join(REPOSITORY, 'build');
const TARBALL = join(BUILD, `perch-${version}.tgz`);

const SUITE = {
  'tsconfig.json': {
    compilerOptions: { strict: true, noEmit: true, module: 'preserve', types: ['perch'] },
  },
  'sum.ts': 'export const sum = (a: number, b: number) => a + b;\n',
  'sum.test.ts': `import { expect, test } from 'perch:test';
    import { sum } from './sum';
    test('adds', () => expect(sum(1, 2)).toBe(3));
    test('is wrong', () => expect(sum(1, 2)).toBe(4));`,
};

/** With the user's own environment, which holds npm's registry and cache. */
function attempt(cwd, [program, ...args], env) {
  const options = { cwd, env: { ...process.env, ...env }, encoding: 'utf8' };
  const { status, stdout, stderr, error } = spawnSync(program, args, options);
  assert.ifError(error);
  return { status, stdout, output: stdout + stderr };
}

function succeed(cwd, command, env) {
  const { status, stdout, output } = attempt(cwd, command, env);
  assert.equal(status, 0, output);
  return stdout;
}

const NPM_INSTALL = ['npm', 'install', '-D', '--prefer-offline', '--no-audit', '--no-fund'];

/** The prefix holds a whole perch, which `binary` starts. */
async function assertWorks(app, prefix, binary = join(prefix, 'bin/perch')) {
  assert.equal((await app.perch(['--version'], { binary })).stdout, `${version}\n`);
  const run = await app.run([], { binary });
  assert.equal(run.code, 1, run.output);
  assert.equal(run.test('adds').status, 'passed');
  assert.equal(run.test('is wrong').status, 'failed');
  for (const name of [
    'libexec/perch/themes/classic.theme',
    'share/bash-completion/completions/perch',
    'share/fish/vendor_completions.d/perch.fish',
    'share/perch/perchrc.schema.json',
    'share/doc/perch/command-line.md',
  ]) {
    assert.ok(fs.statSync(join(prefix, name)).size > 0, name);
  }
}

async function assertWorksFromNpm(app) {
  await assertWorks(app, app.path('node_modules/perch/build'), app.path('node_modules/.bin/perch'));
  succeed(app.dir, [join(REPOSITORY, 'node_modules/.bin/tsc'), '--skipDefaultLibCheck']);
}

/** A URL of the checkout's files as they are now, committed or not. */
function gitUrl(app) {
  const repository = app.path('../perch.git');
  app.git('init', '--bare', repository);
  const there = ['-C', REPOSITORY, `--git-dir=${repository}`, '--work-tree=.'];
  app.git(...there, 'add', '--all');
  app.git(...there, 'commit', '--message=Now');
  return `git+file://${repository}`;
}

before(() => succeed(REPOSITORY, ['./dev', 'package']));

test('the tarball installs with no script, and runs a suite on its own libraries', async (t) => {
  const app = project(t, SUITE, { name: 'my projé' });
  app.commit();
  succeed(app.dir, [...NPM_INSTALL, '--ignore-scripts', TARBALL]);
  await assertWorksFromNpm(app);
  const binary = app.path('node_modules/.bin/perch');
  const prefix = app.path('node_modules/perch/build');

  await t.test('npx finds it, and so does a link from elsewhere', async () => {
    assert.equal(succeed(app.dir, ['npx', '--no', '--', 'perch', '--version']), `${version}\n`);
    app.symlink(binary, '../bin/perch');
    const { stdout } = await app.perch(['--version'], { binary: app.path('../bin/perch') });
    assert.equal(stdout, `${version}\n`);
  });

  await t.test('of the system it loads only glibc, and its children see none of that', async () => {
    app.write(
      'probe.test.js',
      `import fs from 'node:fs';
      it('probes', () => fs.writeFileSync('../variables', Object.keys(process.env).join('\\n')));`,
    );
    const session = await app.watch(['probe'], { binary });
    assert.doesNotMatch(app.read('../variables'), /^(LD_|perch_)/m);

    // The process that was started is perch itself: no wrapper stays.
    assert.equal(fs.readlinkSync(`/proc/${session.pid}/exe`), join(prefix, 'bin/perch'));
    const mapped = fs.readFileSync(`/proc/${session.pid}/maps`, 'utf8').match(/\/.*\.so\b.*/g);
    const foreign = mapped.filter((path) => !path.startsWith(prefix));
    assert.deepEqual(
      foreign.filter((path) => !/\/(ld-linux[^/]*|libc|libm)\.so/.test(path)),
      [],
    );
  });

  await t.test('it carries the licences of what it bundles', () => {
    const text = fs.readFileSync(join(prefix, 'share/doc/perch/copyright'), 'utf8');
    for (const name of ['esbuild', 'expect', '@babel/core', 'assert', 'libgit2', 'glib2.0']) {
      assert.ok(new RegExp(`^==== ${name} \\S+ ====\n\n[^=]*Copyright`, 'm').test(text), name);
    }
    assert.match(text, /GNU LESSER GENERAL PUBLIC LICENSE/);
    assert.match(text, /Copyright 2009 The Go Authors/);
    for (const section of text.split(/^==== /m).slice(1)) {
      assert.ok(section.length > 400, `the terms are missing for ${section}`);
    }
  });

  await t.test('on another system it says so', async () => {
    assert.deepEqual(
      ['os', 'cpu', 'libc', 'scripts'].filter((key) => key in readManifest(join(prefix, '..'))),
      [],
    );
    app.edit(join(prefix, 'libexec/perch/system'), '/', '/absent/');
    const { code, stderr } = await app.perch(['run'], { binary });
    assert.equal(code, 2);
    assert.match(stderr, /^perch: this package is for Linux .* cannot run on this system/);
  });
});

test('Yarn installs the tarball and starts it', (t) => {
  const app = project(t, {
    'package.json': { name: 'sample' },
    'yarn.lock': '',
    '.yarnrc.yml': 'nodeLinker: node-modules\nenableNetwork: false\nenableTelemetry: false\n',
  });
  const yarn = (...args) =>
    succeed(app.dir, [join(REPOSITORY, 'node_modules/.bin/yarn'), ...args], { HOME: app.home });
  yarn('add', '-D', `perch@file:${TARBALL}`);
  assert.equal(yarn('perch', '--version'), `${version}\n`);
});

test('the git URL builds from source, without the packages of the tests', async (t) => {
  const app = project(t, SUITE);
  // The compiler's launcher notes what npm has put beside the sources.
  app.write(
    '../launcher',
    `#!/bin/sh\n[ -s "$0.saw" ] || ls ../node_modules >"$0.saw" 2>/dev/null\nexec "$@"\n`,
  );
  fs.chmodSync(app.path('../launcher'), 0o755);
  succeed(app.dir, [...NPM_INSTALL, gitUrl(app)], {
    CMAKE_BUILD_TYPE: 'None',
    CMAKE_C_COMPILER_LAUNCHER: app.path('../launcher'),
  });
  await assertWorksFromNpm(app);
  assert.match(app.read('../launcher.saw'), /^esbuild$/m);
  assert.doesNotMatch(app.read('../launcher.saw'), /^(workerd|vitest|jest|typescript|eslint)$/m);

  app.remove('node_modules/perch/build');
  const { code, stderr } = await app.perch([], { binary: app.path('node_modules/.bin/perch') });
  assert.equal(code, 2);
  assert.match(stderr, /not built\n.*"prepare" script/);
});

test('a build for npm names every missing library', (t) => {
  const env = { PKG_CONFIG_LIBDIR: project(t).dir, PKG_CONFIG_PATH: '' };
  const { status, output } = attempt(REPOSITORY, ['npm', 'run', 'prepare'], env);
  assert.equal(status, 2);
  assert.match(output, /Debian packages.*: libglib2.0-dev .*libgit2-dev .*libncurses-dev$/m);
});

test('the .deb depends on its libraries, and its files run a suite', async (t) => {
  const app = project(t, SUITE);
  const deb = fs.readdirSync(BUILD).find((name) => name.endsWith('.deb'));
  const depends = succeed(BUILD, ['dpkg-deb', '--field', deb, 'Depends']);
  for (const name of ['libc6', 'libglib2.0', 'libgit2', 'libcjson', 'libncursesw', 'libyaml']) {
    assert.ok(depends.includes(name), `${name} is not in ${depends}`);
  }
  succeed(BUILD, ['dpkg-deb', '--extract', deb, app.path('../root')]);
  await assertWorks(app, app.path('../root/usr'));
  assert.ok(app.exists('../root/usr/share/man/man1/perch.1.gz'));
  assert.ok(app.exists('../root/usr/share/zsh/vendor-completions/_perch'));
});

test('cmake installs to any prefix, which can then be moved', async (t) => {
  const app = project(t, SUITE);
  succeed(REPOSITORY, ['cmake', '--install', 'build', '--prefix', app.path('../first')]);
  app.rename('../first', '../my tools');
  const prefix = app.path('../my tools');
  await assertWorks(app, prefix);
  const env = { PATH: join(prefix, 'bin') + delimiter + process.env.PATH, HOME: app.home };

  await t.test('man shows every line of --help', async () => {
    const wide = { ...env, MANPATH: join(prefix, 'share/man'), MANWIDTH: '1000' };
    const { stdout, output } = attempt(app.dir, ['man', '--warnings', 'perch'], wide);
    assert.equal(output, stdout);
    const squeeze = (text) => text.replace(/\s+/g, ' ');
    const entries = (await app.perch(['--help'])).stdout.match(/^ {2}.*/gm);
    assert.deepEqual(
      entries.filter((entry) => !squeeze(stdout).includes(squeeze(entry))),
      [],
    );
  });

  await t.test('fish completes from the prefix', () => {
    const script = `set fish_complete_path $argv[1]; complete -C 'perch --ui '`;
    const folder = join(prefix, 'share/fish/vendor_completions.d');
    const offered = succeed(app.dir, ['fish', '--no-config', '-c', script, folder], env);
    assert.deepEqual(offered.match(/^\w+/gm), ['bdd', 'tdd']);
  });

  await t.test('zsh completes from the prefix', async () => {
    app.write(
      '../home/.zshrc',
      `fpath+=('${prefix}/share/zsh/site-functions'); autoload compinit; compinit -uD; PS1='ready '`,
    );
    const terminal = await app.terminal(['-d'], { binary: 'zsh' });
    await terminal.waitFor(/^ready/);
    await terminal.type('perch wat\t--ui t\t');
    await terminal.waitFor(/perch watch --ui tdd/);
  });
});
