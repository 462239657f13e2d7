import { rmSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import type { Files } from '../servers/files';
import type { Nginx } from '../servers/nginx';
import { expect, KiB, MiB, mostAtOnce, Row, sha256, type App } from './support';
import { test } from './support/shared-browser';
import { command, everything, storedDownloads } from './support/inspect';
import { exportTo, hashesIn, reap, siteHashes, siteInFolder } from './support/reaping';
import { chunkBytes, sentAgain } from './support/stored';

test.use({ keepbytes: { flags: ['--allow-host', '127.0.0.1', '--allow-host', '127.0.0.2'] } });

const links = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">${href}</a>`).join('\n');

/** A tree of pages that link by absolute path, with a stylesheet, an image and one large file. */
async function writeSite(files: Files, pages: number) {
  const page = (index: number) => (index ? `/p/${index}.html` : '/index.html');
  for (let index = 0; index < pages; index++) {
    const children = [1, 2, 3].map((child) => 3 * index + child).filter((child) => child < pages);
    const body = links(...children.map(page), page(0), '/big.bin');
    await files.write(page(index), `<link rel="stylesheet" href="/site.css"><h1>${index}</h1>${body}`);
  }
  await files.write('site.css', 'h1 { background: url(/dot.png) }');
  await files.random('dot.png', 300);
  await files.random('big.bin', 3 * MiB);
}

const bodies = (server: Nginx) =>
  server
    .requests()
    .flatMap(({ status, path }) => (status === 200 || status === 206 ? path : []))
    .sort();
const keepExact = (app: App) => app.row().adjustLinks(false);

async function section(app: App, title: string) {
  const { item } = app.row();
  if ((await app.row().button('Details').getAttribute('aria-expanded')) === 'false')
    await app.row().press('Details');
  const details = item.locator('details').filter({ has: app.page.locator('summary', { hasText: title }) });
  await details.locator('summary').click();
  return details;
}

test('a reap that is killed, paused and cut off ends with the whole site, and no finished page is fetched twice', async ({
  app,
  chromium,
  files,
  link,
  nginx,
  openApp,
}) => {
  await writeSite(files, 100);
  const server = await nginx({ cors: 'none' });
  const slow = await link(server, { line: () => ({ delayMs: 80, rate: MiB }) });
  const fetched = async () => Number(/(\d+) fetched/.exec(await app.row().item.innerText())?.[1]);
  const untilFetched = (count: number) => expect.poll(fetched, { intervals: [50] }).toBeGreaterThan(count);
  await reap(app, slow.url({ name: '' }));

  await untilFetched(20);
  await chromium.kill();
  await chromium.relaunch();
  app = await openApp();
  await untilFetched(35);
  await app.row().press('Pause');
  await app.row().until('paused');
  const finished = await fetched();
  // The kill and the pause each lose at most the pages that were on their way.
  expect(bodies(server).filter((path) => path !== '/big.bin').length).toBeLessThanOrEqual(finished + 16);
  server.clearLog();
  await slow.close();
  await app.row().press('Resume');
  await app.row().until('waiting');
  await expect(app.row().item).toContainText('cannot be reached');
  await slow.up();
  await app.row().until('complete', 60_000);

  const pages = bodies(server).filter((path) => path !== '/big.bin');
  expect(new Set(pages).size).toBe(pages.length);
  // The site's files, and its folder beside its index page.
  expect(finished + pages.length).toBeLessThanOrEqual(103 + 1);
  await keepExact(app);
  expect(await siteInFolder(app)).toEqual(hashesIn(files.root));

  await app.row().remove();
  await expect(app.rows).toHaveCount(0);
  expect(await chunkBytes(app.page)).toBe(0);
  expect(await app.page.evaluate(everything('bodies'))).toEqual([]);
});

test('a refresh transfers only what changed, and keeps what is gone', async ({ app, files, nginx }) => {
  await writeSite(files, 20);
  const server = await nginx({ cors: 'none' });
  const row = await reap(app, server.url('index.html'));
  await row.until('complete');
  await keepExact(app);
  const before = await siteInFolder(app);

  await files.write('p/19.html', 'rewritten');
  await files.random('dot.png', 300, 'another');
  await files.write('site.css', 'h2 { background: url(/dot.png) }');
  rmSync(path.join(files.root, 'p/2.html'));
  server.clearLog();
  await row.press('Refresh');
  await expect(row.item).toContainText(/0 new\s*3 changed\s*1 gone\s*16 unchanged\s*3 no longer linked/);
  await row.until('complete');
  expect(bodies(server)).toEqual(['/dot.png', '/p/19.html', '/site.css']);
  // Saving into the earlier export deletes nothing, so the three pages below the one that is gone stay there.
  expect(await siteInFolder(app)).toEqual({ ...hashesIn(files.root), 'p/2.html': before['p/2.html'] });
  await expect(await section(app, 'Gone')).toContainText('/p/2.html');

  await expect(await section(app, 'No longer linked')).toContainText('/p/7.html');

  server.clearLog();
  await row.press('Fetch what is missing');
  await expect.poll(() => server.requests('p/2.html')).not.toEqual([]);
  await expect(row.item).toContainText(/Complete.*3 changed\s*1 gone\s*16 unchanged\s*3 no longer linked/s);
  expect(
    server
      .requests()
      .map(({ path }) => path)
      .filter((path) => path.startsWith('/p/')),
  ).toEqual(['/p/2.html']);
  expect(bodies(server)).toEqual([]);
});

test('a refresh loses nothing to a login page, a redirect of the start, or a large file that fails midway', async ({
  app,
  files,
  nginx,
}) => {
  await files.write('docs/index.html', links('a.zip', 'big.bin', 'page.html'));
  await files.write('docs/page.html', 'a page');
  await files.random('docs/a.zip', 1000);
  await files.random('docs/big.bin', 2 * MiB);
  const site = hashesIn(files.root);
  const server = await nginx({ cors: 'none' });
  const row = await reap(app, server.url('docs'));
  await row.until('complete');

  await files.random('docs/big.bin', 3 * MiB, 'another');
  const login = `location = /login { default_type text/html; return 200 '<html>Sign in'; }`;
  await server.restart({ server: `${login} location /docs { return 302 /login; }` });
  await row.press('Refresh');
  await expect(row.item).toContainText('redirects to a login page');
  await row.until('blocked');

  await server.restart({
    server: `${login} location ~ zip$ { return 302 /login; }
      location ~ bin$ { if ($http_if_none_match = "") { return 403; } }`,
  });
  await row.press('Refresh');
  await expect(row.item).toContainText('1 large file cannot go on');
  await row.until('blocked');
  await keepExact(app);
  await row.press('Save to folder');
  await expect(app.page.getByRole('alertdialog')).toContainText(
    /2 files are in the older version.*big\.bin.*a\.zip/,
  );
  await app.button('Save these').click();
  await expect.poll(() => siteHashes(app).catch(() => ({}))).toMatchObject(site);

  await server.restart({ server: '' });
  await row.press('Refresh');
  await row.until('complete');
  await expect(row.item).toContainText(/0 new\s*1 changed\s*0 gone\s*3 unchanged/);
  expect(await siteInFolder(app)).toMatchObject(hashesIn(files.root));
  expect(await chunkBytes(app.page)).toBeLessThan(3 * MiB + 10 * KiB);
});

test('Start over on a file that a reap shares leaves the reap its copy', async ({ app, files, nginx }) => {
  await writeSite(files, 2);
  const server = await nginx({ cors: 'none' });
  await (await reap(app, server.url('index.html'))).until('complete');
  await keepExact(app);
  await app.page.getByRole('tab', { name: 'Files' }).click();
  await app.add(server.url('big.bin'));
  const row = app.row('big.bin');
  await row.press('Details');
  await row.press('Start over');
  await app.confirm('Start over');
  await expect
    .poll(async () => await storedDownloads(app.page))
    .toMatchObject(
      [0, 2].map((generation) => ({
        generation,
        state: 'complete',
        sha256: hashesIn(files.root)['big.bin'],
      })),
    );
  const site = new Row(app.rows.filter({ has: app.page.getByTitle('Folders and sites') }));
  await site.press('Save to folder');
  await site.until('saved');
  expect(await siteHashes(app)).toEqual(hashesIn(files.root));
});

test('collect follows a download link to another host', async ({ app, files, nginx }) => {
  const models = await Promise.all(['a.gguf', 'b.gguf'].map((name) => files.random(name, 1000)));
  await files.write('index.html', links('a.gguf', 'get?id=2'));
  const cdn = await nginx({ cors: 'none', host: '127.0.0.2' });
  const server = await nginx({
    cors: 'none',
    server: `location /a.gguf { return 302 ${cdn.url('a.gguf')}; } location /get { return 302 ${cdn.url('b.gguf')}; }`,
  });
  await (await reap(app, server.url(), { Purpose: 'collect', 'Other extensions': 'gguf' })).until('complete');
  expect(await siteInFolder(app)).toEqual(
    Object.fromEntries(models.map(({ name, sha256 }) => [name, sha256])),
  );
});

test('without dates or tags, a refresh compares the bytes', async ({ app, files, nginx }) => {
  await writeSite(files, 4);
  await files.random('p/same.bin', 2 * MiB);
  await files.write('p/3.html', links('same.bin'));
  const server = await nginx({ cors: 'none', server: 'etag off; add_header Last-Modified "";' });
  const row = await reap(app, server.url('index.html'));
  await row.until('complete');
  await files.random('big.bin', 3 * MiB, 'another');
  await files.random('dot.png', 300, 'another');
  await row.press('Refresh');
  await expect(row.item).toContainText(/2 changed\s*0 gone\s*6 unchanged/);
  await row.until('complete');
  await keepExact(app);
  expect(await siteInFolder(app)).toEqual(hashesIn(files.root));
});

test('with empty storage, an adjusted export is rescanned, and only what is missing, partial or changed is fetched', async ({
  app,
  files,
  nginx,
}) => {
  await writeSite(files, 20);
  const server = await nginx({ cors: 'none' });
  const row = await reap(app, server.url('index.html'));
  await row.until('complete');
  const exported = await siteInFolder(app);
  expect(exported['p/1.html']).not.toBe(hashesIn(files.root)['p/1.html']);
  await row.remove();
  await expect(app.rows).toHaveCount(0);

  await app.page.evaluate(async (host) => {
    const site = await (await showDirectoryPicker()).getDirectoryHandle(host);
    await site.removeEntry('dot.png');
    for (const [name, size] of [
      ['big.bin', 2 ** 21],
      ['site.css', 5],
    ] as const) {
      const writable = await (await site.getFileHandle(name)).createWritable({ keepExistingData: true });
      await writable.truncate(size);
      await writable.close();
    }
  }, `127.0.0.1_${server.port}`);
  const changed = await files.write('p/19.html', 'rewritten');
  server.clearLog();
  await app.button('Update an earlier export').click();
  await row.until('complete');
  expect([...new Set(bodies(server))]).toEqual(['/big.bin', '/dot.png', '/p/19.html', '/site.css']);
  await expect(row.item).toContainText(/0 new\s*1 changed\s*0 gone\s*22 unchanged/);
  expect(sentAgain(server.requests('big.bin'), [{ start: 0, end: 2 * MiB }])).toBeLessThan(64 * KiB);
  expect(await siteInFolder(app)).toEqual({ ...exported, 'p/19.html': changed.sha256 });

  await app.page.evaluate(async (host) => {
    const site = await (await showDirectoryPicker()).getDirectoryHandle(host);
    const writable = await (await site.getFileHandle('index.html')).createWritable();
    await writable.write('my own notes');
    await writable.close();
  }, `127.0.0.1_${server.port}`);
  await row.press('Save to folder');
  await app.page
    .getByRole('alertdialog', { name: 'Replace 1 file' })
    .getByRole('button', { name: 'Cancel' })
    .click();
  await row.until('saved');
  expect((await siteHashes(app))['index.html']).toBe(sha256('my own notes'));
});

test('collect takes every ZIP under a folder of listings, and depth 0 offers one page’s files', async ({
  app,
  files,
  nginx,
}) => {
  const zips = await Promise.all(
    ['pub/a.zip', 'pub/sub dir/b é.zip'].map((name) => files.random(name, 2000)),
  );
  const manual = await files.random('pub/manual.pdf', 2000);
  await files.random('outside.zip', 2000);
  const server = await nginx({ cors: 'none', server: 'autoindex on; charset utf-8;' });
  const row = await reap(app, server.url('pub'), { Purpose: 'collect', 'Other extensions': '*.ZIP' });
  await row.until('complete');
  expect(await siteInFolder(app)).toEqual(Object.fromEntries(zips.map(({ name, sha256 }) => [name, sha256])));
  expect(server.requests(manual)).toEqual([]);
  await row.remove();

  server.clearLog();
  await reap(app, server.url('pub/'), { Depth: 0, 'Other extensions': '' });
  await row.press('Pick files');
  await app.page.getByRole('dialog').getByRole('checkbox', { name: 'a.zip' }).uncheck();
  await app.button('Download 1 file').click();
  await expect(row.item).toContainText('2 fetched');
  await row.until('complete');
  expect(bodies(server)).toEqual(['/pub/', '/pub/manual.pdf']);
});

test('robots.txt, Crawl-delay and sitemaps are heeded, and the report says what is missing and why', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx({ cors: 'none' });
  await files.write(
    'robots.txt',
    `User-agent: *\nDisallow: /site/private\nCrawl-delay: 0.3\nSitemap: ${server.url('map.xml.gz')}`,
  );
  await files.write(
    'map.xml.gz',
    gzipSync(`<urlset><url><loc>${server.url('site/unlinked.html')}</loc></url></urlset>`),
  );
  await files.write('site/index.html', links('private.html', 'broken.html', '../outside.html'));
  for (const name of ['site/private.html', 'site/unlinked.html', 'outside.html'])
    await files.write(name, name);
  const row = await reap(app, server.url('site/'));
  await row.until('complete');
  expect(bodies(server)).toEqual(['/map.xml.gz', '/robots.txt', '/site/', '/site/unlinked.html']);
  const starts = server.requests().map(({ startedAt }) => startedAt);
  expect(starts.at(-1)! - starts[0]!).toBeGreaterThan(300 * (starts.length - 2));
  await expect(await section(app, 'Broken links')).toContainText(
    /broken\.html\s*Not found \(404\)\s*Linked from \S*\/site\//,
  );
  await expect(await section(app, 'robots.txt')).toContainText('private.html');
  await expect(await section(app, 'outside the scope')).toContainText('outside.html');

  await row.press('Details');
  await reap(app, server.url('site/private.html'));
  await app.row(`${server.port}/site/private.html`).until('blocked');
  await expect(app.row(`${server.port}/site/private.html`).item).toContainText('asks in its robots.txt');
  await reap(app, server.url('site/private.html'), { 'Obey robots.txt': false, 'Obey Crawl-delay': false });
  await app.row(`${server.port}/site/private.html`).until('complete');
  expect(server.requests('site/private.html')).toHaveLength(1);
});

test('pages and large files together keep to two connections a server, and servers run side by side', async ({
  app,
  files,
  nginx,
}) => {
  const [home, other] = await Promise.all(
    ['127.0.0.1', '127.0.0.2'].map((host) =>
      nginx({ cors: 'none', host, rate: 300 * KiB, server: 'location /big { limit_rate 512k; }' }),
    ),
  );
  const images = await Promise.all([1, 2, 3, 4].map((index) => files.random(`${index}.png`, 700 * KiB)));
  await files.random('big.bin', 3 * MiB);
  await files.write(
    'index.html',
    links('big.bin') +
      images.map((image) => `<img src="${home.url(image)}"><img src="${other.url(image)}">`).join(''),
  );
  await (await reap(app, home.url())).until('complete', 60_000);
  expect([home, other].map((server) => mostAtOnce(server.requests(), 500))).toEqual([2, 2]);
  expect(mostAtOnce([...home.requests(), ...other.requests()], 200)).toBeGreaterThan(2);
  expect(home.requests('big.bin').some(({ status }) => status === 206)).toBe(true);
});

test('a host rule’s connection limit and the speed limit hold a reap too', async ({ app, files, nginx }) => {
  const parts = await Promise.all([1, 2, 3, 4].map((index) => files.random(`${index}.png`, 200 * KiB)));
  await files.write('index.html', links(...parts.map(({ name }) => name)));
  const server = await nginx({ cors: 'none' });
  const changes = { totalSpeedLimit: 400 * KiB, hostRules: [{ host: '127.0.0.1', connections: 1 }] };
  await command(app.page, 'changeSettings', { changes });
  await (await reap(app, server.url())).until('complete');
  // One at a time, each file takes half a second, which the one after it waits out.
  const starts = parts.map((part) => server.requests(part)[0].startedAt).sort((a, b) => a - b);
  expect(starts[3] - starts[0]).toBeGreaterThan(800);
});

test('loops, calendars and giant pages end at their limits', async ({ app, files, nginx }) => {
  await files.write('index.html', links('loop/', 'calendar?day=1', 'circle', 'giant.html'));
  await files.write('giant.html', Buffer.alloc(17 * MiB, ' '));
  const server = await nginx({
    cors: 'none',
    server: `location /loop/ { default_type text/html; return 200 '${links('again/')}'; }
      location /calendar { default_type text/html; return 200 '${links('?day=${arg_day}1', '?day=${arg_day}2')}'; }
      location /circle { return 302 /circle; }`,
  });
  const row = await reap(app, server.url(), { 'Most queries of one page': 20 });
  await row.until('blocked');
  await expect(row.button('Go on to 200')).toBeVisible();
  expect(server.requests('calendar')).toHaveLength(20);
  await expect(await section(app, 'a loop')).toContainText('/loop/again/again/again/again/');
  await expect(await section(app, 'endless calendar')).toContainText('calendar?day=');
  await expect(await section(app, 'a page of more than')).toContainText('giant.html');
  await expect(await section(app, 'Broken links')).toContainText('Redirects in a circle');
});

test('a line that cuts every connection and a server that errs still give all that can be had', async ({
  app,
  files,
  link,
  nginx,
}) => {
  await files.write('index.html', links('long.html', 'erring.html', 'medium.bin'));
  await files.write('long.html', ' '.repeat(120 * KiB) + links('last.html'));
  await files.write('last.html', 'found at the end of a long page');
  await files.random('medium.bin', 200 * KiB);
  const server = await nginx({ cors: 'none', server: 'location = /erring.html { return 500; }' });
  const cutting = await link(server, { line: () => ({ cutAfterBodyBytes: 50 * KiB }) });
  await (await reap(app, cutting.url({ name: '' }))).until('complete', 60_000);
  await keepExact(app);
  expect(await siteInFolder(app)).toEqual(hashesIn(files.root));
  await expect(await section(app, 'Broken links')).toContainText(/erring\.html\s*The server had an error/);
});

test('a session cookie and a login are kept, for their own origin alone', async ({ app, files, nginx }) => {
  const other = await nginx({
    cors: 'none',
    host: '127.0.0.2',
    server: 'if ($http_cookie) { return 403; } if ($http_authorization) { return 403; }',
  });
  await files.write('index.html', `${links('big.bin')}<img src="${other.url('a.png')}">`);
  await files.random('big.bin', 2 * MiB);
  await files.random('a.png', 100);
  const server = await nginx({
    cors: 'none',
    server: `if ($http_authorization != "Basic ${btoa('me:p@ss')}") { return 401; }
      location = /robots.txt { return 404; }
      location = /enter { add_header Set-Cookie "session=s3cret; Path=/"; return 302 /; }
      location / { if ($cookie_session != s3cret) { return 302 /enter; } }`,
  });
  const row = await reap(app, server.url().replace('//', '//me:p%40ss@'));
  await row.until('complete');
  await keepExact(app);
  expect(await siteInFolder(app)).toEqual(hashesIn(files.root));
  const manifest = await app.page.evaluate(async () => {
    for await (const entry of (await showDirectoryPicker()).values())
      if (entry.kind === 'file') return (await entry.getFile()).text();
  });
  expect(manifest).toContain('big.bin');
  expect(manifest).not.toMatch(/s3cret|p%40ss|Basic/);
});

test.describe('from a disk', () => {
  test.use({ launch: { pickers: 'missing' } });

  test('awkward addresses and old encodings all lead to the right page', async ({
    app,
    chromium,
    files,
    nginx,
  }) => {
    const pages = {
      'item?id=1': 'item 1',
      'item?id=2': 'item 2',
      'item/more': 'more',
      'Case.html': 'upper',
      'case.html': 'lower',
      '/moved': 'folder',
      'koi.html': 'да',
      'é.html': 'accent',
    };
    await files.write(
      'site/index.html',
      Buffer.from(
        `<meta charset=latin1>${links(...Object.keys(pages), '/away.html')}<script>localStorage.ran = 1</script>`,
        'latin1',
      ),
    );
    for (const [name, text] of Object.entries({
      'Case.html': 'upper',
      'case.html': 'lower',
      'folder/index.html': 'folder',
      'é.html': 'accent',
    }))
      await files.write(`site/${name}`, text);
    await files.write('site/koi.html', Buffer.from([0xc4, 0xc1]));
    const server = await nginx({
      cors: 'none',
      root: path.join(files.root, 'site'),
      server: `location = /item { default_type text/html; return 200 'item $arg_id'; }
        location = /item/more { default_type text/html; return 200 more; }
        location = /moved { return 301 /folder; }
        location = /koi.html { charset koi8-r; }`,
    });
    await (await reap(app, server.url())).until('complete');
    const local = await exportTo(app, path.join(files.root, 'export'), true);
    expect(await app.page.evaluate(() => localStorage.ran)).toBeUndefined();
    await server.stop();

    const page = await chromium.newPage();
    await page.goto(pathToFileURL(local.get(server.url())!).href);
    await expect(page.getByText('/away.html')).toHaveAttribute('href', server.url('away.html'));
    for (const [link, text] of Object.entries(pages)) {
      await page.getByText(link, { exact: true }).click();
      await expect(page.locator('body')).toHaveText(text);
      await page.goBack();
    }
  });
});

test.describe('on a static host', () => {
  test.use({ keepbytes: undefined });

  test('a site with CORS is reaped and refreshed, and one without says what to do', async ({
    app,
    files,
    nginx,
  }) => {
    await writeSite(files, 5);
    const open = await nginx({ cors: 'hidden' });
    const row = await reap(app, open.url('index.html'));
    await row.until('complete');
    await files.write('p/4.html', 'rewritten');
    await row.press('Refresh');
    await expect(row.item).toContainText(/1 changed\s*0 gone\s*7 unchanged/);
    await row.until('complete');
    await keepExact(app);
    expect(await siteInFolder(app)).toEqual(hashesIn(files.root));
    await row.remove();

    await reap(app, (await nginx({ cors: 'none' })).url());
    await row.until('blocked');
    await expect(row.item).toContainText('--allow-origin');
  });
});
