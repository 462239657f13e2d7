import { expect, test } from 'vitest';
import { KiB } from '../../src/lib/bytes';
import { changing, cutAfter, firstThen, honest, page, type Behaviour } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { dripping, goodFor } from '../servers/faults-lasting';
import { World } from './world';

const URL = 'http://a.test/notes.txt';
const FILE = noise(300 * KiB);

async function worldOf(server: Behaviour, urls = [URL], settings = {}) {
  const world = new World(1, { servers: { 'a.test': server } });
  world.disk.settings = { ...world.disk.settings, ...settings };
  await world.start();
  await world.perform((commands) => commands.add({ files: urls.map((url) => ({ url })) }));
  return world;
}
const pass = (world: World, ms: number) => world.time.runUntil(() => false, ms);
const requestsOf = (world: World, url: string) => world.wire.requests.filter((made) => made.url === url);

test.each([
  ['an ordinary link', URL, {}, true],
  ['a link under a speed limit', URL, { totalSpeedLimit: 100 * KiB }, false],
  ['a signed link that has worked only once', `${URL}?signature=8f14e45fceea167a5a36dedd4bea2543`, {}, false],
])('%s that gives next to nothing', async (_, url, settings, isRaced) => {
  const world = await worldOf(firstThen(dripping(honest(FILE)), honest(FILE)), [url], settings);
  await pass(world, 60_000);
  expect(requestsOf(world, url).length > 1).toBe(isRaced);
  expect(world.isSettled(url)).toBe(isRaced);
});

test('no race begins during a Retry-After', async () => {
  const later = firstThen(() => page(500, undefined, { 'retry-after': '100' }), honest(FILE));
  const world = await worldOf(firstThen(dripping(honest(FILE)), later));
  expect((await world.settle(URL, 300_000)).state, world.logOf(URL)).toBe('complete');
  const [, refused, next] = world.wire.requests;
  expect(next!.at - refused!.at).toBeGreaterThan(100_000);
});

test.each([
  ['a refusal', () => page(403)],
  ['a notice that could pass for the file', honest(Buffer.from('You have had this one already.'))],
])('a one-use link that meets a race with %s is raced once, and its reply is kept', async (_, spent) => {
  const file = FILE.subarray(0, 40);
  const world = await worldOf(goodFor({ requests: 1 }, dripping(honest(file)), spent));
  await pass(world, 190_000);
  expect(requestsOf(world, URL)).toHaveLength(2);
  expect(world.wire.requests[0]!.open).toBe(true);
  expect(world.isSettled(URL)).toBe(false);
});

test('a sample that is cut goes on from there, so a difference past the cut is found', async () => {
  const other = Buffer.from(FILE).fill(7, 3000, 3100);
  let server = honest(FILE);
  const world = await worldOf((asked) => server(asked));
  await world.settle(URL);
  const addAgain = async (file: Buffer) => {
    server = changing(honest(file), (reply) => cutAfter(reply, 2500));
    await world.perform((commands) => commands.add({ files: [{ url: URL }] }));
    await pass(world, 20_000);
    return world.logOf(URL);
  };
  expect(await addAgain(FILE)).toContain('The server has no newer version');
  expect(await addAgain(other)).toContain('The server has a newer version');
});
