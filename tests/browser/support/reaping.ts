import { expect } from '@playwright/test';
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { sha256 } from '../../servers/files';
import { program } from '../../servers/programs';
import type { App } from './app';

export const PYTHON_DOCS = '/usr/share/doc/python3/html';
export const APACHE_DOCS = '/usr/share/doc/apache2-doc/manual';

/** The form's controls by their labels: text or a number to type, an option to choose, or a box to tick. */
export type Choices = Record<string, string | number | boolean>;

export async function fillReap({ page }: App, start: string, choices: Choices = {}) {
  await page.getByRole('tab', { name: 'Reap site' }).click();
  await page.getByRole('textbox', { name: 'Start address' }).fill(start);
  const more = page.getByRole('button', { name: 'More options' });
  if ((await more.getAttribute('aria-expanded')) === 'false') await more.click();
  // The relay is outside the browser's confinement, and a real site may name other hosts.
  for (const [name, value] of Object.entries({ 'No address that has': 'https://', ...choices })) {
    const control = (role: 'checkbox' | 'spinbutton' | 'combobox' | 'textbox') =>
      page.getByRole(role, { name });
    if (typeof value === 'boolean') await control('checkbox').setChecked(value);
    else if (typeof value === 'number') await control('spinbutton').fill(String(value));
    else if (name === 'Purpose' || name === 'Scope') await control('combobox').selectOption(value);
    else await control('textbox').fill(value);
  }
}

export async function reap(app: App, start: string, choices?: Choices) {
  await fillReap(app, start, choices);
  await app.button('Reap').click();
  return app.row();
}

/** Saves the reap as a ZIP, with `pickers: 'missing'`, and unpacks it into `folder`. */
export async function exportTo(app: App, folder: string, adjust: boolean) {
  const row = app.row();
  await row.adjustLinks(adjust);
  const [download] = await Promise.all([
    app.page.waitForEvent('download', { timeout: 120_000 }),
    row.press('Save as ZIP'),
  ]);
  await promisify(execFile)(program('unzip'), ['-q', await download.path(), '-d', folder]);
  await row.until('saved');
  const manifest = readdirSync(folder).find((name) => name.endsWith('.json'))!;
  const { files } = JSON.parse(readFileSync(path.join(folder, manifest), 'utf8'));
  return new Map<string, string>(files.map((file) => [file.url, path.join(folder, file.path)]));
}

/** The SHA-256 of each file of the one site in the chosen folder, by its path below the host. */
export async function siteInFolder(app: App) {
  await app.row().press('Save to folder');
  await app.row().until('saved');
  return siteHashes(app);
}

export async function siteHashes(app: App) {
  const hashes = Object.entries(await app.folderHashes()).filter(([name]) => name.includes('/'));
  return Object.fromEntries(hashes.map(([name, hash]) => [name.replace(/^[^/]*\//, ''), hash]));
}

/** Mirrors with wget or wget2 into `folder`. */
export async function mirrorWith(name: 'wget' | 'wget2', url: string, folder: string, flags: string[] = []) {
  const args = ['--no-config', '--no-proxy', '-q', '-m', '-p', '-np', '-nH', '-P', folder, ...flags, url];
  // 8 says that some link was broken.
  await promisify(execFile)(program(name), args).catch((error) => expect(error.code).toBe(8));
}

export function hashesIn(folder: string) {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' });
  const files = names.filter((name) => statSync(path.join(folder, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, sha256(readFileSync(path.join(folder, name)))]));
}

/** What wget has that the reap lacks or has otherwise. `reaped` gives a SHA-256 by URL. */
export function differences(
  wget: Record<string, string>,
  origin: string,
  reaped: (url: string) => string | undefined,
) {
  return Object.keys(wget).filter((name) => {
    const url = new URL(name, origin).href;
    return (reaped(url) ?? reaped(url.replace(/index\.html$/, ''))) !== wget[name];
  });
}
