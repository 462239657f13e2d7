// The printed address, localhost, and the one that Chromium can protect.
import { KiB, App, expect, MiB, test } from './support';
import { RELAY_TO_LOOPBACK } from './support/hosts';
import { command, everything } from './support/inspect';
import type { Page } from '@playwright/test';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

const printed = (url: string) => url.replace('127.0.0.1', 'localhost');

/** As someone who came before the command sent anyone on. */
async function openAsEarlier(page: Page, url: string) {
  await page.route(printed(url), (route) =>
    route.request().method() === 'HEAD' ? route.fulfill() : route.continue(),
  );
  const app = await App.open(page, printed(url));
  await page.unrouteAll();
  expect(page.url()).toBe(printed(url));
  return app;
}

async function pressMove(app: App) {
  const opening = app.page.context().waitForEvent('page');
  await app.button('Move my downloads').click();
  return new App(await opening);
}

test('a new user has landed at 127.0.0.1 when the printed address has loaded, and is asked once', async ({
  appHost,
  chromium,
  files,
  nginx,
}) => {
  const link = (await nginx({ rate: 64 * KiB })).url(await files.random('large.bin', 100 * MiB));
  const app = new App(await chromium.newPage());
  await app.page.goto(`${printed(appHost.url)}?${new URLSearchParams({ url: link })}`);
  expect(await app.page.evaluate(() => location.hostname)).toBe('127.0.0.1');
  await expect(app.links).toHaveValue(link);
  await expect(app.button('Keep my downloads')).toBeHidden();
  await app.button('Download').click();
  await expect(app.button('Keep my downloads')).toBeVisible();
  await app.button('Not now').click();
  const next = await App.open(await chromium.newPage(), printed(appHost.url));
  await next.row('large.bin').untilStored(1);
  await expect(next.button('Keep my downloads')).toBeHidden();
});

test('what is stored at localhost is found there, and moves in one step', async ({
  appHost,
  chromium,
  files,
  link,
  nginx,
  openApp,
}) => {
  const [whole, begun, member] = [
    await files.random('whole.bin', 3 * MiB),
    await files.random('begun.bin', 3 * MiB),
    await files.random('member.bin', 9 * KiB),
  ];
  const server = await nginx();
  const slow = await link(server, { totalRate: 512 * KiB });
  const old = await openAsEarlier(await chromium.newPage(), appHost.url);
  await command(old.page, 'changeSettings', { changes: { downloadsAtOnce: 7 } });
  await command(old.page, 'addGroup', {
    id: `${server.origin}/set`,
    name: 'my-set',
    files: [{ url: server.url(member), path: member.name }],
  });
  await old.add([server.url(whole), slow.url(begun)]);
  await old.row(whole).until('complete');
  await old.page.reload();
  await old.row(begun).untilStored(512 * KiB);
  expect(old.page.url()).toBe(printed(appHost.url));

  const asked = server.requests(whole.name).length;
  const moved = await pressMove(old);
  await expect(moved.page.getByText('Your downloads and settings are here now.')).toBeVisible();
  expect(await moved.row(begun).stored()).toBeGreaterThanOrEqual(512 * KiB);
  expect(await moved.row(whole).save()).toBe(whole.sha256);
  expect(await moved.row(begun).save(30_000)).toBe(begun.sha256);
  await moved.row('my-set').until('complete');
  expect(server.requests(whole.name)).toHaveLength(asked);
  expect(await moved.page.evaluate(everything('settings'))).toMatchObject([
    { value: { downloadsAtOnce: 7 } },
  ]);
  await expect(old.page).toHaveURL(appHost.url);
  await expect((await openApp(printed(appHost.url))).page).toHaveURL(appHost.url);
});

test('a move is cut and run again, beside what 127.0.0.1 already holds', async ({
  app,
  appHost,
  chromium,
  files,
  nginx,
}) => {
  const server = await nginx();
  const [first, only] = [await files.random('both.bin', MiB, 1), await files.random('only.bin', MiB)];
  const old = await openAsEarlier(await chromium.newPage(), appHost.url);
  await old.add([server.url(first), server.url(only)]);
  for (const file of [first, only]) await old.row(file).until('complete');
  const second = await files.random('both.bin', 2 * MiB, 2);
  await app.add(server.url(second));
  await app.row(second).until('complete');

  // The chunks arrive, and the records that count them do not.
  await old.page.evaluate(() => {
    const post = MessagePort.prototype.postMessage;
    MessagePort.prototype.postMessage = function (message) {
      if (message[0] === 'commit') document.title = 'held';
      else post.call(this, message);
    };
  });
  await old.button('Settings').click();
  const opening = chromium.context.waitForEvent('page');
  await old.page.getByRole('dialog').getByRole('button', { name: 'Move my downloads' }).click();
  await expect(old.page).toHaveTitle('held');
  await (await opening).close();
  await expect(old.page.getByText('The move was cut short.')).toBeVisible();
  await old.button('Dismiss').click();
  await expect(old.rows).toHaveCount(2);

  const moved = await pressMove(old);
  await expect(old.page.getByText('1 download stayed at localhost')).toContainText(
    `(${first.name}), since 127.0.0.1 already has http`,
  );
  await expect(old.rows).toHaveCount(1);
  expect(await moved.row(only).save()).toBe(only.sha256);
  expect(await moved.row(second).save()).toBe(second.sha256);
  expect(await old.row(first).save()).toBe(first.sha256);
});
