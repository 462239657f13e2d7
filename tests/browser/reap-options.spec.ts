import { readFileSync } from 'node:fs';
import path from 'node:path';
import { HELLO_PATH } from '../../src/model/net/relay';
import { expect, KiB, MiB, mostAtOnce } from './support';
import { test } from './support/shared-browser';
import { RELAY_TO_LOOPBACK } from './support/hosts';
import { browse } from './support/browse';
import { exportTo, fillReap, hashesIn, reap, siteInFolder } from './support/reaping';
import { chunkBytes } from './support/stored';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

const links = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">${href}</a>`).join('\n');

test('sizes, a pattern, listed hosts, one connection and a delay all hold', async ({ app, files, nginx }) => {
  const [home, other] = [
    await nginx({ cors: 'none', rate: 4 * KiB }),
    await nginx({ cors: 'none', host: '127.0.0.2' }),
  ];
  const sizes = {
    'take-a.zip': 9,
    'take-b.zip': 9,
    'take-c.zip': 9,
    'take-small.zip': 1,
    'take-large.zip': 200,
    'leave.zip': 9,
  };
  for (const [name, size] of Object.entries(sizes)) await files.random(name, size * KiB);
  await files.write(
    'index.html',
    links(
      'take-a.zip',
      'take-c.zip',
      'take-small.zip',
      'take-large.zip',
      'leave.zip',
      other.url('more.html'),
    ),
  );
  await files.write('more.html', links('take-b.zip'));
  const row = await reap(app, home.url(), {
    Purpose: 'collect',
    Scope: 'hosts',
    'Hosts besides': new URL(other.origin).host,
    Archives: true,
    'Only files whose address has': 'take-',
    'Smallest file': 2,
    'Largest file': 0.1,
    'Connections to a server': 1,
    'Seconds between requests': 0.3,
  });
  await row.until('complete');
  expect(Object.keys(await siteInFolder(app)).sort()).toEqual(['take-a.zip', 'take-b.zip', 'take-c.zip']);
  expect(mostAtOnce(home.requests(), 300)).toBe(1);
  const starts = other.requests().map(({ startedAt }) => startedAt);
  expect(Math.max(...starts) - Math.min(...starts)).toBeGreaterThan(300);
});

test('fetching what is missing completes a partial file, and no name or record holds a secret', async ({
  app,
  files,
  nginx,
}) => {
  await files.write('index.html', links('big.bin'));
  const big = await files.random('big.bin', 8 * MiB);
  const server = await nginx({ cors: 'none', rate: 100 * KiB });
  const row = await reap(app, `${server.url('index.html')}?key=SECRET`);
  await expect.poll(() => chunkBytes(app.page)).toBeGreaterThan(50 * KiB);
  await server.restart({ rate: undefined, server: 'location ~ bin$ { return 403; }' });
  await row.until('blocked');
  await server.restart({ server: '' });
  server.clearLog();
  await row.press('Fetch what is missing');
  await row.until('complete');
  expect(server.requests('index.html')).toEqual([]);
  expect(server.requests(big).every(({ range }) => range!.start > 0)).toBe(true);

  expect(await siteInFolder(app)).toEqual(hashesIn(files.root));
  const manifests = await app.page.evaluate(async () => {
    const texts: string[] = [];
    for await (const entry of (await showDirectoryPicker()).values())
      if (entry.kind === 'file') texts.push(await (await entry.getFile()).text());
    return texts.join();
  });
  expect(manifests).toContain('big.bin');
  expect(manifests).not.toContain('SECRET');
});

test('a site of modules is exported, and browsed on an origin that can neither write nor use the relay', async ({
  app,
  appHost,
  chromium,
  files,
  nginx,
  own,
}) => {
  await files.write(
    'www/index.html',
    `<img data-src="/a.png">${links('private.html', 'missing.html')}<script type=module src="/main.js"></script>`,
  );
  await files.write('www/main.js', 'import("/text.js?v=1").then(({ text }) => (document.title = text))');
  await files.write('www/text.js', 'export const text = "It runs"');
  await files.write('www/private.html', 'for members');
  await files.random('www/a.png', 100);
  const server = await nginx({
    cors: 'none',
    root: path.join(files.root, 'www'),
    server: `location = /a.png { if ($http_referer = "") { return 403; } }
      location = /private.html { if ($http_authorization != "Basic ${btoa('me:pass')}") { return 401; } }`,
  });
  await fillReap(app, server.url());
  await app.button('Reap').dblclick();
  const row = app.row();
  await row.until('complete');
  await expect(row.item).toContainText(/4 fetched\s*2 failed.*keepbytes --browse/s);
  await row.press('Details');
  await row.item.getByText('Broken links').first().click();
  const [csv] = await Promise.all([app.page.waitForEvent('download'), row.press('Export as CSV')]);
  expect(
    readFileSync(await csv.path(), 'utf8')
      .trim()
      .split(/\r?\n/),
  ).toEqual([
    'link,cause,linked from',
    `${server.url('missing.html')},Not found (404),${server.url()}`,
    `${server.url('private.html')},Needs a login (401),${server.url()}`,
  ]);
  await row.item.getByLabel('User').fill('me');
  await row.item.getByLabel('Password', { exact: true }).fill('pass');
  await row.press('Sign in');
  await expect(row.item).toContainText(/1 new\s*0 changed\s*0 gone\s*4 unchanged\s*1 failed/);
  await row.until('complete');

  const folder = path.join(files.root, 'export');
  await app.page.evaluate(() => Object.assign(window, { showSaveFilePicker: undefined }));
  await exportTo(app, folder, true);
  await server.stop();
  await files.write('export/notes.txt', 'not the site’s');
  const { url } = await own(browse(folder));
  const page = await chromium.newPage();
  await page.goto(url);
  await expect(page).toHaveTitle('It runs');
  const statusOf = async (link: string, init?: RequestInit) => (await fetch(link, init)).status;
  expect([
    await statusOf(`${url}a.png`),
    await statusOf(`${url}a.png`, { method: 'PUT' }),
    await statusOf(`${url}notes.txt`),
    await statusOf(`${url}..%2Fnotes.txt`),
    await statusOf(new URL(HELLO_PATH, appHost.url).href, {
      method: 'POST',
      headers: { origin: new URL(url).origin },
    }),
  ]).toEqual([200, 405, 404, 404, 403]);
});
