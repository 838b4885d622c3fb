/* eslint-disable @typescript-eslint/no-require-imports -- it patches one export, and the other is a function */

import { deepEqual } from '../../api/equal';

// The package compares own keys, and away from Node a URL, Headers and their kin have none.
const comparisons = require('assert/build/internal/util/comparisons') as {
  isDeepStrictEqual: typeof deepEqual;
};
const { isDeepStrictEqual } = comparisons;
comparisons.isDeepStrictEqual = (a, b) => isDeepStrictEqual(a, b) && deepEqual(a, b);

// The slash picks the package, and not Node's own module.
module.exports = require('assert/') as unknown;
