import { startDigestApache } from '../servers/apache-digest';
import { Link } from '../servers/link';
import { ODD_HOSTS } from '../servers/odd-hosts';
import { redirect, sendBytes, startScripted, type Script } from '../servers/scripted';
import { startWire } from '../servers/wire';
import { expect, KiB, MiB, seededBytes, sha256, test } from './support';
import { RELAY_TO_LOOPBACK, submit } from './support/hosts';
import { command, engineLog } from './support/inspect';
import { inSettings } from './support/settings';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

test('every odd host gives its file, under its name', async ({ app, own }) => {
  const file = Buffer.from(seededBytes(100 * KiB));
  const cases = await Promise.all(
    ODD_HOSTS.map(async ({ name, serve, named, mayAsk }, index) => {
      const [link, saved] = named ?? [`odd-${index}.bin`, `odd-${index}.bin`];
      return { name, saved, mayAsk, url: `${(await own(startWire(serve(file)))).origin}/${link}` };
    }),
  );
  await app.page.setViewportSize({ width: 1000, height: 3000 });
  await app.add(cases.map(({ url }) => url));
  for (const { name, saved, mayAsk } of cases) {
    const row = app.row(saved);
    await expect(row.item, name).toHaveAttribute('data-state', /complete|blocked/);
    if (mayAsk && (await row.state()) === 'blocked') await expect(row.item).toContainText('announced');
    else expect(await row.save(), name).toBe(sha256(file));
  }
});

test('a login host’s cookies go with every range and outlast a restart, and its password goes nowhere else', async ({
  app,
  chromium,
  openApp,
  own,
}) => {
  const bytes = seededBytes(12 * MiB);
  const data = await own(
    startScripted((request, response, { searchParams }) => {
      if (searchParams.get('code') === 'granted')
        return redirect(response.setHeader('set-cookie', 'session=s3cret; HttpOnly'), '/granule.hdf');
      if (request.headers.cookie === 'session=s3cret') return sendBytes(request, response, bytes);
      return redirect(response, `${login.origin}/authorize`);
    }),
  );
  const slow = await own(Link.start({ ...data, host: '127.0.0.1' }, { totalRate: 4 * MiB }));
  const url = `http://127.0.0.1:${slow.port}/granule.hdf`;
  const login = await own(
    startScripted(
      (request, response) =>
        request.headers.authorization === `Basic ${btoa('ada:pass')}`
          ? redirect(response, `${url}?code=granted`)
          : response.writeHead(401, { 'www-authenticate': 'Basic realm="login"' }).end(),
      { host: '127.0.0.2' },
    ),
  );
  await app.add(url);
  await submit(app.row().item, { 'User name': 'ada', Password: 'pass' }, 'Sign in');
  await app.row().untilStored(MiB);
  await chromium.kill();
  const [logins, asked] = [login.requests.length, data.requests.length];
  await chromium.relaunch();
  const again = await openApp();
  expect(await again.row().save()).toBe(sha256(bytes));
  expect(data.requests.length).toBeGreaterThan(asked);
  expect(login.requests).toHaveLength(logins);
  expect(data.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  expect(login.requests.filter(({ headers }) => headers.cookie)).toEqual([]);
  expect(await engineLog(again.page, url)).not.toContain('s3cret');

  await inSettings(again, async (dialog) => {
    await again.button('Forget cookies').click();
    await expect(dialog).toContainText('1 cookie forgotten');
  });
  await again.add(url.replace('granule', 'other'));
  await expect.poll(() => login.requests.length).toBeGreaterThan(logins);
});

test('Apache’s Digest login works from the link and from the form, and is never sent as Basic', async ({
  app,
  own,
}) => {
  const bytes = seededBytes(6 * MiB);
  const apache = await own(startDigestApache({ 'a b.bin': bytes, 'c.bin': bytes }, 'ada', 'pä:ss'));
  await app.add(`${apache.origin.replace('//', `//ada:${encodeURIComponent('pä:ss')}@`)}/a%20b.bin?x=1`);
  expect(await app.row('a b.bin').save()).toBe(sha256(bytes));
  await app.add(`${apache.origin}/c.bin`);
  await submit(app.row('c.bin').item, { 'User name': 'ada', Password: 'pä:ss' }, 'Sign in');
  expect(await app.row('c.bin').save()).toBe(sha256(bytes));
  expect(apache.schemes()).toEqual(new Set(['-', 'Digest']));
});

test('the relay’s route carries 64 requests at once', async ({ app, own }) => {
  let open = 0;
  const hold: Script = (_, response) => {
    open++;
    response
      .on('close', () => open--)
      .writeHead(200, { 'content-length': MiB })
      .flushHeaders();
  };
  // The engine opens a host's connections step by step, which would take long.
  const hosts = await Promise.all(Array.from({ length: 64 }, () => own(startScripted(hold))));
  await command(app.page, 'changeSettings', { changes: { downloadsAtOnce: 64 } });
  await app.add(hosts.map(({ origin }, index) => `${origin}/${index}.bin`));
  await expect.poll(() => open).toBe(64);
});

test(
  'a speed limit holds a host without ranges, and follows a change',
  { tag: '@long' },
  async ({ app, own }) => {
    const bytes = seededBytes(96 * MiB);
    const host = await own(startScripted((_, response) => response.end(bytes)));
    const counted = await own(Link.start({ ...host, host: '127.0.0.1' }));
    const limit = (totalSpeedLimit: number) =>
      command(app.page, 'changeSettings', { changes: { totalSpeedLimit } });
    await limit(200_000);
    await app.add(`http://127.0.0.1:${counted.port}/big.bin`);
    await app.row().untilStored(2 * MiB);
    // What the proxy has handed over includes its socket's send buffer, of up to 4 MiB.
    expect(counted.delivered).toBeLessThan(8 * MiB);
    await limit(0);
    expect(await app.row().save()).toBe(sha256(bytes));
  },
);
