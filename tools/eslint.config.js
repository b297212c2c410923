// ESLint's settings. `make lint-node` runs it from the project's root.
'use strict';

const js = require('@eslint/js');
const globals = require('globals');

module.exports = [
  // Folders named targets, and the examples, hold code that is flawed on purpose.
  { ignores: ['build/', 'examples/', '**/targets/'] },
  js.configs.recommended,
  {
    files: ['**/*.js', '**/*.cjs'],
    languageOptions: { sourceType: 'commonjs' },
    rules: { strict: ['error', 'global'] },
  },
  {
    languageOptions: { ecmaVersion: 2023, globals: globals.node },
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', { code: 100, ignoreRegExpLiterals: true }],
      'max-lines': ['error', 600],
      'no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
      'no-var': 'error',
      'prefer-const': 'error',
    },
  },
];
