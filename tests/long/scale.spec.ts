import { setTimeout as delay } from 'node:timers/promises';
import { cpuSecondsOf } from '../bench/support/processes';
import { median } from '../bench/support/rounds';
import { measureWholeJob, requireDiskFor } from '../bench/support/whole-job';
import { expect, GiB, KiB, MiB, test, type App } from '../browser/support';
import { copyFinished, everyday } from '../browser/support/scene';

test('20 GiB takes the memory of 2 GiB, and ten times as long', async ({ appHost }) => {
  requireDiskFor(20 * GiB);
  const small = await measureWholeJob(appHost.url, 2 * GiB);
  const large = await measureWholeJob(appHost.url, 20 * GiB);
  expect.soft(large.peak).toBeLessThanOrEqual(1.2 * small.peak);
  expect.soft(large.peak - large.idle).toBeLessThanOrEqual(500);
  expect.soft(large.download + large.save).toBeLessThanOrEqual(1.3 * 10 * (small.download + small.save));
  expect.soft(large.requests).toBeLessThan(2000);
});

/** The share of a core that the page's thread, and the whole browser, take over ten seconds. */
async function load({ page }: App, browser: number) {
  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const spent = async () => {
    const { metrics } = await session.send('Performance.getMetrics');
    return {
      page: metrics.find(({ name }) => name === 'TaskDuration')!.value,
      browser: cpuSecondsOf(browser),
    };
  };
  const before = await spent();
  await delay(10_000);
  const after = await spent();
  await session.detach();
  return { page: (after.page - before.page) / 10, browser: (after.browser - before.browser) / 10 };
}

/** Runs in the page: scrolls for 300 frames, and returns the milliseconds that each took. */
async function scrollFrames() {
  const times = [await new Promise(requestAnimationFrame)];
  while (times.length <= 300) {
    scrollBy(0, 100);
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, index) => time - times[index]!);
}

test('10,000 rows open fast, scroll smoothly and cost nothing at rest', async ({
  app,
  chromium,
  files,
  link,
  nginx,
}) => {
  const file = await files.random('moving.bin', 256 * MiB);
  const server = await nginx();
  const network = await link(server, { totalRate: 512 * KiB });
  await app.add(network.url(file));
  await app.row(file).press('Pause');
  await app.add(server.url(await files.random('first.txt', KiB)));
  await app.row('first.txt').save();
  await copyFinished(app, 9999, everyday);
  await app.page.getByText('10,001 files:').waitFor();

  await app.page.addInitScript(() => {
    new MutationObserver(() => {
      if (document.querySelector('[data-state]'))
        document.body.dataset.listedAt ??= String(performance.now());
    }).observe(document, { subtree: true, childList: true });
  });
  const openings: number[] = [];
  while (openings.length < 3) {
    await app.page.reload();
    openings.push(Number(await app.page.locator('[data-listed-at]').getAttribute('data-listed-at')));
  }

  const frames = await app.page.evaluate(scrollFrames);
  expect(await app.page.evaluate(() => scrollY)).toBeGreaterThan(20_000);
  const slowFrame = frames.toSorted((a, b) => a - b)[Math.floor(0.95 * frames.length)]!;
  await app.page.evaluate(() => scrollTo(0, 0));

  // The collector tidies up after the scrolling for some time.
  await delay(30_000);
  const idle = await load(app, chromium.pid);
  await app.row(file).press('Resume');
  await app.row(file).untilStored(MiB);
  const busy = await load(app, chromium.pid);

  const percent = (share: number) => `${(100 * share).toFixed(2)}%`;
  console.log(`opens in ${median(openings).toFixed(0)} ms; 95% of frames within ${slowFrame.toFixed(1)} ms`);
  console.log(`idle: page ${percent(idle.page)}, browser ${percent(idle.browser)} of a core`);
  console.log(`showing progress: page ${percent(busy.page)}, browser ${percent(busy.browser)} of a core`);
  expect.soft(median(openings)).toBeLessThan(1000);
  expect.soft(slowFrame).toBeLessThan(2 * 17);
  expect.soft(idle.page).toBeLessThan(0.001);
  expect.soft(busy.page).toBeLessThan(0.05);
});
