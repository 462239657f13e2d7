import { setTimeout as delay } from 'node:timers/promises';
import { expect, MiB, test } from '../browser/support';
import { setField } from '../browser/support/settings';

const LIMIT = 2_000_000;
const SECONDS = 10;

for (const [label, expected] of [
  ['Total speed limit', LIMIT],
  ['Limit per download', 2 * LIMIT],
] as const) {
  test(`the server sees “${label}” held within 10%`, async ({ app, files, link, nginx }) => {
    const network = await link(await nginx());
    const both = [await files.random('a.bin', 256 * MiB), await files.random('b.bin', 256 * MiB)];
    await setField(app, label, LIMIT / 1_000_000);
    await app.add(both.map((file) => network.url(file)));
    await app.row('b.bin').untilStored(MiB);
    for (const window of [1, 2]) {
      const before = network.delivered;
      await delay(SECONDS * 1000);
      const ratio = (network.delivered - before) / SECONDS / expected;
      console.log(`${label}, window ${window}: ${ratio.toFixed(3)} of the limit`);
      expect.soft(Math.abs(ratio - 1)).toBeLessThan(0.1);
    }
  });
}
