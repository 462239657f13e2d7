import type { Bytes } from '../../lib/bytes';

const latin1 = new TextDecoder('latin1');

export function viewOf(bytes: Bytes): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

export function textAt(bytes: Bytes, start: number, length: number): string {
  return latin1.decode(bytes.subarray(start, start + length));
}

/** The contents of the boxes at the end of a path. Throws a `RangeError` where a box is cut short. */
export function boxesAt(bytes: Bytes, ...[type, ...deeper]: string[]): Bytes[] {
  const view = viewOf(bytes);
  const found: Bytes[] = [];
  for (let at = 0; at < bytes.length;) {
    const stated = view.getUint32(at);
    const size = stated === 1 ? Number(view.getBigUint64(at + 8)) : stated || bytes.length - at;
    if (size < 8 || at + size > bytes.length) throw new RangeError('A box is cut short');
    if (textAt(bytes, at + 4, 4) === type)
      found.push(bytes.subarray(at + (stated === 1 ? 16 : 8), at + size));
    at += size;
  }
  return deeper.length > 0 ? found.flatMap((box) => boxesAt(box, ...deeper)) : found;
}

/** Of the first such box. Reading those of a missing one throws a `RangeError`. */
export function fieldsOf(bytes: Bytes, ...path: string[]): DataView {
  return viewOf(boxesAt(bytes, ...path)[0] ?? new Uint8Array());
}

/** The field that follows a header's two dates: a track's id, or a time scale. */
export function afterDates(header: DataView): number {
  return header.getUint32(header.getUint8(0) ? 20 : 12);
}

/** The id and time scale of the first track with this handler, `vide` or `soun`. */
export function trackIn(bytes: Bytes, handler: string): { id: number; scale: number } | undefined {
  const track = boxesAt(bytes, 'moov', 'trak').find((trak) =>
    boxesAt(trak, 'mdia', 'hdlr').some((box) => textAt(box, 8, 4) === handler),
  );
  return (
    track && { id: afterDates(fieldsOf(track, 'tkhd')), scale: afterDates(fieldsOf(track, 'mdia', 'mdhd')) }
  );
}

/** 1 or 0. */
export function has(box: DataView, flag: number): number {
  return Number((box.getUint32(0) & flag) !== 0);
}

/** Where a `trun`'s table of samples begins, and the length of each row. */
export function tableIn(run: DataView): { samples: number; first: number; stride: number } {
  return {
    samples: run.getUint32(4),
    first: 8 + 4 * has(run, 1) + 4 * has(run, 4),
    stride: 4 * (has(run, 0x100) + has(run, 0x200) + has(run, 0x400) + has(run, 0x800)),
  };
}
