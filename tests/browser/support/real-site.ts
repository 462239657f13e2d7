import type { BrowserContext } from '@playwright/test';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { expect, sha256, test } from '.';
import { differences, exportTo, hashesIn, mirrorWith, reap } from './reaping';

const PAGES_OPENED = 50;

/** Opens each page, and returns what it asked for in vain. */
async function failedRequests(context: BrowserContext, urls: string[]) {
  const page = await context.newPage();
  const failed = new Set<string>();
  let loaded = 0;
  page.on('requestfailed', (request) => {
    // Leaving a page abandons what it was still loading.
    if (request.failure()?.errorText !== 'net::ERR_ABORTED') failed.add(request.url());
  });
  page.on('requestfinished', () => loaded++);
  for (const url of urls) await page.goto(url);
  await page.close();
  expect(loaded).toBeGreaterThan(2 * urls.length);
  return [...failed];
}

export function testRealSite(site: string, root: string, { folder = '', leastFiles = 500 } = {}) {
  test.use({ keepbytes: { flags: ['--allow-host', '127.0.0.1'] }, launch: { pickers: 'missing' } });
  test(`${site} is reaped as wget mirrors it, and opens from a disk`, async ({
    app,
    chromium,
    files,
    nginx,
  }) => {
    test.setTimeout(600_000);
    const server = await nginx({ root, cors: 'none' });
    const [byWget, exact, adjusted] = ['wget', 'exact', 'adjusted'].map((name) =>
      path.join(files.root, name),
    );
    const start = server.url() + folder;
    const row = await reap(app, start);
    await mirrorWith('wget', start, byWget);
    await row.until('complete', 400_000);

    const originals = await exportTo(app, exact, false);
    const wget = hashesIn(byWget);
    expect(Object.keys(wget).length).toBeGreaterThan(leastFiles);
    expect(
      differences(wget, server.origin, (url) =>
        originals.has(url) ? sha256(readFileSync(originals.get(url))) : undefined,
      ),
    ).toEqual([]);

    const local = await exportTo(app, adjusted, true);
    await server.stop();
    const pages = [...local.values()].filter((file) => file.endsWith('.html'));
    const length = Math.min(PAGES_OPENED, pages.length);
    const spread = Array.from({ length }, (_, index) => pages[Math.floor((index * pages.length) / length)]);
    const failed = await failedRequests(
      chromium.context,
      spread.map((file) => pathToFileURL(file).href),
    );

    await server.restart();
    const worksOnOriginal: string[] = [];
    const home = path.dirname(local.get(start));
    for (const url of failed) {
      const original = url.startsWith('file:')
        ? server.url(path.join(folder, path.relative(home, fileURLToPath(url))))
        : url;
      if (original.startsWith(server.origin) && (await fetch(original)).ok) worksOnOriginal.push(url);
    }
    expect(worksOnOriginal).toEqual([]);
  });
}
