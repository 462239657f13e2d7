import { joinBytes, type Bytes } from '../model/bytes';
import type { Clock } from './ports';

/** The longest that a byte waits in memory, and so about the most that a killed browser loses. */
const FLUSH_MS = 1000;

/** Gathers a body's small reads into pieces, and stores one piece while the next is being read. */
export class PieceWriter {
  private parts: Bytes[] = [];
  private size = 0;
  private writing: Promise<void> = Promise.resolve();
  private failure?: { error: unknown };
  private cancelTimer?: () => void;

  constructor(
    private readonly clock: Clock,
    private readonly pieceSize: number,
    private offset: number,
    private readonly write: (offset: number, bytes: Bytes) => Promise<void>,
  ) {}

  async add(bytes: Bytes): Promise<void> {
    if (this.failure) throw this.failure.error;
    for (let rest = bytes; rest.length;) {
      const part = rest.subarray(0, this.pieceSize - this.size);
      rest = rest.subarray(part.length);
      this.parts.push(part);
      this.size += part.length;
      this.cancelTimer ??= this.clock.after(FLUSH_MS, () => this.flush());
      if (this.size < this.pieceSize) continue;
      const previous = this.writing;
      this.flush();
      await previous;
    }
  }

  async close(): Promise<void> {
    this.flush();
    await this.writing;
    if (this.failure) throw this.failure.error;
  }

  private flush(): void {
    this.cancelTimer?.();
    this.cancelTimer = undefined;
    if (!this.size) return;
    const { offset } = this;
    const bytes = joinBytes(this.parts);
    this.offset += this.size;
    this.parts = [];
    this.size = 0;
    this.writing = this.writing
      .then(() => (this.failure ? undefined : this.write(offset, bytes)))
      .catch((error: unknown) => void (this.failure = { error }));
  }
}
