import { chromium } from '@playwright/test';
import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { removeFolder, scratchFolder } from '../../servers/files';
import { freePort, untilListening } from '../../servers/ports';
import { startProgram, type Program } from '../../servers/programs';
import { App } from './app';
import { CHROMIUM_FLAGS, chromiumPath } from './chromium';
import { replacePickers } from './pickers';

/**
 * Chromium as a user runs it. A debugger keeps a service worker alive and Playwright's flags turn off the
 * throttling of hidden tabs, so a test of lifetimes attaches only briefly, and otherwise watches the server.
 */
export class BareChromium {
  readonly profile = scratchFolder('profile');
  private process!: Program;
  private endpoint = '';

  private constructor(
    private readonly flags: string[],
    private readonly screen?: NodeJS.ProcessEnv,
  ) {}

  /** Headless, unless it is given the environment of a `screen`. */
  static async launch(flags: string[] = [], preferences = {}, screen?: NodeJS.ProcessEnv) {
    const browser = new BareChromium(flags, screen);
    mkdirSync(path.join(browser.profile, 'Default'));
    writeFileSync(path.join(browser.profile, 'Default/Preferences'), JSON.stringify(preferences));
    await browser.start();
    return browser;
  }

  kill() {
    return this.process.stop();
  }

  /** Always on the same profile. */
  async start() {
    const port = await freePort();
    this.endpoint = `http://127.0.0.1:${port}`;
    this.process = startProgram(
      chromiumPath(),
      [
        ...CHROMIUM_FLAGS,
        ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
        ...this.flags,
        ...(this.screen ? [] : ['--headless']),
        '--window-size=1280,800',
        `--remote-debugging-port=${port}`,
        `--user-data-dir=${this.profile}`,
        'about:blank',
      ],
      { env: this.screen },
    );
    await untilListening(this.process, port);
  }

  get pid() {
    return this.process.pid;
  }

  /** Opens a tab in front of the others, without attaching to it, and returns its id. */
  async openTab(url: string): Promise<string> {
    const reply = await fetch(`${this.endpoint}/json/new?${encodeURIComponent(url)}`, { method: 'PUT' });
    return (await reply.json()).id;
  }

  async targets(): Promise<{ id: string; type: string; url: string; title: string }[]> {
    return (await fetch(`${this.endpoint}/json/list`)).json();
  }

  async tabsAt(url: string) {
    const tabs = (await this.targets()).filter((tab) => tab.type === 'page' && tab.url.startsWith(url));
    return tabs.map(({ id }) => id);
  }

  async closeTab(id: string) {
    await fetch(`${this.endpoint}/json/close/${id}`);
  }

  async closeTabs(url: string) {
    for (const id of await this.tabsAt(url)) await this.closeTab(id);
  }

  attach() {
    // By default Playwright sends downloads, Background Fetch too, to a folder that it deletes on leaving.
    return chromium.connectOverCDP(this.endpoint, { noDefaults: true });
  }

  /** Opens the app in a new tab with a debugger attached for the length of `work`. The tab stays open. */
  async withApp<T>(url: string, work: (app: App) => Promise<T>) {
    const browser = await this.attach();
    try {
      const page = await browser.contexts()[0]!.newPage();
      await page.addInitScript(replacePickers, 'opfs' as const);
      return await work(await App.open(page, url));
    } finally {
      await browser.close();
    }
  }

  async close() {
    await this.process.stop();
    await removeFolder(this.profile);
  }
}
