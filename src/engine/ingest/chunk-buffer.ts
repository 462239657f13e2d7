import { giveBack, takeBuffer } from '../../lib/buffers';
import type { Bytes } from '../../lib/bytes';
import type { Clock } from '../../lib/waiting';

/** The longest that a byte waits in memory, and so about the most that a killed browser loses. */
const FLUSH_MS = 1000;
/** Where a reader waits, the first bytes are stored this soon, and each later wait is a little longer than the last. */
const AWAITED_FLUSH_MS = 20;
const GROWTH = 1.3;

/**
 * Gathers a body's small reads into chunks, and stores one chunk while the next is being read. A chunk's memory is
 * used again once `write` has settled.
 */
export class ChunkBuffer {
  private buffer: Bytes = new Uint8Array();
  private spare?: Bytes;
  private size = 0;
  private writing: Promise<void> = Promise.resolve();
  private failure?: { error: unknown };
  private cancelTimer?: () => void;
  private flushMs: number;

  constructor(
    private readonly clock: Clock,
    private readonly chunkSize: number,
    private offset: number,
    private readonly write: (offset: number, bytes: Bytes) => Promise<void>,
    isAwaited = false,
  ) {
    this.flushMs = isAwaited ? AWAITED_FLUSH_MS : FLUSH_MS;
  }

  async add(bytes: Bytes): Promise<void> {
    if (this.failure) throw this.failure.error;
    for (let rest = bytes; rest.length;) {
      const part = rest.subarray(0, this.chunkSize - this.size);
      rest = rest.subarray(part.length);
      this.append(part);
      this.cancelTimer ??= this.clock.after(this.flushMs, () => this.flush());
      if (this.size < this.chunkSize) continue;
      await this.writing;
      this.flush();
    }
  }

  async drain(): Promise<void> {
    this.flush();
    await this.writing;
    if (this.failure) throw this.failure.error;
  }

  async close(): Promise<void> {
    await this.drain();
    for (const buffer of [this.buffer, this.spare]) if (buffer) giveBack(buffer);
  }

  private append(part: Bytes): void {
    const size = this.size + part.length;
    if (size > this.buffer.length) {
      // A small file comes in one read, and needs no room to grow.
      const larger = takeBuffer(Math.min(this.chunkSize, this.size ? 4 * size : size));
      larger.set(this.buffer.subarray(0, this.size));
      this.buffer = larger;
    }
    this.buffer.set(part, this.size);
    this.size = size;
  }

  private flush(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    if (!this.size) return;
    this.flushMs = Math.min(GROWTH * this.flushMs, FLUSH_MS);
    const { offset, buffer, size } = this;
    this.offset += size;
    this.buffer = this.spare ?? new Uint8Array();
    this.spare = undefined;
    this.size = 0;
    this.writing = this.writing
      .then(() => (this.failure ? undefined : this.write(offset, buffer.subarray(0, size))))
      .then(() => void (this.spare = buffer))
      .catch((error: unknown) => void (this.failure = { error }));
  }
}
