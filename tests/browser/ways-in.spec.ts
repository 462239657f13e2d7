import { builtApp } from '../servers/app';
import { expect, KiB, sha256, test, type App } from './support';
import { command } from './support/inspect';
import { inSettings } from './support/settings';

function drop(app: App, content: { text: string } | { html: string } | { file: string }) {
  return app.page.evaluate((content) => {
    const dataTransfer = new DataTransfer();
    if ('text' in content) dataTransfer.setData('text/uri-list', content.text);
    else if ('html' in content) dataTransfer.setData('text/html', content.html);
    else dataTransfer.items.add(new File([content.file], 'list.txt'));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }, content);
}

test('a checksum that cannot be used starts nothing and loses nothing', async ({ app, nginx }) => {
  const server = await nginx();
  await app.add(server.url('a.bin'), { checksum: 'abc123' });
  await expect(app.page.getByRole('alert')).toContainText('not a checksum for a.bin');
  await app.add([server.url('a.bin'), server.url('b.bin')], { checksum: sha256('') });
  await expect(app.page.getByRole('alert')).toContainText('A checksum belongs to one file');
  await expect(app.links).toHaveValue(/a\.bin\n.*b\.bin/);
  await expect(app.rows).toHaveCount(0);
});

test('a paste or a drop anywhere adds links', async ({ app, chromium, files, nginx }) => {
  const server = await nginx();
  const [pasted, dropped, listed, worded] = await Promise.all(
    ['pasted.bin', 'dropped.bin', 'listed.bin', 'worded.bin'].map(async (name) =>
      server.url(await files.random(name, KiB)),
    ),
  );
  await chromium.context.grantPermissions(['clipboard-write', 'clipboard-read']);
  await app.page.evaluate((text) => navigator.clipboard.writeText(text), `Here it is: ${pasted}`);
  await app.page.keyboard.press('ControlOrMeta+V');
  await drop(app, { text: dropped! });
  await drop(app, { html: `<a href="${worded}">the file</a>` });
  await drop(app, { file: `\ufeff${listed}\r\n` });
  await expect(app.page.locator('[data-state=complete]')).toHaveCount(4);
});

test('an imported checksum file applies by name, also to links added later', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const [first, second] = [await files.random('first.iso', KiB), await files.random('second.iso', KiB)];
  const sums = await files.write('sums.txt', `${first.sha256}  first.iso\n${sha256('other')} *second.iso\n`);
  await app.add(server.url(first));
  await app.row(first).until('complete');
  await app.page.getByLabel('Import').setInputFiles(sums.path);
  await expect(app.row(first).item).toHaveAttribute('data-proof', 'verified');
  await app.add(server.url(second));
  await expect(app.row(second).item).toContainText(second.sha256);
  expect(await app.row(second).state()).toBe('blocked');
});

test('an imported checksum file reaches a group’s files, each of which has a log', async ({
  app,
  files,
  nginx,
}) => {
  const server = await nginx();
  const file = await files.random('member.iso', KiB);
  const sums = await files.write('sums.txt', `${file.sha256}  member.iso\n`);
  await command(app.page, 'addGroup', { id: server.url(), name: 'set', files: [{ url: server.url(file) }] });
  await app.row().until('complete');
  await app.page.getByLabel('Import').setInputFiles(sums.path);
  await expect(app.row().item).toHaveAttribute('data-proof', 'verified');
  await app.row().press('Details');
  await app.row().press('Details of member.iso');
  await expect(app.page.getByRole('group', { name: 'Log' })).toContainText('Reply 206');
});

test('the Checksum box takes a link to a checksum file', async ({ app, files, nginx }) => {
  const server = await nginx();
  const file = await files.random('linked.iso', KiB);
  const sums = await files.write('sums/ALL', `${sha256('')}  other.iso\n${file.sha256}  linked.iso\n`);
  await app.add(server.url(file), { checksum: server.url('sums/NONE') });
  await expect(app.page.getByRole('alert')).toContainText('checksum file could not be read');
  await app.add(server.url(file), { checksum: server.url(sums) });
  await expect(app.row(file).item).toHaveAttribute('data-proof', 'verified');
});

test('a link from outside only fills the box', async ({ app, appHost, chromium, files, nginx, openApp }) => {
  const server = await nginx();
  const link = server.url(await files.random('offered.bin', KiB));
  const manifest = await (await app.page.request.get(`${appHost.url}manifest.webmanifest`)).json();
  for (const name of ['url', manifest.share_target.params.text]) {
    const opened = await openApp(`${appHost.url}?${new URLSearchParams({ [name]: link })}`);
    await expect(opened.links).toHaveValue(link);
    await expect(opened.page).toHaveURL(appHost.url);
  }

  let bookmarklet = '';
  await inSettings(app, async (dialog) => {
    bookmarklet = (await dialog.getByRole('link', { name: 'Send to KeepBytes' }).getAttribute('href'))!;
  });
  const elsewhere = await chromium.newPage();
  await elsewhere.goto(server.url(await files.write('page.html', `<p>${link}</p>`)));
  await elsewhere.locator('p').selectText();
  const opening = chromium.context.waitForEvent('page');
  await elsewhere.evaluate(bookmarklet.replace('javascript:', ''));
  const sent = await opening;
  await expect(sent.getByRole('textbox', { name: 'Links' })).toHaveValue(link);

  expect(server.requests('offered.bin')).toEqual([]);
  await expect(app.rows).toHaveCount(0);
  await sent.getByRole('button', { name: 'Download', exact: true }).click();
  await app.row('offered.bin').until('complete');
});

test('a Metalink opened with the app waits in the box', async ({ app, files, nginx }) => {
  const server = await nginx();
  const file = await files.random('linked.bin', KiB);
  const metalink = `<metalink xmlns="urn:ietf:params:xml:ns:metalink"><file name="named.bin">
    <hash type="sha-256">${file.sha256}</hash><url>${server.url(file)}</url></file></metalink>`;
  // Only the operating system can launch an installed app with a file.
  await app.page.addInitScript((text) => {
    const files = [{ getFile: async () => new File([text], 'one.meta4') }];
    const setConsumer = (consume: (launch: object) => void) => consume({ files });
    Object.defineProperty(window, 'launchQueue', { value: { setConsumer } });
  }, metalink);
  await app.page.reload();
  await expect(app.links).toHaveValue(metalink);
  expect(server.requests()).toEqual([]);
  await app.button('Download').click();
  await expect(app.row('named.bin').item).toHaveAttribute('data-proof', 'verified');
});

test('the policy in the page stops inline and outside scripts', async ({ app, files, nginx }) => {
  const script = await files.write('outside.js', 'document.title = "ran"');
  await expect(app.page.addScriptTag({ url: (await nginx()).url(script) })).rejects.toThrow();
  await app.page.addScriptTag({ content: 'document.title = "ran"' }).catch(() => undefined);
  await expect(app.page).toHaveTitle('KeepBytes');
});

test('without a service worker the app says why', async ({ chromium, nginx }) => {
  const server = await nginx({ root: builtApp(), server: 'location = /sw.js { return 404; }' });
  const page = await chromium.newPage();
  await page.goto(server.url());
  await expect(page.getByRole('alert')).toContainText('this window did not start one');

  // Every loopback address is a secure context, so plain http elsewhere is served from a route.
  await page.route('http://plain.test/**', async (route) => {
    const { pathname } = new URL(route.request().url());
    await route.fulfill({ path: builtApp() + (pathname === '/' ? '/index.html' : pathname) });
  });
  await page.goto('http://plain.test/');
  await expect(page.getByRole('alert')).toContainText('only over https or on localhost');
});
