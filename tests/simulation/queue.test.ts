import { expect, test } from 'vitest';
import { KiB, MiB } from '../../src/lib/bytes';
import type { Settings } from '../../src/model/settings';
import { dropped, honest, page, withoutRanges, type Behaviour } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { World } from './world';

const FILE = noise(24 * MiB);
const SMALL = noise(20_000);
/** About 2 MiB a second on each connection. */
const pace = () => ({ bytes: 64 * KiB, ms: 31 });

async function worldOf(servers: Record<string, Behaviour>, settings: Partial<Settings> = {}, wire = {}) {
  const world = new World(1, { servers, pace, ...wire });
  world.disk.settings = { ...world.disk.settings, ...settings };
  await world.start();
  const add = (...urls: string[]) =>
    world.perform((commands) => commands.add({ files: urls.map((url) => ({ url })) }));
  const pass = (ms: number, watch = () => {}) => world.time.runUntil(() => (watch(), false), ms);
  const open = () => world.wire.requests.filter((request) => request.open);
  const read = () => world.wire.requests.reduce((sum, request) => sum + request.read, 0);
  const timeTo = async (url: string) => {
    const began = world.time.now;
    expect((await world.settle(url)).state).toBe('complete');
    return world.time.now - began;
  };
  return { world, add, pass, open, read, timeTo };
}

const links = (host: string, count: number) =>
  Array.from({ length: count }, (_, index) => `http://${host}/${index}.bin`);

test('six connections share a file, and next to nothing is fetched twice', async () => {
  const { add, read, timeTo } = await worldOf({ a: honest(FILE) });
  await add('http://a/0.bin');
  expect(await timeTo('http://a/0.bin')).toBeLessThan(2300);
  expect(read()).toBeLessThan(1.005 * FILE.length);
});

test('a crawling connection is replaced', async () => {
  let opened = 0;
  const sometimesSlow = () => (++opened === 3 ? { bytes: 2 * KiB, ms: 100 } : pace());
  const { add, timeTo } = await worldOf({ a: honest(FILE) }, {}, { pace: sometimesSlow });
  await add('http://a/0.bin');
  expect(await timeTo('http://a/0.bin')).toBeLessThan(4200);
});

test('downloads share the limits of the queue and of their host, and all of them move', async () => {
  const { world, add, pass, open } = await worldOf(
    { a: honest(FILE) },
    { downloadsAtOnce: 3, connectionsPerHost: 4 },
  );
  await add(...links('a', 5));
  let most = 0;
  await pass(2500, () => (most = Math.max(most, open().length)));
  expect(most).toBe(4);
  expect([...world.shown.values()].map(({ stored }) => stored.length > 0)).toEqual([
    true,
    true,
    true,
    false,
    false,
  ]);
  for (const url of links('a', 5)) expect((await world.settle(url)).state).toBe('complete');
});

test('under the switch queued files learn their size, and then wait their turn', async () => {
  const { world, add, pass, read } = await worldOf(
    { a: honest(FILE) },
    { downloadsAtOnce: 1, saveLargeWhenDone: true },
    { pace: () => ({ bytes: 16 * KiB, ms: 100 }) },
  );
  await add(...links('a', 3));
  await pass(5000);
  expect([...world.shown.values()].map(({ status, total }) => [status.state, total])).toEqual(
    ['running', 'queued', 'queued'].map((state) => [state, FILE.length]),
  );
  for (const url of links('a', 3)) expect((await world.settle(url)).state).toBe('complete');
  expect(read()).toBeLessThan(3.03 * FILE.length);
});

test.each([
  ['dead', dropped],
  ['silent', (asked) => ({ ...honest(FILE)(asked), delayMs: 3_600_000 })],
  ['slow', honest(FILE)],
] as [string, Behaviour][])('a %s host holds up no other', async (_kind, bad) => {
  const byHost = (host: string) => (host === 'bad' ? { bytes: KiB, ms: 100 } : pace());
  const { add, timeTo } = await worldOf({ bad, good: honest(SMALL) }, {}, { pace: byHost });
  await add(...links('bad', 50));
  await add('http://good/0.bin');
  expect(await timeTo('http://good/0.bin')).toBeLessThan(5000);
});

test('a dead host is not asked once for each file that waits on it', async () => {
  const { world, add, pass } = await worldOf({ bad: dropped });
  await add(...links('bad', 500));
  await pass(120_000);
  expect(world.wire.requests.length).toBeLessThan(100);
  expect(world.shown.get('http://bad/0.bin')?.status).toMatchObject({
    state: 'waiting',
    problem: { kind: 'host-down' },
  });
});

test('connections grow past six only while that is faster', async () => {
  const big = honest(noise(200 * MiB));
  const { add, pass, open } = await worldOf(
    { a: big },
    { connectionsPerHost: 10 },
    { pace: () => ({ bytes: 16 * KiB, ms: 50 }) },
  );
  await add('http://a/0.bin');
  await pass(30_000);
  expect(open()).toHaveLength(10);
});

test('a host that refuses a third connection is left with two', async () => {
  const { world, add, timeTo } = await worldOf({
    a: (asked) => (asked.open >= 2 ? page(503) : honest(FILE)(asked)),
  });
  await add('http://a/0.bin');
  expect(await timeTo('http://a/0.bin')).toBeLessThan(7000);
  expect(world.wire.requests.length).toBeLessThan(25);
});

test.each(['totalSpeedLimit', 'downloadSpeedLimit'])('%s holds from the moment it is set', async (name) => {
  const { world, add, pass, read } = await worldOf({ a: honest(FILE) });
  await add('http://a/0.bin');
  await pass(300);
  await world.perform((commands) => commands.changeSettings({ changes: { [name]: 500 * KiB } }));
  const before = read();
  await pass(10_000);
  expect((read() - before) / (5000 * KiB)).toBeCloseTo(1, 0.7);
});

test('outside its hours the queue waits and says so, but for what is started now', async () => {
  const { world, add, pass, timeTo } = await worldOf({ a: honest(SMALL) });
  const local = new Date(world.time.now);
  const from = (60 * local.getHours() + local.getMinutes() + 10) % 1440;
  await world.perform((commands) =>
    commands.changeSettings({ changes: { hours: { from, to: (from + 60) % 1440 } } }),
  );
  await add(...links('a', 2));
  await pass(60_000);
  expect(world.wire.requests).toEqual([]);
  expect(world.shown.get('http://a/0.bin')?.status.problem).toEqual({ kind: 'outside-hours' });
  await world.perform((commands) => commands.startNow({ key: 'http://a/1.bin' }));
  expect(await timeTo('http://a/1.bin')).toBeLessThan(1000);
  expect((await timeTo('http://a/0.bin')) / 60_000).toBeCloseTo(9, 0);
});

test('a total speed limit charges small files for what came', async () => {
  const { add, timeTo } = await worldOf({ a: honest(noise(10_000)) }, { totalSpeedLimit: 5_000_000 });
  await add(...links('a', 40));
  expect(await timeTo('http://a/39.bin')).toBeLessThan(2000);
});

test('when the hours end, what cannot resume is left to finish, and the rest waits', async () => {
  const { world, add, pass, timeTo } = await worldOf({ a: withoutRanges(FILE), b: honest(FILE) });
  await add('http://a/0.bin', 'http://b/0.bin');
  await pass(500);
  const from = (60 * new Date(world.time.now).getHours() + 180) % 1440;
  await world.perform((commands) => commands.changeSettings({ changes: { hours: { from, to: from + 30 } } }));
  expect(await timeTo('http://a/0.bin')).toBeLessThan(15_000);
  expect(world.shown.get('http://b/0.bin')?.status.problem).toEqual({ kind: 'outside-hours' });
});

test('off Wi-Fi, what cannot resume is left to finish, and the rest waits with its bytes', async () => {
  const servers = { a: withoutRanges(FILE), b: honest(FILE), c: honest(SMALL) };
  const { world, add, pass, read, timeTo } = await worldOf(servers, { onlyOnWifi: true });
  await add('http://a/0.bin', 'http://b/0.bin');
  await pass(500);
  world.isOffWifi = true;
  await add(...links('c', 2));
  expect(await timeTo('http://a/0.bin')).toBeLessThan(15_000);
  const before = read();
  await pass(60_000);
  expect(read()).toBe(before);
  for (const link of ['http://b/0.bin', 'http://c/0.bin'])
    expect(world.shown.get(link)?.status.problem).toEqual({ kind: 'not-on-wifi' });
  await world.perform((commands) => commands.startNow({ key: 'http://c/1.bin' }));
  expect(await timeTo('http://c/1.bin')).toBeLessThan(1000);
  world.isOffWifi = false;
  expect(await timeTo('http://b/0.bin')).toBeLessThan(4000);
  expect(read()).toBeLessThan(2.02 * FILE.length);
});

test('a network that is gone for hours costs nothing, and its return is acted on at once', async () => {
  let online = true;
  const { world, add, pass, read, timeTo } = await worldOf({
    a: (asked) => (online ? honest(FILE) : dropped)(asked),
  });
  await add('http://a/0.bin');
  await pass(1200);
  online = false;
  await world.perform((commands) => commands.pause({ targets: 'all' }));
  await world.perform((commands) => commands.resume({ targets: 'all' }));
  await pass(3 * 3_600_000);
  online = true;
  await world.perform((commands) => commands.wake({}));
  expect(await timeTo('http://a/0.bin')).toBeLessThan(2500);
  expect(read()).toBeLessThan(1.01 * FILE.length);
  expect(world.disk.downloads.get('http://a/0.bin')?.elapsedMs).toBeLessThan(6000);
});

test('a file goes only when no row and no group refers to it', async () => {
  const { world, add } = await worldOf({ a: honest(SMALL) });
  const [shared, own] = links('a', 2) as [string, string];
  await add(shared);
  await world.perform((commands) =>
    commands.addGroup({ id: 'g', name: 'g', files: [{ url: shared }, { url: own }] }),
  );
  await world.settle(own);
  await world.perform((commands) => commands.remove({ targets: { groups: ['g'] } }));
  expect([...world.disk.chunks.keys()]).toEqual([shared]);
  expect(world.disk.fileOf(shared).equals(SMALL)).toBe(true);
  await world.perform((commands) => commands.remove({ targets: { keys: [shared] } }));
  expect(world.disk.chunks.size).toBe(0);
});

test.each([
  [undefined, 13],
  [64, 32],
])(
  'with each connection capped and a limit of %s, the speed is that of %i or more',
  async (limit, worth) => {
    const big = noise(256 * MiB);
    const capped = { pace: () => ({ bytes: 128 * KiB, ms: 250 }) };
    const { add, timeTo } = await worldOf(
      { a: honest(big) },
      limit ? { connectionsPerHost: limit } : {},
      capped,
    );
    await add('http://a/0.bin');
    expect(await timeTo('http://a/0.bin')).toBeLessThan(512_000 / worth);
  },
  60_000,
);

test('where the link is the limit, the connections go back to six', async () => {
  const shared = () => ({
    bytes: 64 * KiB,
    get ms() {
      return 20 * open().length;
    },
  });
  const { add, pass, open } = await worldOf({ a: honest(noise(200 * MiB)) }, {}, { pace: shared });
  await add('http://a/0.bin');
  const counts: number[] = [];
  await pass(50_000, () => counts.push(open().length));
  expect(counts.toSorted((a, b) => a - b)[counts.length >> 1]).toBe(6);
}, 60_000);
