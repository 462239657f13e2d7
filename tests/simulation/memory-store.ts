import type { Batch } from '../../src/storage/batch';
import type { Chunk } from '../../src/storage/bytes';
import type { Store } from '../../src/storage/storage';
import { needsEngine, type Download } from '../../src/model/download';
import type { Group, Member } from '../../src/model/jobs/group';
import { EMPTY_TALLY } from '../../src/model/jobs/group';
import { ProblemError } from '../../src/model/problem';
import { DEFAULT_SETTINGS, type Settings } from '../../src/model/settings';

type Kept = Chunk & { damaged?: boolean };

/** What survives a crash. */
export class Disk {
  downloads = new Map<string, Download>();
  /** By URL, then by generation and offset, as the real store keys them. */
  chunks = new Map<string, Map<string, Kept & { generation: number }>>();
  pieces = new Map();
  logs = new Map();
  groups = new Map<string, Group>();
  members: Member[] = [];
  settings: Settings = DEFAULT_SETTINGS;
  checksumLists = [];
  quota = Infinity;
  /** Sees each download's record before and after a commit. */
  onWrite: (before: Download | undefined, after: Download) => void = () => {};

  chunksOf(key: string, generation = this.downloads.get(key)?.generation): Kept[] {
    return [...(this.chunks.get(key)?.values() ?? [])]
      .filter((chunk) => chunk.generation === generation)
      .sort((a, b) => a.start - b.start);
  }

  /** The file as a save would assemble it. */
  fileOf(key: string): Buffer {
    const chunks = this.chunksOf(key);
    let position = 0;
    for (const { start, bytes } of chunks) {
      if (start !== position) throw new Error(`A chunk starts at ${start}, not at ${position}`);
      position += bytes.length;
    }
    return Buffer.concat(chunks.map(({ bytes }) => bytes));
  }

  apply(batch: Batch): void {
    const added = (batch.writes ?? []).flatMap(({ put = [] }) => put);
    if (added.length && this.quota < Infinity) {
      const all = [...added, ...[...this.chunks.values()].flatMap((chunks) => [...chunks.values()])];
      if (all.reduce((sum, { bytes }) => sum + bytes.length, 0) > this.quota)
        throw new ProblemError({ kind: 'storage-full' });
    }
    for (const { download, put = [], drop = [], clear, pieces, log } of batch.writes ?? []) {
      const { key, generation } = download;
      const chunks = (!clear && this.chunks.get(key)) || new Map();
      for (const start of drop) chunks.delete(`${generation} ${start}`);
      for (const chunk of put)
        chunks.set(`${generation} ${chunk.start}`, {
          ...chunk,
          generation,
          bytes: Uint8Array.from(chunk.bytes),
        });
      this.chunks.set(key, chunks);
      if (pieces) this.pieces.set(key, pieces);
      if (log) this.logs.set(key, log);
      const before = this.downloads.get(key);
      this.downloads.set(key, download);
      this.onWrite(before, download);
    }
    for (const key of batch.remove ?? [])
      for (const table of [this.downloads, this.chunks, this.pieces, this.logs]) table.delete(key);
    for (const group of batch.groups ?? [])
      this.groups.set(group.id, { ...this.groups.get(group.id), ...group, tally: EMPTY_TALLY });
    for (const id of batch.removeGroups ?? []) this.groups.delete(id);
    this.members = [...this.members, ...(batch.members ?? [])].filter(({ group }) => this.groups.has(group));
    this.checksumLists = batch.checksumLists ?? this.checksumLists;
    this.settings = batch.settings ?? this.settings;
  }
}

/** `pause` comes before and after each access, and is where time passes and crashes happen. */
export function storeOn(disk: Disk, pause: (writes: boolean) => Promise<void> | undefined): Store {
  const access = async <T>(work: () => T, writes = false): Promise<T> => {
    await pause(writes);
    const result = work();
    await pause(false);
    return result;
  };
  const all = () => [...disk.downloads.values()];
  return {
    commit: (batch) => access(() => disk.apply(batch), true),
    settings: () => access(() => disk.settings),
    checksumLists: () => access(() => disk.checksumLists),
    downloads: (keys) => access(() => keys.map((key) => disk.downloads.get(key))),
    downloadsIn: (states) => access(() => all().filter(({ status }) => states.includes(status.state))),
    working: () => access(() => all().filter(needsEngine)),
    keys: () => access(() => [...disk.downloads.keys()]),
    groups: () => access(() => [...disk.groups.values()]),
    members: (id) => access(() => disk.members.filter(({ group }) => group === id)),
    chunks: ({ key, generation }, range) =>
      access(() =>
        disk
          .chunksOf(key, generation)
          .map(({ start, bytes, source }) => ({ start, end: start + bytes.length, source }))
          .filter(({ start, end }) => start < range.end && end > range.start),
      ),
    readChunk: ({ key, generation }, start) =>
      access(() => {
        const chunk = disk.chunks.get(key)?.get(`${generation} ${start}`);
        return chunk?.damaged ? undefined : chunk?.bytes;
      }),
    pieces: (key) => access(() => disk.pieces.get(key)),
    log: (key) => access(() => disk.logs.get(key) ?? []),
  };
}
