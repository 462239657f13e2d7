import { expect, test } from 'vitest';
import { KiB, MiB } from '../../src/model/bytes';
import { isSavable, type FileSpec } from '../../src/model/download';
import {
  cutAfter,
  honest,
  NEW_VERSION,
  page,
  redirect,
  withoutRanges,
  type Behaviour,
} from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { sha256 } from '../servers/files';
import { World } from './world';

const FILE = noise(6 * MiB);
const SMALL = noise(20_000);
const LINK = 'http://a/f.bin';

const checksum = { algorithm: 'sha256', hex: sha256(FILE), from: 'user' } as const;
const links = (host: string, count: number) =>
  Array.from({ length: count }, (_, index) => ({ url: `http://${host}/${index}.bin` }));

function flipped(file: Buffer, at: number): Buffer {
  const copy = Buffer.from(file);
  copy[at]! ^= 0xff;
  return copy;
}

function onDisk(file: Buffer) {
  const slice = (start, end) => ({
    arrayBuffer: async () => new Uint8Array(file.subarray(start, end)).buffer,
  });
  return { size: file.length, slice };
}

async function worldOf(servers: Record<string, Behaviour>, wire = {}) {
  const world = new World(1, { servers, ...wire });
  await world.start();
  const add = (...files: FileSpec[]) => world.perform((commands) => commands.add({ files }));
  const pass = (ms: number) => world.time.runUntil(() => false, ms);
  const read = () => world.wire.requests.reduce((sum, request) => sum + request.read, 0);
  return { world, add, pass, read };
}

test('a file whose checksum has matched is not spoilt by bytes still on their way', async () => {
  const servers = { a: withoutRanges(flipped(FILE, 5000)) };
  const { world, add } = await worldOf(servers);
  await add({ url: LINK, checksum });
  await world.settle(LINK);
  // The first chunk of the reply mends the file, and the bytes just behind it would harm it.
  servers.a = withoutRanges(flipped(FILE, 4 * MiB + 10));
  world.wire.pace = () => ({ bytes: 100_000, ms: 1 });
  await world.perform((commands) => commands.repair({ url: LINK }));
  const { proof } = await world.settle(LINK);
  expect(proof).toBe(world.disk.fileOf(LINK).equals(FILE) ? 'verified' : undefined);
});

test('a complete file from disk is unproven, since samples are not proof', async () => {
  const { world } = await worldOf({ a: honest(FILE) });
  const partial = onDisk(flipped(FILE, MiB));
  await world.perform((commands) => commands.continueFromFile({ file: { url: LINK }, partial }));
  expect(await world.settle(LINK)).toMatchObject({ state: 'complete', proof: 'unproven' });
});

test('a checksum that is given while a partial file is being checked is kept', async () => {
  const { world, pass } = await worldOf({ a: honest(FILE) }, { latencyMs: () => 500 });
  const partial = onDisk(flipped(FILE, 100_000).subarray(0, 2 * MiB));
  void world.engine!.commands.continueFromFile({ file: { url: LINK }, partial });
  await pass(1000);
  await world.perform((commands) => commands.setChecksum({ url: LINK, checksum }));
  expect((await world.settle(LINK)).problem?.kind).toBe('checksum-mismatch');
});

test('silent hosts with more files in line do not push out the one that works', async () => {
  const silent: Behaviour = (asked) => ({ ...honest(SMALL)(asked), delayMs: 3_600_000 });
  const { world, add } = await worldOf({ w: silent, x: silent, y: silent, z: silent, a: honest(FILE) });
  await add(...['w', 'x', 'y', 'z'].flatMap((host) => links(host, 2)));
  await world.time.runUntil(() => false, 100);
  await add({ url: LINK });
  expect((await world.settle(LINK, 8000)).state).toBe('complete');
});

test('links that keep failing do not starve the good one behind them', async () => {
  const a: Behaviour = (asked) =>
    asked.path === '/f.bin' ? honest(SMALL)(asked) : { ...page(404), bare: true };
  const { world, add } = await worldOf({ a }, { latencyMs: () => 1000 });
  await add(...links('a', 150), { url: LINK });
  expect((await world.settle(LINK, 600_000)).state).toBe('complete');
});

test('a store that cannot read back what it wrote is reported, not fed for ever', async () => {
  const { world, add, pass, read } = await worldOf({ a: honest(SMALL) });
  world.disk.onWrite = () => world.disk.chunksOf(LINK).forEach((chunk) => (chunk.damaged = true));
  await add({ url: LINK });
  await pass(20_000);
  expect(world.disk.downloads.get(LINK)?.status.problem?.kind).toBe('storage-failed');
  expect(read()).toBeLessThan(30 * SMALL.length);
  world.disk.onWrite = () => {};
  expect((await world.settle(LINK)).state).toBe('complete');
});

test('a full disk does not have a file without ranges read again and again', async () => {
  const { world, add, pass, read } = await worldOf(
    { a: withoutRanges(FILE) },
    { pace: () => ({ bytes: 64 * KiB, ms: 1000 }) },
  );
  world.disk.quota = 4 * MiB;
  await add({ url: LINK });
  await pass(600_000);
  expect(read()).toBeLessThan(2 * FILE.length);
  world.disk.quota = Infinity;
  expect((await world.settle(LINK)).state).toBe('complete');
});

test('a server that ignores a range now and then is not read from the start', async () => {
  const file = noise(24 * MiB);
  let asks = 0;
  const { world, add, read } = await worldOf({
    a: (asked) => (++asks % 2 ? cutAfter(honest(file)(asked), 4 * MiB) : withoutRanges(file)(asked)),
  });
  await world.perform((commands) => commands.changeSettings({ changes: { connectionsPerHost: 1 } }));
  await add({ url: LINK });
  expect((await world.settle(LINK)).state).toBe('complete');
  expect(read()).toBeLessThan(1.1 * file.length);
});

test('piece hashes that come after a mismatch narrow its repair', async () => {
  const servers = { a: honest(flipped(FILE, 5 * MiB + 9000)) };
  const { world, add, read } = await worldOf(servers);
  await add({ url: LINK, checksum });
  await world.settle(LINK);
  servers.a = honest(FILE);
  const hashes = Array.from({ length: 6 }, (_, index) =>
    sha256(FILE.subarray(index * MiB, (index + 1) * MiB)),
  );
  await add({ url: LINK, checksum, pieces: { algorithm: 'sha256', length: MiB, hashes } });
  await world.settle(LINK);
  const before = read();
  await world.perform((commands) => commands.repair({ url: LINK }));
  expect((await world.settle(LINK)).proof).toBe('verified');
  expect(read() - before).toBeLessThan(1.1 * MiB);
});

test('a link that is added again with its login carries on', async () => {
  const { world, add } = await worldOf({
    a: (asked) => (asked.headers.authorization ? honest(SMALL)(asked) : page(401)),
  });
  await add({ url: LINK });
  expect((await world.settle(LINK)).problem?.kind).toBe('login-needed');
  await add({ url: 'http://user:secret@a/f.bin' });
  expect((await world.settle(LINK)).state).toBe('complete');
});

test('an engine that has stopped writes nothing more', async () => {
  const { world, add, pass } = await worldOf({ a: honest(SMALL) });
  await add(...links('a', 5));
  await pass(5000);
  await add(...links('a', 5));
  await world.perform(() => world.engine!.stop());
  let writes = 0;
  world.disk.onWrite = () => void writes++;
  await pass(5000);
  expect(writes).toBe(0);
});

test.each([
  ['a timestamp', '1893456000'],
  ['zero', '0'],
])('a Retry-After that is %s neither hammers the host nor shuts it for good', async (_kind, value) => {
  const servers: Record<string, Behaviour> = { a: () => page(429, undefined, { 'retry-after': value }) };
  const { world, add, pass } = await worldOf(servers);
  await add({ url: LINK });
  await pass(120_000);
  expect(world.wire.requests.length).toBeLessThan(20);
  servers.a = honest(SMALL);
  expect((await world.settle(LINK)).state).toBe('complete');
});

test('a token in the path of a redirect stays out of the log', async () => {
  const { world, add } = await worldOf({ a: () => redirect('http://b/t0ken/f.bin'), b: honest(FILE) });
  await add({ url: LINK });
  await world.settle(LINK);
  expect(world.wire.requests.some(({ url }) => url.includes('t0ken'))).toBe(true);
  expect(world.logOf(LINK)).not.toContain('t0ken');
});

test('a link that is replaced twice keeps its mirror', async () => {
  const { world, add } = await worldOf({ a: honest(SMALL), b: honest(SMALL) });
  await add({ url: LINK, mirrors: ['http://b/f.bin'] });
  for (const url of [`${LINK}?1`, `${LINK}?2`])
    await world.perform((commands) => commands.replaceLink({ url: LINK, link: { url } }));
  const inUse = (await world.settle(LINK)).sources.filter(({ replaced }) => !replaced);
  expect(inUse.map(({ url }) => url)).toEqual(['http://b/f.bin', `${LINK}?2`]);
});

test.each([404, 410, 403])(
  'a link that answers %i during a repair leaves the file savable',
  async (status) => {
    const served = flipped(FILE, 5000);
    const servers = { a: honest(served) };
    const { world, add } = await worldOf(servers);
    await add({ url: LINK, checksum });
    await world.settle(LINK);
    servers.a = () => page(status);
    await world.perform((commands) => commands.repair({ url: LINK }));
    expect(isSavable(await world.settle(LINK))).toBe(true);
    expect(world.disk.fileOf(LINK).equals(served)).toBe(true);
  },
);

test.each([
  ['the new version', FILE, 'verified'],
  ['a damaged copy of it', flipped(FILE, 5000), undefined],
])('a saved link that is added with a new checksum is held to it: %s', async (_, served, proof) => {
  const servers = { a: honest(SMALL) };
  const { world, add } = await worldOf(servers);
  await add({ url: LINK });
  await world.settle(LINK);
  await world.perform((commands) => commands.saved({ files: [{ url: LINK, generation: 0 }], free: true }));
  servers.a = honest(served, NEW_VERSION);
  await add({ url: LINK, checksum });
  expect(await world.settle(LINK)).toMatchObject({ given: { checksum }, proof, sha256: sha256(served) });
});

test('a collection that is added again does not pass off a stale file as current', async () => {
  const servers = { a: honest(SMALL) };
  const { world, pass } = await worldOf(servers);
  const addGroup = () =>
    world.perform((commands) => commands.addGroup({ id: 'g', name: 'g', files: [{ url: LINK }] }));
  await addGroup();
  await world.settle(LINK);
  servers.a = honest(flipped(SMALL, 9), NEW_VERSION);
  await addGroup();
  await pass(2000);
  expect((await world.settle(LINK)).problem?.kind).toBe('newer-version');
});

test('a link that works once keeps its place while its reply is on the way', async () => {
  const used = new Set<string>();
  const once: Behaviour = (asked) =>
    used.has(asked.path)
      ? page(410)
      : (used.add(asked.path), { ...withoutRanges(SMALL)(asked), delayMs: 3900 });
  const { world, add } = await worldOf({ once, a: honest(SMALL) });
  await add(...links('once', 4));
  await world.time.runUntil(() => false, 100);
  await add({ url: LINK });
  for (const { url } of links('once', 4)) expect((await world.settle(url)).state).toBe('complete');
});
