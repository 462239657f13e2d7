import { joinBytes, type Bytes } from '../../lib/bytes';
import type { Reply } from '../ports';

/** A reply's body that can be looked into before it is read. */
export class Body {
  private ahead: Bytes[] = [];
  private outcome?: 'ended' | { cut: unknown };

  constructor(private readonly reply: Pick<Reply, 'read'>) {}

  /** At least `size` bytes, unless the body ends or is cut sooner. A cut is reported by `next`, after them. */
  async peek(size: number): Promise<Bytes> {
    let held = this.ahead.reduce((sum, part) => sum + part.length, 0);
    while (held < size && !this.outcome) {
      // The next read may overwrite the last part.
      this.ahead.push(...this.ahead.splice(-1).map((part) => part.slice()));
      held += await this.pull();
    }
    const bytes = joinBytes(this.ahead);
    this.ahead = bytes.length ? [bytes] : [];
    return bytes;
  }

  get cut(): unknown {
    return this.outcome === 'ended' ? undefined : this.outcome?.cut;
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
      this.outcome = { cut: error };
      return 0;
    }
  }
}

/** Reads the same bytes, no more than `most()` at a time. */
export function inSmallParts(reply: Pick<Reply, 'read'>, most: () => number): Reply['read'] {
  let rest: Bytes | undefined;
  return async () => {
    const part = rest ?? (await reply.read());
    const size = most();
    rest = part && part.length > size ? part.subarray(size) : undefined;
    return rest ? part?.subarray(0, size) : part;
  };
}

/** Reads the same parts, and lets each but the first be overwritten by a later one, which `Body` allows for. */
export function recycling(reply: Pick<Reply, 'read' | 'recycle'>): Pick<Reply, 'read'> {
  if (!reply.recycle) return reply;
  let [reads, last]: [number, Bytes?] = [0];
  return {
    async read() {
      if (reads++ > 1 && last) reply.recycle?.(last);
      last = undefined;
      return (last = await reply.read());
    },
  };
}

/** Reads until the body ends or has passed `limit` bytes. */
export async function readUpTo(
  reply: Pick<Reply, 'read'>,
  limit: number,
): Promise<{ bytes: Bytes; ended: boolean }> {
  const body = new Body(reply);
  const bytes = await body.peek(limit + 1);
  if (body.cut) throw body.cut;
  return { bytes, ended: bytes.length <= limit };
}
