import { expect, test } from '@playwright/test';
import { bundleSimulation } from '../simulation/bundle';

const RUNS = 100_000;

test(`${RUNS} simulated downloads keep every invariant`, async () => {
  test.setTimeout(60 * 60_000);
  const outcomes = await (await bundleSimulation()).simulateMany(0, RUNS);
  console.log(outcomes);
  for (const count of Object.values(outcomes)) expect(count).toBeGreaterThan(RUNS / 20);
});
