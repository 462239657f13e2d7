import { expect, test } from 'vitest';
import { honest, midway, NO_VALIDATORS } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { World } from './world';

const LINK = 'http://a/f.bin';
const FIRST = noise(600_000);
const SECOND = Buffer.from(FIRST).fill(7, 100_000, 100_512).fill(7, 500_000, 500_512);

async function resumed(later: Buffer, headers: Record<string, string>) {
  const serve = (file: Buffer) => honest(file, { ...NO_VALIDATORS, ...headers });
  const world = new World(1, { servers: { a: midway(FIRST, serve(FIRST), serve(later)) }, relayed: true });
  await world.start();
  await world.perform((commands) => commands.add({ files: [{ url: LINK }] }));
  return world.settle(LINK);
}

test.each([
  ['a weak tag alone', { etag: 'W/"same"' }],
  ['an empty tag', { etag: '""' }],
  ['the date of a reproducible build', { 'last-modified': 'Thu, 01 Jan 1970 00:00:01 GMT' }],
])('%s vouches for nothing', async (_, headers) => {
  expect(await resumed(SECOND, headers)).toMatchObject({ state: 'blocked', problem: { kind: 'changed' } });
  expect(await resumed(FIRST, headers)).toMatchObject({ state: 'complete', proof: 'consistent' });
});
