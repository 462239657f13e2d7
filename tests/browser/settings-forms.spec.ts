import { expect } from './support';
import { test } from './support/shared-browser';

test('what is typed in Settings is saved on leaving, or the dialog stays and says why not', async ({
  app,
}) => {
  const dialog = app.page.getByRole('dialog', { name: 'Settings' });
  const endpoint = dialog.getByLabel('Hugging Face');
  const open = async () => {
    await app.button('Settings').click();
    await dialog.getByText('Other endpoints').click();
  };
  await open();
  await app.button('Add host rule').click();
  await dialog.getByLabel('Host', { exact: true }).fill('files.test');
  await endpoint.fill('ftp://hub.test');
  await app.page.keyboard.press('Escape');
  await expect(dialog.getByRole('alert')).toContainText(/plain address.*not saved/);
  await expect(dialog.getByRole('alert')).toBeInViewport();
  await endpoint.fill('hub.test');
  await app.button('Close').click();
  await expect(dialog).toBeHidden();

  await open();
  await dialog.getByLabel('Total speed limit').fill('4 Mb/s');
  await app.page.keyboard.press('Escape');
  await expect(dialog).toBeHidden();

  await open();
  await expect(dialog.getByLabel('Total speed limit')).toHaveValue('0.5');
  await expect(endpoint).toHaveValue('https://hub.test');
  await expect(app.button('Edit files.test')).toBeVisible();
});
