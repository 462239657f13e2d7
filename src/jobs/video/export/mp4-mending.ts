import {
  afterDates,
  boxesAt,
  fieldsOf,
  has,
  tableIn,
  textAt,
  trackIn,
  viewOf,
} from '../../../formats/media/mp4-boxes';
import { joinBytes, type Bytes } from '../../../lib/bytes';

const HAS_OFFSETS = 0x800;

/**
 * Mends two things in mediabunny's fragmented MP4, as it passes. It states no duration. And it gives reordered
 * pictures negative composition offsets, for which ffmpeg, and so most players, shows them late. So the pictures are
 * handed to it `delay` seconds early, and that time is added to every offset here.
 */
export class Mp4Mending {
  private rest: Bytes = new Uint8Array();
  private written = 0;
  /** Where each fragment is now, by where it was. */
  private readonly moved = new Map<number, number>();
  private read = 0;
  private pictures?: { id: number; ticks: number };

  constructor(
    private readonly seconds: number,
    private readonly delay: number,
  ) {}

  /** Takes the next bytes, and returns the boxes that are whole by now. */
  pass(parts: Bytes[]): Bytes {
    return joinBytes(parts.flatMap((part) => this.boxesAfter(part)));
  }

  private boxesAfter(part: Bytes): Bytes[] {
    const mended: Bytes[] = [];
    // Parts end where fragments do, so this seldom copies.
    this.rest = this.rest.length > 0 ? joinBytes([this.rest, part]) : part;
    for (let size; this.rest.length >= 8 && (size = viewOf(this.rest).getUint32(0)) <= this.rest.length;) {
      const box = this.mend(this.rest.subarray(0, size));
      mended.push(box);
      this.rest = this.rest.subarray(size);
      this.read += size;
      this.written += box.length;
    }
    return mended;
  }

  private mend(box: Bytes): Bytes {
    const type = textAt(box, 4, 4);
    if (type === 'moov') return this.withDuration(box);
    if (type === 'moof') return this.delayed(box);
    if (type === 'mfra') this.mendIndex(box);
    return box;
  }

  private withDuration(moov: Bytes): Bytes {
    const track = trackIn(moov, 'vide');
    this.pictures = track && { id: track.id, ticks: Math.round(this.delay * track.scale) };
    const header = new Uint8Array(20);
    viewOf(header).setUint32(0, header.length);
    header.set(new TextEncoder().encode('mehd\x01'), 4);
    const ticks = Math.round(this.seconds * afterDates(fieldsOf(moov, 'moov', 'mvhd')));
    viewOf(header).setBigUint64(12, BigInt(ticks));
    const [mvex] = boxesAt(moov, 'moov', 'mvex') as [Bytes];
    return replaced(moov, [], mvex, joinBytes([header, mvex]));
  }

  private delayed(moof: Bytes): Bytes {
    this.moved.set(this.read, this.written);
    const { id, ticks = 0 } = this.pictures ?? {};
    const traf = boxesAt(moof, 'moof', 'traf').find((one) => fieldsOf(one, 'tfhd').getUint32(4) === id);
    if (!traf || !ticks) return moof;
    const [old] = boxesAt(traf, 'trun') as [Bytes];
    const before = viewOf(old);
    const { samples, first, stride } = tableIn(before);
    const kept = stride - 4 * has(before, HAS_OFFSETS);
    const run = new Uint8Array(first + samples * (kept + 4));
    const after = viewOf(run);
    run.set(old.subarray(0, first));
    after.setUint32(0, before.getUint32(0) | HAS_OFFSETS);
    for (let index = 0; index < samples; index++) {
      const [from, to] = [first + index * stride, first + index * (kept + 4)];
      run.set(old.subarray(from, from + kept), to);
      after.setInt32(to + kept, ticks + (kept < stride ? before.getInt32(from + kept) : 0));
    }
    const mended = replaced(moof, [traf], old, run);
    for (const each of boxesAt(mended, 'moof', 'traf', 'trun').map(viewOf))
      each.setInt32(8, each.getInt32(8) + mended.length - moof.length);
    return mended;
  }

  private mendIndex(mfra: Bytes): void {
    for (const index of boxesAt(mfra, 'mfra', 'tfra').map(viewOf)) {
      const ticks = index.getUint32(4) === this.pictures?.id ? this.pictures.ticks : 0;
      const stride = (index.byteLength - 16) / index.getUint32(12);
      for (let at = 16; at < index.byteLength; at += stride) {
        index.setBigUint64(at, index.getBigUint64(at) + BigInt(ticks));
        index.setBigUint64(at + 8, BigInt(this.moved.get(Number(index.getBigUint64(at + 8))) ?? 0));
      }
    }
  }
}

/** `outer` with new contents for a box in it. `between` are the contents of the boxes that lie around that one. */
function replaced(outer: Bytes, between: Bytes[], old: Bytes, contents: Bytes): Bytes {
  const startOf = (inner: Bytes): number => inner.byteOffset - outer.byteOffset;
  const result = joinBytes([
    outer.subarray(0, startOf(old)),
    contents,
    outer.subarray(startOf(old) + old.length),
  ]);
  const view = viewOf(result);
  for (const at of [0, ...[...between, old].map((inner) => startOf(inner) - 8)])
    view.setUint32(at, view.getUint32(at) + contents.length - old.length);
  return result;
}
