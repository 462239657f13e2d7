// What has been found out about one source. Each class is a small machine of its own.
import { Streak } from '../../lib/streak';

/** Whether the link can be asked more than once. */
export class LinkUse {
  private uses = 0;
  /** When a request was last refused, unless a later one has worked. */
  private refusedAt?: number;

  get isReusable(): boolean {
    return this.uses > 1;
  }

  get isRefusing(): boolean {
    return this.refusedAt !== undefined;
  }

  /** No second request has worked yet, or the latest did not. */
  get mayBeSpent(): boolean {
    return this.isRefusing || !this.isReusable;
  }

  worked(askedAt: number): void {
    if (askedAt >= (this.refusedAt ?? Infinity)) this.refusedAt = undefined;
    this.uses++;
  }

  refused(now: number): void {
    this.refusedAt = now;
  }
}

/** Whether the address that the link redirects to can be asked again without the link. */
export class RedirectUse {
  private state: 'untried' | 'failed-once' | 'single-use' | 'reusable' = 'untried';

  get isSingleUse(): boolean {
    return this.state === 'single-use';
  }

  worked(): void {
    this.state = 'reusable';
  }

  /** One that has worked before has only expired. */
  failed(): void {
    if (this.state !== 'reusable') this.state = this.state === 'untried' ? 'failed-once' : 'single-use';
  }
}

/** A host may refuse a second connection, or any Range, with the status of a bad link. Each is tested once. */
export class RefusalTests {
  /** It was refused while another of our connections to the host was receiving. */
  wasCrowded = false;
  private readonly done = new Set<'after-a-pause' | 'without-range'>();

  /** A refusal beside another connection proves nothing, so both tests are due again. */
  crowded(): void {
    this.wasCrowded = true;
    this.done.clear();
  }

  /** Returns false where that test has been made already. */
  begin(test: 'after-a-pause' | 'without-range'): boolean {
    return !this.done.has(test) && Boolean(this.done.add(test));
  }

  /** The whole file was offered and not read, so that test settled nothing. */
  repeatWithoutRange(): void {
    this.done.delete('without-range');
  }
}

/** Replies in a row that had another ETag than the stored bytes. */
export class OtherTags {
  private replies = 0;
  private readonly tags = new Streak<string | undefined>();

  /** Returns how many there have been, and how many of the latest had this same tag. */
  add(etag: string | undefined): { misses: number; alike: number } {
    return { misses: ++this.replies, alike: this.tags.add(etag) };
  }
}

/** Samples of the file's end, taken once every byte is stored, that spoke against those bytes. */
export class EndSamples {
  count = 0;
  /** Web pages that came in place of a sample. */
  pages = 0;
  /** At least one reply has disagreed, whether or not it was counted. */
  areAgainst = false;
  /** Refusals for too many requests. */
  limitsInARow = 0;
  private readonly contents = new Set<string>();
  private readonly sameContent = new Streak<string>();
  private readonly sameDate = new Streak<string | undefined>();

  countLimits(isLimited: boolean): void {
    this.limitsInARow = isLimited ? this.limitsInARow + 1 : 0;
  }

  add(content: string, date?: string): { sameContent: number; sameDate: number; allDiffer: boolean } {
    return {
      sameContent: this.sameContent.add(content),
      sameDate: this.sameDate.add(date),
      allDiffer: this.contents.add(content).size === ++this.count,
    };
  }
}
