// With every tab closed. `long/tabs-closed.spec.ts` shows that this outlasts the worker.
import { BACKGROUND_FETCH_LOCK } from '../../src/model/background-fetch';
import {
  changing,
  dropped,
  honest,
  midway,
  NEW_VERSION,
  NO_VALIDATORS,
  page,
} from '../servers/faults-behaviour';
import { altered, noise } from '../servers/faults-content';
import { ENDLESS_BYTES, sentWithin, startFaultServer, type FaultServer } from '../servers/faults-server';
import { expect, KiB, MiB, sha256, type App } from './support';
import { keepGoingOnAndroid } from './support/android';
import { engineLog, storedDownloads } from './support/inspect';
import { NEW_ORIGIN, test } from './support/shared-browser';
import type { Chromium } from './support/chromium';

test.use(NEW_ORIGIN);

const file = noise(24 * MiB);
const CRAWL = { bytesPerSecond: 32 * KiB };

async function handToBrowser(app: App, server: FaultServer, name = 'big.bin') {
  await app.add(`${server.origin}/${name}`);
  const row = app.row(name);
  await expect(row.item.page().getByText('pause soon after the last tab closes')).toBeVisible();
  await row.untilStored(1);
  await keepGoingOnAndroid(row);
  await expect(row.item).toContainText(/The browser is fetching this \(/);
  return row;
}

/** The requests that are under way when the test has seen the browser take over. */
const inFlight = (server: FaultServer) => server.log.filter(({ endedAt }) => !endedAt).length;

/** What the Cancel button in the browser's own list of downloads does. */
const CANCEL = `navigator.serviceWorker.ready.then(async ({ backgroundFetch: fetches }) =>
  (await fetches.get((await fetches.getIds())[0])).abort())`;

async function notifications({ context }: Chromium) {
  const shown = await context
    .serviceWorkers()
    .at(-1)
    ?.evaluate(
      'registration.getNotifications().then((all) => all.map(({ title, body }) => `${title}: ${body}`).join())',
    )
    .catch(() => '');
  return shown ?? '';
}

for (const cors of ['hidden', 'none'] as const)
  test.describe(cors === 'none' ? 'through the relay @long' : 'directly', () => {
    if (cors === 'none') test.use({ keepbytes: { flags: ['--allow-host', '127.0.0.1'] } });

    test('finishes with no tab and no worker, through a cut, and says so', async ({
      app,
      chromium,
      openApp,
      own,
    }) => {
      const server = await own(startFaultServer(honest(file), { ...CRAWL, cors }));
      await handToBrowser(app, server);
      await app.page.close();
      await chromium.stopWorkers();
      await expect.poll(() => inFlight(server)).toBe(2);
      Object.assign(server, { bytesPerSecond: 16 * MiB, behaviour: midway(file, honest(file)) });

      await expect.poll(() => notifications(chromium), { timeout: 60_000 }).toContain('big.bin: Downloaded');
      const row = (await openApp()).row();
      expect(await row.proof()).toBe('consistent');
      expect(await row.save()).toBe(sha256(file));
      const log = await engineLog(row.item.page(), `${server.origin}/big.bin`);
      const unattended = server.log.filter(
        ({ offset }) => offset && !log.includes(`Asking for bytes ${offset} `),
      );
      expect(sentWithin(unattended, 0, Infinity), 'fetched by the browser').toBeGreaterThan(file.length / 2);
    });
  });

test('a server that sends far more than was asked for is stopped @long', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), CRAWL));
  const row = await handToBrowser(app, server);
  const endless = changing(honest(file, { 'content-length': undefined }), (reply) => ({
    ...reply,
    ending: 'endless',
  }));
  Object.assign(server, { bytesPerSecond: 4 * MiB, behaviour: endless });
  await expect(row.button('Take back')).toHaveCount(0);
  server.behaviour = honest(file);
  expect(server.log.every(({ sent }) => sent < ENDLESS_BYTES)).toBe(true);
});

for (const [fault, before, after, words] of [
  ['a changed file', {}, honest(altered(file, [0.5]), NEW_VERSION), 'has changed on the server'],
  [
    'a change that only the bytes show',
    NO_VALIDATORS,
    honest(noise(file.length, 'another'), NO_VALIDATORS),
    'has changed on the server',
  ],
  ['a refusal', {}, () => page(403), 'forbids access'],
] as const)
  test(`${fault} in the background blocks, and says so`, async ({ app, chromium, openApp, own }) => {
    const server = await own(startFaultServer(honest(file, before), CRAWL));
    const kept = await (await handToBrowser(app, server)).stored();
    await app.page.close();
    Object.assign(server, { bytesPerSecond: 16 * MiB, behaviour: after });
    await expect.poll(() => notifications(chromium), { timeout: 60_000 }).toContain('big.bin: Stopped');
    const row = (await openApp()).row();
    await expect(row.item).toContainText(words);
    expect(await row.stored()).toBeGreaterThanOrEqual(kept);
  });

test('a background fetch shows progress, outlasts the browser, and can be taken back @long', async ({
  app,
  chromium,
  openApp,
  own,
}) => {
  const server = await own(startFaultServer(honest(file), CRAWL));
  const before = await (await handToBrowser(app, server)).stored();
  await chromium.kill();
  await chromium.relaunch();
  server.bytesPerSecond = 1.5 * MiB;
  const row = (await openApp()).row();
  await row.untilStored(before + 3 * MiB);
  server.bytesPerSecond = CRAWL.bytesPerSecond;
  await row.press('Take back');
  await expect.poll(() => inFlight(server)).toBeGreaterThan(2);
  server.bytesPerSecond = 16 * MiB;
  expect(await row.save()).toBe(sha256(file));
});

test('pausing, removing or cancelling ends the fetch, and leaves no download with the browser @long', async ({
  app,
  own,
}) => {
  const [one, two] = await Promise.all([1, 2].map(() => own(startFaultServer(honest(file), CRAWL))));
  const fetches = () =>
    app.page.evaluate('navigator.serviceWorker.ready.then((ready) => ready.backgroundFetch.getIds())');
  const first = await handToBrowser(app, one!, 'one.bin');
  const second = await handToBrowser(app, two!, 'two.bin');
  await expect(first.button('Take back')).toBeVisible();
  expect(await fetches()).toHaveLength(1);

  await first.press('Pause');
  await expect.poll(fetches).toEqual([]);
  await first.until('paused');
  await second.until('running');
  await keepGoingOnAndroid(second);
  await expect.poll(fetches).toHaveLength(1);

  await app.page.evaluate(CANCEL);
  await second.until('paused');

  await second.press('Resume');
  await keepGoingOnAndroid(second);
  await expect.poll(fetches).toHaveLength(1);
  await second.press('Remove');
  await app.page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
  await expect.poll(fetches).toEqual([]);
  await expect.poll(() => inFlight(one!) + inFlight(two!)).toBe(0);
});

test('cancelling pauses, also when the tab misses the fetch before the browser reports it', async ({
  app,
  own,
}) => {
  const row = await handToBrowser(app, await own(startFaultServer(honest(file), CRAWL)));
  await app.page.evaluate(`navigator.locks.request('${BACKGROUND_FETCH_LOCK}', async () => {
    const reviewWaits = async () => (await navigator.locks.query()).pending.some(({ name }) => name === '${BACKGROUND_FETCH_LOCK}');
    while (!(await reviewWaits()));
    await ${CANCEL};
  })`);
  await row.until('paused');
});

test('when the browser declines a fetch, every download goes on in the tab', async ({ app, own }) => {
  const [one, two] = await Promise.all([1, 2].map(() => own(startFaultServer(honest(file), CRAWL))));
  const first = await handToBrowser(app, one!, 'one.bin');
  await app.page.evaluate(
    `void (BackgroundFetchManager.prototype.fetch = () => Promise.reject(new TypeError('no')))`,
  );
  await app.add(`${two!.origin}/two.bin`);
  await app.row('two.bin').untilStored(1);
  await keepGoingOnAndroid(app.row('two.bin'));
  await expect(app.page.getByText('The browser declined')).toBeVisible();
  one!.bytesPerSecond = two!.bytesPerSecond = 16 * MiB;
  for (const row of [first, app.row('two.bin')]) await row.until('complete');
});

test('a fetch that makes no progress is taken back @long', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), CRAWL));
  await app.page.clock.install();
  const row = await handToBrowser(app, server);
  server.behaviour = dropped;
  server.dropConnections();
  await expect(async () => {
    await app.page.clock.fastForward(60_000);
    await expect(app.page.getByText('KeepBytes took the download back')).toBeVisible({ timeout: 500 });
  }).toPass();
  Object.assign(server, { bytesPerSecond: 16 * MiB, behaviour: honest(file) });
  expect(await row.save()).toBe(sha256(file));
});

test('a download that the browser cannot take says that it will pause', async ({ app, own }) => {
  const server = await own(startFaultServer(honest(file), CRAWL));
  await app.add(`http://user:secret@${server.host}/big.bin`);
  await expect(app.row().item.page().getByText('pause soon after the last tab closes')).toBeVisible();
  await keepGoingOnAndroid(app.row());
  expect((await storedDownloads(app.page))[0]).toMatchObject({ by: 'engine' });
});
