import { expect, KiB, MiB, mostAtOnce } from './support';
import { command } from './support/inspect';
import { test } from './support/shared-browser';

test('a dead host and a silent one hold up no other', async ({ app, files, link, nginx }) => {
  const file = await files.random('healthy.bin', 8 * MiB);
  const server = await nginx();
  const dead = await link(server);
  await dead.close();
  const silent = await link(server, { line: () => ({ delayMs: 120_000 }) });
  const stuck = [dead, silent].flatMap((host) =>
    [1, 2, 3, 4, 5].map((n) => host.url({ name: `stuck-${n}.bin` })),
  );
  await app.add(stuck);
  await expect.poll(() => silent.connections).toBeGreaterThan(0);
  await app.add(server.url(file));
  await app.page.getByRole('searchbox').fill(file.name);
  expect(await app.row(file).save()).toBe(file.sha256);
});

test('a slow host with many files holds up no other', async ({ app, files, link, nginx }) => {
  const file = await files.random('healthy.bin', 8 * MiB);
  const others = await Promise.all([1, 2, 3, 4, 5, 6].map((n) => files.random(`slow-${n}.bin`, 8 * MiB)));
  const server = await nginx();
  const slow = await link(server, { totalRate: 50 * KiB });
  await app.add(others.map((other) => slow.url(other)));
  await app.row(others[0]).untilStored(1);
  await app.add(server.url(file));
  await app.page.getByRole('searchbox').fill(file.name);
  expect(await app.row(file).save()).toBe(file.sha256);
});

test('all downloads from a host share its connection limit, also over HTTP/2', async ({
  app,
  files,
  nginx,
}) => {
  const all = await Promise.all([1, 2, 3].map((n) => files.random(`shared-${n}.bin`, 16 * MiB)));
  await command(app.page, 'changeSettings', { changes: { connectionsPerHost: 6 } });
  // HTTP/1.1 would prove nothing here: the browser itself allows only six.
  const server = await nginx({ http2: true, rate: 2 * MiB });
  await app.add(all.map((file) => server.url(file)));
  for (const file of all) expect(await app.row(file).save()).toBe(file.sha256);
  expect(mostAtOnce(server.requests())).toBeGreaterThanOrEqual(3);
  expect(mostAtOnce(server.requests(), 250)).toBeLessThanOrEqual(6);
});

for (const status of [429, 503]) {
  test(`a host that answers a third connection with ${status} gets fewer`, async ({ app, files, nginx }) => {
    const file = await files.random('limited.bin', 24 * MiB);
    const server = await nginx({
      rate: 3 * MiB,
      http: 'limit_conn_zone $binary_remote_addr zone=client:64k;',
      server: `limit_conn client 2; limit_conn_status ${status};`,
    });
    await app.add(server.url(file));
    expect(await app.row(file).save()).toBe(file.sha256);
    const refusals = server.requests(file).filter((request) => request.status === status);
    expect(refusals.length).toBeGreaterThan(0);
    expect(refusals.length).toBeLessThan(15);
  });
}
