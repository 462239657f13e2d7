// Whether a segment is whole, and what time it covers. It reads headers only, so the worker needs no demuxer.
import { joinBytes, type Bytes } from '../../lib/bytes';
import type { SegmentFault } from '../../model/jobs/playlist';
import { boxesAt, fieldsOf, has, tableIn, textAt, trackIn, viewOf } from './mp4-boxes';

/** In seconds. Of the sound where there is any, since pictures may pause and sound does not. */
export interface Span {
  /** Absent where the segment carries no timestamp. */
  start?: number;
  length: number;
  /** The length of one frame, and so how exact the rest is. */
  step: number;
  /** Of a segment with sound and pictures, the time that the pictures cover. */
  pictures?: Span;
}

export const TICKS = 90_000;
/** MPEG-TS timestamps have 33 bits. */
export const WRAP_SECONDS = 2 ** 33 / TICKS;

const PACKET = 188;
const SAMPLE_RATES = [
  96000, 88200, 64000, 48000, 44100, 32000, 24000, 22050, 16000, 12000, 11025, 8000, 7350,
];
/** Taken for the length of a picture that has no other beside it. */
const LONE_PICTURE = 0.1;

/** Undefined for a segment that is whole but does not show its time. */
export function spanOf(bytes: Bytes, init?: Bytes): Span | SegmentFault | undefined {
  try {
    if (bytes[0] === 0x47) return transportSpan(bytes);
    if (/^(ftyp|styp|sidx|moof|emsg|prft|free)$/.test(textAt(bytes, 4, 4)))
      return fragmentSpan(bytes, init ?? bytes);
    return soundSpan(bytes);
  } catch (error) {
    if (error instanceof RangeError) return 'short';
    throw error;
  }
}

/** The difference between two timestamps, either of which may have wrapped. */
export function timeBetween(from: number, to: number): number {
  return to - from - WRAP_SECONDS * Math.round((to - from) / WRAP_SECONDS);
}

/** Where a segment of bare sound starts, from the ID3 tag before it (RFC 8216, section 3.4). */
export function taggedStartOf(bytes: Bytes): number | undefined {
  const owner = 'com.apple.streaming.transportStreamTimestamp\0';
  const at = textAt(bytes, 0, tagsLength(bytes)).indexOf(owner);
  return at < 0 ? undefined : Number(viewOf(bytes).getBigUint64(at + owner.length)) / TICKS;
}

function leading(sound?: Span, pictures?: Span): Span | undefined {
  return sound ? { ...sound, pictures } : pictures;
}

interface Stream {
  isSound: boolean;
  times: number[];
  /** The payload of its last PES packet, if it is sound. */
  last: Bytes[];
  /** What that packet has announced and not yet brought. */
  owed: number;
  /** The continuity counter of its latest transport packet. */
  counter: number;
}

function transportSpan(bytes: Bytes): Span | SegmentFault | undefined {
  const view = viewOf(bytes);
  const streams = new Map<number, Stream>();
  let hasContent = false;
  for (let at = 0; at < bytes.length; at += PACKET) {
    if (bytes[at] !== 0x47) return 'unreadable';
    if (at + PACKET > bytes.length) return 'short';
    const header = view.getUint32(at);
    if (!(header & 0x10)) continue;
    const pid = (header >> 8) & 0x1fff;
    let from = at + 4 + (header & 0x20 ? 1 + view.getUint8(at + 4) : 0);
    let stream = streams.get(pid);
    const id = header & 0x400000 && from + 14 <= at + PACKET ? view.getUint32(from) - 0x100 : 0;
    hasContent ||= id >= 0xbd && id <= 0xff;
    if (stream && lacksPacketsBefore(view, at, stream)) return 'short';
    if (id >= 0xc0 && id <= 0xef) {
      streams.set(pid, (stream ??= { isSound: id < 0xe0, times: [], last: [], owed: 0, counter: 0 }));
      // Decoding times, where there are any: those of a segment that is cut short just stop, and leave no holes.
      const stamps = view.getUint8(from + 7) >> 6;
      if (stamps >= 2) stream.times.push(timestampAt(view, from + (stamps === 3 ? 14 : 9)));
      const headerLength = 3 + view.getUint8(from + 8);
      stream.owed = view.getUint16(from + 4) - headerLength;
      stream.last = [];
      from += 6 + headerLength;
    }
    if (!stream) continue;
    stream.counter = header & 15;
    stream.owed -= at + PACKET - from;
    if (stream.isSound) stream.last.push(bytes.subarray(from, at + PACKET));
  }
  const all = [...streams.values()].filter(({ times }) => times.length > 0);
  if (!hasContent || all.some(({ owed }) => owed > 0)) return 'short';
  const [sound, pictures] = [true, false].map((wanted) => all.find(({ isSound }) => isSound === wanted));
  return leading(sound && streamSpan(sound), pictures && streamSpan(pictures));
}

function lacksPacketsBefore(view: DataView, at: number, { owed, counter }: Stream): boolean {
  const header = view.getUint32(at);
  const startsPes = Boolean(header & 0x400000);
  if (startsPes && owed > 0) return true;
  // The count starts anew where a packet announces that, and where two streams were joined.
  const announced = header & 0x20 && view.getUint8(at + 4) > 0 && view.getUint8(at + 5) & 0x80;
  if (announced || (startsPes && (header & 15) <= 1)) return false;
  return ((header - counter) & 15) > 1;
}

function timestampAt(view: DataView, at: number): number {
  const high = (view.getUint8(at) >> 1) & 7;
  return (high * 2 ** 30 + (view.getUint16(at + 1) >> 1) * 2 ** 15 + (view.getUint16(at + 3) >> 1)) / TICKS;
}

function streamSpan({ isSound, times, last }: Stream): Span {
  const first = times[0] ?? 0;
  const sorted = times.map((time) => timeBetween(first, time)).sort((a, b) => a - b);
  const steps = sorted.slice(1).map((time, index) => time - (sorted[index] ?? 0));
  const tail = aacSpan(joinBytes(last));
  // Pictures that come unevenly may rest on the last one for any time.
  const longest =
    steps.reduce((most, step) => Math.max(most, step), 0) || (isSound ? Infinity : LONE_PICTURE);
  const { length, step } = typeof tail === 'object' ? tail : { length: steps.at(-1) ?? 0, step: longest };
  const [earliest = 0, latest = 0] = [sorted[0], sorted.at(-1)];
  return { start: first + earliest, length: latest - earliest + length, step };
}

function tagsLength(bytes: Bytes): number {
  let at = 0;
  while (textAt(bytes, at, 3) === 'ID3')
    at += 10 + bytes.subarray(at + 6, at + 10).reduce((size, byte) => size * 128 + byte, 0);
  return at;
}

function soundSpan(bytes: Bytes): Span | SegmentFault | undefined {
  const frames = bytes.subarray(tagsLength(bytes));
  const span = aacSpan(frames);
  if (typeof span === 'object') return { ...span, start: taggedStartOf(bytes) };
  const isMp3 = viewOf(frames).getUint16(0) >= 0xffe0;
  return span ?? (isMp3 ? undefined : 'unreadable');
}

/** Undefined for anything but ADTS frames. */
function aacSpan(bytes: Bytes): Span | SegmentFault | undefined {
  const view = viewOf(bytes);
  let frames = 0;
  let at = 0;
  for (; at + 7 <= bytes.length; frames++) {
    const size = (view.getUint32(at + 2) >> 5) & 0x1fff;
    if ((view.getUint16(at) & 0xfff6) !== 0xfff0 || size < 7) return frames ? 'unreadable' : undefined;
    at += size;
  }
  if (!frames) return undefined;
  const step = 1024 / (SAMPLE_RATES[(view.getUint8(2) >> 2) & 15] ?? Infinity);
  return at === bytes.length ? { length: frames * step, step } : 'short';
}

function fragmentSpan(bytes: Bytes, init: Bytes): Span | SegmentFault | undefined {
  const count = boxesAt(bytes, 'moof').length;
  if (count === 0 || boxesAt(bytes, 'mdat').length < count) return 'short';
  const [sound, pictures] = ['soun', 'vide'].map((handler): Span | undefined => {
    const track = trackIn(init, handler);
    if (!track) return undefined;
    const { id, scale } = track;
    const defaults = boxesAt(init, 'moov', 'mvex', 'trex').map(viewOf);
    const usual = defaults.find((trex) => trex.getUint32(4) === id)?.getUint32(12) ?? 0;
    const own = boxesAt(bytes, 'moof', 'traf').filter((traf) => fieldsOf(traf, 'tfhd').getUint32(4) === id);
    if (!own[0]) return undefined;
    const runs = own.flatMap((traf) => sampleRunsIn(traf, usual));
    const length = runs.reduce((sum, { ticks }) => sum + ticks, 0) / scale;
    const [time] = boxesAt(own[0], 'tfdt').map(viewOf);
    const start = time && (time.getUint8(0) ? Number(time.getBigUint64(4)) : time.getUint32(4)) / scale;
    return { start, length, step: length / runs.reduce((sum, { samples }) => sum + samples, 0) };
  });
  return leading(sound, pictures) ?? 'unreadable';
}

function sampleRunsIn(traf: Bytes, usual: number): { samples: number; ticks: number }[] {
  const header = fieldsOf(traf, 'tfhd');
  const each = has(header, 8) ? header.getUint32(8 + 8 * has(header, 1) + 4 * has(header, 2)) : usual;
  return boxesAt(traf, 'trun')
    .map(viewOf)
    .map((run) => {
      const { samples, first, stride } = tableIn(run);
      if (!has(run, 0x100)) return { samples, ticks: samples * each };
      let ticks = 0;
      for (let index = 0; index < samples; index++) ticks += run.getUint32(first + index * stride);
      return { samples, ticks };
    });
}
