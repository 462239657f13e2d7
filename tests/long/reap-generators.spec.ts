import type { BrowserContext, Page } from '@playwright/test';
import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from '../browser/support';
import { browse } from '../browser/support/browse';
import { RELAY_TO_LOOPBACK } from '../browser/support/hosts';
import { exportTo, reap } from '../browser/support/reaping';
import { program, ROOT, TOOLS } from '../servers/programs';

test.use({ keepbytes: RELAY_TO_LOOPBACK, launch: { pickers: 'missing' } });

const PICTURE = readFileSync(path.join(ROOT, 'docs/screenshot.png'));
const MARKDOWN = {
  'index.md': '# Home\n\n[Go to the guide](guide/birds.md)\n',
  'guide/birds.md': '# Birds\n\n![A picture](picture.png)\n\n[Go to the fish](fish.md)\n',
  'guide/fish.md': '# Fish\n\nThe coelacanth lives in deep water.\n',
  'guide/picture.png': PICTURE,
};
const within = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));
const vitepress = (config: object) => ({
  sources: {
    ...MARKDOWN,
    '.vitepress/config.mjs': `export default ${JSON.stringify({ ...config, themeConfig: { search: { provider: 'local' } } })}`,
  },
  build: (out: string) => [
    'node',
    path.join(TOOLS, 'vitepress/node_modules/vitepress/bin/vitepress.js'),
    'build',
    '--outDir',
    out,
  ],
  async search(page: Page) {
    await page.getByRole('button', { name: 'Search' }).click();
    await page.locator('#localsearch-input').fill('coelacanth');
    return page.locator('#localsearch-list a');
  },
});

const GENERATORS = {
  Sphinx: {
    sources: {
      'conf.py': 'project = "Animals"',
      'index.rst':
        'Home\n====\n\n:doc:`Go to the guide <guide/birds>`\n\n.. toctree::\n\n   guide/birds\n   guide/fish\n',
      'guide/birds.rst':
        'Birds\n=====\n\n.. image:: picture.png\n   :alt: A picture\n\n:doc:`Go to the fish <fish>`\n',
      'guide/fish.rst': 'Fish\n====\n\nThe coelacanth lives in deep water.\n',
      'guide/picture.png': PICTURE,
    },
    build: (out: string) => [program('sphinx-build'), '.', out],
    async search(page: Page) {
      await page.locator('input[name=q]').fill('coelacanth');
      await page.keyboard.press('Enter');
      return page.locator('#search-results a');
    },
  },
  VitePress: vitepress({ base: '/docs/' }),
  'VitePress with clean addresses': vitepress({ base: '/docs/', cleanUrls: true }),
  MkDocs: {
    sources: {
      ...within('docs', MARKDOWN),
      'mkdocs.yml': 'site_name: Animals\ntheme: { name: mkdocs, highlightjs: false }',
    },
    build: (out: string) => [program('mkdocs'), 'build', '-d', out],
    async search(page: Page) {
      await page.getByRole('link', { name: 'Search' }).click();
      // The index loads in a worker, and keys that come before it are lost.
      await expect(async () => {
        await page.locator('#mkdocs-search-query').clear();
        await page.locator('#mkdocs-search-query').pressSequentially('coelacanth');
        await expect(page.locator('#mkdocs-search-results a').first()).toBeVisible({ timeout: 1000 });
      }).toPass({ timeout: 30_000 });
      return page.locator('#mkdocs-search-results a');
    },
  },
};

/** Looks at a picture, follows links and searches. Returns the paths that were asked for in vain. */
async function useSite(
  context: BrowserContext,
  start: string,
  search: (page: Page) => Promise<ReturnType<Page['locator']>>,
) {
  const page = await context.newPage();
  page.setDefaultTimeout(30_000);
  const failed = new Set<string>();
  page.on('response', (response) => response.status() >= 400 && failed.add(new URL(response.url()).pathname));
  page.on('requestfailed', (request) => {
    if (request.failure()?.errorText !== 'net::ERR_ABORTED') failed.add(new URL(request.url()).pathname);
  });
  await page.goto(start, { waitUntil: 'networkidle' });
  await page.getByRole('link', { name: 'Go to the guide' }).click();
  await expect(page.getByAltText('A picture')).toHaveJSProperty('naturalWidth', PICTURE.readUInt32BE(16));
  await page.getByRole('link', { name: 'Go to the fish' }).click();
  await expect(page.getByText('lives in deep water')).toBeVisible();
  await page.goto(start, { waitUntil: 'networkidle' });
  await (await search(page)).first().click();
  await expect(page).toHaveURL(/fish/);
  await expect(page.getByText('lives in deep water').first()).toBeVisible();
  await page.close();
  return [...failed];
}

for (const [name, { sources, build, search }] of Object.entries(GENERATORS))
  test(`a ${name} site shows its images, navigates and searches with the original stopped`, async ({
    app,
    chromium,
    files,
    nginx,
    own,
  }) => {
    test.setTimeout(300_000);
    for (const [file, content] of Object.entries(within('source', sources))) await files.write(file, content);
    const [source, root, exported] = ['source', 'www', 'export'].map((folder) =>
      path.join(files.root, folder),
    );
    if (name.startsWith('VitePress'))
      symlinkSync(path.join(TOOLS, 'vitepress/node_modules'), path.join(files.root, 'node_modules'));
    const [command, ...args] = build(path.join(root, 'docs'));
    await promisify(execFile)(command, args, { cwd: source });
    const server = await nginx({
      root,
      cors: 'none',
      server: 'location / { try_files $uri $uri.html $uri/ =404; }',
    });
    const failsOnOriginal = await useSite(chromium.context, server.url('docs/'), search);

    const row = await reap(app, server.url('docs/'));
    await row.until('complete', 120_000);
    if (name !== 'Sphinx') await expect(row.item).toContainText('keepbytes --browse');
    await exportTo(app, exported, true);
    await server.stop();
    const { url } = await own(browse(exported));
    const failed = await useSite(chromium.context, url, search);
    expect(failed.filter((asked) => !failsOnOriginal.includes(asked))).toEqual([]);
  });
