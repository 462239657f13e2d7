import { sendBytes, startScripted } from '../servers/scripted';
import { expect, KiB, seededBytes } from './support';
import { test } from './support/extension';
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
    await page.getByLabel('In folder').fill('../Mine');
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
