import { takeBuffer } from '../../lib/buffers';
import type { Bytes } from '../../lib/bytes';
import type { Algorithm } from '../../model/checksum';
import { checksumOf, isFreed, type Download } from '../../model/download';
import { savesWhenDone } from '../../model/when-done';
import { prefixOf } from '../../lib/range';
import { sleep } from '../../lib/waiting';
import type { Context } from '../context';
import type { Chunk } from '../../storage/bytes';
import type { CreateHasher, Hasher } from '../ports';
import { ChunkLost, type StoredDownload } from './stored-download';

/** A slice is this many chunks' worth; the state is saved after each. */
const SLICE_CHUNKS = 8;
const TURNS_A_CHUNK = 128;

export type Digests = Partial<Record<Algorithm, string>>;

export async function startHasher(
  createHasher: CreateHasher,
  algorithm: Algorithm,
  length: number,
): Promise<Hasher> {
  if (algorithm !== 'git-sha1') return createHasher(algorithm);
  const hasher = await createHasher('sha1');
  hasher.update(new TextEncoder().encode(`blob ${length}\0`));
  return hasher;
}

/** Hashes the unbroken prefix as it grows, from the saved state on. */
export class PrefixHash {
  private hashers = new Map<Algorithm, Hasher>();
  private offset = 0;
  private readonly spare: Bytes[] = [];
  /** What the hashers depend on; they start again when it changes. */
  private basis = '';
  private finished?: Digests;
  private isReading = false;

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
  ) {}

  /** Stored bytes that can be hashed and have not been. */
  get behind(): number {
    const { download } = this.stored;
    if (checksumOf(download)?.algorithm === 'git-sha1' && download.total === undefined) return 0;
    const offset = this.basis === this.currentBasis ? this.offset : savedOffset(download);
    return Math.min(prefixOf(download.stored), download.total ?? Infinity) - offset;
  }

  /** Hashes a chunk that comes next while the store writes it, which spares reading it back. */
  async follow([chunk]: Chunk[], committed: Promise<void>): Promise<void> {
    const { total = 0 } = this.stored.download;
    // The last one is read back, which shows that the store works.
    if (!chunk || chunk.start + chunk.bytes.length >= total || this.behind > 0) return;
    const basis = await this.prepare();
    // Hashing holds the thread, so the store gets its turn first.
    if (chunk.bytes.length >= this.context.tuning.minRange) await sleep(this.context.clock, 1);
    if (this.isReading || chunk.start !== this.offset || basis !== this.currentBasis) return;
    await this.add(chunk.bytes);
    await committed.then(
      () => basis === this.currentBasis && this.noteProgress(),
      // These bytes were not stored, so the hash goes back to its saved state.
      () => (this.basis = ''),
    );
  }

  async advance(signal: AbortSignal): Promise<void> {
    this.isReading = true;
    await this.readSlice(signal).finally(() => (this.isReading = false));
  }

  private async readSlice(signal: AbortSignal): Promise<void> {
    const basis = await this.prepare();
    const { stored } = this;
    const end = this.offset + Math.min(this.behind, SLICE_CHUNKS * this.context.tuning.chunk);
    const step = this.context.tuning.chunk;
    const chunks = await stored.chunks({ start: this.offset, end });
    // The next chunk is read while this one is hashed.
    const read = (index: number): Promise<Uint8Array<ArrayBuffer> | ChunkLost> | undefined => {
      const chunk = chunks[index];
      return (
        chunk &&
        stored
          .readChunk(chunk.start, this.spare.pop() ?? takeBuffer(chunk.end - chunk.start))
          .catch((error: unknown) => error as ChunkLost)
      );
    };
    let reading = read(0);
    const from = this.offset;
    for (const [index, chunk] of chunks.entries()) {
      const bytes = await reading;
      reading = undefined;
      if (bytes instanceof Error) throw bytes;
      if (!bytes || signal.aborted || basis !== this.currentBasis || chunk.start > this.offset) break;
      reading = read(index + 1);
      const part = bytes.subarray(
        this.offset - chunk.start,
        (stored.download.total ?? Infinity) - chunk.start,
      );
      await this.add(part);
      if (bytes.length === step) this.spare.push(bytes);
    }
    await reading;
    if (basis !== this.currentBasis) return;
    // No chunk holds the next byte, though the record counts it: reading it puts the record right.
    if (this.offset === from && end > from && !signal.aborted)
      await stored.read({ start: from, end: Math.min(end, from + step) });
    this.noteProgress();
  }

  /** The browser takes only a little of a streamed save in each turn of the thread, so beside one the turns are short. */
  private async add(bytes: Bytes): Promise<void> {
    const { hashers } = this;
    const { clock, tuning } = this.context;
    const isFollowed = clock.giveWay && savesWhenDone(this.stored.download);
    const step = isFollowed ? Math.ceil(tuning.chunk / TURNS_A_CHUNK) : bytes.length;
    for (let start = 0; start < bytes.length; start += step) {
      if (start > 0) await clock.giveWay?.();
      if (this.hashers !== hashers) return;
      const part = bytes.subarray(start, start + step);
      for (const hasher of hashers.values()) hasher.update(part);
      this.offset += part.length;
    }
  }

  private noteProgress(): void {
    // A hasher that has given its digest has no state left to save.
    if (this.finished) return;
    const states = Object.fromEntries(
      [...this.hashers].map(([algorithm, hasher]) => [algorithm, hasher.save()]),
    );
    this.stored.note({ hashing: { offset: this.offset, states } });
  }

  /** The digests of the whole file, once every byte of it has been hashed. */
  async digests(): Promise<Digests | undefined> {
    const { total, stored } = this.stored.download;
    if (total === undefined || prefixOf(stored) < total || this.behind > 0) return undefined;
    const basis = await this.prepare();
    if (this.offset !== total || basis !== this.currentBasis) return undefined;
    return (this.finished ??= Object.fromEntries(
      [...this.hashers].map(([algorithm, hasher]) => [algorithm, hasher.digest()]),
    ));
  }

  private get currentBasis(): string {
    const { download } = this.stored;
    return `${download.rewrites} ${algorithmsOf(download).join()} ${download.total}`;
  }

  private async prepare(): Promise<string> {
    const basis = this.currentBasis;
    if (basis === this.basis) return basis;
    const { download } = this.stored;
    const { createHasher } = this.context;
    const create = async (resume: boolean): Promise<PrefixHash['hashers']> => {
      const hashers = new Map<Algorithm, Hasher>();
      for (const algorithm of algorithmsOf(download)) {
        const hasher = resume
          ? await createHasher(
              algorithm === 'git-sha1' ? 'sha1' : algorithm,
              download.hashing?.states[algorithm],
            )
          : await startHasher(createHasher, algorithm, download.total ?? 0);
        hashers.set(algorithm, hasher);
      }
      return hashers;
    };
    const resumed = savedOffset(download) ? await create(true).catch(() => undefined) : undefined;
    this.hashers = resumed ?? (await create(false));
    this.offset = resumed ? savedOffset(download) : 0;
    this.finished = undefined;
    this.basis = basis;
    return basis;
  }
}

function algorithmsOf(download: Download): Algorithm[] {
  return [...new Set<Algorithm>(['sha256', checksumOf(download)?.algorithm ?? 'sha256'])];
}

function savedOffset(download: Download): number {
  const { hashing, total = Infinity } = download;
  const fits =
    hashing &&
    hashing.offset <= total &&
    algorithmsOf(download).every((algorithm) => hashing.states[algorithm]);
  return fits ? hashing.offset : 0;
}

/** Works out the SHA-256 of a file that came in faster than it could be hashed. */
export async function finishHash(
  context: Context,
  stored: StoredDownload,
  signal: AbortSignal,
): Promise<void> {
  const hash = new PrefixHash(context, stored);
  let sha256: string | undefined;
  try {
    while (hash.behind > 0) {
      await hash.advance(signal);
      await stored.update({});
      if (signal.aborted) return;
    }
    sha256 = (await hash.digests())?.sha256;
  } catch (error) {
    if (!(error instanceof ChunkLost)) throw error;
  }
  await stored.exclusive(({ download, commit }) => {
    const clear = isFreed(download);
    return commit(
      { event: { type: sha256 || clear ? 'hashed' : 'requeue' }, sha256, hashing: undefined },
      { clear },
    );
  });
}
