import { setTimeout as sleep } from 'node:timers/promises';
import { expect, KiB, MiB, seededBytes, sha256, test } from '../browser/support';
import { hashesIn, partialSizesIn, untilOnDisk } from '../browser/support/download-folder';
import { command, keepRelayLocal } from '../browser/support/inspect';
import { savingChromium } from '../browser/support/saving-chromium';
import { dropped, honest } from '../servers/faults-behaviour';
import { startFaultServer } from '../servers/faults-server';

const MINUTE = 60_000;
const LIMIT = 64 * KiB;

test('a queue of 15 minutes is saved with no tab and no debugger, through an outage of 6', async ({
  appHost,
  own,
}) => {
  // At the limit, the two take nine and a half minutes.
  const [first, last] = [seededBytes(12 * MiB, 'first'), seededBytes(24 * MiB, 'last')];
  const serve: typeof dropped = (asked) => honest(asked.path === '/first.bin' ? first : last)(asked);
  const server = await own(startFaultServer(serve));
  const { bare, downloads } = await own(savingChromium());
  await bare.withApp(appHost.url, async (app) => {
    await keepRelayLocal(app.page);
    await command(app.page, 'changeSettings', { changes: { downloadsAtOnce: 1, totalSpeedLimit: LIMIT } });
    await app.add(`${server.origin}/first.bin`);
    await app.row('first.bin').untilStored(1);
    await app.add(`${server.origin}/last.bin`, { checksum: sha256(last) });
    await app.row('last.bin').until('queued');
    await app.row('last.bin').press('Save when done');
    await expect.poll(() => partialSizesIn(downloads)).toHaveLength(1);
  });
  await bare.closeTabs(appHost.url);
  const closedAt = Date.now();

  await sleep(5 * MINUTE);
  console.log(`before the outage, ${partialSizesIn(downloads)} bytes were written`);
  server.behaviour = dropped;
  server.dropConnections();
  await sleep(6 * MINUTE);
  expect(hashesIn(downloads)).toEqual({});
  server.behaviour = serve;
  await untilOnDisk(downloads, { 'last.bin': { sha256: sha256(last) } }, 12 * MINUTE);
  const minutes = (Date.now() - closedAt) / MINUTE;
  console.log(`${minutes.toFixed(1)} minutes with no tab`);
  expect(minutes).toBeGreaterThan(15);
  expect(await bare.tabsAt(appHost.url)).toEqual([]);

  await server.close();
  await bare.withApp(appHost.url, async (app) => {
    await app.row('last.bin').until('saved');
    expect(await app.row('first.bin').save()).toBe(sha256(first));
  });
});
