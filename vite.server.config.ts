import { defineConfig } from 'vite';

export default defineConfig({
  publicDir: false,
  build: { ssr: 'src/server/keepbytes.ts', outDir: 'dist/server', target: 'node20' },
  // The package installs only its `dependencies`, so what the server shares with the app is bundled.
  ssr: { noExternal: ['valibot', 'quick-lru'] },
});
