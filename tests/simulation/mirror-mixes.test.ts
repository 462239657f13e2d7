import { expect, test } from 'vitest';
import { dropped, honest, misplacing, NEW_VERSION, page } from '../servers/faults-behaviour';
import { altered, noise } from '../servers/faults-content';
import { KiB, MiB, sha256 } from '../servers/files';
import { Random } from './random';
import { World } from './world';

const file = noise(3 * MiB);
const everywhere = Array.from({ length: 48 }, (_, index) => (index + 0.37) / 48);
const BAD_MIRRORS = Object.entries({
  dead: dropped,
  missing: () => page(404),
  failing: () => page(500),
  stale: honest(noise(2 * MiB, 'last release'), NEW_VERSION),
  longer: honest(noise(4 * MiB, 'next release'), NEW_VERSION),
  other: honest(noise(file.length, 'another')),
  subtle: honest(altered(file, everywhere)),
  misplacing: misplacing(file, (start) => start % (300 * KiB)),
});

async function download(seed: number, checksum: string) {
  const random = new Random(seed);
  const mirrors = Array.from({ length: random.int(1, 5) }, () => random.pick(BAD_MIRRORS));
  mirrors.splice(random.int(0, mirrors.length + 1), 0, ['good', honest(file)]);
  const hosts = mirrors.map(([name], index) => `${name}-${index}.test`);
  const servers = Object.fromEntries(mirrors.map(([, behaviour], index) => [hosts[index], behaviour]));
  const world = new World(seed, { servers, hidden: random.chance(0.5) });
  await world.start();
  const [url, ...others] = hosts.map((host) => `http://${host}/file.bin`) as [string, ...string[]];
  const spec = {
    url,
    mirrors: others,
    checksum: { algorithm: 'sha256', hex: checksum, from: 'user' } as const,
  };
  await world.perform((commands) => commands.add({ files: [spec] }));
  let result = await world.settle(url, 300_000);
  // Where one mirror gave every byte and none disagreed, the checksum may be what is wrong, so the user decides.
  const asked = result.problem?.kind === 'checksum-mismatch';
  if (asked) {
    await world.perform((commands) => commands.repair({ key: url }));
    result = await world.settle(url, 300_000);
  }
  const story = `${hosts.join()} hidden: ${world.wire.hidden}\n${world.logOf(url).split('\n').slice(-25).join('\n')}`;
  return { ...result, story, bytes: () => world.disk.fileOf(url) };
}

const seeds = (count: number) => Array.from({ length: count }, (_, seed) => seed);

test.each(seeds(40))('one good mirror among bad ones gives the right file (seed %i)', async (seed) => {
  const { proof, story, bytes } = await download(seed, sha256(file));
  expect(proof, story).toBe('verified');
  expect(bytes().equals(file), story).toBe(true);
});

test.each(seeds(10))('a checksum that no mirror meets ends in a mismatch (seed %i)', async (seed) => {
  const { state, problem, story } = await download(seed, sha256('something else'));
  expect([state, problem?.kind], story).toEqual(['blocked', 'checksum-mismatch']);
});
