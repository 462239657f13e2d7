import type { Range } from '../../lib/range';
import type { Clock } from '../../lib/waiting';
import type { Reply } from '../ports';

/** Servers hang up on a reply that is not read for about this long. */
const HOLD_MS = 120_000;

/** A reply for the rest of a file, of which nothing has been stored. */
export interface HeldReply {
  asked: Range;
  reply: Reply;
  hangUp(): void;
}

/** Replies with which a link was checked. They wait for the transfer, since the link may not work again. */
export class HeldReplies {
  private readonly byUrl = new Map<string, HeldReply & { cancelExpiry(): void }>();

  constructor(private readonly clock: Clock) {}

  hold(url: string, held: HeldReply): void {
    this.drop(url);
    this.byUrl.set(url, { ...held, cancelExpiry: this.clock.after(HOLD_MS, () => this.drop(url)) });
  }

  askedOf(url: string): Range | undefined {
    return this.byUrl.get(url)?.asked;
  }

  take(url: string): HeldReply | undefined {
    const held = this.byUrl.get(url);
    this.byUrl.delete(url);
    held?.cancelExpiry();
    return held;
  }

  drop(url: string): void {
    this.take(url)?.hangUp();
  }
}
