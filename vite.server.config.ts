import { defineConfig } from 'vite';
import { licences } from './scripts/licences.ts';

export default defineConfig({
  plugins: [licences('LICENSES.md')],
  publicDir: false,
  build: {
    ssr: 'src/hosts/node/keepbytes.ts',
    outDir: 'dist/server',
    target: 'node20',
    emitAssets: true,
    // The server finds the app by its own file's folder.
    rolldownOptions: { output: { chunkFileNames: '[name].js' } },
  },
  // The package installs only its `dependencies`, so what the server shares with the app is bundled.
  ssr: { noExternal: ['valibot', 'quick-lru', 'uqr'] },
});
