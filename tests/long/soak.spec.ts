// `SEED=7 npm run test:long -- soak` picks another order of kills.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, GiB, MiB, seededBytes, test } from '../browser/support';
import { engineLog, keepRelayLocal } from '../browser/support/inspect';
import { honest } from '../servers/faults-behaviour';
import { startFaultServer } from '../servers/faults-server';
import { sha256 } from '../servers/files';

const KILLS = 100;
const VICTIMS = ['connection', 'worker', 'tab', 'browser'] as const;
const CONNECTIONS = 6;
const RATE = 3 * MiB;

test('1 GiB survives 100 random kills', async ({ chromium, openApp, own }) => {
  const file = seededBytes(GiB);
  const dice = seededBytes(2 * KILLS, process.env.SEED ?? 'soak');
  const server = await own(
    startFaultServer(honest(file), { cors: 'hidden', bytesPerSecond: RATE / CONNECTIONS }),
  );
  let app = await openApp();
  await keepRelayLocal(app.page);
  const url = `${server.origin}/soak.bin`;
  await app.add(url);

  const kills = { connection: 0, worker: 0, tab: 0, browser: 0 };
  const kill = {
    connection: () => server.dropConnections(),
    worker: () => chromium.stopWorkers(),
    async tab() {
      await app.page.close();
      app = await openApp();
    },
    async browser() {
      await chromium.kill();
      await chromium.relaunch();
      app = await openApp();
    },
  };
  const history: string[] = [];
  let slowestMs = 0;
  for (let turn = 0; turn < KILLS; turn++) {
    // Each kill lands on a transfer that has got going again, at a random moment.
    const [since, stored] = [Date.now(), await app.row().stored()];
    await app
      .row()
      .untilStored(stored + MiB, 60_000)
      .catch(async (error: unknown) => {
        console.log(
          `stuck after ${history.join()}`,
          await app.row().item.innerText(),
          await engineLog(app.page, url),
        );
        throw error;
      });
    slowestMs = Math.max(slowestMs, Date.now() - since);
    await sleep(8 * dice[2 * turn]!);
    expect(await app.row().state()).not.toBe('complete');
    const victim = VICTIMS[dice[2 * turn + 1]! % VICTIMS.length]!;
    kills[victim]++;
    history.push(victim);
    await kill[victim]();
    expect(await app.row().stored(), `stored after a ${victim} kill`).toBeGreaterThanOrEqual(stored);
  }
  const sentDuringKills = server.sent();
  server.bytesPerSecond = 8 * MiB;
  await app.row().until('complete', 600_000);
  expect(await app.row().proof()).toBe('consistent');
  expect(await app.row().save(600_000)).toBe(sha256(file));

  const twice = server.sent() - file.length;
  const allowed = file.length / 100 + 2 * RATE * (kills.worker + kills.browser);
  const inMiB = (bytes: number) => `${(bytes / MiB).toFixed(1)} MiB`;
  console.log(`kills: ${JSON.stringify(kills)}, over the first ${inMiB(sentDuringKills)}`);
  console.log(
    `fetched twice: ${inMiB(twice)} (${((100 * twice) / file.length).toFixed(2)}%), allowed: ${inMiB(allowed)}`,
  );
  console.log(`slowest recovery: ${slowestMs} ms`);
  expect(twice).toBeLessThan(allowed);
});
