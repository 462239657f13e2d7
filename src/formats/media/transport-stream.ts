// MPEG-TS, read for its headers. A demuxer passes over lost packets and streams that it does not know; this names them.
import { joinBytes, KiB, type Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { SegmentFault } from '../../model/jobs/playlist';
import type { StreamFormat } from '../../model/jobs/survey';
import { textAt, viewOf } from './mp4-boxes';
import { framesIn } from './sound-frames';
import { HOLE_SECONDS, TICKS, timeBetween, timingOf, type Span, type Stream } from './span';

const PACKET = 188;
const SYNC = 0x47;
const STARTS_UNIT = 0x400000;
/** The id of packets that only keep up the bit rate. */
const FILLER = 0x1fff;
/** How far into a segment its media may begin, behind a picture or a tag that disguises it. */
export const LONGEST_DISGUISE = 256 * KiB;

type Kind = [StreamFormat['type'], string];
const STREAM_TYPES: Partial<Record<number, Kind>> = {
  0x01: ['video', 'MPEG-1'],
  0x02: ['video', 'MPEG-2'],
  0x03: ['audio', 'mp3'],
  0x04: ['audio', 'mp3'],
  0x0f: ['audio', 'aac'],
  0x10: ['video', 'MPEG-4'],
  0x11: ['audio', 'LATM'],
  0x1b: ['video', 'avc'],
  0x24: ['video', 'hevc'],
  0x81: ['audio', 'ac3'],
  0x82: ['audio', 'DTS'],
  0x87: ['audio', 'eac3'],
};
const DESCRIPTORS: Partial<Record<number, Kind>> = {
  0x56: ['other', 'Teletext'],
  0x59: ['other', 'DVB subtitles'],
  0x6a: ['audio', 'ac3'],
  0x7a: ['audio', 'eac3'],
};
/** Timed ID3 tags and the marks for ads: for a player's scripts, and no part of the video. */
const SIGNALS = [0x05, 0x15, 0x86];

/** The packets without what stands before and after them. Undefined where there are none. */
export function packetsIn(bytes: Bytes): Bytes | undefined {
  const start = bytes[0] === SYNC && bytes.length <= PACKET ? 0 : syncFrom(bytes, 0);
  if (start === undefined) return undefined;
  let end = start;
  while (bytes[end] === SYNC) end += PACKET;
  // What has more packets behind it is damage, and no padding.
  return bytes.subarray(start, syncFrom(bytes, end, Infinity) === undefined ? end : undefined);
}

function syncFrom(bytes: Bytes, from: number, reach = LONGEST_DISGUISE): number | undefined {
  const repeats = (at: number): boolean =>
    at + PACKET < bytes.length && [1, 2, 3].every((n) => (bytes[at + n * PACKET] ?? SYNC) === SYNC);
  for (let at = bytes.indexOf(SYNC, from); at >= 0 && at < reach; at = bytes.indexOf(SYNC, at + 1))
    if (repeats(at) && (at === 0 || at + 3 * PACKET <= bytes.length)) return at;
  return undefined;
}

/**
 * A packager that cuts by size or by the clock leaves the rest of a frame to the next segment. These are the packets
 * of `bytes`, and after them those of `next` that end its frames. Both are what `packetsIn` gives.
 */
export function withFrameEnds(bytes: Bytes, next: Bytes): Bytes {
  if (bytes.length % PACKET > 0) return bytes;
  const [own, view] = [viewOf(bytes), viewOf(next)];
  const open = new Set<number>();
  for (let at = 0; at < bytes.length; at += PACKET) {
    const header = own.getUint32(at);
    if (header & 0x10 && pidOf(header) !== FILLER) open[isStuffed(own, at) ? 'delete' : 'add'](pidOf(header));
  }
  const ends: Bytes[] = [];
  for (let at = 0; open.size > 0 && at + PACKET <= next.length; at += PACKET) {
    const header = view.getUint32(at);
    if (header & STARTS_UNIT) open.delete(pidOf(header));
    else if (open.has(pidOf(header))) ends.push(next.subarray(at, at + PACKET));
  }
  return ends.length > 0 ? joinBytes([bytes, ...ends]) : bytes;
}

function pidOf(header: number): number {
  return (header >> 8) & 0x1fff;
}

/** The packets up to the end of the table that declares the streams, and those streams. */
export function tablesIn(bytes: Bytes): { packets: Bytes; streams: StreamFormat[] } | undefined {
  const view = viewOf(bytes);
  const packets: Bytes[] = [];
  let table: { pid: number; bytes: Bytes } | undefined;
  for (let at = 0; at + PACKET <= bytes.length; at += PACKET) {
    const header = view.getUint32(at);
    const pid = pidOf(header);
    const payload = bytes.subarray(payloadAt(view, at), at + PACKET);
    const section = payload.subarray(1 + (payload[0] ?? 0));
    if (table?.pid === pid) table.bytes = joinBytes([table.bytes, payload]);
    else if (!table && header & STARTS_UNIT && section[0] === 2) table = { pid, bytes: section };
    else if (pid !== 0) continue;
    packets.push(bytes.subarray(at, at + PACKET));
    const length = table ? 3 + (viewOf(table.bytes).getUint16(1) & 0xfff) : Infinity;
    if (table && table.bytes.length >= length)
      return { packets: joinBytes(packets), streams: declaredIn(table.bytes.subarray(0, length - 4)) };
  }
  return undefined;
}

function declaredIn(table: Bytes): StreamFormat[] {
  const view = viewOf(table);
  const streams: StreamFormat[] = [];
  for (let at = 12 + (view.getUint16(10) & 0xfff); at < table.length;) {
    const [code, id] = [view.getUint8(at), view.getUint16(at + 1) & 0x1fff];
    const end = at + 5 + (view.getUint16(at + 3) & 0xfff);
    let kind = STREAM_TYPES[code];
    let language: string | undefined;
    let registered = '';
    for (at += 5; at < end; at += 2 + view.getUint8(at + 1)) {
      const tag = view.getUint8(at);
      kind ??= DESCRIPTORS[tag];
      if (tag === 0x0a) language = textAt(table, at + 2, 3);
      if (tag === 0x05) registered = textAt(table, at + 2, 4);
    }
    at = end;
    const [type, codec] =
      kind ?? (registered === 'Opus' ? ['audio', 'Opus'] : ['other', 'an unknown format']);
    if (!SIGNALS.includes(code) && registered !== 'ID3 ') streams.push({ id, type, codec, language });
  }
  return streams;
}

interface Reading {
  /** By the id in its packets' headers. */
  type: Stream['type'];
  times: number[];
  firstShown: number;
  /** Its bytes, and where among them each of `times` applies. */
  payloads: Bytes[];
  offsets: number[];
  size: number;
  /** What its last PES packet has announced and not yet brought. Below zero where it has announced nothing. */
  owed: number;
  counter: { first: number; next: number };
  endsOpen: boolean;
}

/** `bytes` are what `packetsIn` gives. */
export function transportSpan(bytes: Bytes, init?: Bytes): Span | SegmentFault {
  const readings = readingsOf(bytes);
  if (typeof readings === 'string') return readings;
  const found = [...readings].filter(([, { times }]) => times.length > 0);
  if (found.length === 0 || found.some(([, { owed }]) => owed > 0)) return 'short';
  const declared =
    (tablesIn(bytes) ?? (init && tablesIn(init)))?.streams ??
    found.sort(([a], [b]) => a - b).map(([id, { type }]): StreamFormat => ({ id, type }));
  const streams = declared.map((format): Stream => {
    const reading = readings.get(format.id);
    if (!reading?.times.length) return format;
    return streamOf({ ...format, type: format.type === 'other' ? reading.type : format.type }, reading);
  });
  return { container: 'ts', streams };
}

/** Whole packets, of which none carries sound or pictures. */
export function holdsOnlyTables(bytes: Bytes): boolean {
  const readings = readingsOf(bytes);
  return typeof readings !== 'string' && readings.size === 0;
}

function readingsOf(bytes: Bytes): Map<number, Reading> | SegmentFault {
  const view = viewOf(bytes);
  const readings = new Map<number, Reading>();
  for (let at = 0; at < bytes.length; at += PACKET) {
    if (bytes[at] !== SYNC) return 'unreadable';
    if (at + PACKET > bytes.length) return 'short';
    const header = view.getUint32(at);
    if (!(header & 0x10)) continue;
    const pid = pidOf(header);
    let from = payloadAt(view, at);
    let reading = readings.get(pid);
    const id = header & STARTS_UNIT && from + 14 <= at + PACKET ? view.getUint32(from) - 0x100 : 0;
    if (reading && lacksPacketsBefore(view, at, reading)) return 'short';
    if (id === 0xbd || id === 0xfd || (id >= 0xc0 && id <= 0xef)) {
      readings.set(pid, (reading ??= newReading(id, header & 15)));
      // Decoding times, where there are any: those of a segment that is cut short just stop, and leave no holes.
      const stamps = view.getUint8(from + 7) >> 6;
      if (stamps >= 2) {
        reading.times.push(timestampAt(view, from + (stamps === 3 ? 14 : 9)));
        reading.offsets.push(reading.size);
        const shown = timeBetween(reading.times[0] ?? 0, timestampAt(view, from + 9));
        reading.firstShown = Math.min(reading.firstShown, shown);
      }
      const headerLength = 3 + view.getUint8(from + 8);
      reading.owed = view.getUint16(from + 4) - headerLength;
      from += 6 + headerLength;
    }
    if (!reading) continue;
    reading.counter.next = (header + 1) & 15;
    reading.owed -= at + PACKET - from;
    reading.size += at + PACKET - from;
    reading.endsOpen = reading.owed < 0 && !isStuffed(view, at);
    reading.payloads.push(bytes.subarray(from, at + PACKET));
  }
  return readings;
}

function newReading(id: number, first: number): Reading {
  const type = id >> 4 === 0xe ? 'video' : id >> 5 === 6 ? 'audio' : 'other';
  const empty = { times: [], payloads: [], offsets: [], size: 0, owed: 0, endsOpen: false };
  return { ...empty, type, firstShown: Infinity, counter: { first, next: first } };
}

function streamOf(format: StreamFormat, reading: Reading): Stream {
  const { times, offsets, counter, endsOpen, firstShown } = reading;
  const timing = { ...timingOf(times, format.type), delay: firstShown, counter, endsOpen };
  if (format.type === 'video')
    return {
      ...format,
      timing,
      ...(lacksParameters(format.codec, reading.payloads) && { undescribed: true }),
    };
  const bytes = joinBytes(reading.payloads);
  const { frames, end } = framesIn(bytes);
  // ffmpeg's playlists declare plain AAC for it.
  if (format.codec === 'aac' && bytes[0] === 0x56 && (bytes[1] ?? 0) >= 0xe0)
    return { ...format, codec: 'LATM', timing };
  if (format.type !== 'audio' || !frames[0] || end < reading.size) return { ...format, timing };
  const { codec, rate, channels, samples } = frames[0];
  const holes: Range[] = [];
  let [length, stamp] = [0, 0];
  for (const frame of frames) {
    if (frame.at >= (offsets[stamp] ?? Infinity)) {
      const stamped = timeBetween(times[0] ?? 0, times[stamp++] ?? 0);
      if (stamped - length > HOLE_SECONDS) holes.push({ start: length, end: stamped });
      length = stamped;
    }
    length += frame.samples / frame.rate;
  }
  // AAC with an unusual layout of channels states it only in its very first frame.
  if (channels === 0) format = { ...format, undescribed: true };
  return { ...format, codec, rate, channels, timing: { ...timing, length, step: samples / rate, holes } };
}

/** Pictures that begin between two key frames may come without the parameters that an MP4 states at its start. */
function lacksParameters(codec: string | undefined, payloads: Bytes[]): boolean {
  if (codec !== 'avc' && codec !== 'hevc') return false;
  // A start code, and the type of a sequence parameter set.
  const [mask, wanted] = codec === 'avc' ? [~0xe0, 0x100 | 7] : [~0x81, 0x100 | (33 << 1)];
  let latest = -1;
  return !payloads.some((part) => part.some((byte) => ((latest = (latest << 8) | byte) & mask) === wanted));
}

/** The packet in which a frame ends is filled up, with a field that states nothing or has bytes to spare. */
function isStuffed(view: DataView, at: number): boolean {
  const length = payloadAt(view, at) - at - 4;
  return (
    length === 1 || (length > 1 && (view.getUint8(at + 5) === 0 || view.getUint8(at + 3 + length) === 0xff))
  );
}

function payloadAt(view: DataView, at: number): number {
  return at + 4 + (view.getUint8(at + 3) & 0x20 ? 1 + view.getUint8(at + 4) : 0);
}

function lacksPacketsBefore(view: DataView, at: number, { owed, counter }: Reading): boolean {
  const header = view.getUint32(at);
  const startsPes = Boolean(header & STARTS_UNIT);
  if (startsPes && owed > 0) return true;
  // The count starts anew where a packet announces that, and where two streams were joined.
  const announced = header & 0x20 && view.getUint8(at + 4) > 0 && view.getUint8(at + 5) & 0x80;
  if (announced || (startsPes && (header & 15) <= 1)) return false;
  return ((header + 1 - counter.next) & 15) > 1;
}

function timestampAt(view: DataView, at: number): number {
  const high = (view.getUint8(at) >> 1) & 7;
  return (high * 2 ** 30 + (view.getUint16(at + 1) >> 1) * 2 ** 15 + (view.getUint16(at + 3) >> 1)) / TICKS;
}
