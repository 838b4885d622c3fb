// Tests of the Jest runner that need more than Jest itself. jest-matrix.test.mjs runs them.
import assert from 'node:assert/strict';
import { test } from 'node:test';

import { jestProject } from '../e2e/support/jest.mjs';

test("ts-jest's type errors come and go with a type that no test loads", async (t) => {
  const app = jestProject(
    t,
    {
      'tsconfig.json': {
        compilerOptions: { strict: true, types: [], lib: ['es2020'], skipLibCheck: true },
      },
      'globals.d.ts': 'declare function test(title: string, body: () => void): void;',
      'far.ts': 'export interface Shape { size: number }',
      'middle.ts': `export type { Shape } from './far';`,
      'near.ts': `export type { Shape } from './middle';`,
      'a.test.ts': `import type { Shape } from './near';
        test('typed', () => { const shape: Shape = { size: 1 }; void shape; });`,
      'b.test.ts': `test('apart', () => {}); export {};`,
    },
    { config: { transform: { '\\.ts$': 'ts-jest' } }, link: ['ts-jest', 'typescript'] },
  );
  const session = await app.watch(['--jobs', '1']);
  assert.deepEqual(session.counts, { passed: 2, exitCode: 0 }, session.messages);
  const broken = await session.save({ 'far.ts': 'export interface Shape { size: string }' });
  assert.deepEqual(broken.ran, ['a.test.ts']);
  assert.match(broken.messages, /TS2322/);
  assert.equal(broken.errors[0].line, 2);
  const mended = await session.save({ 'far.ts': 'export interface Shape { size?: number }' });
  assert.deepEqual(mended.statuses, { typed: 'passed' }, mended.messages);
  assert.match(
    (await session.save({ 'far.ts': null })).messages +
      (await session.save({ 'near.ts': null })).messages,
    /TS2307/,
  );
});

test('ts-jest and jsdom keep their worker', async (t) => {
  const source = (title) => `declare const test: any, process: any;
    test('${title}', () => console.log(document.title + process.pid)); export {};`;
  const app = jestProject(
    t,
    { 'tsconfig.json': { compilerOptions: { types: [] } }, 'a.test.ts': source('a') },
    {
      config: { transform: { '\\.ts$': 'ts-jest' }, testEnvironment: 'jsdom' },
      link: ['ts-jest', 'typescript', 'jest-environment-jsdom'],
    },
  );
  const session = await app.watch();
  // `save` also touches a file that Jest does not know, which ts-jest takes for a new one.
  const pidAfter = async (title) => {
    const from = session.events.length;
    app.write('a.test.ts', source(title));
    await session.waitFor('test', from);
    await session.waitFor('idle', from);
    return /\d+/.exec(session.test(title).output)[0];
  };
  assert.equal(await pidAfter('b'), await pidAfter('c'));
});

test('runs ES modules in jsdom, and sees their edits', async (t) => {
  const app = jestProject(
    t,
    {
      'a.mjs': `export const tag = 'P';`,
      'a.test.mjs': `import { tag } from './a.mjs';
        test('renders', async () => {
          expect(document.createElement('p').tagName).toBe(tag);
          expect((await import('./a.mjs')).tag).toBe('P');
        });`,
    },
    {
      config: { transform: {}, testEnvironment: 'jsdom', testMatch: ['**/*.test.mjs'] },
      script: 'NODE_OPTIONS=--experimental-vm-modules jest',
      link: ['jest-environment-jsdom'],
    },
  );
  const session = await app.watch();
  assert.deepEqual(session.statuses, { renders: 'passed' }, session.messages);
  const edited = await session.save({ 'a.mjs': `export const tag = 'Q';` });
  assert.deepEqual(edited.statuses, { renders: 'failed' });
});
