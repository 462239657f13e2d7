import { sendBytes, startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes, sha256 } from './support';
import { submit } from './support/hosts';
import { test } from './support/shared-browser';

const BYTES = seededBytes(16 * MiB);
const LOGIN = { 'User name': 'me', Password: 'secret' };

function startLocked(content: Uint8Array | string) {
  return startScripted(
    (request, response) =>
      request.headers.authorization === `Basic ${btoa('me:secret')}`
        ? sendBytes(request, response, content)
        : response.writeHead(401).end(),
    { cors: true },
  );
}

test('Replace link, a mirror and a linked checksum file each ask for a login in place', async ({
  app,
  own,
  files,
  nginx,
}) => {
  const slow = await nginx({ cors: 'exposed', rate: 64 * KiB });
  const [replacement, mirror, sums] = await Promise.all(
    [BYTES, BYTES, `${sha256(BYTES)}  a.bin\n${sha256(BYTES)}  b.bin`].map((content) =>
      own(startLocked(content)),
    ),
  );
  const [a, b] = [await files.write('a.bin', BYTES), await files.write('b.bin', BYTES)];
  const checksum = `${sums!.origin}/SHA256SUMS`;

  await app.add(slow.url(a), { checksum });
  await submit(app.page.getByRole('alert'), LOGIN, 'Sign in');
  await app.row(a).untilStored(1);
  await app.row(a).press('Pause');
  await app.row(a).press('Replace link');
  await submit(app.row(a).item, { 'New link': `${replacement!.origin}/a.bin` }, 'Continue');
  await submit(app.row(a).item, LOGIN, 'Sign in');
  await expect(app.row(a).item).toHaveAttribute('data-proof', 'verified');

  await app.add(slow.url(b), { checksum, mirrors: [`${mirror!.origin}/b.bin`] });
  await submit(app.row(b).item, LOGIN, 'Sign in');
  await expect(app.row(b).item).toHaveAttribute('data-proof', 'verified');
});

test('Replace link on a row with nothing stored takes the new link’s name', async ({ app, files, nginx }) => {
  const server = await nginx({ cors: 'exposed', server: 'add_header Content-Disposition attachment;' });
  const file = await files.write('report.pdf', 'The report');
  await app.add(server.url('report.pfd'));
  await app.row().press('Replace link');
  await submit(app.row().item, { 'New link': server.url(file) }, 'Continue');
  await app.row().save();
  expect(await app.savedHashes()).toEqual({ 'report.pdf': file.sha256 });
});

test('without a relay, a link that the page may not read is left to the browser', async ({
  app,
  files,
  nginx,
}) => {
  const file = await files.random('disk.img', 100 * KiB);
  await app.page.setViewportSize({ width: 390, height: 800 });
  const server = await nginx({
    cors: 'none',
    server: 'location /open { add_header Access-Control-Allow-Origin *; }',
  });
  await app.add(server.url(file));
  await expect(app.row().item).toContainText(/Your browser can download.*on a computer.*extension.*relay/s);
  await expect(app.row().item.getByText('--allow-origin')).toBeHidden();
  const download = await app.row().download('Let the browser download it');
  expect(download).toMatchObject({ name: 'disk.img', sha256: file.sha256 });

  // CORS on one part of a site says nothing of the rest.
  const [open, closed] = [await files.write('open/a.txt', 'a'), await files.write('b.txt', 'b')];
  await app.add(server.url(open));
  await app.row(open).until('complete');
  await app.add(server.url(closed));
  await expect(app.row(closed).item).toContainText(/other links.*404.*on a computer/s);
  await expect(app.row(closed).button('Let the browser download it')).toBeVisible();

  await app.add([server.url('c.txt'), server.url('d.txt')]);
  const causes = app.page.getByRole('group', { name: 'Causes' });
  await expect(causes).toContainText(/downloads failed\. Your browser can download.*on a computer/s);
  await expect(causes.getByText('--allow-origin')).toBeHidden();
});
