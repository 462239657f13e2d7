import { serveKeepbytes } from '../servers/app';
import { makeCertificate } from '../servers/certificates';
import { expect, MiB } from './support';
import { test } from './support/shared-browser';
import { hashesIn, reap, siteHashes, siteInFolder } from './support/reaping';

const links = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">${href}</a>`).join('\n');

test.describe('through the relay', () => {
  test.use({ keepbytes: { flags: ['--allow-host', '127.0.0.1'] } });

  test('a reap at its limit goes on, asks before Remove, and outlasts a holding page', async ({
    app,
    files,
    nginx,
  }) => {
    await files.write('index.html', links('a.html', 'b.html', 'c.html'));
    for (const name of ['a', 'b', 'c']) await files.write(`${name}.html`, name);
    const server = await nginx({ cors: 'none' });
    const row = await reap(app, server.url(), { 'Most addresses': 2 });
    await expect(row.item).toContainText('stopped at 2 addresses');
    await row.until('blocked');
    await row.press('Go on to 20');
    await row.until('complete');

    await row.press('Remove');
    await expect(app.page.getByRole('alertdialog')).toContainText('None of it has been saved');
    await app.page.keyboard.press('Escape');

    await server.restart({ server: `default_type text/html; return 200 '<h1>Down for maintenance</h1>';` });
    await row.press('Refresh');
    await expect(row.item).toContainText('would drop 3 of the 4 files');
    await row.press('Save to folder');
    await app.button('Save these').click();
    await expect.poll(() => siteHashes(app).catch(() => ({}))).toEqual(hashesIn(files.root));
    await row.press('Take the site as it is now');
    await row.until('complete');
  });

  test('after a folder save that failed midway, the next asks about no file', async ({
    app,
    files,
    nginx,
  }) => {
    const write = async (version: string) => {
      await files.write('index.html', links('a.html', 'z.html') + version);
      for (const name of ['a', 'z']) await files.write(`${name}.html`, `${version} ${name}`);
    };
    await write('one');
    const row = await reap(app, (await nginx({ cors: 'none' })).url());
    await row.until('complete');
    await app.page.evaluate(() => {
      const { getFileHandle } = FileSystemDirectoryHandle.prototype;
      FileSystemDirectoryHandle.prototype.getFileHandle = async function (name, options) {
        if (name !== 'z.html' || !options?.create) return getFileHandle.call(this, name, options);
        FileSystemDirectoryHandle.prototype.getFileHandle = getFileHandle;
        throw new DOMException('The disk failed', 'InvalidStateError');
      };
    });
    await row.press('Save to folder');
    await expect(app.button('Try again')).toBeVisible();
    await expect.poll(async () => Object.keys(await siteHashes(app).catch(() => ({})))).toContain('a.html');

    await write('another');
    await row.press('Refresh');
    await expect(row.item).toContainText('3 changed');
    await row.until('complete');
    expect(await siteInFolder(app)).toEqual(hashesIn(files.root));
  });
});

test('a site is reaped and refreshed over https, through a relay that checks its certificate', async ({
  files,
  nginx,
  openApp,
  own,
}) => {
  await files.write('www/index.html', `${links('a.html', 'big.bin')}<img src="dot.png">`);
  await files.write('www/a.html', 'a');
  await files.random('www/dot.png', 300);
  await files.random('www/big.bin', 2 * MiB);
  const root = `${files.root}/www`;
  const certificate = makeCertificate(files.root, 'leaf', { address: '127.0.0.1' });
  const server = await nginx({ cors: 'none', tls: true, certificate, root });
  const relay = await own(
    serveKeepbytes(['--allow-host', '127.0.0.1'], { NODE_EXTRA_CA_CERTS: certificate.certFile }),
  );
  const app = await openApp(relay.url);
  expect(server.url()).toMatch(/^https:/);
  const row = await reap(app, server.url(), { 'No address that has': '' });
  await row.until('complete');
  await files.write('www/a.html', 'a, changed');
  await row.press('Refresh');
  await expect(row.item).toContainText(/1 changed\s*0 gone\s*3 unchanged/);
  await row.until('complete');
  expect(await siteInFolder(app)).toEqual(hashesIn(root));
});
