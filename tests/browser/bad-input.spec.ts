import { builtApp } from '../servers/app';
import { freePort } from '../servers/ports';
import { expect, KiB } from './support';
import { test } from './support/shared-browser';
import { keepRelayLocal } from './support/inspect';

test('good lines start, and a bad one stays in the box with its cause', async ({ app, files, nginx }) => {
  const [first, second] = await Promise.all(
    ['one.bin', 'two.bin'].map((name) => files.random(name, 50 * KiB)),
  );
  const server = await nginx();
  await app.add([server.url(first), 'not a link', server.url(second)]);
  await expect(app.page.getByRole('alert')).toContainText(/“not a link” is not a link.*Paste a full address/);
  await expect(app.links).toHaveValue('not a link');
  for (const file of [first!, second!]) expect(await app.row(file).save()).toBe(file.sha256);
});

test('an unsupported scheme is named', async ({ app }) => {
  const link = 'magnet:?xt=urn:btih:0123456789abcdef0123456789abcdef01234567';
  await app.add(link);
  await expect(app.page.getByRole('alert')).toContainText(/“magnet:” are not supported.*http/);
  await expect(app.links).toHaveValue(link);
  await expect(app.rows).toHaveCount(0);
});

test('404, a host that is down and a host without CORS each have their own words', async ({
  app,
  files,
  nginx,
}) => {
  const file = await files.random('closed.bin', KiB);
  const open = await nginx();
  const closed = await nginx({ cors: 'none' });
  await keepRelayLocal(app.page);
  await app.add([open.url('missing.bin'), `http://127.0.0.1:${await freePort()}/down.bin`, closed.url(file)]);

  await expect(app.row('missing.bin').item).toContainText(/not found.*Check the link/);
  await app.row('missing.bin').until('blocked');
  await expect(app.row('down.bin').item).toContainText(/cannot be reached.*keeps trying/);
  await app.row('down.bin').until('waiting');
  await expect(app.row(file).item).toContainText(/no CORS.*--allow-origin/s);
});

test('a plain http link on an https page is explained', async ({ nginx, openApp }) => {
  const host = await nginx({ root: builtApp(), cors: 'none', http2: true });
  const app = await openApp(host.url());
  await keepRelayLocal(app.page);
  await app.add('http://files.invalid/plain.bin');
  await expect(app.page.getByText(/plain http.*https link/)).toBeVisible();
});
