import { WHOLE_REPLY, type Download } from '../../model/download';
import { lackOf, withDoubt, withoutDoubts } from '../../model/evidence';
import { hostOf } from '../../model/link';
import { ProblemError } from '../../model/problem';
import type { Context } from '../context';
import type { Head } from '../http/head';
import { neededOf, unlearned } from '../stored/coverage';
import { bridgeOver } from '../ingest/seams';
import type { StoredDownload } from '../stored/stored-download';
import { OtherTag } from '../ingest/validate';
import { Mismatch } from '../ingest/write';
import type { RangeRequest, RequestPlan, EndedRequest } from './range-request';
import { testsOwnBehaviour } from './retry-policy';
import type { SourceHealth } from './source-health';

/** Longer than the two seconds that a ZIP's timestamps count in. */
const NEXT_SAMPLE_MS = 2100;
const SAMPLES = 3;
const MOST_REPLACEMENTS = 2;
/** Some seconds' worth. A page cannot read a refusal without CORS headers, so only its lasting tells it from a glitch. */
const UNREADABLE_TRIES = 5;
/** About a minute's worth. A host that says "too many requests" for longer is counting downloads. */
const LIMITED_TRIES = 4;
const LONGEST_LIMIT_MS = 600_000;
/** About half a minute's worth. */
const PAGE_TRIES = 7;

/** The requests that are left once every byte is in hand: for open seams, and for the file's end. */
export class FinalChecks {
  private endSeen = false;
  private seam?: number;
  private lastEndedAt = -Infinity;

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
  ) {}

  get done(): boolean {
    const { seams, secondReading } = this.stored.download;
    return secondReading === 'skipped' || (!seams.length && !this.wantsEnd);
  }

  private get wantsEnd(): boolean {
    const { download } = this.stored;
    // A job checks each part's length by its content, which spares a request for each.
    const isCheckedLater = download.isPart && !download.joined && !endIsInDoubt(download);
    return !this.endSeen && !isCheckedLater && !download.key.startsWith('data:');
  }

  async plan(source: number, health: SourceHealth): Promise<RequestPlan> {
    const readAll: RequestPlan = { purpose: 'fetch', source, claim: { start: 0, end: Infinity } };
    const { download } = this.stored;
    const { tuning } = this.context;
    const total = download.total ?? 0;
    const ranged = download.sources[source]?.ceiling !== 'whole' && !health.plainNext;
    [this.seam] = download.seams;
    if (!ranged && (this.seam !== undefined || endIsInDoubt(download))) return readAll;
    if (this.seam !== undefined) {
      const asked = await bridgeOver(this.stored, this.seam, tuning);
      return { purpose: 'seam-check', source, asked, claim: asked };
    }
    // An empty file is asked for bytes past its end: some servers announce a huge one as empty.
    const start = Math.max(Math.min(1, total - 1), total - tuning.overlap);
    const asked = total ? { start, end: Infinity } : { start: 1, end: tuning.overlap };
    return {
      purpose: 'end-check',
      source,
      asked: ranged ? asked : undefined,
      claim: { start: total, end: Infinity },
    };
  }

  /** Returns true where the request's result is settled here, and must not count as a failure. */
  async learn({ request, error }: EndedRequest): Promise<boolean> {
    if (request.stopped) return false;
    request.health.endSamples.countLimits(
      error instanceof ProblemError && error.problem.kind === 'rate-limited',
    );
    if (request.purpose === 'seam-check') return this.learnOfSeam(request, error);
    if (request.purpose === 'end-check')
      return this.stored.download.total === request.claim.start && this.learnOfEnd(request, error);
    const { total, secondReading, seams } = this.stored.download;
    const readsAllToCheck = !neededOf(this.stored.download).length && !request.asked;
    const isRefused =
      (request.status ?? 0) >= 400 ||
      (error instanceof ProblemError && ['unreadable', 'page-instead'].includes(error.problem.kind));
    if (readsAllToCheck && isRefused)
      return seams.length ? this.learnOfSeam(request, error) : this.learnOfEnd(request, error);
    const reachedEnd = error === undefined && request.position === total;
    if (reachedEnd && !request.asked && !request.gained) {
      this.endSeen = true;
      await this.settleSeam();
    } else if (request.gained && secondReading !== 'of-all')
      this.endSeen = reachedEnd && (this.showedItsEnd(request) || this.madeTheCheck(request));
    this.lastEndedAt = this.context.clock.now();
    return false;
  }

  private async learnOfSeam(request: RangeRequest, error: unknown): Promise<boolean> {
    const kind = error instanceof ProblemError ? error.problem.kind : undefined;
    // Only one reply across a seam proves it. Where none gets that far, the second reading does, which resumes.
    const isCutShort =
      kind === 'connection-cut' && request.delivering && ++request.health.oddities.cutSeamChecks > 2;
    if (error === undefined || isCutShort) {
      await this.settleSeam();
      return true;
    }
    if (!(error instanceof ProblemError) || lackOf(this.stored.download)) return false;
    if (kind === 'page-instead' ? ++request.health.endSamples.pages < SAMPLES : !this.isFinal(request, error))
      return false;
    if (!error.retryable && testsOwnBehaviour(this.context, request)) return true;
    this.stored.log('The link no longer works, so where two replies meet stays unchecked');
    await this.stored.update((download) => ({
      secondReading: 'skipped',
      doubts: withDoubt(download, 'blank-overlap'),
    }));
    return true;
  }

  /** The link refuses, and waiting is unlikely to change that. */
  private isFinal({ status = 0, usedResolvedUrl, health }: RangeRequest, error: ProblemError): boolean {
    const { kind } = error.problem;
    if (usedResolvedUrl || kind === 'changed') return false;
    if (!error.retryable) return status >= 400;
    if (lackOf(this.stored.download)) return false;
    if (kind !== 'rate-limited') return kind === 'unreadable' && health.failures >= UNREADABLE_TRIES;
    return health.endSamples.limitsInARow >= LIMITED_TRIES || (error.retryAfterMs ?? 0) > LONGEST_LIMIT_MS;
  }

  /** A short request for the rest of the file, made after all others had ended, is the same as the end check. */
  private madeTheCheck({ asked, startedAt, head }: RangeRequest): boolean {
    const { total = 0, totalConfirmed, version } = this.stored.download;
    const isShortRest =
      asked?.end === Infinity && asked.start > 0 && total - asked.start < this.context.tuning.minRange;
    return (
      isShortRest && startedAt >= this.lastEndedAt && Boolean(totalConfirmed) && head?.type === version?.type
    );
  }

  /** A small file has no time to be overwritten, and the relay would have passed on any bytes beyond its length. */
  private showedItsEnd({ head, take, from }: RangeRequest): boolean {
    const { total = Infinity, joined, doubts } = this.stored.download;
    const isSmall = total <= this.context.tuning.minRange / 4 && head?.length === total;
    return Boolean(
      isSmall && head.showsEnd && take?.offset === 0 && from.vouches && !joined && !doubts.length,
    );
  }

  private async learnOfEnd(request: RangeRequest, error: unknown): Promise<boolean> {
    const { download } = this.stored;
    const { head, take, status = 0 } = request;
    const kind = error instanceof ProblemError ? error.problem.kind : undefined;
    if (error instanceof ProblemError && this.isFinal(request, error)) {
      if (!error.retryable && testsOwnBehaviour(this.context, request)) return true;
      return this.linkIsSpent(request.health);
    }
    if (status >= 400 && error instanceof ProblemError && kind !== 'changed') return false;
    const contradicts =
      error instanceof Mismatch || error instanceof OtherTag || kind === 'changed' || kind === 'page-instead';
    if (!head || (error !== undefined && !contradicts)) return false;
    // A reply that stops short of the end says nothing of it.
    if (!contradicts && !take?.whole && request.position !== download.total) return false;
    const { type, lastModified } = download.version ?? {};
    const otherType = status < 300 && head.type !== type;
    // Bytes from several replies are read again anyway once the date has moved.
    const otherDate =
      !download.joined &&
      status < 300 &&
      head.lastModified !== lastModified &&
      Boolean(lastModified && head.lastModified);
    if (!contradicts && !otherType && !otherDate) {
      request.health.forgetEndSamples();
      return (this.endSeen = true);
    }
    if (kind === 'page-instead') return this.sampleAfterPage(request);
    request.health.endSamples.areAgainst = true;
    // Content that came in several replies is not generated anew, so this is a changed file, a glitch or another node.
    if (download.joined && contradicts) return false;
    return this.sampleAgain(request, head, error);
  }

  /** More samples tell a file that has changed once from content that is made anew for each request. */
  private async sampleAgain(request: RangeRequest, head: Head, error: unknown): Promise<boolean> {
    const { health } = request;
    const { download } = this.stored;
    const { version, joined, total = 0 } = download;
    const { tuning } = this.context;
    const content = `${head.total ?? head.length} ${head.opening.subarray(0, tuning.overlap).join()}`;
    const { sameContent, sameDate, allDiffer } = health.endSamples.add(content, head.lastModified);
    const samples = health.endSamples.count;
    const oldDateMoved = version?.dateIsOld && head.lastModified !== version.lastModified;
    if (samples >= SAMPLES && allDiffer && !joined && !oldDateMoved) {
      this.stored.log('The server makes it anew for each request, so the one reply stands');
      await this.stored.update((current) => ({ doubts: withoutDoubts(current, 'no-length') }));
      return (this.endSeen = true);
    }
    if (samples < SAMPLES) {
      if (sameContent > 1) this.waitForNextSample(request);
      return true;
    }
    if (error === undefined) {
      // A date that keeps moving follows the clock. Anything else, the bytes must settle.
      const followsClock = sameDate === 1 && head.type === version?.type;
      if (!followsClock)
        await this.stored.update((current) => ({ doubts: withDoubt(current, 'contradicted') }));
      return (this.endSeen = true);
    }
    // So small a first reply was most likely a notice that the file was being prepared.
    if (
      error instanceof OtherTag ||
      total > tuning.minRange ||
      ++health.oddities.replacements > MOST_REPLACEMENTS
    )
      return false;
    this.stored.log('The server now gives something else; reading that instead');
    health.forgetEndSamples();
    await this.stored.update((current) => ({
      ...unlearned(current),
      event: { type: 'run' },
      suspect: current.stored,
    }));
    return true;
  }

  /** A page says nothing of the file. It may be a portal that goes away, or all that a used link now gives. */
  private async sampleAfterPage(request: RangeRequest): Promise<boolean> {
    const pages = ++request.health.endSamples.pages;
    const { download } = this.stored;
    if (endIsInDoubt(download) && !download.joined && request.health.failures >= PAGE_TRIES) {
      this.stored.log('The link now gives only a page, so the length of its one reply stays unchecked');
      await this.stored.update({ secondReading: 'skipped' });
      return true;
    }
    if (pages >= SAMPLES)
      return (
        !(download.joined && lackOf(download)) && !endIsInDoubt(download) && this.linkIsSpent(request.health)
      );
    if (pages > 1) this.waitForNextSample(request);
    return true;
  }

  private waitForNextSample({ health, from }: RangeRequest): void {
    health.waitUntil(this.context.clock.now() + NEXT_SAMPLE_MS, {
      kind: 'second-look',
      host: hostOf(from.url),
    });
  }

  /** No later reply can be had, so what the earlier ones showed must do, unless one of them spoke against the file. */
  private async linkIsSpent(health: SourceHealth): Promise<boolean> {
    const { download } = this.stored;
    if (health.endSamples.areAgainst) return false;
    if (download.joined && endIsInDoubt(download)) {
      if (!isRestOfPartial(download)) return false;
      await this.stored.update({ doubts: withDoubt(download, 'no-length') });
    }
    if (download.version?.chunked) await this.stored.update({ doubts: withoutDoubts(download, 'no-length') });
    return (this.endSeen = true);
  }

  /** A seam that its check has not closed stays in doubt. */
  private settleSeam(): Promise<void> {
    return this.stored.update((download) => {
      const seams = download.seams.filter((seam) => seam !== this.seam);
      return seams.length < download.seams.length
        ? { seams, doubts: withDoubt(download, 'blank-overlap') }
        : {};
    });
  }
}

/**
 * One reply has brought all that a partial file lacked. A server that cuts replies short does so at a round length, or
 * one byte later, and has not been seen to.
 */
function isRestOfPartial({ doubts, sources, total = 0, totalFrom = 0 }: Download): boolean {
  const isRound = [2 ** 16, 10 ** 5].some((step) => (total - totalFrom) % step <= 1);
  return doubts.includes('from-file') && !isRound && !sources.some(({ understates }) => understates);
}

/** Without Content-Range, a reply that a server cut short on purpose looks just like the whole file. */
function endIsInDoubt({ totalConfirmed, totalFrom, sources, total }: Download): boolean {
  return (
    !totalConfirmed &&
    Boolean(total) &&
    totalFrom !== WHOLE_REPLY &&
    sources.some(({ hidesPosition }) => hidesPosition)
  );
}
