import type { Bytes } from '../../lib/bytes';
import {
  changed,
  isFreed,
  type Changes,
  type Download,
  type Source,
  type UserChanges,
} from '../../model/download';
import type { LogEntry } from '../../model/live';
import { ProblemError } from '../../model/problem';
import { addRange, clipRanges, holdsByte, subtractRanges, type Range, type RangeSet } from '../../lib/range';
import { Mutex, type Clock } from '../../lib/waiting';
import type { Chunk, ChunkInfo } from '../../storage/bytes';
import type { Write } from '../../storage/batch';
import { joinChunks } from '../read/join';
import { ChunkEdges, type ChunkStore } from './chunk-cache';
import { trustedOf } from './coverage';

const LOG_ENTRIES = 200;
const LOG_SAVE_MS = 5000;

/** Stored bytes could not be read back. They now count as missing, and whoever wanted them should look again. */
export class ChunkLost extends Error {}

export interface ChunkChanges extends Omit<Write, 'download' | 'log'> {
  /** Stored bytes are replaced or lost, so what was hashed of them no longer holds. */
  rewrites?: boolean;
}

type Along = (write: Write) => Promise<void>;

/** What may be done with a download while nothing else can change it. */
export interface Locked {
  readonly download: Download;
  /** `along` stores the write in one transaction with others. Such a write must leave the stored bytes alone. */
  commit(changes: UserChanges, chunks?: ChunkChanges, along?: Along): Promise<void>;
  chunks(range?: Range): Promise<ChunkInfo[]>;
  read(range: Range): Promise<Bytes>;
  readChunk(start: number): Promise<Bytes>;
}

/** Is shown new chunks while they are being committed. Their bytes stay as they are until it has settled. */
export type ChunkWatcher = (chunks: Chunk[], committed: Promise<void>) => Promise<void> | undefined;

type Lose = (start: number | undefined) => Promise<never>;

/** One download's record and chunks, for the one task that holds it. */
export class StoredDownload {
  private record: Download;
  private logEntries: LogEntry[] = [];
  private lastChunkRewrote = false;
  private readonly mutex = new Mutex();
  /** What was noted while a commit was on its way. */
  private noted: Changes[] = [];
  private lost: RangeSet = [];
  private logSavedAt: number;
  private watcher?: ChunkWatcher;
  private readonly edges = new ChunkEdges();
  private lastRead?: { start: number; bytes: Bytes; rewrites?: number };
  private readonly loseInTurn: Lose = (start) => this.mutex.run(() => this.lose(start));

  constructor(
    download: Download,
    private readonly store: ChunkStore,
    private readonly clock: Clock,
    private readonly onChange: (download: Download) => void,
  ) {
    this.record = download;
    this.logSavedAt = clock.now();
  }

  get download(): Download {
    return this.record;
  }

  get entries(): LogEntry[] {
    return this.logEntries;
  }

  /** The last chunk to arrive replaced stored bytes, so the next one may well do so too. */
  get isRewriting(): boolean {
    return this.lastChunkRewrote;
  }

  watchChunks(watcher: ChunkWatcher): void {
    this.watcher = watcher;
  }

  exclusive<T>(work: (locked: Locked) => Promise<T>): Promise<T> {
    const lose: Lose = (start) => this.lose(start);
    const current = (): Download => this.record;
    const locked: Locked = {
      get download() {
        return current();
      },
      commit: (changes, chunks, along) => this.commit(changes, chunks, along),
      chunks: (range) => this.chunks(range),
      read: (range) => this.readRange(range, lose),
      readChunk: (start) => this.readOne(start).then((bytes) => bytes ?? lose(start)),
    };
    return this.mutex.run(() => work(locked));
  }

  update(change: Changes | ((download: Download) => Changes), chunks?: ChunkChanges): Promise<void> {
    return this.mutex.run(() =>
      this.commit(typeof change === 'function' ? change(this.record) : change, chunks),
    );
  }

  updateSource(index: number, changes: Partial<Source>): Promise<void> {
    return this.update((download) => withSource(download, index, changes));
  }

  /** Changes that take effect now and are stored with the next commit; a crash may lose them. */
  note(changes: Changes): void {
    this.noted.push(changes);
    this.record = changed(this.record, changes);
    this.onChange(this.record);
  }

  loadLog(loading: Promise<LogEntry[]>): Promise<void> {
    return this.mutex.run(async () => void (this.logEntries = await loading));
  }

  log(text: string): void {
    this.logEntries = [...this.logEntries.slice(1 - LOG_ENTRIES), { at: this.clock.date(), text }];
  }

  chunks(range: Range = { start: 0, end: Infinity }): Promise<ChunkInfo[]> {
    return this.store.chunks(this.record, range);
  }

  /** Stored bytes, checked. */
  read(range: Range): Promise<Bytes> {
    return this.readRange(range, this.loseInTurn);
  }

  /** For one pass over many chunks: it may use up `into`, and the bytes are the caller's to use again. */
  async readChunk(start: number, into?: Bytes): Promise<Bytes> {
    return (await this.store.readChunk(this.record, start, into)) ?? this.loseInTurn(start);
  }

  /** Drops a chunk that someone else found damaged. */
  dropChunk(start: number, also: Changes): Promise<void> {
    return this.mutex.run(() => this.forget(start, also));
  }

  private async readRange(range: Range, lose: Lose): Promise<Bytes> {
    const edge = this.edges.read(range);
    if (edge) return edge;
    const bytes = await joinChunks(await this.chunks(range), range, ({ start }) => this.readOne(start));
    return 'kind' in bytes ? lose(bytes.kind === 'damaged' ? bytes.offset : undefined) : bytes;
  }

  private async readOne(start: number): Promise<Bytes | undefined> {
    const { lastRead } = this;
    const { rewrites } = this.record;
    if (lastRead?.start === start && lastRead.rewrites === rewrites) return lastRead.bytes;
    const bytes = await this.store.readChunk(this.record, start);
    if (bytes) this.lastRead = { start, bytes, rewrites };
    return bytes;
  }

  /** Drops the chunk at `start`, and counts as stored only what the remaining chunks hold. */
  private async forget(start: number | undefined, also?: Changes): Promise<void> {
    // A save may free the chunks under a reader. The record then describes the saved file, and stays.
    if (isFreed(this.record)) return;
    const kept = (await this.chunks()).filter((chunk) => chunk.start !== start);
    const stored = kept.reduce<RangeSet>(addRange, []);
    const suspect = subtractRanges(this.record.suspect, subtractRanges(this.record.stored, stored));
    this.log('Stored bytes are damaged or gone; fetching them again');
    const drop = start === undefined ? [] : [start];
    await this.commit({ stored, suspect, proof: undefined, ...also }, { drop, rewrites: true });
  }

  private async lose(start: number | undefined): Promise<never> {
    const { stored } = this.record;
    await this.forget(start);
    const lost = subtractRanges(stored, this.record.stored);
    const again = lost.some((range) => clipRanges(this.lost, range).length > 0);
    this.lost = lost.reduce(addRange, this.lost);
    // Bytes that were only just stored anew are gone too, so fetching them once more would be in vain.
    if (again)
      throw new ProblemError({ kind: 'storage-failed', detail: 'Stored bytes cannot be read back.' }, true);
    throw new ChunkLost();
  }

  private async commit(
    changes: UserChanges,
    { rewrites, ...chunks }: ChunkChanges = {},
    along?: Along,
  ): Promise<void> {
    const rewritten = rewrites
      ? { rewrites: (this.record.rewrites ?? 0) + 1, hashing: undefined, sha256: undefined }
      : {};
    const download = withLiveSeams(changed(this.record, { ...changes, ...rewritten }));
    const now = this.clock.now();
    const savesLog = download.status.state !== 'running' || now - this.logSavedAt >= LOG_SAVE_MS;
    this.noted = [];
    const write = { download, ...chunks, log: savesLog ? this.entries : undefined };
    const committed = along ? along(write) : this.store.commit({ writes: [write] });
    if (chunks.put && !rewrites) await Promise.allSettled([committed, this.watcher?.(chunks.put, committed)]);
    await committed;
    if (savesLog) this.logSavedAt = now;
    if (chunks.put) this.lastChunkRewrote = Boolean(rewrites);
    if (rewrites || chunks.clear || chunks.drop?.length) this.edges.clear();
    for (const chunk of chunks.put ?? []) this.edges.add(chunk);
    this.record = [...this.noted, rewritten].reduce(changed, download);
    this.onChange(this.record);
  }
}

export function withSource(
  { sources }: Download,
  index: number,
  changes: Partial<Source>,
): Pick<Download, 'sources'> {
  return { sources: sources.map((source, at) => (at === index ? { ...source, ...changes } : source)) };
}

/** A seam needs trusted bytes on both sides; where one side goes, refilling it opens the seam anew. */
function withLiveSeams(download: Download): Download {
  if (!download.seams.length) return download;
  const trusted = trustedOf(download);
  return {
    ...download,
    seams: download.seams.filter((seam) => holdsByte(trusted, seam - 1) && holdsByte(trusted, seam)),
  };
}
