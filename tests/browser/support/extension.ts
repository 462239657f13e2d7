import { expect, type Browser, type Page } from '@playwright/test';
import { cpSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { test as base } from '.';
import { builtExtension } from '../../servers/app';
import { removeFolder, scratchFolder } from '../../servers/files';
import { startMembersSite, type MembersSite } from '../../servers/members-site';
import { App } from './app';
import { BareChromium } from './bare-chromium';
import type { Desktop } from './desktop';
import { hashesIn, untilOnDisk } from './download-folder';

/** Chromium with the extension, and a real download folder, which Playwright's own launch would replace. */
export class ExtendedChromium {
  private readonly folder = scratchFolder('extension');
  /** Its own copy of the build, which a test may change. */
  readonly unpacked = path.join(this.folder, 'unpacked');
  readonly downloads = path.join(this.folder, 'downloads');
  bare!: BareChromium;
  origin = '';
  private attached?: Browser;

  /** `others` are the folders of extensions that were installed before it. On the screen `asksOn`, it asks where to save each file. */
  static async launch({
    others = [],
    asksOn,
    build = builtExtension(),
  }: { others?: string[]; asksOn?: Desktop; build?: string } = {}) {
    const browser = new ExtendedChromium();
    mkdirSync(browser.downloads);
    cpSync(build, browser.unpacked, { recursive: true });
    browser.bare = await BareChromium.launch(
      [`--load-extension=${[...others, browser.unpacked].join()}`],
      {
        download: { default_directory: browser.downloads, prompt_for_download: Boolean(asksOn) },
        extensions: { ui: { developer_mode: true } },
        profile: { default_content_setting_values: { automatic_downloads: 1 } },
      },
      asksOn?.launch.env,
    );
    await expect.poll(() => browser.background()).toBeDefined();
    browser.origin = (await browser.background())!.url.replace('/background.js', '');
    // A new extension misses what happens before its background has first run.
    const popup = await browser.open(`${browser.origin}/popup.html`);
    await expect(() => popup.evaluate(() => chrome.runtime.sendMessage('start'))).toPass({
      intervals: [100],
    });
    await popup.close();
    return browser;
  }

  /** Undefined while it is stopped. */
  async background() {
    return (await this.bare.targets()).find(({ url }) => url.endsWith('/background.js'));
  }

  /** Opens a tab, with a debugger attached until `detach`. */
  async open(url: string) {
    this.attached ??= await this.bare.attach();
    const page = await this.attached.contexts()[0]!.newPage();
    await page.goto(url);
    return page;
  }

  async openApp(query = '') {
    const app = new App(await this.open(`${this.origin}/index.html${query}`));
    await expect(app.page.getByRole('tab', { name: 'Reap site' })).toBeVisible();
    return app;
  }

  /** Closes every tab that a test opened, and takes the debugger away. */
  async detach() {
    const pages = this.attached?.contexts()[0]!.pages() ?? [];
    for (const page of pages.filter((each) => each.url() !== 'about:blank')) await page.close();
    await this.attached?.close();
    this.attached = undefined;
  }

  async relaunch() {
    this.attached = undefined;
    await this.bare.start();
  }

  hashes() {
    return hashesIn(this.downloads);
  }

  untilOnDisk(files: Record<string, { sha256: string }>, timeout?: number) {
    return untilOnDisk(this.downloads, files, timeout);
  }

  async close() {
    await this.bare.close();
    await removeFolder(this.folder);
  }
}

/** Clicks a new link to `href` on the page. */
export async function clickLink(page: Page, href: string) {
  await page.evaluate((href) => (document.body.innerHTML = `<a href="${href}">Get it</a>`), href);
  await page.getByRole('link').click({ noWaitAfter: true });
}

export const test = base.extend<{ extended: ExtendedChromium; site: MembersSite }>({
  extended: async ({ own }, use) => use(await own(ExtendedChromium.launch())),
  site: async ({ own }, use) => use(await own(startMembersSite())),
});
