import { chromium, type BrowserContext, type Page } from '@playwright/test';
import { once, type EventEmitter } from 'node:events';
import { removeFolder, scratchFolder } from '../../servers/files';
import { findProgram, signalGroup } from '../../servers/programs';
import { replacePickers } from './pickers';

const UNWANTED_FEATURES = [
  // The address bar's pop-ups are web pages, and loading them takes two thirds of the browser's start.
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  // Playwright turns these off too, but only the last `--disable-features` counts.
  'AvoidUnnecessaryBeforeUnloadCheckSync',
  'DestroyProfileOnBrowserClose',
  'HttpsUpgrades',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'PaintHolding',
  'PreconnectToSearch',
];

/** Every Chromium in the tests reaches loopback only. */
export const CHROMIUM_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--disable-quic',
  '--no-first-run',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.*',
  // For the self-signed certificate of the HTTP/2 server.
  '--ignore-certificate-errors',
  // Without a GPU, drawing through its software stand-in takes the cores from the code under test.
  '--disable-gpu',
  `--disable-features=${UNWANTED_FEATURES.join()}`,
];

export function chromiumPath() {
  return process.env.CHROMIUM ?? findProgram('chromium', 'chromium-browser') ?? chromium.executablePath();
}

export type LaunchOptions = NonNullable<Parameters<typeof chromium.launchPersistentContext>[1]> & {
  /** `missing` takes the save pickers away, as in Firefox and Safari. */
  pickers?: 'opfs' | 'missing' | 'real';
  /** Lets `setOffline` reach the worker, at the price of copying every byte it fetches into the debugger. */
  watchWorker?: boolean;
};

/** Chromium under Playwright, on a profile on disk that outlasts each of its runs. */
export class Chromium {
  context!: BrowserContext;
  /** The browser process, which leads the group of all the others. */
  pid = 0;
  private running = false;

  private constructor(
    private readonly options: LaunchOptions,
    readonly profile: string,
  ) {}

  static async launch(options: LaunchOptions = {}, profile = scratchFolder('profile')) {
    const browser = new Chromium(options, profile);
    await browser.relaunch();
    return browser;
  }

  /** Starts it on the same profile, after quitting if it still runs. */
  async relaunch() {
    await this.quit();
    const { pickers = 'opfs', watchWorker, args = [], ...options } = this.options;
    process.env.PLAYWRIGHT_DISABLE_SERVICE_WORKER_NETWORK = watchWorker ? '' : '1';
    this.context = await chromium.launchPersistentContext(this.profile, {
      executablePath: chromiumPath(),
      chromiumSandbox: process.getuid?.() !== 0,
      args: [...CHROMIUM_FLAGS, ...args],
      locale: 'en-US',
      ...options,
    });
    this.running = true;
    if (pickers !== 'real') await this.context.addInitScript(replacePickers, pickers);
    const session = await this.context.browser()!.newBrowserCDPSession();
    const { processInfo } = await session.send('SystemInfo.getProcessInfo');
    this.pid = processInfo.find(({ type }) => type === 'browser')!.id;
    await session.detach();
  }

  /** The first tab stays blank, so that closing the app's last tab does not end the browser. */
  newPage(): Promise<Page> {
    return this.context.newPage();
  }

  /** Sends a signal to every process of the browser: SIGSTOP and SIGCONT are a laptop's sleep. */
  signal(signal: NodeJS.Signals) {
    signalGroup(this.pid, signal);
  }

  async kill() {
    const closed = once(this.context as unknown as EventEmitter, 'close');
    this.signal('SIGKILL');
    await closed;
    this.running = false;
  }

  /** Ends every service worker, as the browser may at any time. */
  async stopWorkers() {
    const session = await this.context.newCDPSession(this.context.pages()[0]!);
    await session.send('ServiceWorker.enable');
    await session.send('ServiceWorker.stopAllWorkers');
    await session.detach();
  }

  async quit() {
    if (this.running) await this.context.close();
    this.running = false;
  }

  async close() {
    if (this.running) await this.kill();
    await removeFolder(this.profile);
  }
}
