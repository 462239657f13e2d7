// Whether a segment is whole, what it holds, and what time it covers.
import type { Bytes } from '../../lib/bytes';
import type { SegmentFault } from '../../model/jobs/playlist';
import type { Container } from '../../model/jobs/survey';
import { beginsWithBox, boxesIn, fragmentSpan } from './mp4-fragments';
import { framesIn, taggedStartOf } from './sound-frames';
import type { Span } from './span';
import { holdsOnlyTables, packetsIn, transportSpan, withFrameEnds } from './transport-stream';
import { isWebm, webmSpan } from './webm';

/** More than this after the last frame of bare sound is no tag and no padding, unless it is all one byte. */
const LONGEST_TRAILER = 1024;

/** A segment's media, without any disguise before it or padding after it. */
export function mediaIn(bytes: Bytes): { container: Container; bytes: Bytes } | undefined {
  if (isWebm(bytes)) return { container: 'webm', bytes };
  const isPlain = beginsWithBox(bytes);
  if (!isPlain && framesIn(bytes).frames[0]) return { container: 'bare', bytes };
  const packets = !isPlain && packetsIn(bytes);
  if (packets) return { container: 'ts', bytes: packets };
  const boxes = boxesIn(bytes);
  return boxes && { container: 'mp4', bytes: boxes };
}

/** A segment with those bytes of the next one that its last frames end in. */
export function completedBy(segment: Bytes, next: Bytes): Bytes {
  const [own, other] = [mediaIn(segment), mediaIn(next)];
  return own?.container === 'ts' && other?.container === 'ts'
    ? withFrameEnds(own.bytes, other.bytes)
    : segment;
}

/** A packager has opened the segment, and put no frame in it. */
export function isEmpty(segment: Bytes): boolean {
  const media = mediaIn(segment);
  return media?.container === 'ts' ? holdsOnlyTables(media.bytes) : segment.length === 0;
}

export function spanOf(segment: Bytes, init?: Bytes): Span | SegmentFault {
  try {
    const media = mediaIn(segment);
    if (!media) return segment.length > 0 ? 'unreadable' : 'short';
    const { container, bytes } = media;
    if (container === 'ts') return transportSpan(bytes, init);
    if (container === 'bare') return bareSpan(bytes);
    return (container === 'mp4' ? fragmentSpan : webmSpan)(bytes, init ?? bytes);
  } catch (error) {
    if (error instanceof RangeError) return 'short';
    throw error;
  }
}

function bareSpan(bytes: Bytes): Span | SegmentFault {
  const { frames, end } = framesIn(bytes);
  const rest = bytes.subarray(end);
  if (!frames[0] || (rest.length > LONGEST_TRAILER && rest.some((byte) => byte !== rest[0])))
    return 'unreadable';
  if (end > bytes.length) return 'short';
  const { codec, rate, channels, samples } = frames[0];
  const length = frames.reduce((sum, frame) => sum + frame.samples / frame.rate, 0);
  const timing = { start: taggedStartOf(bytes), length, step: samples / rate };
  return { container: 'bare', streams: [{ id: 1, type: 'audio', codec, rate, channels, timing }] };
}
