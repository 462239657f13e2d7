import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { program } from '../servers/programs';
import { redirect, startScripted } from '../servers/scripted';
import { App, expect, KiB, MiB, sha256 } from './support';
import { LECTURES, makeCourse } from '../servers/course';
import { decoded, framesOf, makeStream } from '../servers/streams';
import { clickLink, test } from './support/extension';
import { command, storedChunks, storedDownloads } from './support/inspect';

const isRanged = ({ headers }: { headers: { range?: string } }) => headers.range !== undefined;

test('takes over a clicked download behind a login, through cuts and an update', async ({
  extended,
  site,
}) => {
  const file = site.file('disk.img', 24 * MiB);
  site.rate = 512 * KiB;
  await clickLink(await extended.open(`${site.origin}/login`), '/moved/disk.img');
  let app = await extended.openApp();
  await app.row('disk.img').untilStored(2 * MiB);
  expect(await app.page.evaluate(() => chrome.downloads.search({ urlRegex: '^http' }))).toEqual([]);
  await expect.poll(() => app.page.evaluate(() => chrome.action.getBadgeText({}))).toBe('1');
  site.cut();
  await app.row('disk.img').untilStored(6 * MiB);

  await test.step('an update', async () => {
    const manifest = path.join(extended.unpacked, 'manifest.json');
    writeFileSync(
      manifest,
      JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), version: '99.0' }),
    );
    const stored = await app.row('disk.img').stored();
    await Promise.all([
      app.page.waitForEvent('close'),
      app.page.evaluate(() => void setTimeout(chrome.runtime.reload)),
    ]);
    const asked = site.requests.length;
    await expect.poll(() => site.requests.length).toBeGreaterThan(asked);
    app = await extended.openApp();
    expect(await app.page.evaluate(() => chrome.runtime.getManifest().version)).toBe('99.0');
    expect(await app.row('disk.img').stored()).toBeGreaterThanOrEqual(stored);
  });

  site.rate = 4 * MiB;
  await extended.untilOnDisk({ 'disk.img': file });
  await app.row('disk.img').until('saved');
  await expect.poll(() => storedChunks(app.page, `${site.origin}/moved/disk.img`)).toEqual([]);
  await expect.poll(() => app.page.evaluate(() => chrome.action.getBadgeText({}))).toBe('');
});

test('goes on with no click after the browser is killed', async ({ extended, site }) => {
  const file = site.file('disk.img', 32 * MiB);
  site.rate = MiB;
  await clickLink(await extended.open(site.origin), '/open/disk.img');
  const stored = await (await extended.openApp()).row('disk.img').untilStored(12 * MiB);
  await extended.bare.kill();
  const before = file.sent;
  expect(stored).toBeLessThan(file.bytes.length);
  await extended.relaunch();
  await extended.untilOnDisk({ 'disk.img': file });
  expect(file.sent - before).toBeLessThan(file.bytes.length - stored / 2);
});

test(
  'a browser that is killed while it saves a group leaves each file once',
  { tag: '@long' },
  async ({ extended, site }) => {
    const names = Array.from({ length: 60 }, (_, index) => `${index}.bin`);
    const onDisk = Object.fromEntries(names.map((name) => [`model/${name}`, site.file(name, 20 * KiB)]));
    const files = names.map((path) => ({ url: `${site.origin}/open/${path}`, path }));
    const { page } = await extended.openApp();
    await command(page, 'addGroup', { id: `${site.origin}/model`, name: 'model', files });
    await expect.poll(() => Object.keys(extended.hashes()).length, { intervals: [10] }).toBeGreaterThan(20);
    await extended.bare.kill();
    await extended.relaunch();
    await (await extended.openApp()).row('model').until('saved');
    await extended.untilOnDisk(onDisk, 1000);
  },
);

test('what cannot be repeated stays with the browser, and arrives whole, once', async ({
  extended,
  site,
}) => {
  const page = await extended.open(`${site.origin}/login`);
  const app = await extended.openApp();
  const expected: Record<string, { sha256: string }> = {};
  const arrives = async (name: string, start: () => Promise<unknown>, size?: number) => {
    expected[name] = site.file(name, size);
    await page.bringToFront();
    // Slow enough that the browser does not simply finish first.
    site.rate = 24 * MiB;
    await start();
    await extended.untilOnDisk(expected);
  };
  for (const kind of ['once', 'no-ranges', 'changing'])
    await arrives(`${kind}.bin`, () => clickLink(page, `/${kind}/${kind}.bin`));
  await arrives('small.bin', () => clickLink(page, '/files/small.bin'), 9_999_999);
  await arrives('form.bin', async () => {
    await page.setContent('<form method="post" action="/form/form.bin"><button>Send</button></form>');
    await page.getByRole('button').click({ noWaitAfter: true });
  });
  await arrives('blob.bin', () =>
    page.evaluate(async () => {
      const href = URL.createObjectURL(await (await fetch('/files/blob.bin')).blob());
      Object.assign(document.createElement('a'), { href, download: 'blob.bin' }).click();
    }),
  );

  await app.page.bringToFront();
  await app.button('Settings').click();
  await app.page.getByRole('textbox', { name: 'Except on these sites' }).fill(`${site.origin}/any/page`);
  await app.page.keyboard.press('Tab');
  await expect(app.page.getByRole('textbox', { name: 'Except on these sites' })).toHaveValue('127.0.0.1');
  await arrives('excepted.bin', () => clickLink(page, '/files/excepted.bin'));
  await command(app.page, 'changeSettings', {
    changes: { takeOver: { enabled: false, fromBytes: 0, exceptSites: [] } },
  });
  await arrives('off.bin', () => clickLink(page, '/files/off.bin'));

  expect(await storedDownloads(app.page)).toEqual([]);
  const probed = new Set(site.requests.filter(isRanged).map((request) => path.basename(request.path)));
  expect([...probed]).toEqual(['once.bin', 'no-ranges.bin', 'changing.bin']);
});

test(
  'a second click brings the file again, and a fresh link carries an expired one on',
  { tag: '@long' },
  async ({ extended, site }) => {
    const page = await extended.open(`${site.origin}/login`);
    const app = await extended.openApp();
    const twice = site.file('twice.bin');
    await page.bringToFront();
    site.rate = 4 * MiB;
    await clickLink(page, '/files/twice.bin');
    await app.row('twice.bin').until('saved');
    await clickLink(page, '/files/twice.bin');
    const onDisk = { 'twice.bin': twice, 'twice (1).bin': twice };
    await extended.untilOnDisk(onDisk);

    const file = site.file('lecture.mkv', 24 * MiB);
    site.rate = 512 * KiB;
    await clickLink(page, '/signed/lecture.mkv?ticket=first');
    const row = app.row('lecture.mkv');
    const stored = await row.untilStored(8 * MiB);
    site.ticket = 'second';
    site.cut();
    await row.until('blocked', 60_000);
    const before = file.sent;
    site.rate = 2 * MiB;
    await clickLink(page, '/signed/lecture.mkv?ticket=second');
    await extended.untilOnDisk({ ...onDisk, 'lecture.mkv': file });
    expect(await storedDownloads(app.page)).toHaveLength(2);
    expect(file.sent - before).toBeLessThan(file.bytes.length - stored / 2);
  },
);

test('a click on a link that was saved before brings today’s file, once', async ({ extended, own, site }) => {
  let latest = 'tool-1.bin';
  const server = await own(
    startScripted((_request, response) => redirect(response, `${site.origin}/open/${latest}`)),
  );
  const [first, second, member] = [site.file(latest, KiB), site.file('tool-2.bin'), site.file('part.bin')];
  const page = await extended.open(site.origin);
  const app = await extended.openApp();
  await app.add(`${server.origin}/latest`, { checksum: first.sha256 });
  await extended.untilOnDisk({ 'tool-1.bin': first });
  await app.row().until('saved');
  const files = [{ url: `${site.origin}/open/part.bin`, path: 'part.bin' }];
  await command(app.page, 'addGroup', { id: `${site.origin}/set`, name: 'set', files });
  await app.row('set').until('saved');

  latest = 'tool-2.bin';
  site.rate = 4 * MiB;
  await page.bringToFront();
  await clickLink(page, `${server.origin}/latest`);
  await app.row('tool-2.bin').until('saved');
  await clickLink(page, '/open/part.bin');
  const onDisk = { 'tool-1.bin': first, 'tool-2.bin': second, 'set/part.bin': member, 'part.bin': member };
  await extended.untilOnDisk(onDisk);
  await expect(app.rows.and(app.page.locator('[data-state]'))).toHaveCount(4);
});

test('saves a group into its subfolder, keeps what the browser refuses, and takes up what failed there', async ({
  extended,
  site,
}) => {
  const app = await extended.openApp();
  const [config, weights, lost] = [
    site.file('config.json', 0),
    site.file('w.bin', MiB),
    site.file('lost.bin', 4 * MiB),
  ];
  const files = [
    { url: `${site.origin}/open/config.json`, path: 'config.json' },
    { url: `${site.origin}/open/w.bin`, path: 'weights/w.bin' },
    { url: `${site.origin}/open/w.bin?again`, path: '.gitattributes' },
    { url: `${site.origin}/open/w.bin?link`, path: 'home.url' },
  ];
  // A file stands where the subfolder must go.
  const obstacle = path.join(extended.downloads, 'nas_local');
  writeFileSync(obstacle, '');
  await command(app.page, 'addGroup', { id: `${site.origin}/model`, name: 'nas.local', files });
  const group = app.row('nas.local');
  await group.until('blocked');
  await group.button('Show why').click();
  await expect(group.item).toContainText('The browser did not save the file');
  await expect(group.item).not.toContainText('may be wrong');
  rmSync(obstacle);
  const asked = site.requests.length;
  await group.press('Resume');
  await group.until('saved');
  const onDisk = {
    'nas_local/config.json': config,
    'nas_local/weights/w.bin': weights,
    'nas_local/_gitattributes': weights,
    'nas_local/home.url.download': weights,
  };
  await extended.untilOnDisk(onDisk);
  expect(site.requests).toHaveLength(asked);
  await expect(group.item).toContainText('it has another: ');
  await expect(group.item).not.toContainText('does not match');

  site.rate = 64 * KiB;
  await clickLink(await extended.open(`${site.origin}/login`), '/signed/lost.bin?ticket=first');
  await expect.poll(() => lost.sent).toBeGreaterThan(128 * KiB);
  site.isDown = true;
  site.cut();
  await app.page.bringToFront();
  await expect(app.button('Take up')).toBeVisible();
  const partials = () => readdirSync(extended.downloads).filter((name) => name.endsWith('.crdownload'));
  expect(partials()).toHaveLength(1);
  await app.button('Take up').click();
  await expect(app.button('Take up')).toHaveCount(0);
  await expect(app.row('lost').item).toHaveAttribute('data-state', /waiting|blocked/);
  expect(partials()).toHaveLength(1);
  site.isDown = false;
  site.rate = Infinity;
  await command(app.page, 'resume', { targets: 'all' });
  await app.row('lost').until('saved');
  await expect.poll(partials).toEqual([]);
  expect(Object.values(extended.hashes())).toContain(lost.sha256);
});

test('the menu and the popup', { tag: '@long' }, async ({ extended, site }) => {
  const [image, large] = [site.file('photo.png', 100 * KiB), site.file('large.bin', 24 * MiB)];
  site.html = `<script>fetch('/open/stream.m3u8?token=1').then((reply) => reply.text()).then(() => (document.title = 'Played'))</script>`;
  const page = await extended.open(`${site.origin}/login`);
  await expect(page).toHaveTitle('Played');
  const context = page.context();
  // A native menu cannot be clicked from here, so its event is raised by hand.
  const choose = (click: object) =>
    context
      .serviceWorkers()[0]!
      .evaluate(
        `chrome.contextMenus.onClicked.dispatch(${JSON.stringify({ pageUrl: page.url(), ...click })})`,
      );
  await choose({ menuItemId: 'image', srcUrl: `${site.origin}/files/photo.png` });
  await extended.untilOnDisk({ 'photo.png': image });
  const [reaping] = await Promise.all([context.waitForEvent('page'), choose({ menuItemId: 'reap' })]);
  await expect(reaping.getByRole('textbox', { name: 'Start address' })).toHaveValue(page.url());

  site.rate = 128 * KiB;
  await choose({ menuItemId: 'link', linkUrl: `${site.origin}/files/large.bin` });
  const popup = await extended.open(`${extended.origin}/popup.html`);
  await page.bringToFront();
  await popup.reload();
  const row = new App(popup).row('large.bin');
  await row.untilStored(1);
  await row.press('Pause');
  await row.until('paused');
  await expect(popup.getByRole('list', { name: 'Videos' })).toContainText('Played.mp4');
  await popup.getByRole('checkbox', { name: 'Take over downloads on 127.0.0.1' }).uncheck();
  await popup.bringToFront();
  site.rate = Infinity;
  await row.press('Resume');
  await extended.untilOnDisk({ 'photo.png': image, 'large.bin': large });
  await popup.getByRole('button', { name: 'Open KeepBytes' }).click();
  const full = reaping;
  await expect.poll(() => full.evaluate(async () => (await chrome.tabs.getCurrent())!.active)).toBe(true);
  await full.getByRole('tab').first().click();
  await new App(full).row('large.bin').until('saved');
  await new App(full).button('Settings').click();
  await expect(full.getByRole('textbox', { name: 'Except on these sites' })).toHaveValue('127.0.0.1');
});

test(
  'a program is taken over once the browser has found it safe',
  { tag: '@long' },
  async ({ extended, site }) => {
    const file = site.file('setup.deb');
    site.rate = 512 * KiB;
    const app = await extended.openApp();
    await clickLink(await extended.open(site.origin), '/open/setup.deb');
    await app.row('setup.deb').until('saved');
    await extended.untilOnDisk({ 'setup.deb': file });
  },
);

test('reaps a site behind a login', { tag: '@long' }, async ({ extended, site }) => {
  const notes = site.file('notes.pdf', 100 * KiB);
  site.html = '<a href="/moved/notes.pdf">Notes</a>';
  await extended.open(`${site.origin}/login`);
  const app = await extended.openApp(`?reap=${site.origin}/`);
  await app.page.evaluate(() => Object.assign(window, { showSaveFilePicker: undefined }));
  await app.page.getByRole('checkbox', { name: 'Use this browser’s login' }).check();
  await app.button('Reap').click();
  await app.row().until('complete');
  await app.row().press('Save as ZIP');
  await expect.poll(() => Object.keys(extended.hashes())).toHaveLength(1);
  const zip = path.join(extended.downloads, Object.keys(extended.hashes())[0]!);
  expect(sha256(execFileSync(program('unzip'), ['-p', zip, '*notes.pdf']))).toBe(notes.sha256);
});

test('saves a video into the download folder, with no page open', async ({ extended, files, nginx }) => {
  const list = await makeStream(files.root, 'talk');
  const server = await nginx({ cors: 'none', server: 'location ~ index3.ts { limit_rate 6000; }' });
  const app = await extended.openApp();
  await app.add(server.url('talk/index.m3u8'));
  await app.row('talk.mp4').untilStored(1);
  await extended.detach();
  await expect.poll(async () => Object.keys(await extended.hashes())).toEqual(['talk.mp4']);
  expect(await decoded(`${extended.downloads}/talk.mp4`)).toEqual(await decoded(list));
});

test(
  'the popup lists a tab’s video, and a course opens the pages that hide one',
  { tag: '@long' },
  async ({ extended, files, nginx }) => {
    const { small } = await makeCourse(files);
    const server = await nginx({ cors: 'none' });
    const page = await extended.open(server.url('course/c.html'));
    const popup = await extended.open(`${extended.origin}/popup.html`);
    await page.bringToFront();
    await popup.reload();
    const videos = popup.getByRole('list', { name: 'Videos' });
    await expect(videos.getByRole('listitem')).toHaveText([/^Graphs\.mp4/]);
    await videos.getByRole('combobox', { name: 'Quality' }).selectOption('32p');
    await videos.getByRole('button', { name: 'Download video' }).click();
    await expect.poll(async () => Object.keys(await extended.hashes())).toEqual(['Graphs.mp4']);
    expect(await framesOf(`${extended.downloads}/Graphs.mp4`)).toEqual(await framesOf(small));

    await files.write(
      'course/d.html',
      '<!doctype html><title>Wrap-up | Algorithms</title><div id="player"></div><script src="d.js"></script>',
    );
    await files.write(
      'course/d.js',
      `fetch('/cdn/1679091c/' + 'master' + '.m3u8?v=4').then((reply) => reply.text())`,
    );
    await page.goto(server.url('course/'));
    await page.bringToFront();
    await popup.reload();
    const [full] = await Promise.all([
      page.context().waitForEvent('page'),
      popup.getByRole('button', { name: 'Videos from the linked pages' }).click(),
    ]);
    await full.getByRole('button', { name: 'Open each in turn' }).click();
    await full.getByRole('button', { name: 'Download 4 files' }).click();
    await expect
      .poll(async () => Object.keys(await extended.hashes()).sort())
      .toEqual([...[...LECTURES, '03 Graphs.mp4'].sort().map((name) => `Algorithms/${name}`), 'Graphs.mp4']);
  },
);
