import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import globals from 'globals';
import ts from 'typescript-eslint';

/** The folders that may use their platform. The rest are handed what they need, and run in Node under a fake clock. */
const PLATFORM = ['src/{ui,hosts}/**', 'src/net/{browser,node}/**', 'src/storage/{idb,disk}/**'];
const AMBIENT = [
  ...['window', 'document', 'self', 'location', 'navigator', 'localStorage', 'sessionStorage', 'process'],
  ...['fetch', 'WebSocket', 'BroadcastChannel', 'DOMParser', 'indexedDB', 'IDBKeyRange'],
  ...['setTimeout', 'setInterval', 'performance'],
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
  { files: ['src/hosts/extension/**'], languageOptions: { globals: globals.webextensions } },
  // A later block replaces an earlier one's list for the same rule, so each of these names all that it forbids.
  {
    files: ['src/**'],
    ignores: ['src/hosts/extension/**'],
    rules: { 'no-restricted-globals': ['error', 'chrome'] },
  },
  { files: ['src/ui/**'], rules: { 'no-restricted-globals': ['error', 'chrome', 'indexedDB'] } },
  {
    files: ['src/**'],
    ignores: PLATFORM,
    rules: {
      'no-restricted-globals': ['error', 'chrome', ...AMBIENT],
      'no-restricted-properties': [
        'error',
        { object: 'Math', property: 'random' },
        { object: 'Date', property: 'now' },
      ],
    },
  },
);
