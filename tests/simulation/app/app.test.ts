import { expect, test } from 'vitest';
import { bundleAppSimulation } from '../bundle';
import { GUARDS } from './guards';

const RUNS = 40;
/** How far to look when a change of the product has made a guard's seeds tell other stories. */
const MOST_SEARCHED = 400;

const sound = bundleAppSimulation();

test(`${RUNS} users, through changes, faults and crashes, keep every invariant`, async () => {
  const { simulate } = await sound;
  const events: string[] = [];
  for (let seed = 0; seed < RUNS; seed++) events.push(...(await simulate(seed)));
  const story = events.join('\n');
  for (const event of [
    'crashes',
    'looks inside',
    'Undo',
    'edits',
    'to a zip',
    'holding page',
    'yes to update',
    'no to discard',
  ])
    expect(story).toContain(event);
});

// Seeds beyond those that have each shown a fault of their own.
test.each([206, 353, 385, 437, 659, 847, 910, 1243, 1447, 1694, 2641])(
  'seed %i keeps every invariant',
  async (seed) => {
    await expect((await sound).simulate(seed)).resolves.toBeDefined();
  },
);

test('a seed tells the same story each time', async () => {
  const { simulate } = await sound;
  for (const seed of [1, 2]) expect(await simulate(seed)).toEqual(await simulate(seed));
});

test.each(Object.entries(GUARDS))('without %s, the simulation finds the loss', async (_name, guard) => {
  const weakened = await bundleAppSimulation(guard);
  let [failure, seed] = ['', 0];
  for (seed of [...guard.seeds, ...Array(MOST_SEARCHED).keys()]) {
    await weakened.simulate(seed).catch(({ message }: Error) => (failure = message.split('\n')[0]!));
    if (guard.fault.test(failure)) break;
  }
  expect(failure).toMatch(guard.fault);
  await expect((await sound).simulate(seed)).resolves.toBeDefined();
});
