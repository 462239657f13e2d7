import { defineConfig } from 'vite';
import manifest from './package.json' with { type: 'json' };
import { licences } from './scripts/licences.ts';
import { onFirstUse } from './scripts/on-first-use.ts';
import { plainSpreads } from './scripts/plain-spreads.ts';

/** Most files need none of these, and they are half of the code. */
const SELDOM_USED = [
  'tough-cookie',
  'mpd-parser',
  'file-type/core',
  'hash-wasm',
  'htmlparser2',
  'entities/decode',
  'linkifyjs',
  'mime',
  'picomatch/posix',
  'es-module-lexer/minimal/js',
  'fzstd',
  '@noble/hashes/sha2.js',
];

export default defineConfig({
  plugins: [
    licences('LICENSES.md'),
    onFirstUse(SELDOM_USED, { entry: 'core.js', as: 'library.js' }),
    plainSpreads(),
  ],
  publicDir: false,
  // The sniffer needs only the names of encodings. The full module would load their tables at every start.
  resolve: { alias: { '@exodus/bytes/encoding.js': '@exodus/bytes/encoding-lite.js' } },
  build: {
    ssr: true,
    outDir: 'dist/server',
    target: 'node20',
    emitAssets: true,
    rolldownOptions: {
      input: { keepbytes: 'src/hosts/node/keepbytes.ts', core: 'src/hosts/node/library/index.ts' },
      // The server finds the app by its own file's folder.
      output: {
        chunkFileNames: '[name].js',
        // Node reads a short source sooner, and one that is all ASCII far sooner.
        minify: { compress: false, mangle: true, codegen: { asciiOnly: true } },
      },
    },
  },
  // The package installs only its `dependencies`, so all else is bundled.
  ssr: { noExternal: true, external: Object.keys(manifest.dependencies) },
});
