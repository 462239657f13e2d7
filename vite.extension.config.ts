import { svelte } from '@sveltejs/vite-plugin-svelte';
import path from 'node:path';
import { defineConfig } from 'vite';
import project from './package.json' with { type: 'json' };
import { licences } from './scripts/licences.ts';
import { manifestFor } from './src/hosts/extension/manifest.ts';
import app from './vite.config.ts';

const here = (name: string): string => path.join(import.meta.dirname, name);
const PAGES = ['index', 'popup', 'offscreen'];

export default defineConfig({
  root: here('src/hosts/extension/pages'),
  publicDir: here('public'),
  resolve: app.resolve,
  build: { outDir: here('dist/extension'), assetsInlineLimit: 0, modulePreload: false, cssCodeSplit: false },
  builder: {
    async buildApp(builder) {
      for (const name of ['client', 'background']) await builder.build(builder.environments[name]!);
    },
  },
  environments: {
    client: {
      build: {
        emptyOutDir: true,
        rolldownOptions: { input: PAGES.map((page) => here(`src/hosts/extension/pages/${page}.html`)) },
      },
    },
    // One classic script, which serves as Chromium's service worker and in Firefox's event page.
    background: {
      consumer: 'client',
      build: {
        emptyOutDir: false,
        copyPublicDir: false,
        chunkSizeWarningLimit: 1500,
        rolldownOptions: {
          input: here('src/hosts/extension/background/main.ts'),
          output: { format: 'iife', entryFileNames: 'background.js' },
        },
      },
    },
  },
  plugins: [
    svelte({ configFile: false }),
    licences('LICENSES.md', 'client'),
    licences('LICENSES-worker.md', 'background'),
    {
      name: 'manifest',
      applyToEnvironment: ({ name }) => name === 'background',
      generateBundle() {
        const source = JSON.stringify(manifestFor(project.version, ['chromium', 'firefox']), null, 2);
        this.emitFile({ type: 'asset', fileName: 'manifest.json', source });
      },
    },
  ],
});
