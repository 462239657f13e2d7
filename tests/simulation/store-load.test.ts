import { expect, test } from 'vitest';
import { DEFAULT_TUNING } from '../../src/engine/tuning';
import { KiB, MiB } from '../../src/lib/bytes';
import { honest } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { World } from './world';

const URL = 'http://a.test/large.bin';
const FILE = noise(8 * MiB);
const TUNING = { ...DEFAULT_TUNING, chunk: 64 * KiB, minRange: 64 * KiB, window: 8 * MiB };

test.each([
  ['storing is the limit, one reply brings the file', { readMs: 1, writeMs: 20 }, 1],
  ['the connection is the limit, it gets all that were asked for', { readMs: 200, writeMs: 0 }, 12],
])('where bytes are hashed on arrival and %s', async (_, { readMs, writeMs }, connections) => {
  const world = new World(
    1,
    { servers: { 'a.test': honest(FILE) }, relayed: true, pace: () => ({ bytes: 64 * KiB, ms: readMs }) },
    { ...TUNING, hashesOnArrival: true, firstConnections: 12 },
  );
  world.leastWriteMs = writeMs;
  await world.start();
  await world.perform((commands) => commands.add({ files: [{ url: URL }] }));
  await world.time.runUntil(() => false, 1200);
  expect(world.wire.requests.filter(({ open }) => open)).toHaveLength(connections);
  expect((await world.settle(URL)).state).toBe('complete');
  expect(world.disk.fileOf(URL).equals(FILE)).toBe(true);
  expect(world.wire.requests.filter(({ read }) => read > KiB).length > 1).toBe(connections > 1);
});
