import 'fake-indexeddb/auto';
import { createHash } from 'node:crypto';
import { beforeEach, describe, expect, test } from 'vitest';
import { newDownload, startedOver } from '../../src/engine/commands/new-download';
import { blobReader } from '../../src/engine/read/blobs';
import { readRange } from '../../src/engine/read/read';
import { StoredDownload } from '../../src/engine/stored/stored-download';
import { ChangedError, DamagedError } from '../../src/model/read-errors';
import { blobOf, UNWATCHED } from '../../src/lib/content';
import type { Entry } from '../../src/jobs/entries/entry';
import { storedEntry } from '../../src/jobs/entries/stored-file';
import { Database } from '../../src/storage/idb/database';
import { createStorage } from '../../src/storage/idb/storage';
import { clock } from '../../src/hosts/browser/clock';
import { seededBytes } from '../servers/files';

/** More chunks than a save holds at once, as a slow link leaves them. */
const [COUNT, SIZE] = [600, 20_000];
const BYTES = new Uint8Array(seededBytes(COUNT * SIZE));
const hashOf = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest('hex');

async function filled(without?: number) {
  const database = new Database(() => {});
  const store = createStorage(database);
  const place = { listed: true, groups: [], order: 0, addedAt: 0 };
  const { download } = newDownload({ url: 'http://h/f', size: BYTES.length }, place);
  const put = Array.from({ length: COUNT }, (_, index) => index * SIZE)
    .filter((start) => start !== without)
    .map((start) => ({ start, source: 0, bytes: BYTES.subarray(start, start + SIZE) }));
  const stored = new StoredDownload(download, store, clock, () => {});
  await stored.update({ stored: [{ start: 0, end: BYTES.length }] }, { put });
  return { database, store, stored, download: stored.download };
}

const WAYS = {
  read: (entry: Entry) => entry.read(),
  async *stored(entry: Entry) {
    for await (const { blob, check } of entry.stored!()) {
      await check(UNWATCHED);
      yield new Uint8Array(await blob.arrayBuffer());
    }
  },
  async *whole(entry: Entry) {
    yield new Uint8Array(await (await blobOf(entry, UNWATCHED)).arrayBuffer());
  },
};

async function hashOfAll(parts: AsyncIterable<Uint8Array>, afterFirst?: () => Promise<unknown>) {
  const all: Uint8Array[] = [];
  for await (const part of parts) if (all.push(part) === 1) await afterFirst?.();
  return hashOf(Buffer.concat(all));
}

beforeEach(() => void (globalThis.indexedDB = new IDBFactory()));

describe.each(Object.entries(WAYS))('%s', (_, partsOf) => {
  test('gives the file, or its leading bytes', async () => {
    const { store, download } = await filled();
    for (const size of [BYTES.length, 256 * SIZE, 256 * SIZE + 1, 550 * SIZE - 7])
      expect(await hashOfAll(partsOf(storedEntry(store, download, 'f', size)))).toBe(
        hashOf(BYTES.subarray(0, size)),
      );
  });

  test.each([0, 256, 300, COUNT - 1])('names chunk %i where it is missing', async (index) => {
    const { store, download } = await filled(index * SIZE);
    const error = await hashOfAll(partsOf(storedEntry(store, download))).catch((error) => error);
    expect(error).toBeInstanceOf(DamagedError);
    expect(error.chunk.offset).toBe(index * SIZE);
  });
});

test('a range that starts and ends inside chunks reads the same as bytes and as Blobs', async () => {
  const { store, download } = await filled();
  const range = { start: 3 * SIZE + 11, end: 550 * SIZE - 7 };
  const entry = {
    path: 'f',
    read: () => readRange(store, download, range),
    stored: blobReader(store, download, range),
  };
  for (const partsOf of [WAYS.read, WAYS.stored])
    expect(await hashOfAll(partsOf(entry))).toBe(hashOf(BYTES.subarray(range.start, range.end)));
});

describe.each(['read', 'stored'] as const)('%s joins no two versions', (way) => {
  const other = { start: 500 * SIZE, source: 0, bytes: new Uint8Array(SIZE) };
  const CHANGES: Record<string, (all: Awaited<ReturnType<typeof filled>>) => Promise<unknown>> = {
    repaired: ({ stored }) => stored.update({}, { put: [other], rewrites: true }),
    'started over'({ stored, download }) {
      const { chunks, ...changes } = startedOver(download);
      return stored.update(changes, chunks);
    },
    removed: ({ store, download }) => store.commit({ remove: [download.key] }),
    'removed and added again': ({ store, download }) =>
      store.commit({ writes: [{ download: { ...download, addedAt: 1 }, put: [other] }] }),
  };

  test.each(Object.entries(CHANGES))('of a download that is %s midway', async (_, change) => {
    const all = await filled();
    const parts = WAYS[way](storedEntry(all.store, all.download));
    await expect(hashOfAll(parts, () => change(all))).rejects.toBeInstanceOf(ChangedError);
  });
});
