import { describe, expect, test } from 'vitest';
import { KiB, MiB } from '../../src/lib/bytes';
import { DEFAULT_TUNING } from '../../src/engine/tuning';
import { honest, page, type Behaviour } from '../servers/faults-behaviour';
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

async function download(server: Behaviour, sight: string, file = FILE, downloadSpeedLimit = 0) {
  const wire = {
    servers: { 'a.test': server },
    hidden: sight === 'hidden',
    relayed: sight === 'relayed',
    pace,
  };
  const world = new World(1, wire, SMALL_SIZES);
  world.disk.settings = { ...world.disk.settings, downloadSpeedLimit };
  await world.start();
  await world.perform((commands) => commands.add({ files: [{ url: URL }] }));
  const began = world.time.now;
  const { state, proof } = await world.settle(URL, 400_000);
  expect(state, world.logOf(URL)).toBe('complete');
  expect(world.disk.fileOf(URL).equals(file)).toBe(true);
  const read = world.wire.requests.reduce((sum, request) => sum + request.read, 0);
  return { proof, copies: read / file.length, ms: world.time.now - began };
}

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
        const { ms } = await download(goodFor(life, honest(file), refusal), sight, file, limit);
        expect(ms).toBeGreaterThan((900 * file.length) / limit);
      }
    });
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

test('seams in blank bytes that a spent link leaves unchecked make the file unproven', async () => {
  const blank = Buffer.concat([noise(4 * KiB), Buffer.alloc(MiB), noise(4 * KiB)]);
  const { proof } = await download(goodFor({ ms: 500 }, honest(blank), REFUSALS['403']!), 'hidden', blank);
  expect(proof).toBe('unproven');
});
