import { joinBytes, type Bytes } from '../../model/bytes';
import { ProblemError } from '../../model/problem';
import type { Reply } from '../ports';

/** A reply's body that can be looked into before it is read. */
export class Body {
  private ahead: Bytes[] = [];
  private outcome?: 'ended' | ProblemError;

  constructor(
    private readonly reply: Pick<Reply, 'read'>,
    private readonly host: string,
  ) {}

  /** At least `size` bytes, unless the body ends or is cut sooner. A cut is reported by `next`, after them. */
  async peek(size: number): Promise<Bytes> {
    let held = this.ahead.reduce((sum, part) => sum + part.length, 0);
    while (held < size && !this.outcome) held += await this.pull();
    const bytes = joinBytes(this.ahead);
    this.ahead = bytes.length ? [bytes] : [];
    return bytes;
  }

  get cut(): ProblemError | undefined {
    return this.outcome === 'ended' ? undefined : this.outcome;
  }

  async next(): Promise<Bytes | undefined> {
    while (!this.ahead.length && !this.outcome) await this.pull();
    if (!this.ahead.length && this.cut) throw this.cut;
    return this.ahead.shift();
  }

  private async pull(): Promise<number> {
    try {
      const part = await this.reply.read();
      if (!part) this.outcome = 'ended';
      else if (part.length) this.ahead.push(part);
      return part?.length ?? 0;
    } catch (error) {
      this.outcome =
        error instanceof ProblemError
          ? error
          : new ProblemError({ kind: 'connection-cut', host: this.host }, true);
      return 0;
    }
  }
}
