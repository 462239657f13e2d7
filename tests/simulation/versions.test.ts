import { expect, test } from 'vitest';
import { honest } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { World } from './world';

const LINK = 'http://a/file.bin';
const [OLD, NEW] = [noise(40_000), noise(40_000).reverse()];

test('an address that is added anew gets a download of its own', async () => {
  const world = new World(1, { servers: { a: honest(OLD) } });
  await world.start();
  await world.perform((commands) => commands.add({ files: [{ url: LINK }], anew: true }));
  await world.settle(LINK);
  world.wire.servers.a = honest(NEW);
  const outcomes = await world.perform((commands) => commands.add({ files: [{ url: LINK }], anew: true }));
  expect(outcomes).toEqual([{ kind: 'added', url: `${LINK}#2` }]);
  expect(await world.settle(`${LINK}#2`)).toMatchObject({ state: 'complete', name: 'file.bin' });
  expect(world.disk.fileOf(LINK).equals(OLD)).toBe(true);
  expect(world.disk.fileOf(`${LINK}#2`).equals(NEW)).toBe(true);
});
