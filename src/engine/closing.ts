import { WHOLE_REPLY, type Download, type Source } from '../model/download';
import { ProblemError } from '../model/problem';
import { Mismatch } from './absorb';
import type { Attempts } from './attempts';
import type { Ending } from './connections';
import type { Context } from './context';
import { Narrowed } from './examine';
import type { Lane, LanePlan } from './lane';
import { bridgeOver, withDoubt } from './seams';
import type { Vault } from './vault';

/** An end check that is not essential is given up after this many failures. */
const END_CHECKS = 3;

/** The requests that are left once every byte is in hand: for open seams, and for the file's end. */
export class ClosingChecks {
  private endSeen = false;
  private seam?: number;

  constructor(
    private readonly context: Context,
    private readonly vault: Vault,
  ) {}

  get done(): boolean {
    return !this.vault.download.seams.length && !this.wantsEnd;
  }

  private get wantsEnd(): boolean {
    const { trustLength, joined, url } = this.vault.download;
    if (this.endSeen || url.startsWith('data:')) return false;
    return endIsInDoubt(this.vault.download) || Boolean(joined) || !trustLength;
  }

  /** Undefined where the source cannot check the end, and nothing calls for reading it all again. */
  async plan(source: number, attempts: Attempts): Promise<LanePlan | undefined> {
    const readAgain: LanePlan = { purpose: 'fetch', source, claim: { start: 0, end: Infinity } };
    if (attempts.plainNext) return readAgain;
    const { download } = this.vault;
    const { tuning } = this.context;
    const total = download.total ?? 0;
    const ranged = (download.sources[source] as Source).ceiling !== 'whole';
    [this.seam] = download.seams;
    if (this.seam !== undefined) {
      if (!ranged) return readAgain;
      const asked = await bridgeOver(this.vault, this.seam, tuning);
      return { purpose: 'seam-check', source, asked, claim: asked };
    }
    if (!ranged) return endIsInDoubt(download) ? readAgain : void (this.endSeen = true);
    // An empty file is asked for bytes past its end: some servers announce a huge one as empty.
    const start = Math.max(Math.min(1, total - 1), total - tuning.overlap);
    const asked = total ? { start, end: Infinity } : { start: 1, end: tuning.overlap };
    return { purpose: 'end-check', source, asked, claim: { start: total, end: Infinity } };
  }

  /** Returns whether the ending is dealt with, and so no setback. */
  async learn({ lane, error }: Ending): Promise<boolean> {
    if (lane.stopped === 'released') return false;
    if (lane.purpose === 'seam-check') {
      if (error === undefined) await this.settleSeam();
      return error === undefined;
    }
    if (lane.purpose === 'end-check') return this.learnOfEnd(lane, error);
    // A short last reply that reached the end has just made the same check.
    const { total = 0, totalConfirmed } = this.vault.download;
    const start = lane.asked?.end === Infinity ? lane.asked.start : 0;
    const madeCheck = start > 0 && total - start < this.context.tuning.minRange && lane.position === total;
    if (!lane.asked && error === undefined && lane.position === total && !lane.gained) {
      this.endSeen = true;
      await this.settleSeam();
    } else if (lane.gained) this.endSeen = error === undefined && madeCheck && totalConfirmed === true;
    return false;
  }

  private learnOfEnd(lane: Lane, error: unknown): boolean {
    const { download } = this.vault;
    if (download.total !== lane.claim.start) return false;
    const inDoubt = endIsInDoubt(download);
    if (error === undefined) {
      // A reply that stops short of the end says nothing of it.
      const reachedEnd = lane.take?.whole || lane.position === download.total;
      return (this.endSeen = reachedEnd || (!inDoubt && ++lane.attempts.failedEndChecks >= END_CHECKS));
    }
    if (inDoubt || error instanceof Narrowed) return false;
    // Content that is made anew for each request differs every time; one whole reply of it is still one version.
    const madeAnew =
      !download.joined && (lane.status === 200 || lane.status === 416 || error instanceof Mismatch);
    if (!(error instanceof ProblemError)) return (this.endSeen = madeAnew && error instanceof Mismatch);
    const { kind } = error.problem;
    if (kind.startsWith('storage-')) return false;
    if (madeAnew) return (this.endSeen = true);
    // Where no validator vouches for the bytes, a refused range may be the only sign that the file has shrunk.
    const mayHaveShrunk = lane.status !== 416 || download.doubts.includes('no-validator');
    const telling = kind === 'changed' || kind === 'overrun' || (kind === 'odd-reply' && mayHaveShrunk);
    return (this.endSeen =
      !telling && ((!error.passing && !lane.usedPin) || ++lane.attempts.failedEndChecks >= END_CHECKS));
  }

  /** A seam that its check has not closed stays in doubt. */
  private settleSeam(): Promise<void> {
    return this.vault.update((download) => {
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
