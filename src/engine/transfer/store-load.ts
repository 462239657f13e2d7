import type { Clock } from '../../lib/waiting';

/** The share is taken over the time since the first look, within these bounds. */
const MEMORY_MS = { least: 200, most: 2000 };
const BUSY_SHARE = 0.4;

/** The share of recent time that a download has spent on storing and hashing. It counts as busy until shown not to be. */
export class StoreLoad {
  private share = 1;
  private isStoring = false;
  private since?: number;
  private at = 0;

  constructor(private readonly clock: Clock) {}

  /** This device is what holds the download back. */
  get isBusy(): boolean {
    this.advance();
    return this.share >= BUSY_SHARE;
  }

  async count(storing: Promise<unknown>): Promise<void> {
    this.advance();
    this.isStoring = true;
    await storing;
    this.advance();
    this.isStoring = false;
  }

  private advance(): void {
    const now = this.clock.now();
    if (this.since === undefined) this.since = this.at = now;
    const memoryMs = Math.min(MEMORY_MS.most, Math.max(MEMORY_MS.least, now - this.since));
    const kept = Math.exp((this.at - now) / memoryMs);
    this.share = kept * this.share + (this.isStoring ? 1 - kept : 0);
    this.at = now;
  }
}
