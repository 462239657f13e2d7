import { closeSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MiB, type Bytes } from '../../lib/bytes';
import type { Download } from '../../model/download';
import { ProblemError } from '../../model/problem';
import { ChangedError } from '../../model/read-errors';
import type { Chunk, ChunkOwner } from '../bytes';
import type { ByteKeeper, KeptChunk } from '../memory/chunks';
import { emptyMemory, memoryStorage } from '../memory/storage';
import type { Storage } from '../storage';
import {
  CONTROL_ENDING,
  controlText,
  factsOf,
  withFacts,
  type ChunkRow,
  type Control,
  type Identity,
} from './control-file';
import { bytesIn, EarlierParts, type EarlierPart } from './earlier-parts';
import { beginRun, endRun } from './owner';
import { Part } from './part';
import { codeOf, descend, isDiskFull } from './places';

/** About the most that a killed run loses. */
const NOTE_MS = 1000;
/** A long control file is written less often. */
const CHUNKS_PER_MS = 5;
const TICK_MS = 250;
const FLUSH_BYTES = 32 * MiB;
/** Leaves room for the endings in 255 bytes. */
const LONGEST_STEM = 220;

interface Place {
  part: Part;
  length: number;
  crc: number;
}

export interface Naming {
  /** Where it is to end up: safe, and `/`-separated. */
  pathOf(download: Download): string;
  /** Without one, no later run could go on from its bytes, and they are deleted at the end. */
  identityOf(download: Download): Identity | undefined;
  /** Another file of this run is to have this path. */
  isWanted(path: string): boolean;
}

const rowOf = ({ start, length, crc, source }: KeptChunk<Place>): ChunkRow => [start, length, crc, source];

/** A storage whose records are in memory, and whose bytes go straight into partial files under `root`. */
export class Parts implements ByteKeeper<Place> {
  readonly memory = emptyMemory<Place>(this);
  readonly storage: Storage;
  readonly earlier: EarlierParts;
  private readonly owner = beginRun();
  /** By key and then generation. */
  private readonly parts = new Map<string, Map<number, Part>>();
  private readonly deleting = new Set<Promise<void>>();
  private readonly timer = setInterval(() => this.tick(), TICK_MS).unref();
  private ticks = 0;
  private flushing?: Promise<void>;

  constructor(
    private readonly root: string,
    private readonly naming: Naming,
  ) {
    this.earlier = new EarlierParts(root, this.owner);
    const storage = memoryStorage(this.memory);
    this.storage = {
      ...storage,
      commit: async (batch) => {
        for (const { download, clear } of batch.writes ?? []) if (clear) this.discard(download.key);
        await storage.commit(batch);
        for (const { download } of batch.writes ?? []) {
          const part = this.partOf(download);
          if (part) part.isDirty = true;
        }
        for (const key of batch.remove ?? []) this.discard(key);
      },
    };
  }

  async write(download: Download, { start, bytes }: Chunk): Promise<Place> {
    const part = this.partOf(download) ?? this.keep(download, new Part(() => this.create(download)));
    try {
      return { part, length: bytes.length, crc: await part.write(start, bytes) };
    } catch (error) {
      const detail = (error as Error).message;
      throw new ProblemError(
        isDiskFull(error) ? { kind: 'storage-full' } : { kind: 'storage-failed', detail },
      );
    }
  }

  read(chunk: KeptChunk<Place>, into?: Bytes): Promise<Bytes | undefined> {
    return chunk.part.read(rowOf(chunk), into);
  }

  discard(key: string): void {
    for (const part of this.parts.get(key)?.values() ?? []) {
      const deleted = part.delete().finally(() => this.deleting.delete(deleted));
      this.deleting.add(deleted);
    }
    this.parts.delete(key);
  }

  /** Gives a new, paused download those bytes of an earlier run that pass their checks. False if another run has them. */
  async resume(fresh: Download, earlier: EarlierPart, signal: AbortSignal): Promise<boolean> {
    const control = this.earlier.take(earlier);
    if (!control) return false;
    const part = new Part(() => earlier.path, earlier.path);
    const buffer = new Uint8Array(Math.min(4 * MiB, bytesIn(control)));
    const whole: ChunkRow[] = [];
    for (const row of control.chunks) {
      if (signal.aborted)
        await part.leave({ ...control, owner: undefined }).finally(() => signal.throwIfAborted());
      if (await part.read(row, buffer)) whole.push(row);
    }
    if (!control.facts || whole.length === 0) return part.delete().then(() => true);
    this.keep(fresh, part);
    const { sources } = fresh;
    const chunks = whole.map(([start, length, crc, source]) => ({
      ...{ start, end: start + length, source: source < sources.length ? source : 0 },
      ...{ part, length, crc },
    }));
    this.memory.chunks.byKey.set(fresh.key, new Map([[fresh.generation, chunks]]));
    await this.storage.commit({ writes: [{ download: withFacts(fresh, control.facts, whole) }] });
    return true;
  }

  /** Gives a whole download's bytes the name `target`. True if they are known to have reached the disk. */
  moveTo(download: Download, target: string, modified?: Date): Promise<boolean> {
    const part = download.total === 0 ? new Part(() => target) : this.partOf(download);
    if (!part) throw new ChangedError();
    return part.moveTo(target, download.total ?? 0, modified);
  }

  /** Leaves the bytes of a download that has stopped for a later run. Gives how many they are. */
  async leave(key: string): Promise<number> {
    const download = this.memory.records.downloads.get(key);
    const part = download && this.partOf(download);
    const control = part && this.controlOf(download);
    if (!part || !control?.chunks.length) return (this.discard(key), 0);
    this.parts.delete(key);
    return part.leave({ ...control, owner: undefined }).then(
      () => bytesIn(control),
      // The control file from before still holds.
      () => 0,
    );
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    const keys = [...this.parts.keys()];
    while (keys.length > 0) await Promise.all(keys.splice(-16).map((key) => this.leave(key)));
    await Promise.all(this.deleting);
    endRun(this.owner);
  }

  private partOf({ key, generation }: ChunkOwner): Part | undefined {
    return this.parts.get(key)?.get(generation);
  }

  private keep({ key, generation }: ChunkOwner, part: Part): Part {
    this.parts.set(key, (this.parts.get(key) ?? new Map<number, Part>()).set(generation, part));
    return part;
  }

  private controlOf(download: Download): Control | undefined {
    const identity = this.naming.identityOf(download);
    const chunks = this.memory.chunks.of(download).map(rowOf);
    return identity && { ...identity, owner: this.owner, facts: factsOf(download), chunks };
  }

  private tick(): void {
    const tends = ++this.ticks % (NOTE_MS / TICK_MS) === 0;
    for (const key of this.parts.keys()) {
      const download = this.memory.records.downloads.get(key);
      const part = download && this.partOf(download);
      if (!part) continue;
      if (tends) part.tend();
      // One at a time, since each holds up one of the few threads that write.
      if (part.unflushed >= FLUSH_BYTES)
        this.flushing ??= part.flush().then(() => (this.flushing = undefined));
      const waitMs = Math.max(NOTE_MS - TICK_MS, this.memory.chunks.of(download).length / CHUNKS_PER_MS);
      if (!part.isDirty || performance.now() - part.notedAt < waitMs) continue;
      const control = this.controlOf(download) ?? this.blank(download);
      part.isDirty = false;
      part.notedAt = Infinity;
      // A failure shows again when the next chunk is written.
      part
        .note(() => control)
        .catch(() => Object.assign(part, { isDirty: true, notedAt: performance.now() }));
    }
  }

  private blank(download: Download): Control {
    return { id: '', link: '', ...this.naming.identityOf(download), owner: this.owner, chunks: [] };
  }

  /** Takes NAME.part, or NAME.2.part where that is another program's, another run's, or another file's own name. */
  private create(download: Download): string {
    const names = this.naming.pathOf(download).split('/');
    const letters = [...(names.pop() ?? '')];
    while (Buffer.byteLength(letters.join('')) > LONGEST_STEM) letters.pop();
    const { folder } = descend(this.root, names, true);
    for (let number = 1; ; number++) {
      const name = `${letters.join('')}${number > 1 ? `.${number}` : ''}.part`;
      if (this.naming.isWanted([...names, name].join('/'))) continue;
      const path = join(folder, name);
      const made: string[] = [];
      try {
        for (const file of [path + CONTROL_ENDING, path]) {
          const fd = openSync(file, 'wx');
          made.push(file);
          try {
            if (file !== path) writeFileSync(fd, controlText(this.blank(download)));
          } finally {
            closeSync(fd);
          }
        }
        return path;
      } catch (error) {
        for (const file of made) rmSync(file);
        if (codeOf(error) !== 'EEXIST') throw error;
      }
    }
  }
}
