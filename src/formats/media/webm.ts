// WebM, read for its headers. Everything here throws a `RangeError` where an element is cut short.
import { joinBytes, type Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { SegmentFault } from '../../model/jobs/playlist';
import { textAt, viewOf } from './mp4-boxes';
import { timingOf, type Span, type Stream } from './span';

const ID = {
  header: 0x1a45dfa3,
  segment: 0x18538067,
  info: 0x1549a966,
  scale: 0x2ad7b1,
  tracks: 0x1654ae6b,
  track: 0xae,
  number: 0xd7,
  type: 0x83,
  codec: 0x86,
  encodings: 0x6d80,
  audio: 0xe1,
  rate: 0xb5,
  channels: 0x9f,
  cluster: 0x1f43b675,
  time: 0xe7,
  simpleBlock: 0xa3,
  blockGroup: 0xa0,
  block: 0xa1,
  cues: 0x1c53bb6b,
  cue: 0xbb,
  cueTime: 0xb3,
  cuePlace: 0xb7,
  cueOffset: 0xf1,
};
const OPEN_SEGMENT = Uint8Array.of(0x18, 0x53, 0x80, 0x67, 0xff);

interface Element {
  id: number;
  /** As stated. */
  size: number;
  whole: Bytes;
  contents: Bytes;
}

export function isWebm(bytes: Bytes): boolean {
  return [ID.header, ID.cluster].includes(numberIn(bytes.subarray(0, 4)));
}

/** A segment as a file of its own, without the index, which speaks of the file that it was cut from. */
export function webmFileOf(bytes: Bytes, init: Bytes = bytes): Bytes {
  const wholes = (from: Bytes, id: number): Bytes[] => all(from, id).map(({ whole }) => whole);
  const [header = [], ...rest] = [ID.header, ID.info, ID.tracks].map((id) => wholes(init, id));
  const start = all(bytes, ID.cluster)[0]?.whole.byteOffset ?? bytes.byteOffset;
  return joinBytes([...header, OPEN_SEGMENT, ...rest.flat(), bytes.subarray(start - bytes.byteOffset)]);
}

export function webmSpan(bytes: Bytes, init: Bytes): Span | SegmentFault {
  const scale = scaleOf(init);
  const times = new Map<number, number[]>();
  let base = 0;
  for (const { id, contents } of elementsIn(bytes)) {
    if (id === ID.time) base = numberIn(contents);
    const block = id === ID.simpleBlock ? contents : id === ID.blockGroup && first(contents, ID.block);
    if (!block) continue;
    const track = viewOf(block).getUint8(0) & 0x7f;
    if (!times.has(track)) times.set(track, []);
    times.get(track)?.push((base + viewOf(block).getInt16(1)) * scale);
  }
  const tracks = all(first(init, ID.tracks), ID.track).map(({ contents }) => contents);
  if (tracks.some((track) => first(track, ID.encodings))) return 'drm';
  const streams = tracks.map((track): Stream => {
    const id = numberIn(first(track, ID.number));
    const type = (['other', 'video', 'audio'] as const)[numberIn(first(track, ID.type))] ?? 'other';
    const codec = textAt(first(track, ID.codec) ?? new Uint8Array(), 2, Infinity).toLowerCase();
    const [rate, channels] = [ID.rate, ID.channels].map((field) => first(first(track, ID.audio), field));
    const own = times.get(id);
    const sound = rate && { rate: floatIn(rate), channels: numberIn(channels) };
    return { id, type, codec, ...sound, timing: own && timingOf(own, type) };
  });
  return streams.some(({ timing }) => timing) ? { container: 'webm', streams } : 'short';
}

/** The clusters that the cues list. The last ends where the cues begin, or with the file. */
export function indexedInWebm(
  cues: Bytes,
  init: Bytes,
  file: { cuesAt: number; seconds: number },
): { range: Range; seconds: number }[] {
  const [segment] = all(init, ID.segment);
  const origin = (segment?.contents.byteOffset ?? 0) - init.byteOffset;
  const times = new Map<number, number>();
  const scale = scaleOf(init);
  for (const { contents } of all(first(cues, ID.cues), ID.cue)) {
    const start = origin + numberIn(first(first(contents, ID.cuePlace), ID.cueOffset));
    if (!times.has(start)) times.set(start, numberIn(first(contents, ID.cueTime)) * scale);
  }
  return [...times].map(([start, time], index, points) => {
    const [end, next] = points[index + 1] ?? [
      file.cuesAt > start ? file.cuesAt : origin + (segment?.size ?? 0),
      file.seconds,
    ];
    return { range: { start, end }, seconds: Math.max(0, next - time) };
  });
}

function scaleOf(init: Bytes): number {
  return (numberIn(first(first(init, ID.info), ID.scale)) || 1e6) / 1e9;
}

/** The elements of a file or a cluster follow it as its equals, since its length may be unknown. */
function* elementsIn(bytes: Bytes): Generator<Element> {
  const view = viewOf(bytes);
  const widthAt = (at: number): number => Math.clz32(view.getUint8(at)) - 23;
  for (let at = 0; at < bytes.length;) {
    const sizeAt = at + widthAt(at);
    const id = numberIn(bytes.subarray(at, sizeAt));
    const start = sizeAt + widthAt(sizeAt);
    const mask = 0xff >> (start - sizeAt);
    const digits = Uint8Array.of(view.getUint8(sizeAt) & mask, ...bytes.subarray(sizeAt + 1, start));
    const isOpen = id === ID.segment || digits.every((digit, index) => digit === (index ? 0xff : mask));
    const end = isOpen ? start : start + numberIn(digits);
    if (end > bytes.length) throw new RangeError('An element is cut short');
    yield {
      id,
      size: numberIn(digits),
      whole: bytes.subarray(at, end),
      contents: bytes.subarray(start, end),
    };
    at = id === ID.cluster ? start : end;
  }
}

function all(bytes: Bytes | undefined, id: number): Element[] {
  return bytes ? [...elementsIn(bytes)].filter((element) => element.id === id) : [];
}

function first(bytes: Bytes | undefined, id: number): Bytes | undefined {
  return all(bytes, id)[0]?.contents;
}

function numberIn(bytes?: Bytes): number {
  return bytes?.reduce((sum, byte) => sum * 256 + byte, 0) ?? 0;
}

function floatIn(bytes: Bytes): number {
  return bytes.length === 4 ? viewOf(bytes).getFloat32(0) : viewOf(bytes).getFloat64(0);
}
