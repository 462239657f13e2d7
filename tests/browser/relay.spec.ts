import { gzipSync } from 'node:zlib';
import { startFtp } from '../servers/ftp';
import { freePort } from '../servers/ports';
import { startProgram, ROOT } from '../servers/programs';
import { redirect, sendBytes, startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256, test } from './support';
import { addRule, picker, RELAY_TO_LOOPBACK, setEndpoints, submit } from './support/hosts';

const BYTES = seededBytes(200 * KiB);

test.describe('served by the keepbytes command', () => {
  test.use({ keepbytes: RELAY_TO_LOOPBACK });

  test('relays a host without CORS, leaves one that exposes its headers, and waits by name while the relay is stopped', async ({
    app,
    appHost,
    files,
    nginx,
  }) => {
    const [relayed, direct] = [
      await files.random('relayed.bin', 24 * MiB),
      await files.random('direct.bin', 8 * MiB),
    ];
    const closed = await nginx({ cors: 'none', rate: MiB });
    await app.add([closed.url(relayed), (await nginx()).url(direct), closed.url('missing.bin')]);
    await expect(app.row('missing.bin').item).toContainText('not found');
    await app.row(relayed).untilStored(MiB);
    await appHost.stop();
    await expect(app.row(relayed).item).toContainText('The relay has stopped');
    await app.row(relayed).until('waiting');
    await appHost.restart();
    expect(await app.row(relayed).save()).toBe(relayed.sha256);
    expect(await app.row(relayed).proof()).toBe('consistent');
    await app.row(relayed).press('Details');
    await expect(app.row(relayed).item).toContainText(/through the relay/i);
    await app.row(direct).press('Details');
    await expect(app.row(direct).item).toContainText(/direct(?!\.bin)/i);
  });

  test('no header or content of a host acts on the app', async ({ app, chromium, own }) => {
    const packed = gzipSync(BYTES);
    const page = '<script>localStorage.ran = "yes"</script>';
    const host = await own(
      startScripted((request, response, { pathname }) => {
        response.setHeader('clear-site-data', '"*"').setHeader('set-cookie', 'planted=1; Path=/');
        if (pathname === '/moved.bin') return redirect(response, '/relay/1/hello');
        if (pathname === '/page.html')
          return sendBytes(request, response.setHeader('content-type', 'text/html'), page);
        if (pathname === '/relay/1/hello') return sendBytes(request, response, BYTES);
        response.setHeader('content-encoding', 'gzip');
        return pathname === '/notes.txt' ? response.end(packed) : sendBytes(request, response, packed);
      }),
    );
    await app.page.evaluate(() => (localStorage.kept = 'yes'));
    await chromium.context.addCookies(
      ['localhost', '127.0.0.1'].map((domain) => ({ name: 'app', value: '1', domain, path: '/' })),
    );
    const expected = { 'moved.bin': BYTES, 'page.html': page, 'source.tar.gz': packed, 'notes.txt': BYTES };
    await app.add(Object.keys(expected).map((name) => `${host.origin}/${name}`));
    await expect(app.rows).toHaveCount(4);
    for (const [name, content] of Object.entries(expected))
      expect(await app.row(name).save()).toBe(sha256(content));
    expect(await app.page.evaluate(() => ({ ...localStorage }))).toEqual({ kept: 'yes' });
    expect((await chromium.context.cookies()).map(({ name }) => name)).toEqual(['app', 'app']);
    expect(host.requests.filter(({ headers }) => headers.cookie?.includes('app='))).toEqual([]);
  });

  test('six stalled requests hold up neither another host nor the app @long', async ({
    app,
    files,
    nginx,
    own,
  }) => {
    let stalled = 0;
    const slow = await own(
      startScripted((request, response) => {
        if (!request.headers.range || request.headers.origin) return response.writeHead(404).end();
        stalled++;
        response.on('close', () => stalled--);
        const [first, last] = request.headers.range!.slice(6).split('-');
        const range = `bytes ${first}-${Math.min(Number(last || Infinity), 2 ** 30 - 1)}/${2 ** 30}`;
        response.writeHead(206, { 'content-range': range, etag: '"one"' }).write(Buffer.alloc(KiB, 1));
      }),
    );
    await app.add(`${slow.origin}/slow.bin`);
    await expect.poll(() => stalled).toBe(6);
    const ranged = () => slow.requests.filter(({ headers }) => headers.range).length;
    const asked = ranged();
    const file = await files.random('other.bin', 4 * MiB);
    await app.add((await nginx({ cors: 'none' })).url(file));
    await app.row(file).until('complete');
    expect(await app.page.evaluate(async () => (await fetch('not-cached')).status)).toBe(404);
    // The very same six are still open, so nothing above waited for one of them to time out.
    expect([stalled, ranged()]).toEqual([6, asked]);
    await app.row('slow.bin').press('Pause');
    await expect.poll(() => stalled).toBe(0);
  });

  test('a redirect to a private address is refused, and the message names the flag', async ({ app, own }) => {
    const inner = await own(
      startScripted((request, response) => sendBytes(request, response, BYTES), { host: '127.0.0.3' }),
    );
    const outer = await own(startScripted((_, response) => redirect(response, `${inner.origin}/a.bin`)));
    await addRule(app, { Host: outer.host, Relay: 'Always' });
    await app.add(`${outer.origin}/a.bin`);
    await app.row().until('blocked');
    await expect(app.row().item).toContainText(`--allow-host ${inner.host}`);
    expect(inner.requests).toEqual([]);
  });

  test('a refused host without CORS is explained by both causes', async ({ app, files, nginx }) => {
    const server = await nginx({ cors: 'none', host: '127.0.0.3' });
    await app.add(server.url(await files.random('a.bin', KiB)));
    await expect(app.row().item).toContainText(/no CORS.*404.*--allow-host 127\.0\.0\.3:/s);
  });

  test('a link that works once arrives, under the name that CORS hides', async ({ app, own }) => {
    const host = await own(
      startScripted((_, response) => {
        response.setHeader('access-control-allow-origin', '*');
        if (host.requests.length > 1) return response.writeHead(410).end();
        response.setHeader('content-disposition', 'attachment; filename="report.bin"').end(BYTES);
      }),
    );
    await app.add(`${host.origin}/download.php`);
    expect(await app.row('report.bin').save()).toBe(sha256(BYTES));
  });

  test('an FTP download resumes after the server restarts', async ({ app, files, own }) => {
    const file = await files.random('pub/disk image.iso', 24 * MiB);
    const server = await own(startFtp(files.root, { rate: MiB }));
    await app.add(server.url(file.name));
    const before = await app.row(file).untilStored(3 * MiB);
    await app.row(file).press('Pause');
    await app.row(file).until('paused');
    await server.restart();
    const sentBefore = server.commands().length;
    await app.row(file).press('Resume');
    await app.row(file).untilStored(before + MiB);
    await server.restart();
    expect(await app.row(file).save()).toBe(file.sha256);
    expect(await app.row(file).proof()).toBe('consistent');
    // Every transfer since the pause began past the start of the file.
    const count = (pattern: RegExp) =>
      server
        .commands()
        .slice(sentBefore)
        .filter((line) => pattern.test(line)).length;
    expect(count(/^RETR/)).toBeGreaterThan(0);
    expect(count(/^REST [1-9]/)).toBeGreaterThanOrEqual(count(/^RETR/));
  });

  test('an FTP folder asks for its login, then opens the picker', async ({ app, files, own }) => {
    const tree = [await files.random('pub/a+b#.bin', 300 * KiB), await files.random('pub/deep/ü/empty', 0)];
    const server = await own(startFtp(files.root, { password: 'pä:ss' }));
    await app.add(server.url('pub/deep/').replace('//', `//ftp:${encodeURIComponent('pä:ss')}@`));
    await expect(picker(app).dialog).toContainText('1 of 1 file');
    await app.button('Cancel').click();
    await app.add(server.url('pub'));
    await submit(app.page.getByRole('alert'), { 'User name': 'ftp', Password: 'pä:ss' }, 'Sign in');
    expect(await picker(app).toFolder('pub')).toEqual(
      Object.fromEntries(tree.map((file) => [file.name.slice(4), file.sha256])),
    );
  });
});

test('on a static host, the command in the message lets that app use a relay', async ({
  app,
  files,
  nginx,
  own,
}) => {
  const port = await freePort();
  const [open, closed] = [await files.random('open.bin', MiB), await files.random('closed.bin', MiB)];
  await setEndpoints(app, { 'Local relay, for a hosted app': `localhost:${port}` });

  const listener = await own(startScripted((_, response) => response.writeHead(403).end(), { port }));
  await app.add((await nginx({ cors: 'hidden' })).url(open));
  await app.row(open).until('complete');
  expect(listener.requests).toEqual([]);
  listener.close();

  await app.add((await nginx({ cors: 'none' })).url(closed));
  const [name, ...flags] = (await app.row(closed).item.locator('code').innerText()).split(' ');
  expect(name).toBe('keepbytes');
  const relay = startProgram('node', ['dist/server/keepbytes.js', ...flags], {
    cwd: ROOT,
    env: { PATH: process.env.PATH },
  });
  await own({ close: relay.stop });
  expect(await app.row(closed).save()).toBe(closed.sha256);
});
