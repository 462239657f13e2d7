// The storage in memory, with what a real one can suffer: delays, crashes and a quota.
import type { Download } from '../../src/model/download';
import { ProblemError } from '../../src/model/problem';
import type { Batch } from '../../src/storage/batch';
import { emptyMemory, memoryStorage } from '../../src/storage/memory/storage';
import type { Storage } from '../../src/storage/storage';

/** What survives a crash. */
export class Disk {
  readonly memory = emptyMemory();
  readonly downloads = this.memory.records.downloads;
  readonly groups = this.memory.records.groups;
  readonly logs = this.memory.records.logs;
  readonly chunks = this.memory.chunks.byKey;
  quota = Infinity;
  /** Sees each download's record before and after a commit. */
  onWrite: (before: Download | undefined, after: Download) => void = () => {};

  constructor() {
    const { records } = this.memory;
    const apply = records.apply.bind(records);
    records.apply = (batch) => {
      const { writes = [] } = batch;
      const before = writes.map(({ download }) => this.downloads.get(download.key));
      const groups = apply(batch);
      writes.forEach(({ download }, index) => this.onWrite(before[index], download));
      return groups;
    };
  }

  get settings() {
    return this.memory.records.settings;
  }

  set settings(settings) {
    this.memory.records.settings = settings;
  }

  get members() {
    return [...this.groups.keys()].flatMap((id) => this.memory.records.membersOf(id));
  }

  chunksOf(key: string, generation = this.downloads.get(key)?.generation ?? 0) {
    return this.memory.chunks.of({ key, generation });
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

  hasRoomFor({ writes = [] }: Batch): boolean {
    const added = writes.flatMap(({ put = [] }) => put);
    if (added.length === 0 || this.quota === Infinity) return true;
    const held = [...this.chunks.values()].flatMap((generations) => [...generations.values()].flat());
    return [...added, ...held].reduce((sum, { bytes }) => sum + bytes.length, 0) <= this.quota;
  }
}

const WRITING = ['commit', 'sweep', 'change', 'putRemoval', 'deleteRemoval'];

/** `pause` comes before and after each access, and is where time passes and crashes happen. */
export function storeOn(disk: Disk, pause: (writes: boolean) => Promise<void> | undefined): Storage {
  const { sites, cookies, onGroups, commit, ...rest } = memoryStorage(disk.memory);
  const pausing = <Methods extends object>(methods: Methods) =>
    Object.fromEntries(
      Object.entries(methods).map(([name, method]) => [
        name,
        async (...args: unknown[]) => {
          await pause(WRITING.includes(name));
          const result = await method(...args);
          await pause(false);
          return result;
        },
      ]),
    ) as Methods;
  const withinQuota = (batch: Batch) =>
    disk.hasRoomFor(batch) ? commit(batch) : Promise.reject(new ProblemError({ kind: 'storage-full' }));
  return {
    ...pausing({ ...rest, commit: withinQuota }),
    sites: pausing(sites),
    cookies: pausing(cookies),
    onGroups,
  };
}
