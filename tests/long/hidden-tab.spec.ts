import { expect, KiB, test } from '../browser/support';
import { BareChromium } from '../browser/support/bare-chromium';

const SECONDS = 12 * 60;
const RATE = 256 * KiB;

test('a download of 12 minutes never pauses in a hidden tab', async ({
  appHost,
  files,
  link,
  nginx,
  own,
}) => {
  const file = await files.random('slow.bin', SECONDS * RATE);
  const network = await link(await nginx(), { totalRate: RATE });
  const browser = await own(BareChromium.launch());
  await browser.withApp(appHost.url, async (app) => {
    await app.add(network.url(file));
    await app.row(file).untilStored(1);
  });
  // A tab that no debugger has touched. The app's own title cannot show that it is hidden, so a witness does.
  const debugged = await browser.tabsAt(appHost.url);
  await browser.openTab(appHost.url);
  await expect
    .poll(async () => (await browser.targets()).filter(({ title }) => title.includes('%')))
    .toHaveLength(2);
  for (const id of debugged) await browser.closeTab(id);
  await files.write(
    'witness.html',
    `<script>let last = Date.now(), longest = 0;
    setInterval(() => {
      longest = Math.max(longest, Date.now() - last); last = Date.now();
      document.title = document.visibilityState + ' ' + longest;
    }, 100)</script>`,
  );
  const witness = await browser.openTab((await nginx()).url('witness.html'));
  await browser.openTab('about:blank');

  await expect
    .poll(() => network.delivered, { timeout: 1.25 * SECONDS * 1000, intervals: [1000] })
    .toBeGreaterThanOrEqual(file.size);
  const [visibility, timerGap] = (await browser.targets()).find(({ id }) => id === witness)!.title.split(' ');
  console.log(`longest silence ${network.longestSilenceMs} ms; a hidden tab's timer waited ${timerGap} ms`);
  expect(visibility).toBe('hidden');
  expect(Number(timerGap)).toBeGreaterThan(30_000);
  expect(network.longestSilenceMs).toBeLessThan(3000);
  expect(await browser.withApp(appHost.url, (app) => app.row(file).save(120_000))).toBe(file.sha256);
});
