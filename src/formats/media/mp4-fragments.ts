// Fragmented MP4, read for its headers.
import type { Bytes } from '../../lib/bytes';
import type { Range } from '../../lib/range';
import type { SegmentFault } from '../../model/jobs/playlist';
import type { StreamFormat } from '../../model/jobs/survey';
import { afterDates, boxesAt, fieldsOf, has, tableIn, textAt, viewOf } from './mp4-boxes';
import { HOLE_SECONDS, type Span, type Stream, type Timing } from './span';
import { LONGEST_DISGUISE } from './transport-stream';

const FIRST_BOX = /ftyp|styp|sidx|moof|emsg|prft|free/;
const HANDLERS: Partial<Record<string, StreamFormat['type']>> = { vide: 'video', soun: 'audio' };
const CODECS: Partial<Record<string, string>> = {
  avc1: 'avc',
  avc3: 'avc',
  hvc1: 'hevc',
  hev1: 'hevc',
  vp08: 'vp8',
  vp09: 'vp9',
  av01: 'av1',
  mp4a: 'aac',
  Opus: 'opus',
  fLaC: 'flac',
  'ac-3': 'ac3',
  'ec-3': 'eac3',
};

export function beginsWithBox(bytes: Bytes): boolean {
  return FIRST_BOX.test(textAt(bytes, 4, 4));
}

/** The boxes without what stands before and after them. Undefined where there are none. */
export function boxesIn(bytes: Bytes): Bytes | undefined {
  const found = beginsWithBox(bytes) ? 0 : textAt(bytes, 4, LONGEST_DISGUISE).search(/styp|moof....mfhd/s);
  if (found < 0) return undefined;
  const boxes = bytes.subarray(found);
  for (let at = 0, last = ''; at < boxes.length;) {
    const type = textAt(boxes, at + 4, 4);
    if (!/^[a-z]{4}$/.test(type))
      return last === 'mdat' && !textAt(boxes, at, Infinity).includes('moof') ? boxes.subarray(0, at) : boxes;
    const size = viewOf(boxes).getUint32(at);
    if (size < 8) break;
    [at, last] = [at + size, type];
  }
  return boxes;
}

/** Times are in the track's ticks. */
interface Sample {
  time: number;
  shown: number;
  ticks: number;
  size: number;
}

export function scaleOf(trak: Bytes): number {
  return afterDates(fieldsOf(trak, 'mdia', 'mdhd'));
}

/** The track's samples in these fragments. */
export function samplesOf(bytes: Bytes, init: Bytes, trak: Bytes): Sample[] {
  const id = afterDates(fieldsOf(trak, 'tkhd'));
  const usual = boxesAt(init, 'moov', 'mvex', 'trex')
    .map(viewOf)
    .find((trex) => trex.getUint32(4) === id);
  const samples: Sample[] = [];
  let time = 0;
  for (const traf of boxesAt(bytes, 'moof', 'traf')) {
    const header = fieldsOf(traf, 'tfhd');
    if (header.getUint32(4) !== id) continue;
    const [base] = boxesAt(traf, 'tfdt').map(viewOf);
    if (base) time = base.getUint8(0) ? Number(base.getBigInt64(4)) : base.getUint32(4);
    const defaults = 8 + 8 * has(header, 1) + 4 * has(header, 2);
    const eachTicks = has(header, 8) ? header.getUint32(defaults) : (usual?.getUint32(12) ?? 0);
    const eachSize = has(header, 16) ? header.getUint32(defaults + 4 * has(header, 8)) : usual?.getUint32(16);
    for (const run of boxesAt(traf, 'trun').map(viewOf)) {
      const { samples: count, first, stride } = tableIn(run);
      if (samples.length + count > bytes.length) throw new RangeError('More samples than bytes');
      for (let index = 0, row = first; index < count; index++, row += stride) {
        const ticks = has(run, 0x100) ? run.getUint32(row) : eachTicks;
        const size = has(run, 0x200) ? run.getUint32(row + 4 * has(run, 0x100)) : (eachSize ?? 0);
        samples.push({
          time,
          shown: time + (has(run, 0x800) && run.getInt32(row + stride - 4)),
          ticks,
          size,
        });
        time += ticks;
      }
    }
  }
  return samples;
}

export function fragmentSpan(bytes: Bytes, init: Bytes): Span | SegmentFault {
  const numbers = boxesAt(bytes, 'moof', 'mfhd').map((header) => viewOf(header).getUint32(4));
  const isWholeFile = numbers.length === 0 && boxesAt(bytes, 'moov').length > 0;
  if ((numbers.length === 0 && !isWholeFile) || boxesAt(bytes, 'mdat').length < (numbers.length || 1))
    return 'short';
  const counter = { first: numbers[0] ?? 0, next: (numbers.at(-1) ?? 0) + 1 };
  const hasClock = boxesAt(bytes, 'moof', 'traf', 'tfdt').length > 0;
  const streams = boxesAt(init, 'moov', 'trak').map((trak): Stream => {
    const format = formatOf(trak);
    if (isWholeFile) return { ...format, timing: wholeTiming(trak) };
    const samples = samplesOf(bytes, init, trak);
    if (!samples[0]) return format;
    const { start, delay, ...rest } = timingIn(samples, scaleOf(trak), format.type);
    const clock = hasClock && { start, delay: delay + editedStart(trak, init) };
    return { ...format, timing: { ...rest, ...clock, counter } };
  });
  if (streams.some(({ codec }) => codec === 'encv' || codec === 'enca')) return 'drm';
  return streams.some(({ timing }) => timing) ? { container: 'mp4', streams } : 'unreadable';
}

export function formatOf(trak: Bytes): StreamFormat {
  const [handler = new Uint8Array()] = boxesAt(trak, 'mdia', 'hdlr');
  const [entries = new Uint8Array()] = boxesAt(trak, 'mdia', 'minf', 'stbl', 'stsd');
  const [type = 'other', name] = [HANDLERS[textAt(handler, 8, 4)], textAt(entries, 12, 4)];
  const sound = type === 'audio' && viewOf(entries);
  return {
    id: afterDates(fieldsOf(trak, 'tkhd')),
    type,
    codec: CODECS[name] ?? name,
    ...(sound && { channels: sound.getUint16(32), rate: sound.getUint16(40) }),
  };
}

function timingIn(samples: Sample[], scale: number, type: Stream['type']): Timing & { delay: number } {
  const [first, last] = [samples[0], samples.at(-1)] as [Sample, Sample];
  const length = (last.time + last.ticks - first.time) / scale;
  const holes = samples.flatMap(({ time, ticks }, index): Range[] => {
    const next = samples[index + 1]?.time ?? time + ticks;
    const isPause = type === 'audio' && (next - time) / scale > HOLE_SECONDS;
    return isPause ? [{ start: (time - first.time) / scale, end: (next - first.time) / scale }] : [];
  });
  const shown = samples.reduce((earliest, sample) => Math.min(earliest, sample.shown), Infinity);
  const delay = (shown - first.time) / scale;
  return { start: first.time / scale, delay, length, step: length / samples.length, holes };
}

/** An MP4 without fragments has one table for all of its samples. */
function wholeTiming(trak: Bytes): Timing {
  const header = fieldsOf(trak, 'mdia', 'mdhd');
  const ticks = header.getUint8(0) ? Number(header.getBigUint64(24)) : header.getUint32(16);
  return { start: 0, length: ticks / scaleOf(trak), step: HOLE_SECONDS };
}

/** How far the track's edit list moves it. */
function editedStart(trak: Bytes, init: Bytes): number {
  const [list] = boxesAt(trak, 'edts', 'elst').map(viewOf);
  if (!list) return 0;
  const width = list.getUint8(0) ? 8 : 4;
  const field = (at: number): number => (width === 8 ? Number(list.getBigInt64(at)) : list.getInt32(at));
  let empty = 0;
  for (let at = 8; at < list.byteLength; at += 2 * width + 4) {
    if (field(at + width) >= 0) return empty - field(at + width) / scaleOf(trak);
    empty += field(at) / afterDates(fieldsOf(init, 'moov', 'mvhd'));
  }
  return empty;
}

/** The pieces that a `sidx` lists. `index` are the file's bytes from `offset` on. */
export function indexedInMp4(index: Bytes, offset: number): { range: Range; seconds: number }[] {
  const [sidx] = boxesAt(index, 'sidx');
  if (!sidx) return [];
  const view = viewOf(sidx);
  const isWide = view.getUint8(0) > 0;
  const gap = isWide ? Number(view.getBigUint64(20)) : view.getUint32(16);
  const table = isWide ? 32 : 24;
  let end = offset + sidx.byteOffset - index.byteOffset + sidx.length + gap;
  return Array.from({ length: view.getUint16(table - 2) }, (_, row) => ({
    range: { start: end, end: (end += view.getUint32(table + 12 * row) & 0x7fffffff) },
    seconds: view.getUint32(table + 12 * row + 4) / view.getUint32(8),
  }));
}
