import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import path from 'node:path';
import { launch, type Browser, type Page } from 'puppeteer-core';
import { expect, test as base } from '../browser/support';
import { builtExtension } from '../servers/app';
import { describeFile, removeFolder, scratchFolder } from '../servers/files';
import { program, ROOT, signalGroup } from '../servers/programs';

/** A stock Firefox over WebDriver BiDi, which unlike a debugger does not keep a service worker alive. */
class Firefox {
  private readonly folder = scratchFolder('firefox');
  readonly downloads = path.join(this.folder, 'downloads');
  private browser?: Browser;
  private page!: Page;

  constructor(private readonly appUrl: string) {
    mkdirSync(this.downloads);
  }

  /** The store's package, as an add-on that stays installed, which ESR allows unsigned. */
  install(extension: string) {
    execFileSync('npx', ['tsx', 'scripts/pack-extension.ts', extension, this.folder], { cwd: ROOT });
    cpSync(
      path.join(this.folder, 'keepbytes-firefox.zip'),
      path.join(this.folder, 'profile/extensions/keepbytes@keepbytes.xpi'),
    );
  }

  /** Starts the browser, always on the same profile, and opens the app. */
  async start() {
    this.browser = await launch({
      browser: 'firefox',
      executablePath: process.env.FIREFOX ?? program('firefox-esr'),
      userDataDir: path.join(this.folder, 'profile'),
      timeout: 90_000,
      extraPrefsFirefox: {
        'browser.download.folderList': 2,
        'browser.download.dir': this.downloads,
        'browser.download.alwaysOpenPanel': false,
        'xpinstall.signatures.required': false,
        'extensions.autoDisableScopes': 0,
      },
    });
    this.page = await this.browser.newPage();
    await this.page.goto(this.appUrl);
    return this;
  }

  async kill() {
    const child = this.browser?.process();
    this.browser = undefined;
    if (!child) return;
    const exited = once(child, 'exit');
    signalGroup(child.pid!, 'SIGKILL');
    await exited;
  }

  async close() {
    await this.kill();
    await removeFolder(this.folder);
  }

  visit(url: string) {
    return this.page.goto(url);
  }

  /** Puts a link or a button on the page, and clicks it. */
  async click(html: string) {
    await this.page.evaluate((html) => (document.body.innerHTML = html), html);
    await this.page.click('a, button');
  }

  private control(role: string, name: string) {
    return this.page.locator(`::-p-aria([role="${role}"][name="${name}"])`);
  }

  press(name: string, role = 'button') {
    return this.control(role, name).click();
  }

  fill(name: string, text: string) {
    return this.control('textbox', name).fill(text);
  }

  /** The only row's state, proof and bytes stored. */
  row() {
    return this.page.evaluate(() => {
      const row = document.querySelector<HTMLElement>('[data-state]');
      const stored = Number(row?.querySelector('progress, data')?.getAttribute('value'));
      return { state: row?.dataset.state, proof: row?.dataset.proof, stored, text: row?.innerText };
    });
  }

  until(state: string, timeout?: number) {
    return expect.poll(() => this.row(), { timeout }).toMatchObject({ state });
  }

  /** Presses the button and waits for the file that Firefox then writes. */
  async save(button = 'Save') {
    await this.press(button);
    // Firefox holds the name with an empty file while it writes a `.part` beside it.
    const whole = () => {
      const files = readdirSync(this.downloads).map((name) => path.join(this.downloads, name));
      return files.length === 1 && !files[0]!.endsWith('.part') && statSync(files[0]!).size
        ? files[0]
        : undefined;
    };
    await expect.poll(whole).toBeDefined();
    return describeFile(whole()!);
  }
}

export const test = base.extend<{ firefox: Firefox; withExtension: boolean }>({
  withExtension: [false, { option: true }],
  firefox: async ({ appHost, own, withExtension }, use) => {
    const confined = Object.keys(networkInterfaces()).every((name) => ['lo', 'dead-end'].includes(name));
    base.skip(!confined, 'Firefox runs only under tests/loopback-only, which needs network namespaces');
    const firefox = await own(new Firefox(withExtension ? 'about:blank' : appHost.url));
    if (withExtension) firefox.install(builtExtension());
    await use(await firefox.start());
  },
});
