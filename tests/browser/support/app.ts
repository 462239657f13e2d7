import { expect, type Locator, type Page } from '@playwright/test';
import type { DownloadState } from '../../../src/model/status';
import { sha256OfFile } from '../../servers/files';
import { pickedHashes } from './pickers';

/** One tab of the app, driven by the roles and names that a screen reader would use. */
export class App {
  readonly links: Locator;
  readonly rows: Locator;

  constructor(readonly page: Page) {
    this.links = page.getByRole('textbox', { name: 'Links', exact: true });
    this.rows = page.getByRole('list', { name: 'Downloads', exact: true }).getByRole('listitem');
  }

  static async open(page: Page, url: string) {
    const app = new App(page);
    await page.goto(url);
    await expect(app.links).toBeVisible();
    await page.evaluate(() => navigator.serviceWorker.ready.then(() => undefined));
    return app;
  }

  button(name: string) {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** Chooses an item of the menu for many rows. */
  async more(name: string) {
    await this.button('More').click();
    await this.page.getByRole('menuitem', { name, exact: true }).click();
  }

  /** Answers the question that the app asks before it discards anything. */
  confirm(answer: string) {
    return this.page.getByRole('alertdialog').getByRole('button', { name: answer, exact: true }).click();
  }

  /** Pastes the links and presses Download. */
  async add(links: string | string[], options: { checksum?: string; mirrors?: string[] } = {}) {
    await this.fill(links, options);
    await this.button('Download').click();
  }

  async fill(
    links: string | string[],
    { checksum, mirrors }: { checksum?: string; mirrors?: string[] } = {},
  ) {
    await this.links.fill([links].flat().join('\n'));
    if (!checksum && !mirrors) return;
    const box = (name: string) => this.page.getByRole('textbox', { name, exact: true });
    if (!(await box('Checksum').isVisible())) await this.button('Options').click();
    if (checksum) await box('Checksum').fill(checksum);
    if (mirrors) await box('Mirrors').fill(mirrors.join('\n'));
  }

  /** The row that shows this name, or the only row. */
  row(file?: string | { name: string }) {
    const name = typeof file === 'object' ? file.name.split('/').at(-1) : file;
    return new Row(this.rows.and(this.page.locator('[data-state]')).filter({ hasText: name }));
  }

  /** The SHA-256 of each file saved through the file picker, by name. */
  savedHashes() {
    return pickedHashes(this.page, 'saved');
  }

  /** The SHA-256 of each file in the chosen folder, by path. */
  folderHashes() {
    return pickedHashes(this.page, 'folder');
  }
}

/** These are never a row's next step, so there is no use in waiting for them to appear in it. */
const IN_DETAILS = ['Remove', 'Refresh', 'Fetch what is missing', 'Download again'];

export class Row {
  constructor(readonly item: Locator) {}

  button(name: string) {
    return this.item.getByRole('button', { name, exact: true });
  }

  /** Presses a button of the row, or else of its Details. */
  async press(name: string) {
    const button = this.button(name);
    await this.item.waitFor();
    if (!IN_DETAILS.includes(name)) await button.waitFor({ timeout: 500 }).catch(() => undefined);
    await ((await button.isVisible()) ? button.click() : this.inDetails(() => button.click()));
  }

  /** Acts with Details open, and leaves them as they were. */
  async inDetails(act: () => Promise<unknown>) {
    const details = this.button('Details');
    if ((await details.getAttribute('aria-expanded')) === 'true') return void (await act());
    await details.click();
    await act();
    // By now a dialog may cover the row, or the row may be gone.
    await this.item
      .locator('[aria-label=Details][aria-expanded=true]')
      .evaluateAll((buttons: HTMLElement[]) => buttons[0]?.click());
  }

  /** Whether a reaped site's links are to lead to the saved files. */
  adjustLinks(adjust: boolean) {
    const box = this.item.getByRole('checkbox', { name: 'Adjust links for local browsing' });
    return this.inDetails(() => box.setChecked(adjust));
  }

  /** Removes the row, agrees if the app asks, and gives up the Undo, so that the bytes go now. */
  async remove() {
    const page = this.item.page();
    const agree = page.getByRole('alertdialog').getByRole('button', { name: 'Remove' });
    const notice = page.getByRole('status').filter({ has: page.getByRole('button', { name: 'Undo' }) });
    await this.press('Remove');
    await agree.or(notice).first().waitFor();
    if (await agree.isVisible()) await agree.click();
    await notice.getByRole('button', { name: 'Dismiss' }).click();
    await notice.waitFor({ state: 'detached' });
  }

  /** Presses Start over, and agrees to lose what is stored. */
  async startOver() {
    await this.press('Start over');
    await this.item.page().getByRole('alertdialog').getByRole('button', { name: 'Start over' }).click();
  }

  state() {
    return this.item.getAttribute('data-state');
  }

  proof() {
    return this.item.getAttribute('data-proof');
  }

  /** A finished row has its size in place of a bar. */
  stored() {
    return this.item
      .locator('progress, data')
      .first()
      .evaluate((bar) => Number(bar.getAttribute('value')));
  }

  until(state: DownloadState | 'saving', timeout?: number) {
    return expect(this.item).toHaveAttribute('data-state', state, { timeout });
  }

  /** Waits until at least this much is stored, and returns how much is. */
  async untilStored(bytes: number, timeout?: number) {
    await expect.poll(() => this.stored(), { timeout, intervals: [100] }).toBeGreaterThanOrEqual(bytes);
    return this.stored();
  }

  /** Waits for the download, saves it through the picker, and returns the saved file's SHA-256. */
  async save(timeout?: number) {
    const page = this.item.page();
    await this.until('complete', timeout);
    await page.evaluate(async () => {
      const root = await navigator.storage.getDirectory();
      await root.getDirectoryHandle('saved', { create: true });
      await root.removeEntry('saved', { recursive: true });
    });
    await this.press('Save');
    await this.until('saved', timeout);
    const hashes = Object.values(await pickedHashes(page, 'saved'));
    expect(hashes).toHaveLength(1);
    return hashes[0]!;
  }

  /** Presses a button that saves through a blob URL, as with `pickers: 'missing'`. The file lasts until the browser ends. */
  async download(button = 'Save') {
    const [download] = await Promise.all([this.item.page().waitForEvent('download'), this.press(button)]);
    const path = await download.path();
    return { name: download.suggestedFilename(), path, sha256: await sha256OfFile(path) };
  }
}
