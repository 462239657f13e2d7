import { GiB, MiB, test } from '../browser/support';
import { byKeepBytes } from './support/contenders';
import { peakMemory } from './support/processes';
import { interleaved, report } from './support/rounds';

test.use({ keepbytes: { flags: ['--allow-host', '127.0.0.1'] } });

for (const [name, totalRate] of [
  ['100 MiB/s in all', 100 * MiB],
  ['no cap', undefined],
] as const) {
  test(`relay: ${name}, 2 GiB`, async ({ appHost, files, link, nginx }) => {
    const file = await files.random('relayed.bin', 2 * GiB);
    const from = async (cors: 'exposed' | 'none') => {
      const server = await nginx({ cors });
      const url = (totalRate ? await link(server, { totalRate }) : server).url(file);
      return async () => {
        let seconds = 0;
        const peak = await peakMemory(appHost.pid(), async () => {
          ({ seconds } = await byKeepBytes(appHost.url, url, file));
        });
        return { seconds, 'server MiB': peak / MiB };
      };
    };
    const { direct, relayed } = await interleaved({
      direct: await from('exposed'),
      relayed: await from('none'),
    });
    report('× direct', direct.seconds / relayed.seconds);
  });
}
