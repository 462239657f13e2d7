import { KiB } from '../../lib/bytes';
import type { Problem } from '../../model/problem';
import type { Arrived } from '../ingest/write';

/** Things that are counted until bytes next arrive. */
const UNTIL_PROGRESS = [
  'stall',
  'empty-reply',
  'stray',
  'plain-success',
  'paused-test',
  'plain-test',
  'crowded',
] as const;

type Counted =
  | (typeof UNTIL_PROGRESS)[number]
  | 'accepted'
  | 'other-tag'
  | 'whole-offer'
  | 'resolved-success'
  | 'resolved-failure'
  | 'restart'
  | 'cut-check'
  | 'replacement'
  | 'look'
  | 'page-look';

/** Things that count only while each is like the one before. */
type Repeated = 'mismatch' | 'short-end' | 'same-tag' | 'same-date' | 'same-content';

class Health {
  /** Requests that fail together are one failure: each remembers the round in which it began. */
  round = 0;
  /** Rounds in a row that brought nothing. */
  failures = 0;
  notBefore = 0;
  problem?: Problem;
  /** The most to ask for at once, for a server that cuts long replies. */
  span = Infinity;
  oneConnection = false;
  /** It has been cut or slow, so no range is taken as a Blob before then. */
  streamsUntil = 0;
  /** The next request skips the resolved address. */
  viaLink = false;
  /** The next request has no Range, to learn whether that is what fails. */
  plainNext = false;
  /** Its ranges have been tried on the file's end. */
  probed = false;
  /** Nothing shows that it serves the same version, so it is used only when no other source can be. */
  standby = false;
  /** Of one healthy connection, in bytes a second. */
  speed = 0;
  latencyMs = 0;
  /** When a request last failed before its reply was taken, unless a later one has worked. */
  private refusedAt?: number;
  private readonly counts = new Map<Counted | Repeated, { times: number; value?: unknown }>();

  private readonly contents = new Set<string>();

  /** Counts one more, and returns how many that makes. */
  count(what: Counted): number;
  count(what: Repeated, value: unknown): number;
  count(what: Counted | Repeated, value?: unknown): number {
    const times = this.counts.get(what)?.value === value ? this.countOf(what) + 1 : 1;
    this.counts.set(what, { times, value });
    return times;
  }

  countOf(what: Counted | Repeated): number {
    return this.counts.get(what)?.times ?? 0;
  }

  forget(...things: (Counted | Repeated)[]): void {
    for (const what of things) this.counts.delete(what);
  }

  /** Notes what a look at the file's end showed, and returns how many different things the looks have shown. */
  saw(content: string): number {
    return this.contents.add(content).size;
  }

  forgetLooks(): void {
    this.forget('look', 'page-look', 'same-content', 'same-date');
    this.contents.clear();
  }

  answered(latencyMs: number): void {
    this.latencyMs = latencyMs;
  }

  get isRefusing(): boolean {
    return this.refusedAt !== undefined;
  }

  /** No second request has worked yet, or the latest did not. */
  get mayBeSpent(): boolean {
    return this.isRefusing || this.countOf('accepted') < 2;
  }

  refused(now: number): void {
    this.refusedAt = now;
  }

  /** The reply to a request made at `askedAt` was found fit. */
  accepted(atResolvedUrl: boolean, askedAt: number): void {
    if (askedAt >= (this.refusedAt ?? Infinity)) this.refusedAt = undefined;
    this.viaLink = false;
    this.count('accepted');
    this.forget('other-tag', 'same-tag');
    if (atResolvedUrl) this.count('resolved-success');
  }

  progressed(): void {
    this.failures = this.notBefore = 0;
    this.problem = undefined;
    this.forget(...UNTIL_PROGRESS);
  }

  /** A request brought bytes and ended well, so longer ones are tried, up to `longest`. */
  delivered(speed: number | undefined, longest: number): void {
    this.progressed();
    this.span = this.span > longest ? Infinity : Math.ceil(this.span * 1.25);
    this.speed = speed ?? this.speed;
  }

  /** Returns false where a request of that round has been dealt with already. */
  endRound(round: number): boolean {
    if (round !== this.round) return false;
    this.round++;
    return true;
  }

  streamUntil(time: number): void {
    this.streamsUntil = time;
  }

  failed(): void {
    this.failures++;
  }

  waitUntil(time: number, problem = this.problem): void {
    this.notBefore = Math.max(this.notBefore, time);
    this.problem = problem;
  }

  /** A browser discards what it has not handed over when a connection breaks; a short enough reply ends first. */
  shorten(): void {
    if (this.count('empty-reply') > 1)
      this.span = Math.max(KiB / 2, Math.floor(Math.min(this.span, 128 * KiB) / 4));
  }

  /** How the source is asked from now on. */
  choose(
    ways: Partial<Record<'oneConnection' | 'viaLink' | 'plainNext' | 'probed' | 'standby', boolean>>,
  ): void {
    Object.assign(this, ways);
  }

  forgive(): void {
    if (this.problem?.kind === 'rate-limited') return;
    this.failures = this.notBefore = 0;
    this.forget('stall');
  }
}

/** How one source has been treating one download lately. */
export type SourceHealth = Readonly<Health>;

/** What a download keeps from one turn to the next. It is not stored: a new worker starts afresh. */
export class TransferMemory {
  private readonly sources: Health[] = [];
  private unwritten?: Arrived;

  healthOf(source: number): SourceHealth {
    return (this.sources[source] ??= new Health());
  }

  forgive(): void {
    this.sources.forEach((health) => health.forgive());
  }

  /** Keeps a chunk for which there was no room. */
  keep(arrived: Arrived): void {
    this.unwritten = arrived;
  }

  takeUnwritten(): Arrived | undefined {
    const { unwritten } = this;
    this.unwritten = undefined;
    return unwritten;
  }
}
