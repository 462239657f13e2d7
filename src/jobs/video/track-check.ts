import { bytesOf, KEY_BYTES } from '../../formats/media/segment-bytes';
import { completedBy, isEmpty, mediaIn, spanOf } from '../../formats/media/segment-span';
import type { Span } from '../../formats/media/span';
import { webVttOf } from '../../formats/media/subtitles';
import { MiB, type Bytes } from '../../lib/bytes';
import {
  filesNeededBy,
  followsOn,
  VIDEO_LIMITS,
  type Resource,
  type Segment,
  type SegmentFault,
  type TrackKind,
} from '../../model/jobs/playlist';
import type { StoredVideo } from './stored-video';
import { faultOf, SECONDS_OFF, type Flaw, type Timed } from './timeline';

export interface Finding {
  /** Absent for a flaw, which may be the source's own. */
  fault?: SegmentFault;
  index: number;
  /** The downloads that may be to blame. */
  suspects: string[];
}

const SUBTITLES: Span = { container: 'bare', streams: [] };

/** Follows a track's download from its first segment, and stops at one that is wrong. */
export class TrackCheck {
  /** Those of the segments that have passed. */
  readonly flaws = new Map<number, Flaw>();
  private readonly readings = new Map<number, Span | SegmentFault>();
  /** Segments whose reading rests on the next one too. */
  private readonly completed = new Set<number>();
  /** What those that wait for the next one show by themselves. */
  private readonly open = new Map<number, Span | SegmentFault>();
  private passed = 0;
  /** Keys and init segments that have served an earlier segment. */
  private readonly proven = new Set<string>();

  constructor(
    private readonly stored: StoredVideo,
    readonly segments: readonly Segment[],
    readonly kind: TrackKind,
  ) {}

  get done(): boolean {
    return this.passed >= this.segments.length;
  }

  /** Goes back to the first segment whose files are being fetched again, as those of `keys` are about to be. */
  rewind(keys: readonly string[] = []): void {
    this.open.clear();
    for (const index of this.readings.keys()) {
      const segment = this.segments[index] as Segment;
      const isSuspect = keys.length > 0 && filesNeededBy(segment).some((key) => keys.includes(key));
      if (!isSuspect && this.stored.holds(segment)) continue;
      this.readings.delete(index);
      if (this.completed.delete(index - 1)) this.readings.delete(index - 1);
      this.passed = Math.max(0, Math.min(this.passed, index - 1));
    }
  }

  /** A flaw is reported once, and has then passed. */
  async advance(signal: AbortSignal): Promise<Finding | undefined> {
    while (!this.done && !signal.aborted) {
      const index = this.passed;
      const segment = this.segments[index];
      const span = await this.read(index);
      if (this.kind === 'subtitles') {
        if (segment && !span && !this.stored.hasLost(segment)) return undefined;
        this.passed++;
        if (segment && typeof span === 'string') return { index, suspects: [segment.url] };
        continue;
      }
      if (!segment || !span) return undefined;
      if (typeof span === 'string') {
        if (await this.isEmptyEnd(index)) return { index: this.passed++, suspects: [segment.url] };
        const suspects = filesNeededBy(segment).filter((key) => key === segment.url || !this.proven.has(key));
        return { fault: span, index, suspects };
      }
      for (const key of filesNeededBy(segment)) this.proven.add(key);
      const next = this.segments[index + 1];
      const hasNext = next && followsOn(next);
      const nextSpan = hasNext && (await this.read(index + 1));
      if (hasNext && !nextSpan) return undefined;
      const goesOn = hasNext && !(await this.isEmptyEnd(index + 1));
      const [before, after] = [followsOn(segment) ? this.at(index - 1) : undefined, this.at(index + 1)];
      // It is judged again once the one after it has been mended.
      const fault =
        goesOn && typeof nextSpan === 'string'
          ? undefined
          : faultOf({ segment, span }, before, goesOn ? after : undefined);
      const suspects = [segment.url, ...(goesOn ? [next.url] : [])];
      if (fault === 'short' || fault === 'misplaced') return { fault, index, suspects };
      this.passed++;
      this.flaws.delete(index);
      if (!fault) continue;
      this.flaws.set(index, fault);
      return { index, suspects };
    }
    return undefined;
  }

  /** Of every segment that is stored and can be read, whether or not it has passed. */
  async spans(): Promise<(Span | undefined)[]> {
    const spans: (Span | undefined)[] = [];
    for (const index of this.segments.keys()) {
      const span = (await this.read(index)) ?? this.open.get(index);
      spans.push(typeof span === 'string' ? undefined : span);
    }
    return spans;
  }

  /** The span of its first segment, once that is stored and can be read. */
  async opening(): Promise<Span[]> {
    const span = (await this.read(0)) ?? this.open.get(0);
    return typeof span === 'object' ? [span] : [];
  }

  /** A recording that stops just after a cut leaves a last segment with no frame, and lists it with next to no time. */
  private async isEmptyEnd(index: number): Promise<boolean> {
    const segment = this.segments[index];
    if (!segment || index === 0 || index < this.segments.length - 1 || segment.seconds > SECONDS_OFF)
      return false;
    const bytes = (await this.read(index)) === 'short' && (await bytesOf(segment, this.stored.read));
    return Boolean(bytes && isEmpty(bytes));
  }

  private at(index: number): Timed | undefined {
    const [segment, span] = [this.segments[index], this.readings.get(index)];
    return segment && typeof span === 'object' ? { segment, span } : undefined;
  }

  /** Undefined while it is not stored. */
  private async read(index: number): Promise<Span | SegmentFault | undefined> {
    const segment = this.segments[index];
    if (this.readings.has(index) || !segment || !this.stored.holds(segment)) return this.readings.get(index);
    const reading = await this.spanOf(segment, index);
    if (reading) this.readings.set(index, reading);
    return reading;
  }

  /** A frame that is left open may end in the next segment. Undefined until that one is stored. */
  private async mediaSpanOf(
    index: number,
    bytes: Bytes,
    init?: Bytes,
  ): Promise<Span | SegmentFault | undefined> {
    const span = spanOf(bytes, init);
    const next = this.segments[index + 1];
    const isOpen =
      typeof span === 'string' ? span === 'short' : span.streams.some(({ timing }) => timing?.endsOpen);
    if (!isOpen || !next || !followsOn(next) || mediaIn(bytes)?.container !== 'ts') return span;
    if (!this.stored.holds(next)) return void this.open.set(index, span);
    this.open.delete(index);
    this.completed.add(index);
    const following = this.isTooLarge(next) ? undefined : await bytesOf(next, this.stored.read);
    return following ? spanOf(completedBy(bytes, following), init) : span;
  }

  private isTooLarge({ url, range }: Resource): boolean {
    return (
      (range ? range.end - range.start : (this.stored.file(url).total ?? 0)) > VIDEO_LIMITS.segmentMiB * MiB
    );
  }

  private async spanOf(segment: Segment, index: number): Promise<Span | SegmentFault | undefined> {
    const { read } = this.stored;
    const resources = [segment, ...(segment.init ? [segment.init] : [])];
    for (const resource of resources) {
      if (resource.range && resource.range.end > (this.stored.file(resource.url).total ?? 0)) return 'short';
      if (this.isTooLarge(resource)) return 'too-large';
    }
    const [bytes, init] = await Promise.all(resources.map((resource) => bytesOf(resource, read)));
    if (bytes && (init || !segment.init)) {
      const span =
        this.kind !== 'subtitles'
          ? await this.mediaSpanOf(index, bytes, init)
          : webVttOf(bytes, init) !== undefined && SUBTITLES;
      if (span !== false && span !== 'unreadable') return span;
    }
    const isNoKey = (key: string): boolean =>
      this.stored.file(key).total !== KEY_BYTES && !this.proven.has(key);
    return resources.some(({ key }) => key && isNoKey(key.url)) ? 'no-key' : 'unreadable';
  }
}
