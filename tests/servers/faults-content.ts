import { crc32 } from 'node:zlib';
import { seededBytes } from './files';

export function noise(size: number, seed = 'file'): Buffer {
  return seededBytes(size, seed);
}

/** Text, which gzip halves. */
export function text(size: number): Buffer {
  return Buffer.from(noise(size).toString('hex').slice(0, size));
}

/** A PNG of one pixel, padded to 9 kB. */
export const PICTURE = Buffer.concat([
  Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
    'base64',
  ),
  Buffer.alloc(9000),
]);

/** A ZIP of one stored entry, `a`, of `size` bytes. */
export function zipOf(size: number, comment = ''): Buffer {
  const data = noise(size);
  const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const fields = Buffer.concat([Buffer.from([10, 0]), words(0, 0x210000, crc32(data), size, size, 1)]);
  const entry = Buffer.concat([Buffer.from('PK\x03\x04'), fields, Buffer.from('a'), data]);
  const directory = Buffer.concat([
    Buffer.from('PK\x01\x02\x0a\0'),
    fields,
    Buffer.alloc(14),
    Buffer.from('a'),
  ]);
  const end = words(0x06054b50, 0, 0x10001, directory.length, entry.length, comment.length).subarray(0, 22);
  return Buffer.concat([entry, directory, end, Buffer.from(comment)]);
}

/** Zeros but for seven small islands, so that nearly every overlap is blank. */
export function diskImage(size: number): Buffer {
  const image = Buffer.alloc(size);
  for (const [index, place] of [0, 0.13, 0.31, 0.47, 0.58, 0.79, 0.94].entries())
    noise(Math.ceil(size / 500), `island ${index}`).copy(image, Math.floor(size * place));
  return image;
}

/** A copy with `length` bytes inverted at each place, given as a fraction of the file. */
export function altered(file: Buffer, places: number[], length = 1): Buffer {
  const copy = Buffer.from(file);
  for (const start of places.map((place) => Math.floor(file.length * place)))
    for (let offset = start; offset < start + length; offset++) copy[offset] = ~file[offset]!;
  return copy;
}
