// No debugger is attached while these wait, so the background lives only as long as it would for a user.
import { expect, KiB, MiB } from '../browser/support';
import { clickLink, test } from '../browser/support/extension';
import { command } from '../browser/support/inspect';

const MINUTE = 60_000;
const MINUTES = Number(process.env.EXTENSION_MINUTES ?? 15);

test('a group and a download behind a login run to the disk with no tab', async ({ extended, site }) => {
  const seconds = (MINUTES * MINUTE) / 1000;
  site.rate = 32 * KiB;
  const image = site.file('disk.img', (site.rate * seconds) / 2);
  const parts = [1, 2, 3].map((part) => `part-${part}.bin`);
  const expected = { 'disk.img': image } as Record<string, typeof image>;
  for (const name of parts) expected[`model/${name}`] = site.file(name, (site.rate * seconds) / 6);

  const app = await extended.openApp();
  const takeOver = { enabled: true, fromBytes: MiB, exceptSites: [] };
  await command(app.page, 'changeSettings', { changes: { connectionsPerHost: 1, takeOver } });
  await clickLink(await extended.open(`${site.origin}/login`), '/files/disk.img');
  await app.row('disk.img').until('running');
  const id = `${site.origin}/model`;
  const files = parts.map((path) => ({
    url: `${site.origin}/files/${path}`,
    path,
    headers: { referer: id },
    suppliedBy: id,
  }));
  await command(app.page, 'addGroup', { id, name: 'model', files });
  await extended.detach();
  const began = Date.now();

  await extended.untilOnDisk(expected, 2 * MINUTES * MINUTE);
  const minutes = (Date.now() - began) / MINUTE;
  console.log(`On disk after ${minutes.toFixed(1)} minutes with no tab`);
  expect(minutes).toBeGreaterThan(0.9 * MINUTES);
  await expect.poll(() => extended.background(), { timeout: 2 * MINUTE }).toBeUndefined();
});

test('sleeps until the set hours begin', async ({ extended, site }) => {
  const file = site.file('later.bin', MiB);
  const app = await extended.openApp();
  const opening = new Date(Date.now() + 3 * MINUTE);
  const from = 60 * opening.getHours() + opening.getMinutes();
  await command(app.page, 'changeSettings', { changes: { hours: { from, to: (from + 60) % 1440 } } });
  await app.add(`${site.origin}/open/later.bin`);
  await app.row().until('waiting');
  await extended.detach();
  await expect.poll(() => extended.background(), { timeout: 1.5 * MINUTE }).toBeUndefined();
  expect(site.requests).toEqual([]);
  await extended.untilOnDisk({ 'later.bin': file }, 3 * MINUTE);
});
