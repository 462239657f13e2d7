import { expect, test } from 'vitest';
import { KiB, MiB } from '../../src/lib/bytes';
import type { FileSpec } from '../../src/model/download';
import {
  dropped,
  honest,
  NEW_VERSION,
  NO_VALIDATORS,
  page,
  type Behaviour,
} from '../servers/faults-behaviour';
import { altered, noise } from '../servers/faults-content';
import { sha256 } from '../servers/files';
import { World } from './world';

const FILE = noise(24 * MiB);
const OTHER = noise(24 * MiB, 'other');
const FLAWED = altered(
  FILE,
  Array.from({ length: 40 }, (_, index) => (index + 0.37) / 40),
);
const URL = 'http://a/file.iso';
const checksum = { algorithm: 'sha256', hex: sha256(FILE), from: 'user' } as const;
const pieces = {
  algorithm: 'sha256' as const,
  length: MiB,
  hashes: Array.from({ length: 24 }, (_, index) => sha256(FILE.subarray(index * MiB, (index + 1) * MiB))),
};

async function download(servers: Record<string, Behaviour>, spec: Partial<FileSpec> = {}) {
  const world = new World(1, { servers, pace: () => ({ bytes: 32 * KiB, ms: 125 }) });
  world.disk.settings = { ...world.disk.settings, connectionsPerHost: 6 };
  await world.start();
  const mirrors = Object.keys(servers)
    .slice(1)
    .map((host) => `http://${host}/file.iso`);
  const began = world.time.now;
  await world.perform((commands) => commands.add({ files: [{ url: URL, mirrors, ...spec }] }));
  const result = await world.settle(URL);
  const read = (host = '') =>
    world.wire.requests.reduce(
      (sum, request) => sum + (request.url.includes(`//${host}`) ? request.read : 0),
      0,
    );
  return {
    world,
    result,
    read,
    ms: world.time.now - began,
    right: () => world.disk.fileOf(URL).equals(FILE),
  };
}

test('three mirrors are nearly three times as fast as one', async () => {
  const one = await download({ a: honest(FILE) });
  const three = await download({ a: honest(FILE), b: honest(FILE), c: honest(FILE) });
  expect(one.ms / three.ms).toBeGreaterThan(2.7);
  expect(three.result.proof).toBe('consistent');
});

test.each([
  ['another date', honest(FILE), honest(FLAWED, NEW_VERSION)],
  ['no validator', honest(FILE, NO_VALIDATORS), honest(FLAWED, NO_VALIDATORS)],
])('without a checksum, a mirror with %s is not mixed in', async (_kind, a, b) => {
  const { right } = await download({ a, b });
  expect(right()).toBe(true);
});

const BAD_MIRRORS: Record<string, Behaviour> = {
  dead: dropped,
  missing: () => page(404),
  stale: honest(OTHER, NEW_VERSION),
  shorter: honest(OTHER.subarray(MiB)),
  'subtly wrong': honest(FLAWED),
};

test.each(
  Object.keys(BAD_MIRRORS).flatMap((kind) => [
    [kind, 'first'],
    [kind, 'second'],
  ]),
)('a %s mirror, listed %s, does not spoil the file', async (kind, place) => {
  const [bad, good] = [BAD_MIRRORS[kind]!, honest(FILE)];
  const { world, result, right } = await download(
    place === 'first' ? { a: bad, b: good } : { a: good, b: bad },
    { checksum },
  );
  expect(result.proof, world.logOf(URL)).toBe('verified');
  expect(right()).toBe(true);
});

test.each([
  ['with piece hashes, only the bad piece', { pieces }, 1.1 * MiB],
  ['without them, less than the whole file', {}, 0.8 * FILE.length],
])('repair fetches, %s', async (_kind, spec, most) => {
  let served = altered(FILE, [0.02]);
  const { world, result, read, right } = await download(
    { a: (asked) => honest(served)(asked) },
    { checksum, ...spec },
  );
  expect(result.problem).toMatchObject({
    kind: 'checksum-mismatch',
    expected: checksum.hex,
    actual: sha256(served),
  });
  served = FILE;
  const before = read();
  await world.perform((commands) => commands.repair({ key: URL }));
  expect((await world.settle(URL)).proof).toBe('verified');
  expect(right()).toBe(true);
  expect(read() - before).toBeLessThan(most);
});

test('a wrong checksum ends blocked after each mirror has been tried once', async () => {
  const { result, read } = await download(
    { a: honest(FILE), b: honest(FILE) },
    { checksum: { ...checksum, hex: sha256(OTHER) } },
  );
  expect(result.problem?.kind).toBe('checksum-mismatch');
  expect(read()).toBeLessThan(3.1 * FILE.length);
});

test('hashing goes on from its saved state after a crash', async () => {
  const world = new World(1, { servers: { a: honest(FILE) }, pace: () => ({ bytes: 32 * KiB, ms: 30 }) });
  world.disk.settings = { ...world.disk.settings, connectionsPerHost: 1 };
  await world.start();
  await world.perform((commands) => commands.add({ files: [{ url: URL, checksum }] }));
  await world.time.runUntil(() => world.hashedBytes > 16 * MiB, 60_000);
  world.crash();
  expect((await world.settle(URL)).proof).toBe('verified');
  expect(world.hashedBytes).toBeLessThan(FILE.length + 3 * MiB);
});

test('a repair that replaces every chunk does not begin the hash anew at each', async () => {
  let served = OTHER;
  const { world, right } = await download({ a: (asked) => honest(served)(asked) }, { checksum });
  served = FILE;
  world.hashedBytes = 0;
  await world.perform((commands) => commands.repair({ key: URL }));
  expect((await world.settle(URL)).proof).toBe('verified');
  expect(right()).toBe(true);
  expect(world.hashedBytes / FILE.length).toBeLessThan(3.1);
});
