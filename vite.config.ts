import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { licences } from './scripts/licences.ts';

/** What the page loads when first used. Each part takes, with their imports, the modules that those before it left. */
const laterParts = Object.entries({
  panels: /src.ui.(details|hosts|list|settings)/,
  saving: /src.(ui.saving|app.(saving|exports))/,
  adding: /src.(ui.(add|collections|video)|app.(adding|collections))/,
  playing: /src.(ui.play.Player|app.playing)/,
  reaping: /src.ui.reap/,
  moving: /src.hosts.web.moving/,
}).map(([name, test]) => ({ name, test }));

export default defineConfig({
  base: './',
  // The encoding sniffer needs only the names of encodings, and not the tables of their characters.
  resolve: { alias: { '@exodus/bytes/encoding.js': '@exodus/bytes/encoding-browser.js' } },
  build: {
    outDir: 'dist/app',
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
    // The worker caches the files one after another before the first download can start, so they are few.
    cssCodeSplit: false,
    rolldownOptions: {
      output: { codeSplitting: { groups: [{ name: 'first', tags: ['$initial'] }, ...laterParts] } },
    },
  },
  plugins: [
    svelte({ configFile: false }),
    licences('LICENSES.md'),
    {
      // The page that receives a move. No worker has it cached, so even an older one lets today's code through.
      name: 'move-page',
      generateBundle: {
        order: 'post',
        handler(_, { 'index.html': page }) {
          if (page?.type === 'asset')
            this.emitFile({ type: 'asset', fileName: 'move.html', source: page.source });
        },
      },
    },
    VitePWA({
      strategies: 'injectManifest',
      srcDir: 'src/hosts/web/worker',
      filename: 'sw.ts',
      injectRegister: false,
      includeManifestIcons: false,
      injectManifest: {
        rollupFormat: 'iife',
        globPatterns: ['**/*.{html,js,css,svg,png}'],
        globIgnores: ['icon-128.png', 'move.html'],
        buildPlugins: { vite: [licences('LICENSES-worker.md')] },
      },
      manifest: {
        name: 'KeepBytes',
        short_name: 'KeepBytes',
        description: 'A download manager that is a web page: resumable, verified, and never from zero.',
        start_url: './',
        scope: './',
        display: 'standalone',
        theme_color: '#0f6f62',
        background_color: '#f6f7f6',
        icons: [
          { src: 'icon.svg', sizes: 'any', type: 'image/svg+xml' },
          { src: 'icon-192.png', sizes: '192x192', type: 'image/png' },
          { src: 'icon-512.png', sizes: '512x512', type: 'image/png' },
          { src: 'icon-maskable.png', sizes: '512x512', type: 'image/png', purpose: 'maskable' },
        ],
        share_target: {
          action: './',
          method: 'GET',
          enctype: 'application/x-www-form-urlencoded',
          params: { title: 'title', text: 'text', url: 'url' },
        },
        file_handlers: [
          {
            action: './',
            accept: { 'application/metalink4+xml': ['.meta4'], 'application/metalink+xml': ['.metalink'] },
          },
        ],
      },
    }),
  ],
});
