import { describe, expect, test } from 'vitest';
import { KiB, MiB } from '../../src/lib/bytes';
import { DEFAULT_TUNING } from '../../src/engine/tuning';
import { changing, cutAfter, honest, moving, page, type Behaviour } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { goodFor } from '../servers/faults-lasting';
import { World } from './world';

const URL = 'http://a.test/file.bin';
const FILE = noise(12 * MiB);
/** With sizes a sixty-fourth of the real ones, the file is three windows long. */
const SMALL_SIZES = { ...DEFAULT_TUNING, chunk: 64 * KiB, minRange: 8 * KiB, window: 4 * MiB };
const pace = () => ({ bytes: 8 * KiB, ms: 100 });
const REFUSALS: Record<string, Behaviour> = {
  '403': () => page(403),
  'a 410 without CORS headers': () => ({ ...page(410), bare: true }),
  'a page': () => page(200, 'This link has expired'),
};

type Commands = NonNullable<World['engine']>['commands'];

async function worldOf(servers: Record<string, Behaviour>, sight: string, downloadSpeedLimit = 0) {
  const world = new World(
    1,
    { servers, hidden: sight === 'hidden', relayed: sight === 'relayed', pace },
    SMALL_SIZES,
  );
  world.disk.settings = { ...world.disk.settings, downloadSpeedLimit };
  await world.start();
  return world;
}

/** A Blob would be read in real time, which the fake clock does not wait for. */
function partialOf(file: Buffer, size: number) {
  return {
    size,
    slice: (start: number, end: number) => ({
      arrayBuffer: async () => new Uint8Array(file.subarray(start, end)).buffer,
    }),
  };
}

async function download(server: Behaviour, sight: string, file = FILE, downloadSpeedLimit = 0, url = URL) {
  const world = await worldOf({ 'a.test': server }, sight, downloadSpeedLimit);
  await world.perform((commands) => commands.add({ files: [{ url }] }));
  const began = world.time.now;
  const { state, proof } = await world.settle(url, 400_000);
  expect(state, world.logOf(url)).toBe('complete');
  expect(world.disk.fileOf(url).equals(file)).toBe(true);
  const read = world.wire.requests.reduce((sum, request) => sum + request.read, 0);
  return { proof, copies: read / file.length, ms: world.time.now - began };
}

describe('a link that outruns the store', () => {
  const large = noise(24 * MiB);

  async function requestsTo(server: Behaviour, url = URL) {
    const fast = () => ({ bytes: 16 * KiB, ms: 10 });
    const world = new World(1, { servers: { 'a.test': server }, pace: fast }, SMALL_SIZES);
    world.leastWriteMs = 80;
    world.disk.settings = { ...world.disk.settings, connectionsPerHost: 6 };
    await world.start();
    await world.perform((commands) => commands.add({ files: [{ url }] }));
    expect((await world.settle(url, 400_000)).state, world.logOf(url)).toBe('complete');
    expect(world.disk.fileOf(url).equals(large)).toBe(true);
    return world.wire.requests;
  }

  test.each([
    ...[3, 8, 20, 50, 100].map((requests) => ({ requests })),
    ...[1000, 10_000, 15_500, 25_000].map((ms) => ({ ms })),
  ])('arrives though it is good for %o', async (life) => {
    const requests = await requestsTo(goodFor(life, honest(large)));
    expect(requests.reduce((sum, { read }) => sum + read, 0)).toBeLessThan(1.5 * large.length);
  });

  test('comes in short ranges, beside a long reply that waits unread', async () => {
    const requests = await requestsTo(honest(large));
    expect(Math.max(...requests.map(({ read }) => read))).toBeLessThan(large.length / 16);
    expect(requests.reduce((sum, { read }) => sum + read, 0)).toBeLessThan(1.01 * large.length);
  });

  test('gets a new long reply from time to time only if it is signed', async () => {
    const longReplies = async (url: string) =>
      (await requestsTo(honest(large), url)).filter(
        ({ range }) => range?.end === Infinity && range.start < large.length - SMALL_SIZES.window / 2,
      ).length;
    expect(await longReplies(URL)).toBe(1);
    expect(await longReplies(`${URL}?signature=8f14e45fceea167a`)).toBeGreaterThan(1);
  });
});

describe.each(['exposed', 'hidden', 'relayed'])('with headers %s', (sight) => {
  describe.each(Object.entries(REFUSALS))('a link that ends in %s', (name, refusal) => {
    // One reply with a hidden range may have been cut short, and a page does not show that the link is spent.
    const ofOneReply = sight === 'hidden' && name === 'a page' ? 'unproven' : 'consistent';
    test.each([
      { requests: 1 },
      { requests: 2 },
      { requests: 3 },
      { requests: 8 },
      { requests: 20 },
      { ms: 10_000 },
    ])('arrives though it is good for %o', async (life) => {
      const { proof } = await download(goodFor(life, honest(FILE), refusal), sight);
      expect(proof).toBe(life.requests === 1 ? ofOneReply : 'consistent');
    });

    // One connection gives 80 KiB a second.
    test.each([40 * KiB, 400 * KiB])('arrives under a limit of %i bytes a second', async (limit) => {
      const file = FILE.subarray(0, MiB);
      for (const life of [{ requests: 1 }, { requests: 3 }, { ms: 5000 }]) {
        // Without the relay, a link that has worked twice and is not signed is held to the limit by short ranges.
        const url = sight === 'relayed' || life.requests === 1 ? URL : `${URL}?signature=8f14e45fceea167a`;
        const { ms } = await download(goodFor(life, honest(file), refusal), sight, file, limit, url);
        expect(ms).toBeGreaterThan((900 * file.length) / limit);
      }
    });
  });

  describe.each([1, 2, 4, 8, Infinity])('a rescue by a link that is good for %d requests', (requests) => {
    const file = FILE.subarray(0, 600 * KiB);
    const kept = 400 * KiB;

    async function rescue(command: (commands: Commands) => Promise<unknown>, world: World) {
      const before = world.wire.requests.length;
      await world.perform(command);
      expect((await world.settle(URL, 400_000)).state, world.logOf(URL)).toBe('complete');
      expect(world.disk.fileOf(URL).equals(file)).toBe(true);
      const read = world.wire.requests.slice(before).reduce((sum, request) => sum + request.read, 0);
      expect(read).toBeLessThan(kept);
    }

    test('goes on after Replace link', async () => {
      const dying = goodFor(
        { requests: 1 },
        changing(honest(file), (reply) => cutAfter(reply, kept)),
      );
      const world = await worldOf({ 'a.test': dying, 'b.test': goodFor({ requests }, honest(file)) }, sight);
      await world.perform((commands) => commands.add({ files: [{ url: URL }] }));
      expect((await world.settle(URL)).state).toBe('blocked');
      await rescue(
        (commands) => commands.replaceLink({ key: URL, link: { url: 'http://b.test/file.bin' } }),
        world,
      );
    });

    test('goes on from a partial file', async () => {
      const world = await worldOf({ 'a.test': goodFor({ requests }, honest(file)) }, sight);
      await rescue(
        (commands) => commands.continueFromFile({ file: { url: URL }, partial: partialOf(file, kept) }),
        world,
      );
    });
  });

  test('a one-use link refuses the partial file of another', async () => {
    const world = await worldOf({ 'a.test': goodFor({ requests: 1 }, honest(FILE)) }, sight);
    const partial = partialOf(noise(MiB, 'other'), MiB);
    await expect(
      world.perform((commands) => commands.continueFromFile({ file: { url: URL }, partial })),
    ).rejects.toThrow('other-file');
    expect(world.wire.requests.filter(({ open }) => open)).toEqual([]);
  });

  test('under a speed limit, a long reply stays open only where the relay paces it', async () => {
    const world = await worldOf({ 'a.test': honest(FILE) }, sight, 40 * KiB);
    await world.perform((commands) => commands.add({ files: [{ url: URL }] }));
    await world.time.runUntil(() => false, 2000);
    expect(world.wire.requests[0]!.open).toBe(sight === 'relayed');
  });

  test('more connections reach a speed limit that one cannot', async () => {
    const { copies, ms } = await download(honest(FILE), sight, FILE, 256 * KiB);
    expect(copies).toBeLessThan(1.02);
    expect(ms / 48_000).toBeCloseTo(1, 0.7);
  });

  test('an ordinary link has under 1% fetched twice, over many connections', async () => {
    const { copies, ms } = await download(honest(FILE), sight);
    expect(copies).toBeLessThan(1.01);
    // One connection would take 154 s.
    expect(ms).toBeLessThan(16_000);
  });
});

test.each([
  ['whole', MiB, 'complete'],
  ['cut short at a round length', 128 * KiB, 'blocked'],
])('the rest of a partial file, in one reply with a hidden range that is %s', async (_, most, state) => {
  const file = FILE.subarray(0, MiB);
  const capped = (range = '') => range.replace(/(\d+)-$/, (_, start) => `${start}-${+start + most - 1}`);
  const capping: Behaviour = (asked) =>
    honest(file)({ ...asked, headers: { range: capped(asked.headers.range) } });
  const world = await worldOf({ 'a.test': goodFor({ requests: 1 }, capping) }, 'hidden');
  await world.perform((commands) =>
    commands.continueFromFile({ file: { url: URL }, partial: partialOf(file, 400 * KiB) }),
  );
  const ended = await world.settle(URL, 400_000);
  expect([ended.state, ended.proof]).toEqual([state, state === 'complete' ? 'unproven' : undefined]);
});

describe('the last look at the end', () => {
  const file = FILE.subarray(0, 100 * KiB);
  const limited = (seconds: number) => () => page(429, undefined, { 'retry-after': `${seconds}` });
  /** The first requests get these answers, and all later ones the last. */
  const inTurn = (...answers: Behaviour[]): Behaviour => {
    return (asked) => (answers.length > 1 ? answers.shift()! : answers[0]!)(asked);
  };

  test('waits out a rate limit, behind which more of the file may lie', async () => {
    const capped = moving(honest(file), (start, end) => [start, Math.min(end, start + 5000)]);
    await download(inTurn(capped, limited(2), limited(2), limited(2), capped), 'hidden', file);
  });

  test.each([5, 3600])('is given up where the host goes on asking for %i s', async (seconds) => {
    const small = file.subarray(0, 5000);
    const { ms } = await download(inTurn(honest(small), limited(seconds)), 'exposed', small);
    expect(ms).toBeLessThan(120_000);
  });

  test('is not given up once it has shown another file', async () => {
    const [old, anew] = [
      honest(file, { etag: '"old"' }),
      honest(noise(file.length, 'new'), { etag: '"new"' }),
    ];
    const atEnd = inTurn(anew, REFUSALS['403']!);
    let hasEnded = false;
    const server: Behaviour = (asked) => {
      hasEnded ||= asked.headers.range === `bytes=${file.length - 256}-`;
      return (hasEnded ? atEnd : old)(asked);
    };
    const world = new World(1, { servers: { 'a.test': server }, pace }, SMALL_SIZES);
    await world.start();
    await world.perform((commands) => commands.add({ files: [{ url: URL }] }));
    expect((await world.settle(URL, 400_000)).state, world.logOf(URL)).toBe('blocked');
  });
});

test('seams in blank bytes that a spent link leaves unchecked make the file unproven', async () => {
  const blank = Buffer.concat([noise(4 * KiB), Buffer.alloc(MiB), noise(4 * KiB)]);
  const { proof } = await download(goodFor({ ms: 500 }, honest(blank), REFUSALS['403']!), 'hidden', blank);
  expect(proof).toBe('unproven');
});

test('a check across blank bytes that is always cut gives way to a second reading', async () => {
  const blank = Buffer.concat([noise(4 * KiB), Buffer.alloc(250 * KiB), noise(4 * KiB)]);
  const world = await worldOf(
    { 'a.test': changing(honest(blank), (reply) => cutAfter(reply, 100_000)) },
    'hidden',
  );
  await world.perform((commands) => commands.add({ files: [{ url: URL }] }));
  expect(await world.settle(URL, 400_000)).toMatchObject({ state: 'complete', proof: 'consistent' });
  expect(world.logOf(URL)).toContain('Reading it a second time');
  expect(world.disk.fileOf(URL).equals(blank)).toBe(true);
});
