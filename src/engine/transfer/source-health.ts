import { KiB } from '../../lib/bytes';
import type { Problem } from '../../model/problem';
import { Streak } from '../../lib/streak';
import type { Arrived } from '../ingest/write';
import { EndSamples, LinkUse, OtherTags, RedirectUse, RefusalTests } from './source-states';

/** What has gone wrong since bytes last arrived. */
class Setbacks {
  stalls = 0;
  /** Replies that were cut before their first byte was handed over. */
  emptyReplies = 0;
  /** Redirects to another mirror than the one begun. */
  strays = 0;
  /** Requests without a Range that worked, and were given up so as not to read everything again. */
  plainReplies = 0;
  readonly refusalTests = new RefusalTests();
}

/** What only a moment's bad luck may explain, until it has happened a few times. */
class Oddities {
  /** Ranges in a row that were answered with the whole file. */
  wholeReplies = 0;
  cutSeamChecks = 0;
  /** Times that a small file turned out to be a notice, and what followed was read in its place. */
  replacements = 0;
  /** Replies that differed from the stored bytes, by the hour in which they came. */
  readonly mismatches = new Streak<number>();
  /** Whole replies that ended early, by the offset at which they did. */
  readonly shortEnds = new Streak<number>();
}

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
  /** Its replies reach the browser directly, which buffers a hundred megabytes however slowly they are read. */
  outrunsLimit = false;
  /** Of one healthy connection, in bytes a second. */
  speed = 0;
  latencyMs = 0;
  readonly link = new LinkUse();
  readonly redirect = new RedirectUse();
  readonly oddities = new Oddities();
  setbacks = new Setbacks();
  otherTags = new OtherTags();
  endSamples = new EndSamples();

  forgetOtherTags(): void {
    this.otherTags = new OtherTags();
  }

  forgetEndSamples(): void {
    this.endSamples = new EndSamples();
  }

  answered(latencyMs: number): void {
    this.latencyMs = latencyMs;
  }

  /** The reply to a request made at `askedAt` was found fit. */
  accepted(atResolvedUrl: boolean, askedAt: number): void {
    this.viaLink = false;
    this.link.worked(askedAt);
    this.forgetOtherTags();
    if (atResolvedUrl) this.redirect.worked();
  }

  progressed(): void {
    this.failures = this.notBefore = 0;
    this.problem = undefined;
    this.setbacks = new Setbacks();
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
    if (++this.setbacks.emptyReplies > 1)
      this.span = Math.max(KiB / 2, Math.floor(Math.min(this.span, 128 * KiB) / 4));
  }

  /** How the source is asked from now on. */
  choose(
    ways: Partial<
      Record<'oneConnection' | 'viaLink' | 'plainNext' | 'probed' | 'standby' | 'outrunsLimit', boolean>
    >,
  ): void {
    Object.assign(this, ways);
  }

  forgive(): void {
    if (this.problem?.kind === 'rate-limited') return;
    this.failures = this.notBefore = 0;
    this.setbacks.stalls = 0;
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
