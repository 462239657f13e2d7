import type { Bytes } from '../../lib/bytes';
import type { Download } from '../../model/download';
import { withDoubt } from '../../model/evidence';
import { holdsByte, type Range, type RangeSet } from '../../lib/range';
import type { Tuning } from '../ports';
import type { StoredDownload } from '../stored/stored-download';

const MOST_SEAMS = 256;
/** Fewer bytes than this match in too many places to show a position. */
const LEAST_EVIDENCE = 16;

/**
 * What one reply has shown about where it lies. A seam is proven once a reply has written one side of it and
 * matched distinctive bytes on the other, or has matched such bytes on both.
 */
export class SeamEvidence {
  private firstDistinctive: number;
  private lastDistinctive = -1;
  private written: Range[] = [];

  constructor(
    private readonly start: number,
    private readonly overlap: number,
  ) {
    this.firstDistinctive = start === 0 ? -1 : Infinity;
  }

  get hasWritten(): boolean {
    return this.written.length > 0;
  }

  matched(download: Download, offset: number, bytes: Bytes): void {
    const find = (which: 'first' | 'last'): number | undefined => {
      if (needsDistinctiveBytes(download)) return findDistinctive(bytes, this.overlap, which);
      if (bytes.length < LEAST_EVIDENCE) return undefined;
      return which === 'first' ? 0 : bytes.length - LEAST_EVIDENCE;
    };
    const last = find('last');
    if (last === undefined) return;
    this.lastDistinctive = offset + last;
    if (this.firstDistinctive === Infinity) this.firstDistinctive = offset + (find('first') ?? last);
  }

  /** The download's seams, once this reply has added `gains` to `trusted` and come as far as `position`. */
  seamsAfter(
    download: Download,
    trusted: RangeSet,
    gains: RangeSet,
    position: number,
  ): Pick<Download, 'seams' | 'doubts'> {
    const seams = new Set(download.seams);
    for (const { start, end } of gains) {
      const last = this.written.at(-1);
      if (last?.end === start) last.end = end;
      else {
        this.written.push({ start, end });
        if (holdsByte(trusted, start - 1)) seams.add(start);
      }
      if (holdsByte(trusted, end)) seams.add(end);
    }
    const open = [...seams].filter((seam) => !this.proves(seam, position, download.total));
    const doubts = open.length > MOST_SEAMS ? withDoubt(download, 'blank-overlap') : download.doubts;
    return { seams: open.slice(0, MOST_SEAMS), doubts };
  }

  private proves(seam: number, position: number, total: number | undefined): boolean {
    if (seam <= this.start || seam >= position) return false;
    const left = this.firstDistinctive < seam || this.written.some(({ end }) => end === seam);
    const right =
      this.lastDistinctive >= seam || position === total || this.written.some(({ start }) => start === seam);
    return left && right;
  }
}

/** Where every reply states its position, any matching bytes bear it out. */
function needsDistinctiveBytes({ sources }: Download): boolean {
  return sources.some(({ hidesPosition }) => hidesPosition);
}

/** The range that one reply must match to prove a seam: from distinctive bytes before it to distinctive bytes after it. */
export async function bridgeOver(
  stored: StoredDownload,
  seam: number,
  { overlap, bridge }: Tuning,
): Promise<Range> {
  const total = stored.download.total ?? seam;
  const reach = needsDistinctiveBytes(stored.download) ? bridge : overlap;
  const from = Math.max(0, seam - reach);
  const to = Math.min(total, seam + reach);
  const before = findDistinctive(await stored.read({ start: from, end: seam }), overlap, 'last');
  const after = findDistinctive(await stored.read({ start: seam, end: to }), overlap, 'first');
  const start = before === undefined ? (from === 0 ? 0 : seam - overlap) : from + before;
  const end = after === undefined ? (to === total ? total : seam + overlap) : seam + after + overlap;
  // One byte earlier than any earlier request, so that a server which misplaced that one cannot repeat itself.
  return { start: Math.max(0, start - 1), end: Math.min(total, end) };
}

/** False for zeros and other repeating fill, which match just as well when shifted. */
export function isDistinctive(bytes: Bytes): boolean {
  if (bytes.length < LEAST_EVIDENCE) return false;
  for (let period = 1; period <= bytes.length / 2; period++) {
    let index = period;
    while (index < bytes.length && bytes[index] === bytes[index - period]) index++;
    if (index === bytes.length) return false;
  }
  return true;
}

/** The offset of the first or last stretch of `size` bytes that is distinctive. */
function findDistinctive(bytes: Bytes, size: number, which: 'first' | 'last'): number | undefined {
  const furthest = Math.max(0, bytes.length - size);
  // Stretches overlap, so that the border between two kinds of fill falls inside one.
  for (let step = 0; step < furthest + size / 2; step += size / 2) {
    const start = which === 'first' ? Math.min(step, furthest) : Math.max(0, furthest - step);
    if (isDistinctive(bytes.subarray(start, start + size))) return start;
  }
  return undefined;
}
