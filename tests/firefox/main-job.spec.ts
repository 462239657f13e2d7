import { execFileSync } from 'node:child_process';
import { expect, KiB, MiB, sha256 } from '../browser/support';
import { program } from '../servers/programs';
import { decoded, makeStream } from '../servers/streams';
import { test } from './support';

test('downloads a file and saves it', async ({ files, firefox, nginx }) => {
  const file = await files.random('fox.bin', 64 * MiB);
  await firefox.fill('Links', (await nginx()).url(file));
  await firefox.press('Download');
  await firefox.until('complete');
  expect(await firefox.save()).toMatchObject({ name: file.name, sha256: file.sha256 });
});

test('resumes after a kill and verifies a checksum @long', async ({ files, firefox, link, nginx }) => {
  const file = await files.random('fox.bin', 48 * MiB);
  const server = await nginx({ cors: 'hidden' });
  const network = await link(server, { totalRate: 4 * MiB });
  await firefox.fill('Links', network.url(file));
  await firefox.press('Options');
  await firefox.fill('Checksum', file.sha256);
  await firefox.press('Download');
  await expect.poll(async () => (await firefox.row()).stored).toBeGreaterThan(8 * MiB);
  const { stored } = await firefox.row();
  await firefox.kill();

  const before = network.delivered;
  network.reshape({ totalRate: 16 * MiB });
  await firefox.start();
  await firefox.until('complete');
  expect(await firefox.row()).toMatchObject({ proof: 'verified' });
  expect((await firefox.save()).sha256).toBe(file.sha256);
  // A connection that is given up has some bytes in flight, but far fewer than were stored.
  expect(network.delivered - before).toBeLessThan(file.size - stored / 2);
});

test('exports a reaped site as a ZIP', async ({ files, firefox, nginx }) => {
  await files.write('site/index.html', '<!doctype html><title>Site</title><a href="data.bin">data</a>');
  const data = await files.random('site/data.bin', 700 * KiB);
  await firefox.press('Reap site', 'tab');
  await firefox.fill('Start address', (await nginx()).url('site/'));
  await firefox.press('Reap');
  await firefox.until('complete');
  const zip = await firefox.save('Save as ZIP');
  execFileSync(program('unzip'), ['-tq', zip.path]);
  expect(sha256(execFileSync(program('unzip'), ['-p', zip.path, '*data.bin']))).toBe(data.sha256);
});

test('saves an HLS stream as one MP4', async ({ files, firefox, nginx }) => {
  const list = await makeStream(files.root, 'talk', { seconds: 2 });
  await firefox.fill('Links', (await nginx()).url('talk/index.m3u8'));
  await firefox.press('Download');
  await firefox.until('complete');
  const { name, path } = await firefox.save();
  expect([name, await decoded(path)]).toEqual(['talk.mp4', await decoded(list)]);
});
