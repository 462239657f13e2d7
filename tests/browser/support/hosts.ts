import { expect, type Locator } from '@playwright/test';
import type { App } from './app';
import { inSettings } from './settings';

export const RELAY_TO_LOOPBACK = { flags: ['--allow-host', '127.0.0.1', '--allow-host', '127.0.0.2'] };

/** Fills boxes and lists by their labels, in order, and presses the button. */
export async function submit(place: Locator, values: Record<string, string | number>, button: string) {
  for (const [label, value] of Object.entries(values)) {
    const list = place.getByRole('combobox', { name: label, exact: true });
    const box = place.getByLabel(label, { exact: true }).or(list);
    if ((await box.evaluate(({ tagName }) => tagName)) === 'SELECT')
      await box.selectOption({ label: `${value}` });
    else await box.fill(`${value}`);
  }
  await place.getByRole('button', { name: button, exact: true }).click();
}

export function addRule(app: App, values: Record<string, string | number>) {
  return inSettings(app, async (dialog) => {
    await app.button('Add host rule').click();
    await submit(dialog, values, 'Save rule');
    await expect(app.button('Add host rule')).toBeVisible();
  });
}

export function setEndpoints(app: App, values: Record<string, string>) {
  const [section, button] =
    'S3 endpoint' in values
      ? ['S3 endpoint and keys', 'Save S3 settings']
      : ['Other endpoints', 'Save endpoints'];
  return inSettings(app, async (dialog) => {
    await dialog.getByText(section).click();
    await submit(dialog, values, button);
    await expect(dialog.getByText('Saved.', { exact: true })).toBeVisible();
  });
}

/** The picker that a collection opens. */
export function picker(app: App) {
  const dialog = app.page.getByRole('dialog');
  const start = () => dialog.getByRole('button', { name: /^Download \d/ }).click();
  const chooseFolder = async () => {
    await dialog.getByRole('button', { name: /^(Choose|Change) folder$/ }).click();
    await expect(dialog).toContainText('in “folder”');
  };
  return {
    dialog,
    start,
    chooseFolder,
    filter: (text: string) => dialog.getByRole('textbox', { name: 'Filter' }).fill(text),
    box: (path: string) => dialog.getByRole('checkbox', { name: path, exact: true }),
    /** Downloads what is ticked, and returns the SHA-256 of each file in the folder. */
    async toFolder(group: string) {
      await chooseFolder();
      await start();
      await app.row(group).until('saved');
      return app.folderHashes();
    },
  };
}
