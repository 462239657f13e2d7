import { cpSync, rmSync } from 'node:fs';
import path from 'node:path';
import { builtApp, serveStatic } from '../servers/app';
import { Files } from '../servers/files';
import { hasHistory, releasedBuild } from '../servers/released';
import { expect, KiB, MiB, test } from './support';
import { addRule } from './support/hosts';
import { command, everything, storedDownloads } from './support/inspect';
import { reap } from './support/reaping';
import { sentAgain } from './support/stored';

test.skip(!hasHistory(), 'needs the released commit');

test('what the released build stored opens whole, and nothing is fetched again', async ({
  chromium,
  files,
  link,
  nginx,
  openApp,
  own,
}) => {
  test.setTimeout(300_000);
  const site = (await own(new Files())).root;
  cpSync(path.join(releasedBuild(), 'dist/app'), site, { recursive: true });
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

  rmSync(path.join(site, 'assets'), { recursive: true });
  cpSync(builtApp(), site, { recursive: true });
  await old.page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await Promise.all([old.page.waitForEvent('load'), old.button('Update').click()]);
  await old.row(paused).until('paused');
  await chromium.relaunch();
  const since = Date.now();
  slow.reshape({});

  const app = await openApp(url);
  expect(await app.page.evaluate(() => indexedDB.databases())).toContainEqual({
    name: 'keepbytes',
    version: 3,
  });
  expect(await app.page.evaluate(everything('settings'))).toMatchObject([
    { value: { hostRules: [{ host: 'example.test', connections: 3 }], connectionsPerHost: 6 } },
  ]);
  expect(await app.row(complete).save()).toBe(complete.sha256);
  await app.row(paused).press('Resume');
  expect(await app.row(paused).save()).toBe(paused.sha256);
  expect(await app.row(paused).proof()).toBe('consistent');
  await app.row('my-set').press('Resume');
  await app.row('my-set').until('saved');
  await app.row('site').item.getByRole('checkbox', { name: 'Adjust links for local browsing' }).uncheck();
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
