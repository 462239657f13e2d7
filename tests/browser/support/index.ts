import { test as base } from '@playwright/test';
import { builtApp, serveKeepbytes, serveStatic, type AppHost } from '../../servers/app';
import { Files } from '../../servers/files';
import { Link, type LinkOptions } from '../../servers/link';
import { Nginx, type NginxOptions } from '../../servers/nginx';
import { ROOT } from '../../servers/programs';
import { App } from './app';
import { Chromium, type LaunchOptions } from './chromium';

export { expect } from '@playwright/test';
export { GiB, KiB, MiB, seededBytes, sha256, sha256OfFile, type TestFile } from '../../servers/files';
export { bytesSent, mostAtOnce } from '../../servers/nginx';
export { App, Row } from './app';

interface Closable {
  close(): unknown;
}

interface Fixtures {
  /** Option: how the browser is started. */
  launch: LaunchOptions;
  /** Option: serve the app by the `keepbytes` command with these flags, not from a static host. */
  keepbytes: { flags: string[]; env?: NodeJS.ProcessEnv } | undefined;
  /** Option: the app's port. 0 is a new one, and so an origin that the browser has never seen. */
  appPort: number;
  /** Closes what it is given when the test ends, and returns it. */
  own: <T extends Closable>(started: T | Promise<T>) => Promise<T>;
  files: Files;
  /** Starts an nginx, by default on `files` with every header exposed. */
  nginx: (options?: Partial<NginxOptions>) => Promise<Nginx>;
  /** Puts a slow or unreliable network in front of a server. */
  link: (server: Nginx, options?: LinkOptions) => Promise<Link>;
  appHost: AppHost;
  chromium: Chromium;
  /** Opens the app in a new tab; also after `chromium.relaunch()`. */
  openApp: (url?: string) => Promise<App>;
  /** The app, open in a tab, with empty storage. */
  app: App;
}

export const test = base.extend<Fixtures>({
  launch: [{}, { option: true }],
  keepbytes: [undefined, { option: true }],
  appPort: [0, { option: true }],
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  own: async ({}, use) => {
    const owned: Closable[] = [];
    await use(async (started) => {
      owned.unshift(await started);
      return started;
    });
    for (const resource of owned) await resource.close();
  },
  files: async ({ own }, use) => use(await own(new Files())),
  nginx: ({ own, files }, use) => use((options) => own(Nginx.start({ root: files.root, ...options }))),
  link: ({ own }, use) => use((server, options) => own(Link.start(server, options))),
  appHost: async ({ own, keepbytes, appPort }, use) =>
    use(
      await own(
        keepbytes
          ? serveKeepbytes(keepbytes.flags, keepbytes.env, ROOT, appPort)
          : serveStatic(builtApp(), appPort),
      ),
    ),
  chromium: async ({ own, launch }, use) => use(await own(Chromium.launch(launch))),
  openApp: ({ chromium, appHost }, use) =>
    use(async (url = appHost.url) => App.open(await chromium.newPage(), url)),
  app: async ({ openApp }, use) => use(await openApp()),
});
