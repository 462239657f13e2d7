import { GiB, MiB, test } from '../browser/support';
import { byKeepBytes } from './support/contenders';
import { interleaved, report } from './support/rounds';

test('verified: 2 GiB at 100 MiB/s with a SHA-256', async ({ appHost, files, link, nginx }) => {
  const file = await files.random('verified.bin', 2 * GiB);
  const network = await link(await nginx(), { totalRate: 100 * MiB });
  const { keepbytes } = await interleaved({
    async keepbytes() {
      const run = await byKeepBytes(appHost.url, network.url(file), file, { checksum: file.sha256 });
      return { seconds: run.seconds, lag: (run.completeAt - network.lastDeliveredAt) / 1000 };
    },
  });
  report('seconds from the last byte to verified', keepbytes.lag, { atMost: 2 });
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
  report('× one mirror', one.seconds / three.seconds, { atLeast: 2.7 });
});
