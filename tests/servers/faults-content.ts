import { seededBytes } from './files';

export function noise(size: number, seed = 'file'): Buffer {
  return seededBytes(size, seed);
}

/** Text, which gzip halves. */
export function text(size: number): Buffer {
  return Buffer.from(noise(size).toString('hex').slice(0, size));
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
