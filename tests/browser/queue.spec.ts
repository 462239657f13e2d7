import { expect, KiB, MiB, mostAtOnce, type App } from './support';
import { test as base } from './support/shared-browser';
import { command } from './support/inspect';
import { inSettings, setField } from './support/settings';
import { chunkBytes } from './support/stored';

const test = base.extend<{ slow: (...names: string[]) => Promise<string[]> }>({
  /** Links to files that trickle for longer than any test runs. */
  slow: ({ files, link, nginx }, use) =>
    use(async (...names) => {
      const network = await link(await nginx(), { totalRate: 100 * KiB });
      return Promise.all(names.map(async (name) => network.url(await files.random(name, 16 * MiB))));
    }),
});

const names = (app: App) => app.rows.getByRole('heading');
const untilStates = (app: App, ...states: string[]) =>
  expect.poll(() => app.rows.evaluateAll((rows) => rows.map((row) => row.dataset.state))).toEqual(states);

test('the queue runs as many as are set, in an order that can be changed', async ({ app, slow }) => {
  await setField(app, 'Downloads at once', 1);
  await setField(app, 'Connections per host', 4);
  await app.add(await slow('a.bin', 'b.bin', 'c.bin', 'd.bin'));
  await untilStates(app, 'running', 'queued', 'queued', 'queued');

  await app.row('d.bin').press('Details');
  await app.row('d.bin').press('Move up');
  await expect(names(app)).toHaveText(['a.bin', 'b.bin', 'd.bin', 'c.bin']);
  await app.row('d.bin').press('Move up');
  await expect(names(app)).toHaveText(['a.bin', 'd.bin', 'b.bin', 'c.bin']);
  await app.row('a.bin').press('Pause');
  await untilStates(app, 'running', 'paused', 'queued', 'queued');

  await app.row('c.bin').press('Details');
  await app.row('c.bin').press('Start now');
  await app.row('c.bin').until('running');
  expect(await app.row('b.bin').state()).toBe('queued');
  await setField(app, 'Downloads at once', 3);
  await app.row('b.bin').until('running');

  const order = await names(app).allTextContents();
  await app.page.reload();
  await expect(names(app)).toHaveText(order);
  await inSettings(app, (dialog) => expect(dialog.getByLabel('Downloads at once')).toHaveValue('3'));
});

test('the server sees no more connections than are set', async ({ app, files, nginx }) => {
  const file = await files.random('two.bin', 24 * MiB);
  const server = await nginx({ rate: 4 * MiB });
  await setField(app, 'Connections per host', 2);
  await app.add(server.url(file));
  await app.row().until('complete');
  expect(mostAtOnce(server.requests())).toBe(2);
});

test('a speed limit holds a download back, with the screen awake and a badge, until it is lifted', async ({
  app,
  files,
  nginx,
}) => {
  const file = await files.random('held.bin', 32 * MiB);
  // A headless browser has neither a screen nor an icon.
  await app.page.evaluate(() => {
    const { dataset } = document.body;
    const lock = { release: async () => void (dataset.awake = 'no') } as WakeLockSentinel;
    navigator.wakeLock.request = async () => ((dataset.awake = 'yes'), lock);
    navigator.setAppBadge = async (count) => void (dataset.badge = String(count));
  });
  const shown = () => app.page.evaluate(() => ({ ...document.body.dataset }));
  await setField(app, 'Total speed limit', 0.2);
  await app.add((await nginx()).url(file));
  expect(await app.row().untilStored(400 * KiB)).toBeLessThan(file.size / 2);
  await expect(app.page).toHaveTitle(/^\d+% · KeepBytes$/);
  await expect.poll(shown).toEqual({ awake: 'yes', badge: '1' });
  await inSettings(app, (dialog) => dialog.getByLabel('Keep the screen awake').uncheck());
  await expect.poll(shown).toEqual({ awake: 'no', badge: '1' });
  await setField(app, 'Total speed limit', '');
  await app.row().until('complete');
  await expect(app.page).toHaveTitle('KeepBytes');
  await expect.poll(shown).toMatchObject({ badge: '0' });
});

test('outside the set hours a download waits, and says so', async ({ app, files, nginx }) => {
  const file = await files.random('night.bin', KiB);
  const server = await nginx();
  const inHours = (hours: number) => new Date(Date.now() + hours * 3_600_000).toTimeString().slice(0, 5);
  await inSettings(app, (dialog) => dialog.getByLabel('Run only during set hours').check());
  await expect(app.page.getByText('No hours were set')).toBeVisible();
  // Typed hours apply when Settings is closed.
  await inSettings(app, async (dialog) => {
    await dialog.getByLabel('Run only during set hours').check();
    await dialog.getByLabel('From', { exact: true }).fill(inHours(3));
    await dialog.getByLabel('Until').fill(inHours(4));
  });
  await app.add(server.url(file));
  await expect(app.row().item).toContainText('hours that you chose');
  await expect(app.row().item).toContainText(/starts (tomorrow )?at \d/);
  expect(server.requests()).toEqual([]);
  await app.row().press('Start now');
  await app.row().until('complete');
});

test('pause all, resume all, retry all and clear saved', async ({ app, files, nginx, slow }) => {
  const server = await nginx();
  const done = await files.random('done.bin', KiB);
  await app.add([server.url(done), server.url('late.bin'), ...(await slow('slow.bin'))]);
  await app.row(done).save();
  await untilStates(app, 'blocked', 'running', 'saved');
  await files.random('late.bin', KiB);
  await app.more('Retry all');
  await untilStates(app, 'running', 'complete', 'saved');
  await app.button('Pause all').click();
  await untilStates(app, 'paused', 'complete', 'saved');
  await app.button('Resume all').click();
  await app.more('Clear saved');
  await untilStates(app, 'running', 'complete');
});

test('search, filter and selection act on what is shown', async ({ app, slow }) => {
  await app.add(await slow('red-1.bin', 'blue.bin', 'red-2.bin'));
  await app.row('red-1.bin').untilStored(1);
  await app.page.getByRole('searchbox').fill('RED');
  await app.page.getByLabel('Select all').check();
  const selection = app.page.getByRole('group', { name: 'Selected' });
  await selection.getByRole('button', { name: 'Pause' }).click();
  await untilStates(app, 'paused', 'paused');
  await selection.getByRole('button', { name: 'To bottom' }).click();
  await app.page.getByLabel('Select all').uncheck();
  await app.page.getByRole('searchbox').clear();
  await expect(names(app)).toHaveText(['blue.bin', 'red-1.bin', 'red-2.bin']);

  await app.page.getByLabel('Show').selectOption('Paused');
  await app.page.getByLabel('Select all').check();
  await selection.getByRole('button', { name: 'Remove' }).click();
  await app.page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
  await app.button('Show all').click();
  await untilStates(app, 'running');
});

test('a long list draws only what is in sight, and reaches its end', async ({ app, nginx }) => {
  const server = await nginx({ server: 'location / { return 200 small; }' });
  const files = Array.from({ length: 300 }, (_, n) => ({ url: server.url(`file-${n + 1}.txt`) }));
  await command(app.page, 'add', { files, paused: true });
  await expect(app.rows.first()).toHaveAttribute('aria-setsize', '300');
  await expect(app.rows.nth(1)).toHaveAttribute('aria-posinset', '2');
  expect(await app.rows.count()).toBeLessThan(50);
  await expect(async () => {
    await app.page.evaluate(() => scrollTo(0, document.body.scrollHeight));
    await expect(app.row('file-300.txt').item).toBeInViewport({ timeout: 500 });
  }).toPass();
  await app.add(server.url('file-150.txt'));
  await expect(app.row('file-150.txt').item).toBeInViewport();
});

test('a command outlives the worker that it was sent to', async ({ app, chromium, slow }) => {
  await app.add(await slow('slow.bin'));
  await app.row().untilStored(1);
  // The first command is lost on its way, as it is when the worker is stopped before it gets to it.
  await app.page.evaluate(() => {
    const { postMessage } = ServiceWorker.prototype;
    ServiceWorker.prototype.postMessage = function (message, transfer) {
      if (message.name === 'pause') ServiceWorker.prototype.postMessage = postMessage;
      else postMessage.call(this, message, transfer as StructuredSerializeOptions);
    };
  });
  await app.row().press('Pause');
  await chromium.stopWorkers();
  await app.row().until('paused');
});

test('a save shows in every tab, and another tab can cancel it', async ({ app, files, nginx, openApp }) => {
  const file = await files.random('shared.bin', 24 * MiB);
  await app.add((await nginx()).url(file));
  await app.row().until('complete');
  const other = await openApp();
  // A disk that takes one write, and the rest only once the cancelling has arrived.
  await app.page.evaluate(() => {
    const cancelled = new Promise((resolve) => {
      new BroadcastChannel('keepbytes-saves').onmessage = ({ data }) =>
        !data.progress && setTimeout(resolve, 100);
    });
    FileSystemWritableFileStream.prototype.write = async () => void (await cancelled);
  });
  await app.row().press('Save');
  await other.row().until('saving');
  await other.row().press('Cancel');
  await app.row().until('complete');
  expect(await app.savedHashes()).toEqual({});
  expect(await chunkBytes(app.page)).toBe(file.size);
  expect(await other.row().save()).toBe(file.sha256);
});

test.describe('without pickers', () => {
  test.use({ launch: { pickers: 'missing' } });

  test('a file goes to the browser, and its stored copy stays until the user says', async ({
    app,
    files,
    nginx,
  }) => {
    const server = await nginx();
    const [file, other] = [await files.random('page.html', 5 * MiB), await files.random('other.bin', KiB)];
    await app.add([server.url(file), server.url(other)]);
    await untilStates(app, 'complete', 'complete');
    expect(await app.row(file).download()).toMatchObject({ name: file.name, sha256: file.sha256 });
    await app.more('Clear saved');
    expect(await chunkBytes(app.page)).toBe(file.size + other.size);
    await app.page.getByRole('alertdialog').getByRole('button', { name: 'Remove' }).click();
    await expect(names(app)).toHaveText([other.name]);
  });
});
