import type { Locator } from '@playwright/test';
import type { App } from './app';

/** Opens Settings, acts in it, and closes it. */
export async function inSettings(app: App, act: (dialog: Locator) => Promise<unknown>) {
  await app.button('Settings').click();
  await act(app.page.getByRole('dialog', { name: 'Settings' }));
  await app.button('Close').click();
}

export function setField(app: App, label: string, value: string | number) {
  return inSettings(app, (dialog) => dialog.getByLabel(label).fill(String(value)));
}

export function chooseFolder(app: App) {
  return inSettings(app, async (dialog) => {
    await app.button('Choose folder').click();
    await dialog.getByRole('button', { name: 'Stop saving there' }).waitFor();
  });
}
