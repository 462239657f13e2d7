import type { Link } from '../../servers/link';
import type { Nginx, NginxOptions } from '../../servers/nginx';
import { expect, KiB, MiB, type App, type TestFile } from '.';
import { storedDownloads } from './inspect';
import { test as base } from './shared-browser';
import { sentAgain } from './stored';

/** A download that has stored a few MiB and now trickles, so that it cannot finish before the test lets it. */
interface Underway {
  file: TestFile;
  server: Nginx;
  network: Link;
  /** Lets it run, saves it in this tab, and checks the file and that no stored byte was sent again. */
  expectToFinish(app: App): Promise<void>;
}

const OVERLAP = 4 * KiB;

export const test = base.extend<{ cors: NginxOptions['cors']; underway: Underway }>({
  cors: ['exposed', { option: true }],
  underway: async ({ app, files, nginx, link, cors }, use) => {
    const file = await files.random('underway.bin', 16 * MiB);
    const server = await nginx({ cors });
    const network = await link(server, { totalRate: 2 * MiB });
    await app.add(network.url(file));
    await app.row(file).untilStored(MiB);
    network.reshape({ totalRate: 256 * KiB });
    const { stored } = (await storedDownloads(app.page))[0]!;
    const since = Date.now();
    await use({
      file,
      server,
      network,
      async expectToFinish(app) {
        network.reshape({});
        expect(await app.row(file).save()).toBe(file.sha256);
        expect(await app.row(file).proof()).toBe('consistent');
        const later = server.requests(file).filter(({ startedAt }) => startedAt > since);
        expect(sentAgain(later, stored)).toBeLessThanOrEqual(later.length * 2 * OVERLAP);
      },
    });
  },
});
