import { MiB } from '../../lib/bytes';
import { checksumOf } from '../../model/download';
import type { Signal } from '../../lib/waiting';
import type { Context } from '../context';
import { searchChecksum, wantsChecksumSearch } from '../verify/checksum-search';
import { PrefixHash } from '../stored/hashing';
import { ChunkLost, type StoredDownload } from '../stored/stored-download';
import { StoreLoad } from './store-load';

/** Above this speed, a hash that no checksum waits for would slow the download, and is left until after it. */
const HASH_LATER_SPEED = 15 * MiB;
/** With less than this left to hash, the file is complete only once its SHA-256 is known. */
const HASH_NOW_BYTES = 32 * MiB;

const CATCH_UP_SLICES = 3;

type Kind = 'hash' | 'search';

/** What runs beside a transfer's requests: hashing, and the search for a published checksum. */
export class BackgroundWork {
  readonly hash: PrefixHash;
  readonly load: StoreLoad;
  private readonly tasks = new Map<Kind, Promise<void>>();
  private hashesNow = false;
  private failure?: { error: unknown };

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
    private readonly wakeUp: Signal,
    private readonly signal: AbortSignal,
  ) {
    this.hash = new PrefixHash(context, stored);
    this.load = new StoreLoad(context.clock);
    stored.watchChunks((chunks, committed) => {
      const hashed = this.hashesNow ? this.hash.follow(chunks, committed) : undefined;
      return this.load.count(Promise.allSettled([committed, hashed]));
    });
  }

  get running(): ReadonlyMap<Kind, Promise<void>> {
    return this.tasks;
  }

  throwIfFailed(): void {
    if (this.failure) throw this.failure.error;
  }

  /** `inHand`: every byte is stored. `speed` is the download's. */
  startDue(inHand: boolean, speed: number): void {
    const { context, stored, hash, signal } = this;
    const { download } = stored;
    const { behind } = hash;
    if (wantsChecksumSearch(context, download))
      this.start('search', () => searchChecksum(context, stored, signal));
    const isDue =
      Boolean(context.tuning.hashesOnArrival || checksumOf(download)) ||
      (inHand ? behind <= HASH_NOW_BYTES : speed < HASH_LATER_SPEED);
    // Each replaced chunk sends the hash back to the file's start, so it waits for one that agrees.
    this.hashesNow = isDue && (inHand || !stored.isRewriting);
    if (behind > 0 && this.hashesNow) this.start('hash', () => hash.advance(signal));
  }

  /** Lets a hash that is not far behind draw level, so that it can follow the next chunks without reading them back. */
  async catchUp(): Promise<void> {
    const { hash, signal } = this;
    const wantsMore = (): boolean => this.hashesNow && !signal.aborted && !this.failure;
    for (let slice = 0; slice < CATCH_UP_SLICES && wantsMore(); slice++) {
      if (hash.behind <= 0 && !this.tasks.has('hash')) return;
      this.start('hash', () => hash.advance(signal));
      await this.tasks.get('hash');
    }
  }

  private start(kind: Kind, work: () => Promise<void>): void {
    if (this.tasks.has(kind)) return;
    const done = work()
      .catch((error: unknown) => void (error instanceof ChunkLost || (this.failure = { error })))
      .then(() => {
        this.tasks.delete(kind);
        this.wakeUp.notify();
      });
    this.tasks.set(kind, done);
  }
}
