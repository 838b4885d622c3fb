import { jestProject } from '../support/jest.mjs';
import { testSnapshots } from '../support/snapshots.mjs';

testSnapshots({
  project: jestProject,
  head: `const value = require('./value');`,
  exports: 'module.exports =',
  importNet: `Promise.resolve(require('node:net'))`,
  match: (what) => `expect(${what}).toMatchSnapshot();`,
  stored: '__snapshots__/a.test.js.snap',
  inline: true,
});
