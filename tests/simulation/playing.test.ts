// What a sound or video element gets from the worker, with the real engine behind it.
import { expect, test } from 'vitest';
import { serveMedia } from '../../src/app/playing/serve';
import { keepingPlayed } from '../../src/app/service/played';
import { KiB, MiB } from '../../src/lib/bytes';
import { isWhole } from '../../src/model/download';
import { playingLockOf, playingQueryOf } from '../../src/model/playing';
import { heldOf } from '../../src/model/sharing';
import { honest, NEW_VERSION, withoutRanges, type Behaviour } from '../servers/faults-behaviour';
import { noise } from '../servers/faults-content';
import { storeOn } from './memory-store';
import { World } from './world';

const FILE = Buffer.concat([Buffer.from('\0\0\0\x18ftypisom'), noise(20 * MiB)]);
const BYTES_PER_MS = (2 * MiB) / 1000;

async function added(server: Behaviour = honest(FILE), { name = 'film.mp4', paused = true } = {}) {
  const key = `http://a.test/${name}`;
  const servers = { 'a.test': server };
  // All connections share one link.
  const open = () => Math.max(1, world.wire.requests.filter(({ open }) => open).length);
  const pace = () => ({ bytes: 32 * KiB, ms: (32 * KiB * open()) / BYTES_PER_MS });
  const world: World = new World(1, { servers, pace });
  const { commands } = await world.start();
  await world.perform(({ add }) => add({ files: [{ url: key }], paused }));
  const record = () => world.disk.downloads.get(key)!;
  const storage = storeOn(world.disk, () => undefined);
  // It also keeps time going while only the reader has work.
  const listeners = new Set<() => void>();
  (function tick() {
    for (const hear of listeners) hear();
    world.time.after(25, tick);
  })();
  const onChange = (_: string, hear: () => void) => (listeners.add(hear), () => void listeners.delete(hear));
  let readers = 0;
  const ask = (range?: string, { destination = 'video', query = playingQueryOf(record()) } = {}) =>
    serveMedia(
      { storage, commands, onChange, by: `reader ${++readers}` },
      { url: `http://app.test/playing/?${query}`, destination, headers: new Headers(range ? { range } : {}) },
    );
  const get = (...args: Parameters<typeof ask>) =>
    world.perform(async () => {
      const response = await ask(...args);
      const { status, headers } = response;
      return {
        status,
        headers: Object.fromEntries(headers),
        body: Buffer.from(await response.arrayBuffer()),
      };
    });
  const fetched = () => world.wire.requests.reduce((sum, { read }) => sum + read, 0);
  return { world, key, servers, storage, record, ask, get, fetched };
}

test('a paused file gives its start, its end and its middle, and little else is fetched', async () => {
  const { get, fetched } = await added();
  for (const [start, last] of [[0, 99], [FILE.length - 5000], [9 * MiB, 9 * MiB]] as [number, number?][]) {
    const { status, headers, body } = await get(`bytes=${start}-${last ?? ''}`);
    const end = last ?? FILE.length - 1;
    expect(status).toBe(206);
    expect(headers).toMatchObject({
      'content-range': `bytes ${start}-${end}/${FILE.length}`,
      'content-length': String(end + 1 - start),
      'content-type': 'video/mp4',
    });
    expect(body.equals(FILE.subarray(start, end + 1))).toBe(true);
  }
  expect(fetched()).toBeLessThan(2 * MiB);
  for (const range of [`bytes=${FILE.length}-`, 'bytes=9-3', 'lines=1-2'])
    expect((await get(range)).status, range).toBe(416);
});

test('a seek moves a running download, and one that is given up is no longer asked for', async () => {
  const { world, record, ask, fetched } = await added(honest(FILE), { paused: false });
  await world.time.runUntil(() => fetched() > MiB, 60_000);
  const before = fetched();
  await world.perform(async () => {
    const reader = (await ask(`bytes=${11 * MiB}-`)).body!.getReader();
    const { value } = await reader.read();
    expect(FILE.subarray(11 * MiB, 11 * MiB + value!.length).equals(value!)).toBe(true);
    expect(fetched() - before).toBeLessThan(MiB);
    await reader.cancel();
  });
  expect(record().asks).toEqual([]);
});

test.each<[string, Behaviour, boolean]>([
  ['with ranges', honest(FILE), false],
  ['paused, without ranges', withoutRanges(FILE), true],
])('playing throughout fetches almost nothing twice: %s', async (_, server, paused) => {
  const { world, key, get, fetched } = await added(server, { paused });
  const began = world.time.now;
  for (let offset = 0; offset < FILE.length;) {
    const { body } = await get(`bytes=${offset}-`);
    expect(body.equals(FILE.subarray(offset, (offset += body.length)))).toBe(true);
  }
  expect(await world.settle(key)).toMatchObject({ state: 'complete' });
  expect(fetched(), world.logOf(key)).toBeLessThan(1.01 * FILE.length);
  expect(FILE.length / (world.time.now - began)).toBeGreaterThan(0.9 * BYTES_PER_MS);
});

test('only a player is served, only media, and under no type that a browser would run', async () => {
  const { world, key, record, get } = await added();
  for (const destination of ['document', 'iframe', 'embed', 'object', 'script', 'worker', 'image', ''])
    expect(await get('bytes=0-9', { destination })).toMatchObject({ status: 403, body: Buffer.of() });
  expect((await get('bytes=0-9', { query: 'key=other' })).status).toBe(404);
  await get('bytes=0-9');
  await world.time.runUntil(() => record().status.state === 'paused', 60_000);
  const as = (name: string, type: string) => {
    world.disk.downloads.set(key, { ...record(), name, version: { ...record().version!, type } });
    return get('bytes=0-9');
  };
  expect((await as('page.html', 'text/html')).status).toBe(404);
  expect((await as('page.html', 'video/mp4')).headers['content-type']).toBe('video/mp4');
  expect((await as('film.webm', 'text/html')).headers).toMatchObject({
    'content-type': 'video/webm',
    'x-content-type-options': 'nosniff',
    'content-security-policy': "default-src 'none'; sandbox",
  });
});

test('no byte of another version follows those that were played', async () => {
  const { world, servers, record, ask, get } = await added();
  await get('bytes=0-99');
  await world.time.runUntil(() => record().status.state === 'paused', 60_000);
  const query = playingQueryOf(record());
  servers['a.test'] = honest(
    Buffer.concat([FILE.subarray(0, 12), noise(FILE.length - 12, 'new')]),
    NEW_VERSION,
  );
  const waiting = ask(`bytes=${9 * MiB}-`)
    .then(({ body }) => body!.getReader().read())
    .then(
      () => 'bytes',
      () => 'refused',
    );
  await world.time.runUntil(() => record().status.state === 'blocked', 600_000);
  expect(record().status.problem?.kind).toBe('changed');
  expect((await get('bytes=0-99')).status).toBe(410);
  await world.perform(({ startOver }) => startOver(heldOf(record())));
  expect(await world.perform(() => waiting)).toBe('refused');
  expect((await get('bytes=0-99', { query })).status).toBe(410);
  expect((await get('bytes=0-99')).status).toBe(206);
});

test('a save leaves the bytes of what is being played, and of nothing else', async () => {
  const { world, key, storage, record } = await added(honest(FILE.subarray(0, MiB)), { paused: false });
  await world.settle(key);
  const save = (played: string) =>
    world.perform(({ saved }) =>
      keepingPlayed(saved, storage, async () => [playingLockOf(played)])({ files: [record()], free: true }),
    );
  await save(key);
  expect(record().status).toEqual({ state: 'saved', bytes: 'kept' });
  await save('another');
  expect(isWhole(record())).toBe(false);
});
