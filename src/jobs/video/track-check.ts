import { bytesOf } from '../../formats/media/segment-bytes';
import { spanOf, type Span } from '../../formats/media/segment-span';
import { MiB } from '../../lib/bytes';
import {
  filesNeededBy,
  VIDEO_LIMITS,
  type Segment,
  type SegmentFault,
  type TrackKind,
} from '../../model/jobs/playlist';
import type { StoredVideo } from './stored-video';
import { endsEarly, faultAfter, startsLate } from './timeline';

export interface Finding {
  fault: SegmentFault;
  index: number;
  /** The downloads that may be to blame. */
  suspects: string[];
}

/** Follows a track's download from its first segment, and stops at one that is wrong. */
export class TrackCheck {
  private readonly passed: (Span | undefined)[] = [];
  /** Keys and init segments that have served an earlier segment. */
  private readonly proven = new Set<string>();

  constructor(
    private readonly stored: StoredVideo,
    readonly segments: readonly Segment[],
    private readonly kind: TrackKind,
  ) {}

  get done(): boolean {
    return this.passed.length === this.segments.length;
  }

  /** Goes back to the first segment whose files are being fetched again. */
  rewind(): void {
    const lost = this.passed.findIndex((_, index) => !this.stored.holds(this.segments[index] as Segment));
    if (lost >= 0) this.passed.length = lost;
  }

  async advance(signal: AbortSignal): Promise<Finding | undefined> {
    for (;;) {
      const index = this.passed.length;
      const segment = this.segments[index];
      if (!segment || !this.stored.holds(segment) || signal.aborted) return undefined;
      const span = await this.spanOf(segment);
      if (typeof span === 'string') {
        const suspects = filesNeededBy(segment).filter((key) => key === segment.url || !this.proven.has(key));
        return { fault: span, index, suspects };
      }
      const finding = span && this.placeOf(segment, index, span);
      if (finding) return finding;
      for (const key of filesNeededBy(segment)) this.proven.add(key);
      this.passed.push(span);
    }
  }

  private placeOf(segment: Segment, index: number, span: Span): Finding | undefined {
    const [before, spanBefore] = [this.segments[index - 1], this.passed[index - 1]];
    const fault = before && spanBefore && !segment.discontinuity && faultAfter(before, spanBefore, span);
    if (fault)
      return { fault, index: fault === 'short' ? index - 1 : index, suspects: [before.url, segment.url] };
    const after = this.segments[index + 1];
    const isShort =
      ((!before || segment.discontinuity) && startsLate(segment, span)) ||
      ((!after || after.discontinuity) && endsEarly(segment, span));
    return isShort ? { fault: 'short', index, suspects: [segment.url] } : undefined;
  }

  private async spanOf(segment: Segment): Promise<Span | SegmentFault | undefined> {
    const { read } = this.stored;
    const resources = [segment, ...(segment.init ? [segment.init] : [])];
    for (const { url, range } of resources) {
      const { total = 0 } = this.stored.file(url);
      if (range && range.end > total) return 'short';
      if ((range ? range.end - range.start : total) > VIDEO_LIMITS.segmentMiB * MiB) return 'too-large';
    }
    const [bytes, init] = await Promise.all(resources.map((resource) => bytesOf(resource, read)));
    if (!bytes || (segment.init && !init)) return 'unreadable';
    if (this.kind !== 'subtitles') return spanOf(bytes, init);
    return /^\s*(WEBVTT|$)/.test(new TextDecoder().decode(init ?? bytes)) ? undefined : 'unreadable';
  }
}
