import { GiB, MiB, test } from '../browser/support';
import { byChromium, byKeepBytes, inFreshBrowser } from './support/contenders';
import { interleaved, report } from './support/rounds';
import { secondsFromClick } from './support/timing';

test('verified: 2 GiB at 100 MiB/s with a SHA-256', async ({ appHost, files, link, nginx }) => {
  const file = await files.random('verified.bin', 2 * GiB);
  const network = await link(await nginx(), { totalRate: 100 * MiB });
  const url = network.url(file);
  const { keepbytes, chromium } = await interleaved({
    keepbytes: () =>
      inFreshBrowser(appHost.url, async (app) => {
        const before = network.delivered;
        await app.fill(url, { checksum: file.sha256 });
        const seconds = await secondsFromClick(app.button('Download'), '[data-proof=verified]');
        const lag = (Date.now() - network.lastDeliveredAt) / 1000;
        return { seconds, lag, twice: 100 * ((network.delivered - before) / file.size - 1) };
      }),
    chromium: () => byChromium(appHost.url, url, file),
  });
  report('× Chromium’s unchecked download', chromium.seconds / keepbytes.seconds);
  report('% fetched twice', keepbytes.twice);
  report('seconds from the last byte to verified', keepbytes.lag);
});

test('mirrors: three at 8 MiB/s each against one, 256 MiB', async ({ appHost, files, link, nginx }) => {
  const file = await files.random('mirrored.bin', 256 * MiB);
  const server = await nginx();
  const networks = await Promise.all([1, 2, 3].map(() => link(server, { totalRate: 8 * MiB })));
  const [first, ...others] = networks.map((network) => network.url(file));
  const withMirrors = (mirrors?: string[]) => async () => {
    const { seconds, completeAt } = await byKeepBytes(appHost.url, first!, file, {
      checksum: file.sha256,
      mirrors,
    });
    const lastByteAt = Math.max(...networks.map(({ lastDeliveredAt }) => lastDeliveredAt));
    return { seconds, lag: (completeAt - lastByteAt) / 1000 };
  };
  const { one, three } = await interleaved({ one: withMirrors(), three: withMirrors(others) });
  report('× one mirror', one.seconds / three.seconds);
});
