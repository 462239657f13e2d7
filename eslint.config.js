import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';

const ambient = [
  'chrome',
  'fetch',
  'setTimeout',
  'setInterval',
  'indexedDB',
  'self',
  'navigator',
  'document',
  'window',
];

export default ts.config(
  { ignores: ['.tools', 'dist', 'test-results', 'playwright-report'] },
  js.configs.recommended,
  ts.configs.recommended,
  svelte.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  {
    files: ['src/**/*.ts'],
    rules: {
      '@typescript-eslint/explicit-module-boundary-types': 'error',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    // Saving also runs where there is no page.
    files: ['src/save/**'],
    ignores: ['src/save/pickers.ts'],
    rules: { 'no-restricted-globals': ['error', 'document', 'window'] },
  },
  {
    // What is shared is handed its host's differences.
    files: ['src/**'],
    ignores: ['src/hosts/extension/**'],
    rules: { 'no-restricted-globals': ['error', 'chrome'] },
  },
  { files: ['src/hosts/extension/**'], languageOptions: { globals: globals.webextensions } },
  {
    // These layers are handed a clock, a network and a store, so that they run in Node under a fake clock.
    files: ['src/{lib,model,formats,engine}/**'],
    rules: {
      'no-restricted-globals': ['error', ...ambient],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random' },
        { object: 'Date', property: 'now' },
      ],
    },
  },
);
