import { createHash } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { KiB, MiB } from '../../src/lib/bytes';
import { gapsIn, sizeOf, type Range } from '../../src/lib/range';
import { statusFor } from '../../src/model/sharing';
import {
  honest,
  NEW_VERSION,
  NO_VALIDATORS,
  withoutRanges,
  type Behaviour,
} from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { World } from './world';

const URL = 'http://a.test/film.bin';
const FILE = noise(24 * MiB);
const SHA256 = createHash('sha256').update(FILE).digest('hex');
const MIDDLE = { start: 15 * MiB, end: 16 * MiB };
const TAIL = { start: FILE.length - 100 * KiB, end: FILE.length };

async function added(server: Behaviour, { paused = true, hidden = false, seed = 1 } = {}) {
  const world = new World(seed, { servers: { 'a.test': server }, hidden });
  await world.start();
  await world.perform(({ add }) => add({ files: [{ url: URL }], paused }));
  const record = () => world.disk.downloads.get(URL)!;
  const until = async (holds: () => boolean) =>
    expect(await world.time.runUntil(holds, 600_000), world.logOf(URL)).toBe(true);
  return {
    world,
    record,
    until,
    ask: (...ranges: Range[]) => world.perform(({ askRanges }) => askRanges({ key: URL, by: 'me', ranges })),
    holds: (range: Range) => !gapsIn(record().stored, range).length,
    untilPaused: () => until(() => record().status.state === 'paused'),
    read: () => world.wire.requests.reduce((sum, { read }) => sum + read, 0),
    finish: async () => {
      await world.perform(({ resume }) => resume({ targets: { keys: [URL] } }));
      expect(await world.settle(URL), world.logOf(URL)).toMatchObject({ state: 'complete', sha256: SHA256 });
    },
  };
}

describe.each([false, true])('with headers hidden: %s', (hidden) => {
  test('a paused download fetches only what is asked, and none of it twice', async () => {
    const { world, record, ask, holds, until, read, finish } = await added(honest(FILE), { hidden });
    await ask(TAIL, MIDDLE);
    await until(() => {
      expect(statusFor(record(), undefined).state).toBe('paused');
      return record().status.state === 'paused';
    });
    expect(holds(TAIL) && holds(MIDDLE), world.logOf(URL)).toBe(true);
    expect(read(), world.logOf(URL)).toBeLessThan(1.5 * MiB);
    await finish();
    expect(read()).toBeLessThan(1.01 * FILE.length);
  });

  test('a running download moves to what is asked, and then finishes', async () => {
    const { world, record, ask, holds, until, read, finish } = await added(honest(FILE), {
      hidden,
      paused: false,
    });
    await until(() => read() > MiB);
    const before = read();
    await ask(MIDDLE);
    await until(() => holds(MIDDLE));
    expect(read() - before, world.logOf(URL)).toBeLessThan(3 * MiB);
    expect(record().status.state).toBe('running');
    await finish();
    expect(read()).toBeLessThan(1.01 * FILE.length);
  });
});

test('Resume while an ask is being met goes on to the whole file', async () => {
  const { ask, until, read, finish } = await added(honest(FILE));
  await ask(MIDDLE);
  await until(() => read() > 200 * KiB);
  await finish();
});

test('an ask that is withdrawn leaves the download paused, even without ranges', async () => {
  const { ask, until, untilPaused, read, record } = await added(withoutRanges(FILE));
  await ask(TAIL);
  await until(() => read() > 200 * KiB);
  await ask();
  await untilPaused();
  expect(sizeOf(record().stored)).toBeLessThan(MiB);
});

test('an ask does not wait for its turn in the queue', async () => {
  const { world, ask, untilPaused, holds } = await added(honest(FILE));
  const other = 'http://a.test/other.bin';
  await world.perform(({ changeSettings }) => changeSettings({ changes: { downloadsAtOnce: 1 } }));
  await world.perform(({ add }) => add({ files: [{ url: other }] }));
  await ask(TAIL);
  await untilPaused();
  expect([holds(TAIL), world.isSettled(other)]).toEqual([true, false]);
});

test('a file that changes between two asks stops the download', async () => {
  let server = honest(FILE);
  const { world, ask, untilPaused, holds } = await added((asked) => server(asked));
  await ask(TAIL);
  await untilPaused();
  server = honest(Buffer.from(FILE).reverse(), NEW_VERSION);
  await ask(MIDDLE);
  expect((await world.settle(URL)).problem?.kind, world.logOf(URL)).toBe('changed');
  expect(holds(MIDDLE)).toBe(false);
});

test('parts that no validator vouches for are fetched, and read again for the whole file', async () => {
  const { ask, untilPaused, holds, read, record, finish } = await added(honest(FILE, NO_VALIDATORS));
  await ask(MIDDLE);
  await untilPaused();
  expect([holds(MIDDLE), read() < 1.5 * MiB]).toEqual([true, true]);
  await finish();
  expect(record().secondReading).toBe('of-all');
});

test.each([1, 2, 3])('an ask outlasts crashes (seed %i)', async (seed) => {
  const { world, ask, untilPaused, holds, record } = await added(honest(FILE), { seed });
  await ask(MIDDLE, TAIL);
  world.crashChance = 0.05;
  world.crash();
  await untilPaused();
  expect(holds(MIDDLE) && holds(TAIL)).toBe(true);
  expect(sizeOf(record().stored)).toBeLessThan(1.5 * MiB);
});
