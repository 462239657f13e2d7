// Links that give a page: share links, pages that forward, download pages, logins and folders.
import { startFolderServer } from '../servers/folders';
import { hashesOf } from '../servers/hugging-face';
import { sendBytes, startScripted } from '../servers/scripted';
import { sendPage, SHARED_FOLDER, startShares } from '../servers/shares';
import { expect, KiB, MiB, seededBytes, sha256 } from './support';
import { picker, RELAY_TO_LOOPBACK, submit } from './support/hosts';
import { test } from './support/shared-browser';

test.use({ keepbytes: RELAY_TO_LOOPBACK });

const BYTES = seededBytes(300 * KiB);
const TREE = { 'a b&c.bin': BYTES, 'deep/ü #1%.txt': 'odd', 'deep/er/page.html': '<html>A page</html>' };

test('share links give their file, and a spent quota is a named wait', async ({ app, own }) => {
  const { origin } = await own(startShares(BYTES));
  const links = {
    'drive-big.bin': '/file/d/big/view?usp=sharing',
    'drive-old.bin': '/open?id=old',
    'dropbox.bin': '/scl/fi/abc/dropbox.bin?rlkey=key&dl=0',
    'nextcloud.bin': '/cloud/index.php/s/single',
    'forge.bin': '/projects/tool/files/v1/forge.bin/download',
    'github.bin': '/acme/tool/blob/main/data/github.bin',
    'gitlab.bin': '/acme/team/tool/-/blob/main/gitlab.bin?ref_type=heads',
  };
  await app.add([...Object.values(links), '/uc?id=spent'].map((link) => origin + link));
  for (const name of Object.keys(links)) expect(await app.row(name).save()).toBe(sha256(BYTES));
  await expect(app.row('quota').item).toContainText(/quota.*24 hours.*Next try/s);
  await app.row('quota').until('waiting');
});

test('a listing or a login that the user wants after all is saved as the page', async ({ app, own }) => {
  const pages: Record<string, string> = {
    '/pub/': '<title>Index of /pub</title><a href="a.bin">a</a>',
    '/enter': '<input type=password>',
  };
  const host = await own(
    startScripted((_, response, { pathname }) => sendPage(response, pages[pathname] ?? '')),
  );
  await app.add([`${host.origin}/pub/?C=N;O=D`, `${host.origin}/enter`]);
  await app.button('Cancel').click();
  for (const [name, body] of [
    ['pub', pages['/pub/']],
    ['enter', pages['/enter']],
  ]) {
    await app.row(name).press('Save the page');
    expect(await app.row(name).save()).toBe(sha256(`<!DOCTYPE html><html>${body}</html>`));
  }
});

for (const [link, name, expected] of [
  ['/cloud/s/folder', 'folder', SHARED_FOLDER],
  ['/cloud/s/older', 'older', SHARED_FOLDER],
  ['/drive/folders/top?usp=sharing', 'Course', { 'one.bin': BYTES, 'Inner/two.bin': BYTES }],
] as const)
  test(`the shared folder ${link} opens the picker`, async ({ app, own }) => {
    const { origin } = await own(startShares(BYTES));
    await app.add(origin + link);
    expect(await picker(app).toFolder(name)).toEqual(hashesOf(expected));
  });

test('a link that a page forwarded to is resolved afresh when it expires', async ({ app, own }) => {
  const content = seededBytes(2 * MiB);
  let ticket = 1;
  const host = await own(
    startScripted((request, response, { pathname, searchParams }) => {
      if (pathname === '/get') return sendPage(response, 'Wait', { refresh: `0; URL='/a.bin?t=${ticket}'` });
      if (searchParams.get('t') !== `${ticket}`) return response.writeHead(403).end();
      if (ticket > 1) return sendBytes(request, response, content);
      ticket++;
      response.writeHead(200, { 'content-length': content.length, etag: '"one"', 'accept-ranges': 'bytes' });
      response.write(content.subarray(0, MiB), () => response.destroy());
    }),
  );
  await app.add(`${host.origin}/get`);
  expect(await app.row('a.bin').save()).toBe(sha256(content));
  expect(host.requests.filter(({ path }) => path === '/get')).toHaveLength(2);
});

test('a page by name that only forwards to a file gives that file', async ({ app, files, nginx }) => {
  const image = await files.random('files/disk.iso', 3 * MiB);
  const page = await files.write('thanks.html', '<html><meta http-equiv=refresh content="2;files/disk.iso">');
  await app.add((await nginx()).url(page));
  expect(await app.row('disk.iso').save()).toBe(image.sha256);
});

test('a download page offers its files, the likeliest first; a page by name is the file', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx({ cors: 'none', server: 'location = /downloads { default_type text/html; }' });
  const image = await files.write('files/disk.iso', BYTES);
  await files.write(
    'downloads',
    `<!doctype html><title>Get it</title><link rel=stylesheet href=a.css><img src=logo.png><a href="/about">About</a>
    <a href="files/SHA256SUMS">sums</a> <a href="files/notes.pdf">Notes</a> <a href="files/disk.iso">Disk</a>`,
  );
  const moved = await files.write('moved.html', '<html><meta http-equiv=refresh content="0;downloads">');
  await app.add(server.url(moved));
  expect(await app.row(moved).save()).toBe(moved.sha256);
  await app.add(server.url('downloads'), { checksum: image.sha256 });
  await app.row('downloads').press('Pick files');
  await expect(picker(app).dialog).toContainText(
    /3 of 4 files.*disk\.iso.*notes\.pdf.*logo\.png.*SHA256SUMS/s,
  );
  await app.button('Download 3 files').click();
  await expect(picker(app).dialog).toContainText('belongs to one file');
  await picker(app).filter('iso');
  await picker(app).start();
  expect(await app.row(image).save()).toBe(image.sha256);
  expect(await app.row(image).proof()).toBe('verified');
  await expect(app.rows).toHaveCount(2);
});

test('a login page is named, and a pasted cURL command takes effect at once', async ({ app, own }) => {
  const host = await own(
    startScripted((request, response) =>
      request.headers.cookie === 'session=1'
        ? sendBytes(request, response, BYTES)
        : sendPage(response, '<form><input name=user><INPUT TYPE=Password></form>'),
    ),
  );
  await app.add(`${host.origin}/view.php?id=7`);
  await expect(app.row().item).toContainText(/asks for a login.*Copy as cURL/s);
  await app.add(`curl '${host.origin}/view.php?id=7' -b 'session=1'`);
  expect(await app.row().save()).toBe(sha256(BYTES));
});

test('the listings of nginx, Apache, Caddy and Python, and WebDAV folders, open the picker', async ({
  app,
  own,
  files,
  nginx,
}) => {
  for (const [path, content] of Object.entries(TREE)) await files.write(`pub/${path}`, content);
  await files.write('outside.bin', 'not in the folder');
  const kinds = ['apache', 'caddy', 'python', 'apache-dav'] as const;
  const servers = await Promise.all([
    nginx({ cors: 'exposed', server: 'autoindex on;' }),
    ...kinds.map((kind) => own(startFolderServer(kind, files.root))),
  ]);
  for (const { origin } of servers) {
    await app.add(`${origin}/pub/`);
    await expect(picker(app).dialog).toContainText('3 of 3 files');
    await expect(picker(app).dialog).not.toContainText('up to 0 bytes');
    for (const path of Object.keys(TREE)) await expect(picker(app).box(path)).toBeChecked();
    await app.button('Cancel').click();
  }
  await expect(app.rows).toHaveCount(0);
  // Without its closing slash, the link shows what it is only once it has a row.
  await app.add(`${servers.at(-1)!.origin}/pub`);
  expect(await picker(app).toFolder('3 files')).toEqual(hashesOf(TREE));
  await expect(app.rows).toHaveCount(1);
});

test('a WebDAV folder on rclone asks for its login in place', async ({ app, own, files }) => {
  for (const [path, content] of Object.entries(TREE)) await files.write(`pub/${path}`, content);
  const { origin } = await own(startFolderServer('rclone', files.root));
  await app.add(`${origin}/pub/`);
  await submit(app.row().item, { 'User name': 'me', Password: 'secret' }, 'Sign in');
  await expect(picker(app).dialog).toContainText(/3 of 3 files, 30\d/);
  expect(await picker(app).toFolder('3 files')).toEqual(hashesOf(TREE));
});
