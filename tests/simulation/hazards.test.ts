import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { KiB, MiB } from '../../src/lib/bytes';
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
import { noise, text } from '../servers/faults-content';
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
  await world.perform((commands) => commands.repair({ key: LINK }));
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
  await world.perform((commands) => commands.setChecksum({ key: LINK, checksum }));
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
  await world.perform((commands) => commands.repair({ key: LINK }));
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
    await world.perform((commands) => commands.replaceLink({ key: LINK, link: { url } }));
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
    await world.perform((commands) => commands.repair({ key: LINK }));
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
  await world.perform((commands) => commands.saved({ files: [{ key: LINK, generation: 0 }], free: true }));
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

test('a full disk is asked for room without fetching anything', async () => {
  const { world, add, pass, read } = await worldOf({ a: honest(FILE) });
  world.disk.quota = MiB;
  await add({ url: LINK });
  await pass(5000);
  const before = read();
  await pass(120_000);
  expect(read()).toBe(before);
  world.disk.quota = Infinity;
  expect((await world.settle(LINK)).proof).toBe('consistent');
  expect(world.disk.fileOf(LINK).equals(FILE)).toBe(true);
});

test('a host that never answers is named within 20 s, asked every minute, and may take minutes', async () => {
  let delayMs = 3_600_000;
  const { world, add, pass } = await worldOf({ a: (asked) => ({ ...honest(SMALL)(asked), delayMs }) });
  await add({ url: LINK });
  await pass(20_000);
  expect(world.shown.get(LINK)?.status.problem?.kind).toBe('stalled');
  await pass(1_800_000);
  const times = [...world.wire.requests.map(({ at }) => at), world.time.now];
  expect(Math.max(...times.slice(1).map((at, index) => at - times[index]!))).toBeLessThanOrEqual(60_000);
  delayMs = 200_000;
  expect((await world.settle(LINK)).state).toBe('complete');
});

test('a clock that is set back makes no wait longer', async () => {
  const servers: Record<string, Behaviour> = { a: () => page(429, undefined, { 'retry-after': '30' }) };
  const { world, add, pass } = await worldOf(servers);
  await add({ url: LINK });
  await pass(1000);
  servers.a = honest(SMALL);
  world.dateOffset = -3_600_000;
  world.crash();
  expect((await world.settle(LINK, 40_000)).state).toBe('complete');
});

test('one download at a time holds for hosts that are slow to answer', async () => {
  const slow: Behaviour = (asked) => ({ ...withoutRanges(FILE)(asked), delayMs: 9000 });
  const { world, add } = await worldOf({ a: slow, b: slow, c: slow });
  await world.perform((commands) => commands.changeSettings({ changes: { downloadsAtOnce: 1 } }));
  await add(...['a', 'b', 'c'].flatMap((host) => links(host, 1)));
  let most = 0;
  const running = () => new Set(world.wire.requests.filter(({ open }) => open).map(({ url }) => url)).size;
  await world.time.runUntil(() => ((most = Math.max(most, running())), false), 120_000);
  expect(most).toBe(1);
  expect((await world.settle('http://c/0.bin')).state).toBe('complete');
});

test('a forbidden file is asked about, and its host’s other files go on', async () => {
  const headers = { 'retry-after': '60' };
  const { world, add, pass } = await worldOf({
    a: (asked) => (asked.path === '/f.bin' ? page(403, undefined, headers) : honest(FILE, headers)(asked)),
  });
  await add({ url: LINK }, ...links('a', 2));
  await pass(20_000);
  const states = [...world.shown.values()].map(({ status }) => status.problem?.kind ?? status.state);
  expect(states).toEqual(['forbidden', 'complete', 'complete']);
});

test('a host that sends one file at a time gives them all', async () => {
  const { world, add } = await worldOf({ a: (asked) => (asked.open ? page(403) : honest(FILE)(asked)) });
  await add(...links('a', 8));
  for (const { url } of links('a', 8))
    expect((await world.settle(url, 120_000)).state, world.logOf(url)).toBe('complete');
});

test('an object that is stored with gzip, and listed at that size, finishes', async () => {
  const [plain, packed] = [text(MiB), gzipSync(text(MiB))];
  for (const wire of [{}, { hidden: true }, { relayed: true }]) {
    const { world, add } = await worldOf({ a: honest(packed, { 'content-encoding': 'gzip' }) }, wire);
    await add({ url: 'http://a/t.csv', size: packed.length });
    expect((await world.settle('http://a/t.csv')).proof, world.logOf('http://a/t.csv')).toBe('consistent');
    expect(world.disk.fileOf('http://a/t.csv').equals(plain)).toBe(true);
  }
});

test.each([
  ['is the file', (body: Buffer) => sha256(body), 'complete'],
  ['is not', () => checksum.hex, 'blocked'],
])('a checksum says whether a page %s', async (_kind, hashOf, state) => {
  const { world, add } = await worldOf({ a: () => page(200) });
  await add({ url: LINK, checksum: { ...checksum, hex: hashOf(page(200).body) } });
  const settled = await world.settle(LINK, 60_000);
  expect([settled.state, settled.stored.length > 0]).toEqual([state, state === 'complete']);
});

test('an archive with thousands of blank stretches has only those fetched', async () => {
  const archive = Buffer.from(FILE);
  for (let at = 3000; at < archive.length - 8000; at += 10_000) archive.fill(0, at, at + 4500);
  const { world, read } = await worldOf({ a: honest(archive) });
  await world.perform((commands) =>
    commands.continueFromFile({ file: { url: LINK }, partial: onDisk(archive) }),
  );
  expect((await world.settle(LINK)).state).toBe('complete');
  expect(world.disk.fileOf(LINK).equals(archive)).toBe(true);
  expect(read()).toBeLessThan(0.6 * archive.length);
}, 60_000);

test.each([
  ['its own', FILE, 'complete'],
  ['another', noise(FILE.length, 'another'), 'blocked'],
])('a partial file outlasts a 503, and is then held against the server: %s', async (_kind, own, state) => {
  const servers: Record<string, Behaviour> = { a: () => page(503) };
  const { world, pass, read } = await worldOf(servers);
  const partial = onDisk(own.subarray(0, 5 * MiB));
  await world.perform((commands) => commands.continueFromFile({ file: { url: LINK }, partial }));
  await pass(30_000);
  world.crash();
  servers.a = honest(FILE);
  expect((await world.settle(LINK)).state).toBe(state);
  expect(read()).toBeLessThan(1.5 * MiB);
});

test('a static file with an old date is read once, through cuts and with its tag hidden', async () => {
  const { world, add, read } = await worldOf(
    { a: (asked) => cutAfter(honest(FILE)(asked), 700_000) },
    { hidden: true },
  );
  await add({ url: LINK });
  expect((await world.settle(LINK)).proof).toBe('consistent');
  expect(read()).toBeLessThan(1.05 * FILE.length);
});
