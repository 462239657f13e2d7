import { rmSync } from 'node:fs';
import path from 'node:path';
import type { Download } from '../../src/model/download';
import { builtExtension, serveStatic } from '../servers/app';
import { Files } from '../servers/files';
import { hashesOf, startHub } from '../servers/hugging-face';
import { hasHistory, releasedBuild, RELEASES } from '../servers/released';
import { decoded, makeStream } from '../servers/streams';
import { expect, KiB, MiB, seededBytes, test } from './support';
import { ExtendedChromium } from './support/extension';
import { addRule, picker, setEndpoints } from './support/hosts';
import { command, everything, storedDownloads } from './support/inspect';
import { reap } from './support/reaping';
import { copyOut, putInFolder } from './support/saved-files';
import { sentAgain } from './support/stored';
import { install, leaveLongList, leaveRemoval, updateWebApp } from './support/upgrading';

test.skip(!hasHistory(), 'needs the released commits');
// The first test builds each release, and the others wait for it.
test.describe.configure({ mode: 'default', timeout: 300_000 });
/** Only the latest release is built for every run. */
const tagOf = (commit: string) => (commit === RELEASES[2] ? '' : ' @long');

for (const commit of Object.values(RELEASES))
  test(`the files, group and reap that ${commit} stored open whole, and nothing is fetched again${tagOf(commit)}`, async ({
    chromium,
    files,
    link,
    nginx,
    openApp,
    own,
  }) => {
    const site = (await own(new Files())).root;
    install(path.join(releasedBuild(commit), 'dist/app'), site);
    const { url } = await own(serveStatic(site));
    const paused = await files.random('paused.bin', 8 * MiB);
    const complete = await files.random('complete.bin', MiB);
    const small = await files.random('small.bin', 20 * KiB);
    const large = await files.random('large.bin', 8 * MiB);
    const index = await files.write('site/index.html', '<a href="notes.txt">notes</a>');
    const notes = await files.write('site/notes.txt', 'kept');
    const server = await nginx();
    const slow = await link(server, { totalRate: 512 * KiB });

    const old = await openApp(url);
    await addRule(old, { Host: 'example.test', Connections: 3 });
    await old.add(server.url(complete));
    await old.row(complete).until('complete');
    await reap(old, `${server.origin}/site/`);
    await old.row('site').until('complete');
    await command(old.page, 'add', { files: [{ url: slow.url(paused) }] });
    await old.row(paused).untilStored(256 * KiB);
    await old.row(paused).press('Pause');
    const members = [
      { url: server.url(small), path: small.name },
      { url: slow.url(large), path: large.name },
    ];
    await command(old.page, 'addGroup', { id: `${server.origin}/set`, name: 'my-set', files: members });
    await old.row('my-set').untilStored(256 * KiB);
    await old.row('my-set').press('Save to folder');
    await expect.poll(async () => Object.values(await old.folderHashes())).toContain(small.sha256);
    await old.row('my-set').press('Pause');
    await old.row('my-set').until('paused');
    const before = await storedDownloads(old.page);
    const settings = await old.page.evaluate(everything('settings'));
    expect(settings).toMatchObject([{ value: { hostRules: [{ host: 'example.test', connections: 3 }] } }]);

    await updateWebApp(old, site);
    await old.row(paused).until('paused');
    await chromium.relaunch();
    const since = Date.now();
    slow.reshape({});

    const app = await openApp(url);
    expect(await app.page.evaluate(() => indexedDB.databases())).toContainEqual({
      name: 'keepbytes',
      version: 3,
    });
    expect(await app.page.evaluate(everything('settings'))).toEqual(settings);
    expect(await app.row(complete).save()).toBe(complete.sha256);
    await app.row(paused).press('Resume');
    expect(await app.row(paused).save()).toBe(paused.sha256);
    expect(await app.row(paused).proof()).toBe('consistent');
    await app.row('my-set').press('Resume');
    await app.row('my-set').until('saved');
    await app.row('site').adjustLinks(false);
    await app.row('site').press('Save to folder');
    await app.row('site').until('saved');
    expect(Object.values(await app.folderHashes())).toEqual(
      expect.arrayContaining([small, large, index, notes].map(({ sha256 }) => sha256)),
    );

    const later = (file?) => server.requests(file).filter(({ startedAt }) => startedAt > since);
    expect(later().length).toBe(later(paused).length + later(large).length);
    for (const file of [paused, large]) {
      const { stored } = before.find(({ name }) => name === file.name)!;
      expect(sentAgain(later(file), stored)).toBeLessThan(later(file).length * KiB);
    }
  });

test(`the long list, removal and videos that ${RELEASES[2]} stored go on`, async ({
  files,
  nginx,
  openApp,
  own,
}) => {
  const site = (await own(new Files())).root;
  install(path.join(releasedBuild(RELEASES[2]), 'dist/app'), site);
  const app = await openApp((await own(serveStatic(site))).url);
  const [last, unwanted] = [await files.random('last.bin', KiB), await files.random('unwanted.bin', KiB)];
  const streams = {
    whole: await makeStream(files.root, 'whole'),
    half: await makeStream(files.root, 'half', { hue: 90 }),
  };
  await files.write('hold', '');
  const server = await nginx({
    server: 'location = /half/index3.ts { if (-f $document_root/hold) { limit_rate 100; } }',
  });

  await app.add([server.url('whole/index.m3u8'), server.url('half/index.m3u8'), server.url(unwanted)]);
  await app.row('whole.mp4').until('complete');
  await app.row(unwanted).until('complete');
  const whole = async () => (await storedDownloads(app.page)).filter(({ state }) => state === 'complete');
  const isSegment = ({ sources }: Download) => sources[0]!.url.endsWith('.ts');
  await expect.poll(async () => (await whole()).filter(isSegment)).toHaveLength(7);
  await app.row('half.mp4').press('Pause');
  await app.row('half.mp4').until('paused');
  const checks = [await leaveLongList(app, server, last), await leaveRemoval(app, server.url(unwanted))];

  await updateWebApp(app, site);
  const since = Date.now();
  rmSync(path.join(files.root, 'hold'));
  for (const check of checks) await check(app);
  expect(await app.row(last).save()).toBe(last.sha256);
  await app.row('half.mp4').until('paused');
  await app.row('half.mp4').press('Resume');
  for (const [name, playlist] of Object.entries(streams)) {
    await app.row(`${name}.mp4`).until('complete');
    await app.row(`${name}.mp4`).press('Save');
    await app.row(`${name}.mp4`).until('saved');
    const saved = await copyOut(app.page, `${name}.mp4`, test.info().outputPath(`${name}.mp4`));
    expect(await decoded(saved), name).toEqual(await decoded(playlist));
  }
  const asked = server.requests().filter(({ startedAt, path }) => startedAt > since && path.endsWith('.ts'));
  const again = new Set(asked.map(({ path }) => path).filter((path) => path !== '/half/index3.ts'));
  // A video that resumes compares up to two stored segments with the server's.
  expect(again.size).toBeLessThanOrEqual(2);
  expect([...again].filter((path) => !path.startsWith('/half/'))).toEqual([]);
});

test(`a collection that ${RELEASES[2]} saved and updated is updated again, around the user's edit`, async ({
  openApp,
  own,
}) => {
  const site = (await own(new Files())).root;
  install(path.join(releasedBuild(RELEASES[2]), 'dist/app'), site);
  const app = await openApp((await own(serveStatic(site))).url);
  const first = {
    'config.json': '{}',
    'notes.txt': 'theirs',
    'a.bin': seededBytes(200_000, 1),
    'deep/b.bin': seededBytes(200_000, 2),
  };
  const changing = (seed: number) => ({
    'a.bin': seededBytes(200_000, seed),
  });
  const second = { ...first, ...changing(3) };
  const third = { ...second, ...changing(4), 'notes.txt': 'theirs, changed' };
  const hub = await own(startHub(first));
  const update = async (repository: typeof first, inFolder = repository) => {
    hub.commit(repository);
    await app.add('hf://acme/tiny');
    await picker(app).start();
    await expect.poll(() => app.folderHashes().catch(() => ({}))).toMatchObject(hashesOf(inFolder));
  };
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await app.add('hf://acme/tiny');
  await picker(app).toFolder('tiny');
  await update(second);
  await app.row('tiny').until('saved');

  await updateWebApp(app, site);
  await app.row('tiny').until('saved');
  await putInFolder(app.page, 'notes.txt', 'my own notes');
  hub.takeFetched();
  // Only the record of what the old build wrote allows a file to be replaced without asking.
  await update(third, { ...third, 'notes.txt': 'my own notes' });
  expect(hub.takeFetched()).not.toContain('deep/b.bin');
  await expect(app.rows).toHaveCount(1);
});

test(`what the extension of ${RELEASES[2]} stored opens whole`, async ({ files, link, nginx, own }) => {
  const extended = await own(
    ExtendedChromium.launch({ build: path.join(releasedBuild(RELEASES[2]), 'dist/extension') }),
  );
  const paused = await files.random('paused.bin', 4 * MiB);
  const unwanted = await files.random('unwanted.bin', 4 * MiB);
  const [saved, last] = [await files.random('saved.bin', KiB), await files.random('last.bin', KiB)];
  await files.write('site/index.html', '<a href="notes.txt">notes</a>');
  await files.write('site/notes.txt', 'kept');
  await makeStream(files.root, 'film');
  const server = await nginx();
  const slow = await link(server, { totalRate: 512 * KiB });

  const old = await extended.openApp();
  await old.add([server.url(saved), server.url('film/index.m3u8')]);
  await old.row('film.mp4').until('saved');
  await old.row(saved).until('saved');
  const onDisk = await extended.hashes();
  await reap(old, `${server.origin}/site/`);
  await old.row('site').until('complete');
  await command(old.page, 'add', { files: [paused, unwanted].map((file) => ({ url: slow.url(file) })) });
  for (const file of [paused, unwanted]) {
    await old.row(file).untilStored(128 * KiB);
    await old.row(file).press('Pause');
    await old.row(file).until('paused');
  }
  const { stored } = (await storedDownloads(old.page)).find(({ name }) => name === paused.name)!;
  const checks = [await leaveLongList(old, server, last), await leaveRemoval(old, slow.url(unwanted))];

  install(builtExtension(), extended.unpacked);
  await Promise.all([
    old.page.waitForEvent('close'),
    old.page.evaluate(() => void setTimeout(chrome.runtime.reload)),
  ]);
  const since = Date.now();
  slow.reshape({});
  let app = old;
  await expect(async () => void (app = await extended.openApp())).toPass();
  expect(await app.page.evaluate(() => indexedDB.databases())).toContainEqual({
    name: 'keepbytes',
    version: 3,
  });
  for (const check of checks) await check(app);
  for (const row of [saved, 'film.mp4']) await app.row(row).until('saved');
  await app.row('site').until('complete');
  await app.row(paused).press('Resume');
  await extended.untilOnDisk({
    [paused.name]: paused,
    [saved.name]: saved,
    [last.name]: last,
    'film.mp4': { sha256: onDisk['film.mp4']! },
  });
  const later = (file?) => server.requests(file).filter(({ startedAt }) => startedAt > since);
  expect(later().length).toBe(later(paused).length + later(last).length);
  expect(sentAgain(later(paused), stored)).toBeLessThan(later(paused).length * KiB);
});
