// What every storage must do. A new implementation joins by being listed in implementations.ts.
import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { newDownload } from '../../../src/engine/commands/new-download';
import { readBytes } from '../../../src/engine/read/read';
import { hasWorkLeft, storedBytes, type Download } from '../../../src/model/download';
import type { Group, GroupChange, Member } from '../../../src/model/jobs/group';
import type { Reap } from '../../../src/model/jobs/reap';
import type { Address } from '../../../src/model/jobs/reap-address';
import { ChangedError, DamagedError } from '../../../src/model/read-errors';
import { DEFAULT_SETTINGS } from '../../../src/model/settings';
import type { Status } from '../../../src/model/status';
import type { Batch } from '../../../src/storage/batch';
import type { StorageReader } from '../../../src/storage/storage';
import { seededBytes } from '../../servers/files';
import { IMPLEMENTATIONS } from './implementations';

const KEYS = ['http://h/a', 'http://h/a#2', 'http://h/B'];
const GROUPS = ['g', 'g2'];
const STATUSES: Status[] = [{ state: 'queued' }, { state: 'paused' }, { state: 'complete' }];
const EVERYTHING = { start: 0, end: Infinity };
const CHUNK = 4;

const downloadOf = (key: string, size?: number): Download => ({
  ...newDownload({ url: KEYS[0]!, size }, { listed: true, groups: [], order: 0, addedAt: 0 }).download,
  key,
});
const groupOf = (id: string): GroupChange => ({
  ...{ id, kind: 'collection', name: id, order: 0, addedAt: 0 },
  ...{ link: { url: id }, selection: {}, status: { state: 'complete' } },
});
const keysOf = (downloads: Download[]) => downloads.map(({ key }) => key).sort();

const anyKey = fc.constantFrom(...KEYS);
const anySlots = fc.uniqueArray(fc.nat(4), { maxLength: 3 });
const anyWrite = fc.record({
  key: anyKey,
  status: fc.constantFrom(...STATUSES),
  listed: fc.boolean(),
  // IndexedDB keeps the bytes of a small file in its records, and those of others as Blobs.
  total: fc.constantFrom(undefined, 20, 1e6),
  generation: fc.nat(1),
  groups: fc.subarray(GROUPS),
  put: anySlots,
  drop: anySlots,
  clear: fc.constantFrom(false, false, false, true),
  noted: fc.boolean(),
  fill: fc.nat(255),
});
const anyStep = fc.oneof(
  {
    weight: 6,
    arbitrary: fc.record({ writes: fc.uniqueArray(anyWrite, { selector: ({ key }) => key, minLength: 1 }) }),
  },
  fc.record({ remove: anyKey }),
  fc.record({ renew: fc.constantFrom(...GROUPS) }),
  fc.constant({ restart: true }),
);
type Step = typeof anyStep extends fc.Arbitrary<infer Value> ? Value : never;

/** What a storage should hold, kept in the plainest way. */
class Model {
  downloads = new Map<string, Download>();
  chunks: { key: string; generation: number; start: number; fill: number }[] = [];
  notes = new Map<string, string>();

  members(group: string): Member[] {
    const keys = keysOf([...this.downloads.values()].filter(({ groups }) => groups.includes(group)));
    return keys.flatMap((key) => ['x', 'y'].map((path) => ({ group, key, path })));
  }

  /** Takes the step, and returns the batches that the engine would commit for it. */
  take(step: Step): Batch[] {
    const before = GROUPS.flatMap((group) => this.members(group));
    const absentFrom = (others: Member[]) => (member: Member) =>
      !others.some(({ group, key }) => group === member.group && key === member.key);
    const batch = this.change(step);
    const after = GROUPS.flatMap((group) => this.members(group));
    if ('renew' in step) return [{ ...batch, removeGroups: [step.renew] }, { groups: [groupOf(step.renew)] }];
    const [members, left] = [after.filter(absentFrom(before)).reverse(), before.filter(absentFrom(after))];
    return [{ ...batch, ...(members.length && { members }), ...(left.length && { removeMembers: left }) }];
  }

  private change(step: Step): Batch {
    if ('remove' in step) {
      this.downloads.delete(step.remove);
      this.notes.delete(step.remove);
      this.chunks = this.chunks.filter(({ key }) => key !== step.remove);
      return { remove: [step.remove] };
    }
    if ('renew' in step) {
      for (const [key, download] of this.downloads)
        this.downloads.set(key, { ...download, groups: download.groups.filter((id) => id !== step.renew) });
      return { writes: [...this.downloads.values()].map((download) => ({ download })) };
    }
    if (!('writes' in step)) return {};
    const writes = step.writes.map(({ put, drop, clear, noted, fill, ...fields }) => {
      const { key, generation } = fields;
      const replaced = [...put, ...drop].map((slot) => slot * CHUNK);
      this.chunks = this.chunks
        .filter(
          (old) =>
            old.key !== key || !(clear || (old.generation === generation && replaced.includes(old.start))),
        )
        .concat(put.map((slot) => ({ key, generation, start: slot * CHUNK, fill })));
      const download = { ...downloadOf(key), ...fields, stored: [{ start: 0, end: 1 + fill }] };
      const isNew = !this.downloads.has(key);
      this.downloads.set(key, download);
      if (noted) this.notes.set(key, `${fill}`);
      return {
        ...{ download, isNew, clear, drop: drop.map((slot) => slot * CHUNK) },
        put: put.map((slot) => ({
          start: slot * CHUNK,
          source: fill,
          bytes: new Uint8Array(CHUNK).fill(fill),
        })),
        ...(noted && { log: [{ at: 0, text: `${fill}` }], pieces: { note: `${fill}` } as never }),
      };
    });
    return { writes };
  }

  async expectIn(storage: StorageReader) {
    const all = [...this.downloads.values()];
    expect(await storage.downloads(KEYS)).toMatchObject(KEYS.map((key) => this.downloads.get(key)));
    expect((await storage.keys()).sort()).toEqual(keysOf(all));
    expect(keysOf(await storage.listed())).toEqual(keysOf(all.filter(({ listed }) => listed)));
    expect(keysOf(await storage.working())).toEqual(keysOf(all.filter(hasWorkLeft)));
    expect(keysOf(await storage.downloadsIn(['paused', 'complete']))).toEqual(
      keysOf(all.filter(({ status }) => status.state !== 'queued')),
    );
    for (const id of GROUPS) await this.expectGroupIn(storage, id);
    for (const key of KEYS) {
      const note = this.notes.get(key);
      expect(await storage.log(key)).toEqual(note ? [{ at: 0, text: note }] : []);
      expect(await storage.pieces(key)).toEqual(note && { note });
      for (const generation of [0, 1]) await this.expectChunksIn(storage, key, generation);
    }
  }

  private async expectGroupIn(storage: StorageReader, id: string) {
    expect(await storage.members(id)).toEqual(this.members(id));
    expect(await storage.members(id, KEYS[0])).toEqual(this.members(id).filter(({ key }) => key === KEYS[0]));
    const files = [...this.downloads.values()].filter(({ groups }) => groups.includes(id));
    const sum = (of: (file: Download) => number | boolean) => files.reduce((sum, file) => sum + +of(file), 0);
    const { tally } = (await storage.groups()).find((group) => group.id === id)!;
    expect([tally.files, tally.stored, tally.total, tally.unsized ?? 0]).toEqual([
      files.length,
      sum(storedBytes),
      sum(({ total = 0 }) => total),
      sum(({ total }) => !total),
    ]);
    for (const { state } of STATUSES)
      expect(tally.states[state] ?? 0).toBe(sum(({ status }) => status.state === state));
  }

  private async expectChunksIn(storage: StorageReader, key: string, generation: number) {
    const owner = { key, generation };
    const own = this.chunks
      .filter((chunk) => chunk.key === key && chunk.generation === generation)
      .sort((one, other) => one.start - other.start);
    for (const range of [EVERYTHING, { start: 5, end: 12 }, { start: 8, end: 9 }, { start: 6, end: 6 }]) {
      const holding = own.filter(
        ({ start }) => Math.max(start, range.start) < Math.min(start + CHUNK, range.end),
      );
      expect(await storage.chunks(owner, range)).toEqual(
        holding.map(({ start, fill }) => ({ start, end: start + CHUNK, source: fill })),
      );
      const { chunks } = await storage.openChunks(owner, range, 2);
      expect(await Promise.all(chunks.map(async (chunk) => [chunk.start, ...(await chunk.read())!]))).toEqual(
        holding.slice(0, 2).map(({ start, fill }) => [start, ...Array(CHUNK).fill(fill)]),
      );
    }
    expect((await storage.readChunk(owner, CHUNK))?.[0]).toBe(own.find(({ start }) => start === CHUNK)?.fill);
  }
}

describe.each(Object.entries(IMPLEMENTATIONS))('%s', (_, emptyPlace) => {
  test('holds what any commits leave, for its writer and for a reader, across restarts', async () => {
    const holds = fc.asyncProperty(fc.array(anyStep, { minLength: 2, maxLength: 10 }), async (steps) => {
      const [place, model] = [emptyPlace(), new Model()];
      let storage = place.open();
      await storage.commit({ groups: GROUPS.map(groupOf) });
      for (const step of steps) {
        if ('restart' in step) storage = place.open();
        for (const batch of model.take(step)) await storage.commit(batch);
      }
      await model.expectIn(storage);
      await model.expectIn(place.read());
    });
    await fc.assert(holds, { seed: 1, numRuns: 60 });
  }, 60_000);

  /** A file in chunks of these lengths. */
  async function stored(lengths: number[]) {
    const place = emptyPlace();
    const storage = place.open();
    const file = new Uint8Array(seededBytes(lengths.reduce((sum, length) => sum + length)));
    let end = 0;
    const put = lengths.map((length) => ({ start: end, source: 0, bytes: file.slice(end, (end += length)) }));
    const download = { ...downloadOf(KEYS[0]!, end), stored: [{ start: 0, end }] };
    await storage.commit({ writes: [{ download, put }] });
    return { place, storage, file, put, download };
  }

  test('any range reads back, unless it touches a chunk that is damaged or gone, which is then named', async () => {
    const lengths = fc.array(fc.oneof(fc.integer({ min: 1, max: 9 }), fc.constant(40_000)), {
      minLength: 1,
      maxLength: 6,
    });
    const fault = fc.constantFrom('none', 'damaged', 'gone');
    const holds = fc.asyncProperty(
      lengths,
      fault,
      fc.nat(),
      fc.nat(),
      fc.nat(),
      async (lengths, fault, which, from, count) => {
        const { place, storage, file, put, download } = await stored(lengths);
        const range = { start: from % file.length, end: (from % file.length) + 1 + (count % file.length) };
        const { start, bytes } = put[which % put.length]!;
        if (fault === 'damaged') await place.damage(download, start);
        if (fault === 'gone') await storage.commit({ writes: [{ download, drop: [start] }] });
        expect((await storage.readChunk(download, start))?.length).toBe(
          fault === 'none' ? bytes.length : undefined,
        );
        const read = await readBytes(place.read(), download, range).catch((error) => error);
        if (fault === 'none' || range.end <= start || range.start >= start + bytes.length)
          return void expect(Buffer.compare(read, file.subarray(range.start, range.end))).toBe(0);
        expect(read).toBeInstanceOf(DamagedError);
        expect(read.chunk.offset).toBe(fault === 'damaged' ? start : Math.max(start, range.start));
      },
    );
    await fc.assert(holds, { seed: 1, numRuns: 100 });
  }, 60_000);

  test('a record from before never reads the bytes of what has taken its key', async () => {
    const { storage, download } = await stored([3]);
    await storage.commit({ remove: [download.key] });
    const put = [{ start: 0, source: 0, bytes: Uint8Array.of(7, 7, 7) }];
    await storage.commit({ writes: [{ download: { ...download, addedAt: 1 }, put }] });
    await expect(readBytes(storage, download)).rejects.toBeInstanceOf(ChangedError);
  });

  test.each([3, 100_000])(
    'a buffer of %i bytes is free to be used again once written or read',
    async (size) => {
      const { storage, download, file, put } = await stored([size]);
      put[0]!.bytes.fill(0);
      (await storage.readChunk(download, 0))!.fill(0);
      expect(Buffer.compare((await storage.readChunk(download, 0))!, file)).toBe(0);
    },
  );

  test('a change to a group keeps its other fields, and is announced with the tally', async () => {
    const storage = emptyPlace().open();
    const heard: Group[] = [];
    storage.onGroups((groups) => heard.push(...groups));
    await storage.commit({ groups: [groupOf('g')] });
    await storage.commit({ writes: [{ download: { ...downloadOf(KEYS[0]!), groups: ['g'] } }] });
    await storage.commit({ groups: [{ id: 'g', order: 5 }] });
    expect(heard.map(({ name, order, tally }) => [name, order, tally.files])).toEqual([
      ['g', 0, 0],
      ['g', 0, 1],
      ['g', 5, 1],
    ]);
    expect(await storage.groups()).toEqual(heard.slice(-1));
  });

  test('keeps settings, checksum lists, removals and cookies', async () => {
    const place = emptyPlace();
    const storage = place.open();
    expect(await storage.settings()).toEqual(DEFAULT_SETTINGS);
    const settings = { ...DEFAULT_SETTINGS, connectionsPerHost: 2 };
    const lists = [3, 2, 1].map((importedAt) => ({ importedAt, name: 'SUMS' }));
    await storage.commit({ settings, checksumLists: lists as never });
    await storage.commit({ checksumLists: lists.slice(0, 2) as never });
    const removals = ['one', 'two'].map((id) => ({
      id,
      at: 0,
      keys: KEYS,
      groups: [],
      paused: { keys: [], groups: [] },
    }));
    for (const removal of removals) await storage.putRemoval(removal);
    await storage.deleteRemoval('one');
    const cookie = {
      domain: 'h',
      path: '/',
      name: 'a',
      value: '1',
      hostOnly: true,
      secure: false,
      setAt: 0,
      expiresAt: 1,
    };
    await storage.cookies.change([cookie, { ...cookie, path: '/other' }], []);
    await storage.cookies.change([{ ...cookie, value: '2' }], [cookie, { ...cookie, path: '/other' }]);

    const reader = place.read();
    expect(await reader.settings()).toEqual(settings);
    for (const read of [reader.checksumLists(), reader.checksumOrigins()])
      expect(await read).toEqual([lists[1], lists[0]]);
    expect(await reader.removals()).toEqual([removals[1]]);
    expect(await place.open().cookies.all()).toEqual([{ ...cookie, value: '2' }]);
  });

  test('a small file of a site stays for just as long as some site holds that version', async () => {
    const versions = [Uint8Array.of(1), Uint8Array.of(2, 2)].map((bytes) => ({
      bytes,
      sha256: createHash('sha256').update(bytes).digest('hex'),
    }));
    const step = fc.record({
      id: fc.constantFrom(...GROUPS),
      url: anyKey,
      to: fc.constantFrom(0, 0, 1, 1, 'forgotten', 'site removed'),
    });
    const holds = fc.asyncProperty(fc.array(step, { minLength: 2, maxLength: 12 }), async (steps) => {
      const place = emptyPlace();
      const storage = place.open();
      await storage.commit({ groups: GROUPS.map(groupOf) });
      const sites = new Map(GROUPS.map((id) => [id, new Map<string, Address>()]));
      for (const { id, url, to } of steps) {
        const reap = { id, start: url, status: { state: 'paused' }, options: {} } as Reap;
        const version = typeof to === 'number' ? versions[to] : undefined;
        const now =
          version &&
          ({ reap: id, url, copy: { sha256: version.sha256, size: version.bytes.length } } as Address);
        if (to === 'site removed') {
          await storage.commit({ removeGroups: [id] });
          await storage.sites.sweep();
          sites.delete(id);
        }
        // A site that has been removed takes no more.
        await storage.sites.commit(reap, [{ was: sites.get(id)?.get(url), now, bytes: version?.bytes }]);
        if (now) sites.get(id)?.set(url, now);
        else sites.get(id)?.delete(url);
      }
      const reader = place.read();
      for (const id of GROUPS) {
        const addresses = KEYS.toSorted().flatMap((url) => sites.get(id)?.get(url) ?? []);
        expect(await reader.sites.addresses(id)).toEqual(addresses);
        expect(Boolean(await reader.sites.reap(id))).toBe(
          sites.has(id) && steps.some((step) => step.id === id),
        );
        expect((await reader.groups()).find((group) => group.id === id)?.tally.stored ?? 0).toBe(
          addresses.reduce((sum, { copy }) => sum + copy!.size, 0),
        );
      }
      for (const url of KEYS)
        for (const { bytes, sha256 } of versions) {
          const isHeld = [...sites.values()].some((site) => site.get(url)?.copy?.sha256 === sha256);
          expect(await reader.sites.body(url, sha256)).toEqual(isHeld ? bytes : undefined);
        }
    });
    await fc.assert(holds, { seed: 1, numRuns: 60 });
  }, 60_000);
});
