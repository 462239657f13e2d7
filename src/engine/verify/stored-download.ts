import { joinBytes, type Bytes } from '../../model/bytes';
import type { Download, Source } from '../../model/download';
import type { LogEntry } from '../../model/live';
import { ProblemError } from '../../model/problem';
import {
  addRange,
  clipRanges,
  holdsByte,
  subtractRanges,
  type Range,
  type RangeSet,
} from '../../model/range';
import { trustedOf } from './coverage';
import type { ChunkInfo, Clock, Store, Write } from '../ports';
import { Mutex } from '../../model/waiting';

const LOG_ENTRIES = 200;
const LOG_SAVE_MS = 5000;

/** Stored bytes could not be read back. They now count as missing, and whoever wanted them should look again. */
export class ChunkLost extends Error {}

export type ChunkStore = Pick<Store, 'commit' | 'chunks' | 'readChunk'>;
export type Changes = Partial<Download>;
export type ChunkChanges = Omit<Write, 'download' | 'log'>;
export type Commit = (changes: Changes, chunks?: ChunkChanges) => Promise<void>;

/** One download's record and chunks, for the one job that holds it. */
export class StoredDownload {
  /** Counts the times that stored bytes were replaced or lost, for whoever has read the old ones. */
  rewrites = 0;
  private readonly mutex = new Mutex();
  private noted: Changes = {};
  private lost: RangeSet = [];
  private logSavedAt: number;
  private lastRead?: { start: number; bytes: Bytes; rewrites: number };

  constructor(
    public download: Download,
    public entries: LogEntry[],
    private readonly store: ChunkStore,
    private readonly clock: Clock,
    private readonly onChange: (download: Download) => void,
  ) {
    this.logSavedAt = clock.now();
  }

  /** Runs `work` while nothing else can change the download. */
  exclusive<T>(work: (commit: Commit) => Promise<T>): Promise<T> {
    return this.mutex.run(() => work((changes, chunks) => this.commit(changes, chunks)));
  }

  update(change: Changes | ((download: Download) => Changes), chunks?: ChunkChanges): Promise<void> {
    return this.exclusive((commit) =>
      commit(typeof change === 'function' ? change(this.download) : change, chunks),
    );
  }

  updateSource(index: number, changes: Partial<Source>): Promise<void> {
    return this.update((download) => withSource(download, index, changes));
  }

  /** Changes that take effect now and are stored with the next commit; a crash may lose them. */
  note(changes: Changes): void {
    this.noted = { ...this.noted, ...changes };
    this.download = { ...this.download, ...changes };
    this.onChange(this.download);
  }

  log(text: string): void {
    this.entries = [...this.entries.slice(1 - LOG_ENTRIES), { at: this.clock.now(), text }];
  }

  chunks(range: Range = { start: 0, end: Infinity }): Promise<ChunkInfo[]> {
    return this.store.chunks(this.download, range);
  }

  /** Stored bytes, checked. Pass `commit` when calling from inside `exclusive`. */
  async read(range: Range, commit?: Commit): Promise<Bytes> {
    const parts: Bytes[] = [];
    let position = range.start;
    for (const chunk of await this.chunks(range)) {
      if (chunk.start > position) break;
      const bytes = await this.readChunk(chunk.start, commit);
      parts.push(bytes.subarray(position - chunk.start, range.end - chunk.start));
      position = chunk.end;
    }
    if (position < range.end) return this.lose(undefined, commit);
    return joinBytes(parts);
  }

  async readChunk(start: number, commit?: Commit): Promise<Bytes> {
    const { rewrites, lastRead } = this;
    if (lastRead?.start === start && lastRead.rewrites === rewrites) return lastRead.bytes;
    const bytes = (await this.store.readChunk(this.download, start)) ?? (await this.lose(start, commit));
    this.lastRead = { start, bytes, rewrites };
    return bytes;
  }

  /** Drops the chunk at `start`, and counts as stored only what the remaining chunks hold. */
  async forgetChunk(start: number | undefined, commit: Commit): Promise<void> {
    // A save may free the chunks under a reader. The record then describes the saved file, and stays.
    if (this.download.freed) return;
    const kept = (await this.chunks()).filter((chunk) => chunk.start !== start);
    const stored = kept.reduce<RangeSet>(addRange, []);
    const lost = subtractRanges(this.download.stored, stored);
    this.log('Stored bytes are damaged or gone; fetching them again');
    const changes = {
      stored,
      suspect: subtractRanges(this.download.suspect, lost),
      proof: undefined,
      ...UNHASHED,
    };
    await commit(changes, { drop: start === undefined ? [] : [start] });
  }

  private async lose(start: number | undefined, commit?: Commit): Promise<never> {
    const { stored } = this.download;
    await (commit ? this.forgetChunk(start, commit) : this.exclusive((own) => this.forgetChunk(start, own)));
    const lost = subtractRanges(stored, this.download.stored);
    const again = lost.some((range) => clipRanges(this.lost, range).length > 0);
    this.lost = lost.reduce(addRange, this.lost);
    // Bytes that were only just stored anew are gone too, so fetching them once more would be in vain.
    if (again)
      throw new ProblemError({ kind: 'storage-failed', detail: 'Stored bytes cannot be read back.' }, true);
    throw new ChunkLost();
  }

  private async commit(changes: Changes, chunks: ChunkChanges = {}): Promise<void> {
    const download = withLiveSeams({ ...this.download, ...changes });
    const now = this.clock.now();
    const savesLog = download.state !== 'running' || now - this.logSavedAt >= LOG_SAVE_MS;
    const { rewrites } = this;
    const rewriting = 'sha256' in changes && changes.sha256 === undefined;
    this.noted = {};
    await this.store.commit({ writes: [{ download, ...chunks, log: savesLog ? this.entries : undefined }] });
    if (savesLog) this.logSavedAt = now;
    if (rewriting) this.rewrites = rewrites + 1;
    this.download = { ...download, ...this.noted, ...(rewriting && UNHASHED) };
    this.onChange(this.download);
  }
}

/** Goes with every change that replaces or loses stored bytes. */
export const UNHASHED = { hashing: undefined, sha256: undefined } as const;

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
