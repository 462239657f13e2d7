import { storedBytes, type Download } from '../../model/download';
import type { Group } from '../../model/jobs/group';

/** How far a row has come. */
export interface Part {
  files: number;
  /** The files whose size is known, which are `total` bytes together. */
  sized: number;
  total: number;
  stored: number;
}

export interface Progress {
  stored: number;
  /** Of the files whose size is known. */
  total: number;
  /** From 0 to 1: of the bytes, or of the files while any size is unknown. */
  share?: number;
  /** A file of unknown size is taken to be of the median size, which one large file does not sway. */
  bytesLeft?: number;
}

const SPAN_MS = 20_000;
const LEAST_SPAN_MS = 3000;

export function partOf(record: Download | Group): Part {
  if ('tally' in record) {
    const { files, unsized = 0, total, stored } = record.tally;
    const unvisited = record.kind === 'site' ? (record.crawl.counts.waiting ?? 0) : 0;
    return { files: files + unvisited, sized: files - Math.max(0, unsized), total, stored };
  }
  const { total } = record;
  return { files: 1, sized: Number(total !== undefined), total: total ?? 0, stored: storedBytes(record) };
}

/** Files whose size is not known yet count like the others. */
export function expectedSizeOf({ tally: { files, unsized = 0, total, stored } }: Group): number {
  return Math.max(stored, Math.round((total * files) / (files - unsized || 1)));
}

export function progressOf(parts: readonly Part[]): Progress {
  const sum = (of: (part: Part) => number): number => parts.reduce((sum, part) => sum + of(part), 0);
  const [files, sized] = [sum((part) => part.files), sum((part) => part.sized)];
  const [total, stored] = [sum((part) => part.total), sum((part) => part.stored)];
  if (sized === 0) return { stored, total };
  const sizes = parts.flatMap((part) => (part.sized ? part.total / part.sized : [])).sort((a, b) => a - b);
  const median = sizes[(sizes.length - 1) >> 1] ?? 0;
  const filesDone = sum((part) => part.sized * (part.total ? Math.min(1, part.stored / part.total) : 1));
  return {
    stored,
    total,
    share: sized === files && total > 0 ? Math.min(1, stored / total) : filesDone / files,
    bytesLeft: Math.max(0, total + (files - sized) * median - stored),
  };
}

/** Bytes a second over the last while. Unlike the speed of the moment, it includes the gaps between files. */
export class Pace {
  #samples: { at: number; stored: number }[] = [];

  measure(at: number, stored: number): number | undefined {
    const goesOn = stored >= (this.#samples.at(-1)?.stored ?? 0);
    this.#samples = [...this.#samples.filter((old) => goesOn && at - old.at < SPAN_MS), { at, stored }];
    const [first = { at, stored }] = this.#samples;
    return at - first.at < LEAST_SPAN_MS ? undefined : (1000 * (stored - first.stored)) / (at - first.at);
  }
}
