import axe from 'axe-core';
import { startHub } from '../servers/hugging-face';
import { expect, KiB, MiB, sha256, type App } from './support';
import { test } from './support/shared-browser';
import { picker, setEndpoints } from './support/hosts';
import { fillList } from './support/scene';

/** axe finds nothing in either theme, and nothing sticks out of a phone's screen. */
async function expectAccessible({ page }: App) {
  await page.evaluate(axe.source);
  for (const [colorScheme, width] of [
    ['light', 1280],
    ['dark', 360],
  ] as const) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'] })");
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}

test('axe finds nothing on the list or its dialogs, and the page breaks no rule of its policy', async ({
  app,
  appHost,
  files,
  link,
  nginx,
}) => {
  test.slow();
  const complaints: string[] = [];
  app.page.on('pageerror', (error) => complaints.push(error.message));
  app.page.on(
    'console',
    (message) => /Security Policy/.test(message.text()) && complaints.push(message.text()),
  );
  app.page.on(
    'request',
    (request) => request.url().startsWith(appHost.url) || complaints.push(request.url()),
  );
  await app.page.reload();
  await expect(app.page.getByRole('heading', { name: 'Downloads that never' })).toBeVisible();
  await expectAccessible(app);

  const server = await nginx();
  const { running, verified } = await fillList(app, files, server, link);
  await app.add(server.url(await files.random('wrong.bin', KiB)), { checksum: sha256('') });
  await app.row('wrong.bin').until('blocked');
  await app.add([server.url('lost.bin'), 'not a link']);
  await app.row('lost.bin').press('Replace link');
  await app.row(verified).save();
  for (const name of [verified, 'speech-model']) await app.row(name).inDetails(() => expectAccessible(app));
  await app.row(running).press('Details');
  await app.page.getByLabel('Select all').check();
  await expect(app.page.getByRole('img', { name: 'Speed' })).toBeVisible();
  await app.button('More').click();
  await expectAccessible(app);
  await app.page.keyboard.press('Escape');

  await app.row(running).press('Remove');
  await expectAccessible(app);
  await app.button('Cancel').last().click();

  await app.button('Settings').click();
  await app.page.getByLabel('Run only during set hours').check();
  await app.button('Add host rule').click();
  for (const summary of await app.page.getByRole('dialog').locator('summary').all()) await summary.click();
  await expectAccessible(app);
  expect(complaints).toEqual([]);
});

test('axe finds nothing on the picker, a login, a reap or a long list', async ({
  app,
  files,
  link,
  nginx,
  own,
}) => {
  test.slow();
  const hub = await own(startHub({ 'config.json': '{}', 'onnx/model.onnx': 'weights' }));
  await setEndpoints(app, { 'Hugging Face': hub.origin });
  await app.add('hf://acme/tiny');
  await expect(picker(app).dialog).toContainText('2 of 2 files');
  await expectAccessible(app);
  await app.page.keyboard.press('Escape');

  const server = await nginx({
    server: 'location /private { return 401; } location /many { return 200 a; }',
  });
  await app.add(server.url('private.bin'));
  await app.row('private.bin').until('blocked');
  await files.write('site/index.html', '<a href="lost.html">lost</a>');
  await app.page.getByRole('tab', { name: 'Reap site' }).click();
  await app.page.getByRole('textbox', { name: 'Start address' }).fill(server.url('site/'));
  await app.button('Reap').click();
  await app.row('site').until('complete');
  await app.row('site').press('Details');
  await app.button('More options').click();
  await app.page.getByText('Broken links').click();
  await expect(app.row('site').item).toContainText('lost.html');
  await expectAccessible(app);

  await app.row('site').press('Details');
  await app.page.getByRole('tab', { name: 'Files' }).click();
  const slow = await link(server, { line: () => ({ delayMs: 60_000 }) });
  await app.add(slow.url({ name: 'many-' }) + '[1-125].txt');
  await expect(app.rows.first()).toHaveAttribute('aria-setsize', '127');
  await app.button('Pause all').click();
  await expectAccessible(app);
});

test('the main job works by keyboard alone, and its end is announced', async ({
  app,
  files,
  link,
  nginx,
}) => {
  const { keyboard } = app.page;
  const tabTo = async (name: string, key = 'Tab') => {
    const target = app.page.getByRole(name === 'Links' ? 'textbox' : 'button', { name, exact: true });
    await expect(target).toBeVisible();
    for (let presses = 0; presses < 20 && !(await target.evaluate((it) => it.matches(':focus'))); presses++)
      await keyboard.press(key);
    await expect(target).toBeFocused();
  };
  const file = await files.random('keys.bin', 8 * MiB);
  const network = await link(await nginx(), { totalRate: 50 * KiB });

  await tabTo('Settings');
  await keyboard.press('Enter');
  await expect(app.button('Close')).toBeFocused();
  await keyboard.press('Escape');
  await expect(app.button('Settings')).toBeFocused();

  await tabTo('Links');
  await keyboard.type(`${network.url(file)}\n`);
  await tabTo('Pause');
  await keyboard.press('Space');
  await expect(app.button('Resume')).toBeFocused();
  network.reshape({});
  await keyboard.press('Space');
  await expect(app.page.locator('[aria-live]', { hasText: 'Complete: keys.bin' })).toBeAttached();

  await tabTo('Details');
  await keyboard.press('Enter');
  await tabTo('Remove');
  await keyboard.press('Enter');
  await expect(app.button('Cancel')).toBeFocused();
  await keyboard.press('Enter');
  await expect(app.button('Remove')).toBeFocused();
  await tabTo('Save', 'Shift+Tab');
  await keyboard.press('Enter');
  await app.row().until('saved');
  expect(await app.savedHashes()).toEqual({ [file.name]: file.sha256 });
});

test.describe('in German', () => {
  test.use({ launch: { locale: 'de-DE' } });

  test('sizes follow the locale', async ({ app, files, nginx }) => {
    await app.add((await nginx()).url(await files.random('datei.bin', 1_500_000)));
    await app.row().until('complete');
    await expect(app.row().item).toContainText(/1,50\sMB/);
  });
});
