import { setTimeout as delay } from 'node:timers/promises';
import { expect, KiB } from '../browser/support';
import { test } from '../firefox/support';

const SECONDS = 5 * 60;
const RATE = 256 * KiB;

test('in Firefox a download of five minutes outlives the worker’s time limit', async ({
  files,
  firefox,
  link,
  nginx,
}) => {
  const file = await files.random('slow.bin', SECONDS * RATE);
  const network = await link(await nginx(), { totalRate: RATE });
  await firefox.fill('Links', network.url(file));
  await firefox.press('Download');
  await delay(SECONDS * 1000);
  await firefox.until('complete', 60_000);
  console.log(`longest silence ${network.longestSilenceMs} ms`);
  expect((await firefox.save()).sha256).toBe(file.sha256);
});
