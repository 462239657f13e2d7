// In each of these the browser alone would deliver the file.
import { startScripted } from '../servers/scripted';
import { decoded, makeStream } from '../servers/streams';
import { expect, KiB, MiB, seededBytes } from './support';
import { clickLink, ExtendedChromium, test } from './support/extension';
import { command, storedDownloads } from './support/inspect';

test('a link that is good for few requests or moments arrives, past a full queue', async ({
  extended,
  own,
  site,
}) => {
  const app = await extended.openApp();
  const page = await extended.open(`${site.origin}/login`);
  const silent = await own(
    startScripted((_request, response) => response.writeHead(200).write(seededBytes(64 * KiB))),
  );
  await command(app.page, 'changeSettings', { changes: { downloadsAtOnce: 1 } });
  await command(app.page, 'add', { files: [{ url: `${silent.origin}/endless.bin` }] });
  await app.row('endless.bin').until('running');
  site.rate = 4 * MiB;
  const onDisk: Record<string, { sha256: string }> = {};
  for (const uses of [2, 3, 5, 8]) {
    const name = `${uses}-uses.bin`;
    onDisk[name] = site.file(name);
    await clickLink(page, `/files/${name}?uses=${uses}`);
    await app.row(name).untilStored(1);
  }
  onDisk['brief.bin'] = site.file('brief.bin');
  await clickLink(page, '/signed/brief.bin?ticket=first');
  await app.row('brief.bin').untilStored(1);
  site.ticket = 'expired';
  for (const name of Object.keys(onDisk)) await app.row(name).until('saved');
  await extended.untilOnDisk(onDisk);
});

test('a take-over repeats the tab’s request, and keeps to the file and the cookies of its click', async ({
  extended,
  site,
}) => {
  const app = await extended.openApp();
  const page = await extended.open(`${site.origin}/login`);
  await page.evaluate(() => (document.cookie = 'clearance=1; Secure; SameSite=None; Partitioned; Path=/'));

  await test.step('a pasted link gets a partitioned cookie', async () => {
    site.file('pasted.bin', KiB);
    await command(app.page, 'add', { files: [{ url: `${site.origin}/open/pasted.bin` }] });
    await app.row('pasted.bin').until('saved');
    expect(site.requests.at(-1)!.headers.cookie).toMatch(/session=.*clearance=1/);
  });

  const names = ['january.bin', 'february.bin'];
  const onDisk = Object.fromEntries(names.map((name) => [name, site.file(name)]));
  site.rate = MiB;
  for (const name of names) {
    site.chosen = name;
    await clickLink(page, '/chosen/');
    await app.row(name).untilStored(1);
  }
  site.rate = 8 * MiB;
  for (const name of names) await app.row(name).until('saved');
  expect(extended.hashes()).toMatchObject(
    Object.fromEntries(names.map((name) => [name, onDisk[name]!.sha256])),
  );

  const file = site.file('mine.bin');
  site.rate = 256 * KiB;
  await clickLink(page, '/files/mine.bin');
  await app.row('mine.bin').untilStored(1);
  await expect
    .poll(() => app.page.evaluate(() => chrome.downloads.search({ state: 'in_progress', urlRegex: '^http' })))
    .toEqual([]);
  await page.evaluate(() => fetch('/logout'));
  site.cut();
  site.rate = Infinity;
  await app.row('mine.bin').until('saved');
  expect(extended.hashes()['mine.bin']).toBe(file.sha256);
  const [tabs, ...ours] = site.requests
    .filter((request) => request.path.endsWith('mine.bin'))
    .map(({ headers }) => headers);
  expect(tabs!.cookie).toContain('clearance=1');
  expect(ours.length).toBeGreaterThan(1);
  for (const headers of ours)
    for (const name of [
      'cookie',
      'referer',
      'accept',
      'origin',
      'sec-fetch-site',
      'sec-fetch-mode',
      'sec-fetch-dest',
    ])
      expect(headers[name], name).toBe(tabs![name]);
});

test('a burst of clicks gives each file once', async ({ extended, site }) => {
  const app = await extended.openApp();
  await command(app.page, 'changeSettings', {
    changes: { takeOver: { enabled: true, fromBytes: 0, exceptSites: [] } },
  });
  const page = await extended.open(`${site.origin}/login`);
  // From files that the browser finishes first, through ties, to those that are taken over.
  const onDisk = Object.fromEntries(
    Array.from({ length: 9 }, (_, index) => [
      `${index}.bin`,
      site.file(`${index}.bin`, 2 ** index * 16 * KiB),
    ]),
  );
  site.rate = 2 * MiB;
  await page.evaluate((names) => {
    for (const name of names)
      Object.assign(document.createElement('a'), { href: `/files/${name}`, download: name }).click();
  }, Object.keys(onDisk));
  await extended.untilOnDisk(onDisk);
  await expect
    .poll(async () => (await storedDownloads(app.page)).filter(({ status }) => status.state !== 'saved'))
    .toEqual([]);
  await extended.untilOnDisk(onDisk, 1000);
});

test('another extension keeps its names, and cannot take ours', async ({ files, own, site }) => {
  const manifest = { manifest_version: 3, name: 'Notes', version: '1', permissions: ['downloads'] };
  await files.write(
    'manifest.json',
    JSON.stringify({ ...manifest, background: { service_worker: 'notes.js' } }),
  );
  await files.write('notes.js', 'chrome.runtime.onInstalled.addListener(() => {})');
  await files.write('notes.html', '<title>Notes</title>');
  const extended = await own(ExtendedChromium.launch({ others: [files.root] }));
  const findOther = async () => (await extended.bare.targets()).find(({ url }) => url.endsWith('/notes.js'));
  await expect.poll(findOther).toBeDefined();
  const other = await extended.open((await findOther())!.url.replace(/js$/, 'html'));
  const [note, ours] = [site.file('note.txt', KiB), site.file('ours.bin', KiB)];
  await other.evaluate(
    (url) => chrome.downloads.download({ url, filename: 'Notes/monday.txt' }),
    `${site.origin}/open/note.txt`,
  );
  await extended.untilOnDisk({ 'Notes/monday.txt': note });

  await other.evaluate(() =>
    chrome.downloads.onDeterminingFilename.addListener((_item, suggest) => suggest()),
  );
  const app = await extended.openApp();
  await app.add(`${site.origin}/open/ours.bin`);
  await app.row('ours.bin').until('saved');
  await extended.untilOnDisk({ 'Notes/monday.txt': note, 'ours.bin': ours });
});

test('a video is fetched with its player’s Origin', async ({ extended, files, nginx, site }) => {
  const list = await makeStream(files.root, 'talk');
  const cdn = await nginx({
    cors: 'exposed',
    server: `if ($http_origin != "${site.origin}") { return 403; }`,
  });
  const page = await extended.open(`${site.origin}/login`);
  await page.evaluate(async (link) => {
    document.title = 'talk';
    await (await fetch(link)).text();
  }, cdn.url('talk/index.m3u8'));
  const popup = await extended.open(`${extended.origin}/popup.html`);
  await page.bringToFront();
  await popup.reload();
  await popup.getByRole('button', { name: 'Download video' }).click();
  await expect.poll(() => Object.keys(extended.hashes())).toEqual(['talk.mp4']);
  expect(await decoded(`${extended.downloads}/talk.mp4`)).toEqual(await decoded(list));
});
