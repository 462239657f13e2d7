import { WHOLE_REPLY, type Download, type Source } from '../../model/download';
import { ProblemError } from '../../model/problem';
import type { Context } from '../context';
import { bridgeOver, withDoubt } from '../verify/seams';
import type { StoredDownload } from '../verify/stored-download';
import { Narrowed } from '../verify/validate';
import { Mismatch } from '../verify/write';
import type { Ending } from './connections';
import type { RangeRequest, RequestPlan } from './range-request';
import type { SourceHealth } from './source-health';

/** An end check that is not essential is given up after this many failures. */
const END_CHECKS = 3;

/** The requests that are left once every byte is in hand: for open seams, and for the file's end. */
export class FinalChecks {
  private endSeen = false;
  private seam?: number;

  constructor(
    private readonly context: Context,
    private readonly stored: StoredDownload,
  ) {}

  get done(): boolean {
    return !this.stored.download.seams.length && !this.wantsEnd;
  }

  private get wantsEnd(): boolean {
    return !this.endSeen && !this.stored.download.url.startsWith('data:');
  }

  /** Undefined where the source cannot check the end, and nothing calls for reading it all again. */
  async plan(source: number, health: SourceHealth): Promise<RequestPlan | undefined> {
    const readAgain: RequestPlan = { purpose: 'fetch', source, claim: { start: 0, end: Infinity } };
    if (health.plainNext) return readAgain;
    const { download } = this.stored;
    const { tuning } = this.context;
    const total = download.total ?? 0;
    const ranged = (download.sources[source] as Source).ceiling !== 'whole';
    [this.seam] = download.seams;
    if (this.seam !== undefined) {
      if (!ranged) return readAgain;
      const asked = await bridgeOver(this.stored, this.seam, tuning);
      return { purpose: 'seam-check', source, asked, claim: asked };
    }
    if (!ranged) return endIsInDoubt(download) ? readAgain : void (this.endSeen = true);
    // An empty file is asked for bytes past its end: some servers announce a huge one as empty.
    const start = Math.max(Math.min(1, total - 1), total - tuning.overlap);
    const asked = total ? { start, end: Infinity } : { start: 1, end: tuning.overlap };
    return { purpose: 'end-check', source, asked, claim: { start: total, end: Infinity } };
  }

  /** Returns whether the ending is dealt with, and so no setback. */
  async learn({ request, error }: Ending): Promise<boolean> {
    if (request.stopped) return false;
    if (request.purpose === 'seam-check') {
      if (error === undefined) await this.settleSeam();
      return error === undefined;
    }
    if (request.purpose === 'end-check') return this.learnOfEnd(request, error);
    // A short last reply that reached the end has just made the same check.
    const { total = 0, totalConfirmed } = this.stored.download;
    const start = request.asked?.end === Infinity ? request.asked.start : 0;
    const madeCheck = start > 0 && total - start < this.context.tuning.minRange && request.position === total;
    if (!request.asked && error === undefined && request.position === total && !request.gained) {
      this.endSeen = true;
      await this.settleSeam();
    } else if (request.gained) this.endSeen = error === undefined && madeCheck && totalConfirmed === true;
    return false;
  }

  private learnOfEnd(request: RangeRequest, error: unknown): boolean {
    const { download } = this.stored;
    if (download.total !== request.claim.start) return false;
    const inDoubt = endIsInDoubt(download);
    if (error === undefined) {
      // A reply that stops short of the end says nothing of it.
      const reachedEnd = request.take?.whole || request.position === download.total;
      return (this.endSeen = reachedEnd || (!inDoubt && ++request.health.failedEndChecks >= END_CHECKS));
    }
    if (inDoubt || error instanceof Narrowed) return false;
    // Content that is made anew for each request differs every time; one whole reply of it is still one version.
    const madeAnew =
      !download.joined && (request.status === 200 || request.status === 416 || error instanceof Mismatch);
    if (!(error instanceof ProblemError)) return (this.endSeen = madeAnew && error instanceof Mismatch);
    const { kind } = error.problem;
    if (kind.startsWith('storage-')) return false;
    if (madeAnew) return (this.endSeen = true);
    // Where no validator vouches for the bytes, a refused range may be the only sign that the file has shrunk.
    const mayHaveShrunk = request.status !== 416 || download.doubts.includes('no-validator');
    const telling = kind === 'changed' || kind === 'overrun' || (kind === 'odd-reply' && mayHaveShrunk);
    return (this.endSeen =
      !telling &&
      ((!error.retryable && !request.usedResolvedUrl) || ++request.health.failedEndChecks >= END_CHECKS));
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

/** Without Content-Range, a reply that a server cut short on purpose looks just like the whole file. */
function endIsInDoubt({ totalConfirmed, totalFrom, sources, total }: Download): boolean {
  return (
    !totalConfirmed &&
    Boolean(total) &&
    totalFrom !== WHOLE_REPLY &&
    sources.some(({ hidesPosition }) => hidesPosition)
  );
}
