import { GiB, KiB, MiB, seededBytes, test, type TestFile } from '../browser/support';
import { Link, type LinkOptions } from '../servers/link';
import type { Nginx } from '../servers/nginx';
import { aria2, byChromium, byKeepBytes } from './support/contenders';
import { interleaved, report } from './support/rounds';

/** Each run gets a network of its own, so that all meet the same connections in the same order. */
function contenders(appUrl: string, server: Nginx, file: TestFile, network?: LinkOptions) {
  const over = (run: (link: string) => Promise<{ seconds: number; save?: number }>) => async () => {
    const link = network && (await Link.start(server, network));
    const { seconds, save } = await run((link ?? server).url(file)).finally(() => link?.close());
    return {
      seconds,
      'MiB/s': file.size / MiB / seconds,
      ...(save && { save }),
      ...(link && { 'twice %': 100 * (link.delivered / file.size - 1) }),
    };
  };
  return {
    keepbytes: over((link) => byKeepBytes(appUrl, link, file)),
    chromium: over((link) => byChromium(appUrl, link, file)),
    aria2: over((link) => aria2(['--max-tries=0', link], [file])),
  };
}

test('capped: each connection at 2 MiB/s, 256 MiB', async ({ appHost, files, nginx }) => {
  const file = await files.random('capped.bin', 256 * MiB);
  const network = { line: () => ({ rate: 2 * MiB }) };
  const server = await nginx();
  // One connection has one speed throughout, so an eighth of the file stands for it.
  const part = await files.random('part.bin', file.size / 8);
  const { keepbytes, chromium, aria2 } = await interleaved({
    ...contenders(appHost.url, server, file, network),
    chromium: contenders(appHost.url, server, part, network).chromium,
  });
  report('× Chromium', (8 * chromium.seconds) / keepbytes.seconds);
  report('× aria2', aria2.seconds / keepbytes.seconds);
});

test('distant: 200 ms before each reply, 20 MiB/s in all, 512 MiB', async ({ appHost, files, nginx }) => {
  const file = await files.random('distant.bin', 512 * MiB);
  const network = { totalRate: 20 * MiB, line: () => ({ delayMs: 200 }) };
  const { keepbytes, aria2 } = await interleaved(contenders(appHost.url, await nginx(), file, network));
  report('× aria2', aria2.seconds / keepbytes.seconds);
});

test('cut: every connection after 1 to 5 s, 2 MiB/s each, 256 MiB', async ({ appHost, files, nginx }) => {
  const file = await files.random('cut.bin', 256 * MiB);
  const line = (index: number) => ({
    rate: 2 * MiB,
    cutAfterMs: 1000 + (4000 * seededBytes(1, index)[0]!) / 255,
  });
  // Chromium's own download is left out: it gives up after a few cuts.
  const all = contenders(appHost.url, await nginx(), file, { line });
  const { keepbytes, aria2 } = await interleaved({ keepbytes: all.keepbytes, aria2: all.aria2 });
  report('× aria2', aria2.seconds / keepbytes.seconds);
  report('% fetched twice', keepbytes['twice %']!);
});

test('crawl: one connection in six at 20 KiB/s, 256 MiB', async ({ appHost, files, nginx }) => {
  const file = await files.random('crawl.bin', 256 * MiB);
  const [healthy, crawl] = [2 * MiB, 20 * KiB];
  // Whenever six are open one of them crawls, so that connecting again is no way out.
  const line: LinkOptions['line'] = (_, open) => ({
    rate: open.filter(({ rate }) => rate === healthy).length >= 5 ? crawl : healthy,
  });
  const all = contenders(appHost.url, await nginx(), file, { line });
  const { keepbytes } = await interleaved({ keepbytes: all.keepbytes, aria2: all.aria2 });
  report('× the time of five healthy ones', keepbytes.seconds / (file.size / (5 * healthy)));
});

test('http2: 100 MiB/s in all, 1 GiB, against HTTP/1.1', async ({ appHost, files, nginx }) => {
  const file = await files.random('h2.bin', GiB);
  const network = { totalRate: 100 * MiB };
  const { http1, http1Tls, http2 } = await interleaved({
    http1: contenders(appHost.url, await nginx(), file, network).keepbytes,
    http1Tls: contenders(appHost.url, await nginx({ tls: true }), file, network).keepbytes,
    http2: contenders(appHost.url, await nginx({ http2: true }), file, network).keepbytes,
  });
  report('× plain HTTP/1.1', http1.seconds / http2.seconds);
  report('× HTTP/1.1 with TLS', http1Tls.seconds / http2.seconds);
});
