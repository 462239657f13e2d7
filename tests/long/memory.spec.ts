import { measureWholeJob } from '../bench/support/whole-job';
import { expect, GiB, test } from '../browser/support';

test('the browser needs no more memory for 4 GiB than for 1 GiB', async ({ appHost }) => {
  const small = await measureWholeJob(appHost.url, GiB);
  const large = await measureWholeJob(appHost.url, 4 * GiB);
  expect(large.peak).toBeLessThanOrEqual(1.2 * small.peak);
});
