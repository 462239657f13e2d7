// Whether a file's first and last bytes are those that its name promises.
import { fileTypeFromBuffer } from 'file-type/core';
import type { Bytes } from '../../lib/bytes';
import type { OtherKind } from '../../model/problem';

/** Formats with a long signature. A short one, such as BMP's or MP3's, opens other files by chance. */
const KINDS: Record<string, OtherKind> = {
  png: 'picture',
  apng: 'picture',
  jpg: 'picture',
  gif: 'picture',
  webp: 'picture',
  avif: 'picture',
  pdf: 'pdf',
  mp4: 'video',
  webm: 'video',
};
const ARCHIVE =
  /\.(7z|apk|appimage|bz2|deb|dmg|exe|gz|img|iso|jar|lz4|msi|ova|qcow2|rar|rpm|tar|tbz2?|t[gx]z|vdi|vhdx?|whl|xz|zim|zip|zst)$/i;
const MODEL_OR_DATA = /\.(arrow|bam|ckpt|ggml|gguf|h5|hdf5|np[yz]|onnx|parquet|safetensors)$/i;
const DOCUMENT = /\.(docx|epub|od[pst]|pdf|pptx|xlsx)$/i;
const MEDIA = /\.(aac|avi|flac|m4[av]|mkv|mov|mp[34]|ogg|wav|webm)$/i;
const ZIP = /\.(apk|docx|epub|jar|npz|od[pst]|pptx|whl|xlsx|zip)$/i;

/** A ZIP's end record, and the longest comment that may follow it. */
const END_RECORD = 22;
export const LONGEST_ENDING = END_RECORD + 0xffff;
/** How the other formats that mark their end begin, and what their last bytes hold. */
const ENDINGS = [
  { name: /\.pdf$/i, opens: '%PDF-', ends: /%%EOF/ },
  { name: /\.png$/i, opens: '\x89PNG', ends: /IEND/ },
  { name: /\.parquet$/i, opens: 'PAR1', ends: /PAR1$/ },
  { name: /\.t?xz$/i, opens: '\xfd7zXZ', ends: /YZ\0*$/ },
];
const PHP_ERROR = /<b>Fatal error<\/b>:[^\0]{0,2000}$/;
const SCRIPT_ERROR = /(Fatal error:|Traceback \(most recent call last\)|<\/html>)[^\0]{0,2000}$/;

export async function kindOf(opening: Bytes): Promise<OtherKind | undefined> {
  // A tar file opens with its first entry's name, which may look like any signature.
  if (latin1(opening.subarray(257, 262)) === 'ustar') return undefined;
  // The library would unpack a ZIP or a gzip stream to look inside.
  if (['PK', '\x1f\x8b'].includes(latin1(opening.subarray(0, 2)))) return undefined;
  // The library throws where a header runs past the bytes that it was given.
  const type = await fileTypeFromBuffer(opening).catch(() => undefined);
  return type && KINDS[type.ext];
}

/** An archive, a disk image or an installer. */
export function isArchiveName(name: string): boolean {
  return ARCHIVE.test(name);
}

/** The name is of a format that is never empty, and never a picture or a text. */
export function promisesFormat(name: string): boolean {
  return [ARCHIVE, MODEL_OR_DATA, DOCUMENT, MEDIA].some((names) => names.test(name));
}

/** Whether a file of this name cannot be of that kind. */
export function rulesOut(name: string, kind: OtherKind): boolean {
  const fits = (kind === 'pdf' && /\.pdf$/i.test(name)) || (kind === 'video' && MEDIA.test(name));
  return !fits && promisesFormat(name);
}

/** A blank disk and an empty tar file are all zeros. No other format is. */
export function isNeverBlank(name: string): boolean {
  return promisesFormat(name) && !/\.(img|tar)$/i.test(name);
}

export function isZipName(name: string): boolean {
  return ZIP.test(name);
}

/** A ZIP that begins as one, and has no end record of its own. `tail` is the last of its `total` bytes. */
export function isUnendedZip(opening: Bytes, tail: Bytes, total: number): boolean {
  if (!latin1(opening).startsWith('PK\x03\x04')) return false;
  const view = new DataView(tail.buffer, tail.byteOffset, tail.length);
  const signatureAt = (at: number): number => (at < 0 ? 0 : view.getUint32(at));
  for (let at = tail.length - END_RECORD; at >= 0; at--) {
    if (signatureAt(at) !== 0x504b0506) continue;
    const endsFile = at + END_RECORD + view.getUint16(at + 20, true) === tail.length;
    const directoryEnd = view.getUint32(at + 12, true) + view.getUint32(at + 16, true);
    const isZip64 = signatureAt(at - 20) === 0x504b0607;
    // The record of a ZIP within the ZIP counts from another start.
    if (endsFile || isZip64 || directoryEnd === total - tail.length + at) return false;
  }
  return true;
}

/** For a reply that gave no length: it lacks its format's last bytes, or ends in a script's error. */
export function breaksOff(name: string, opening: Bytes, tail: Bytes): boolean {
  const [first, last] = [latin1(opening), latin1(tail.subarray(-4096))];
  const ending = ENDINGS.find((format) => format.name.test(name) && first.startsWith(format.opens));
  if (ending) return !ending.ends.test(last);
  if (promisesFormat(name)) return PHP_ERROR.test(last) || SCRIPT_ERROR.test(last);
  return !/\.(txt|log|html?)$/i.test(name) && PHP_ERROR.test(last);
}

function latin1(bytes: Bytes): string {
  return String.fromCharCode(...bytes);
}
