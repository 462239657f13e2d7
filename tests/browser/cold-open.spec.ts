import { expect, MiB, test } from './support';
import { command } from './support/inspect';

const ROWS = 10_000;

test('a cold open with 10,000 rows, some unfinished, reads the list once @long', async ({
  app,
  chromium,
  files,
  nginx,
  openApp,
}) => {
  const file = await files.random('disk.img', 32 * MiB);
  const server = await nginx({ rate: MiB / 4 });
  const paused = Array.from({ length: ROWS - 1 }, (_, index) => ({ url: server.url(`${index}.bin`) }));
  await command(app.page, 'changeSettings', { changes: { connectionsPerHost: 1 } });
  await command(app.page, 'add', { files: [{ url: server.url(file) }] });
  await command(app.page, 'add', { files: paused, separately: true, paused: true });
  await chromium.kill();
  await chromium.relaunch();

  await chromium.context.addInitScript(`{
    const { getAll } = IDBIndex.prototype;
    window.listReads = 0;
    IDBIndex.prototype.getAll = function (...range) {
      if (this.name === 'row') window.listReads++;
      return getAll.apply(this, range);
    };
  }`);
  const reopened = await openApp();
  const row = reopened.row(file);
  // Progress shows that the worker's first news has been dealt with.
  await row.until('running');
  await row.untilStored((await row.stored()) + MiB);
  expect(await reopened.page.evaluate('listReads')).toBe(1);
});
