import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

export default defineConfig(
  globalIgnores(['build/', 'tests/fixtures/']),
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: ['error', 'smart'],
      'no-var': 'error',
      'prefer-const': 'error',
      // Escape sequences are a terminal program's daily bread.
      'no-control-regex': 'off',
    },
  },
  { files: ['**/*.{ts,mts,cts,tsx}'], extends: [typescript.configs.strict] },
);
