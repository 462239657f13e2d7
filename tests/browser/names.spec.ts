import { sendBytes, startScripted } from '../servers/scripted';
import { expect, KiB, MiB, seededBytes } from './support';
import { clickLink, test } from './support/extension';
import { command } from './support/inspect';

const BYTES = seededBytes(4 * KiB);

test('files go where the rules, their page or a new name say', async ({ extended, own }) => {
  const { origin } = await own(
    startScripted((request, response, { pathname }) => {
      if (pathname === '/plan.html') {
        const links = '<a href="1/part.dat" download>One</a><a href="2/part.dat" download>Two</a>';
        return void response
          .writeHead(200, { 'content-type': 'text/html' })
          .end(`<title>A/B</title>${links}`);
      }
      if (pathname === '/get') response.setHeader('content-disposition', 'attachment; filename=late.gguf');
      return sendBytes(request, response, BYTES);
    }),
  );
  const app = await extended.openApp();
  const { page } = app;
  await app.button('Settings').click();
  await page.getByRole('checkbox', { name: /^Sort files/ }).check();
  await app.button('Add folder rule').click();
  await page.getByLabel('Matching').fill('*.dat');
  await page.getByLabel('Into folder').fill('From {site}');
  await page.keyboard.press('Escape');

  await app.add([`${origin}/get`, `${origin}/plan.html`]);
  await app.row('plan.html').until('saved');
  await app.row('plan.html').press('Pick files');
  await app.button('Download 2 files').click();

  await command(page, 'add', { files: [{ url: `${origin}/old.bin` }], paused: true });
  const held = await own(
    startScripted((request, response) => void opened.then(() => sendBytes(request, response, BYTES))),
  );
  let open = (): void => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  await command(page, 'addGroup', {
    id: `${held.origin}/repo`,
    name: 'repo',
    files: [{ url: `${held.origin}/inside.bin`, path: 'inside.bin' }],
  });
  for (const [old, name] of [
    ['old.bin', 'new.bin'],
    ['repo', 'model'],
  ] as const) {
    await app.row(old).button('Details').click();
    await app.button('Rename').click();
    await page.getByLabel('Save as', { exact: true }).fill(name);
    await page.getByLabel('In folder', { exact: true }).fill('../Mine');
    await app.button('Apply').click();
    await expect(app.row(name).item).toBeVisible();
  }
  open();
  await app.row('new.bin').press('Resume');
  await expect
    .poll(() => Object.keys(extended.hashes()))
    .toEqual(
      expect.arrayContaining([
        'Programs and data/late.gguf',
        'From 127.0.0.1/A_B/1 - part.dat',
        'From 127.0.0.1/A_B/2 - part.dat',
        'Mine/new.bin',
        'Mine/model/inside.bin',
      ]),
    );
});

test('a new name holds for files that the browser is saving already @long', async ({ extended, site }) => {
  const app = await extended.openApp();
  const [single, member] = [site.file('single.bin'), site.file('member.bin')];
  site.rate = 64 * KiB;
  await clickLink(await extended.open(`${site.origin}/login`), '/files/single.bin');
  await app.row('single.bin').untilStored(1);
  const files = [{ url: `${site.origin}/open/member.bin`, path: 'member.bin' }];
  await command(app.page, 'addGroup', { id: `${site.origin}/repo`, name: 'repo', files });
  // The two share the host's six connections.
  site.cut();
  const listed = () =>
    app.page.evaluate(async () => (await chrome.downloads.search({})).map((one) => one.filename));
  await expect.poll(listed).toEqual(expect.arrayContaining([expect.stringMatching(/repo.member.bin$/)]));
  await app.page.bringToFront();
  for (const old of ['single.bin', 'repo']) {
    await app.row(old).button('Details').click();
    await app.button('Rename').click();
    await app.page.keyboard.type('mine');
    await app.page.getByLabel('In folder', { exact: true }).fill('Work/Old');
    await app.button('Apply').click();
    await expect(app.button('Apply')).toBeHidden();
  }
  site.rate = 64 * MiB;
  await extended.untilOnDisk({ 'Work/Old/mine.bin': single, 'Work/Old/mine/member.bin': member });
  await expect(app.page.getByRole('group', { name: 'About mine' }).getByText('Saved in')).toHaveText(
    'Saved in “Work/Old/mine”, in the browser’s download folder.',
  );
  expect(await listed()).toHaveLength(2);
});
