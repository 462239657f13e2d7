/** Half-open: `[start, end)`. `end` is `Infinity` for "to the end of a file of unknown length". */
export interface Range {
  start: number;
  end: number;
}

/** Sorted ranges that neither overlap nor touch. */
export type RangeSet = readonly Range[];

export function addRange(set: RangeSet, added: Range): RangeSet {
  if (added.end <= added.start) return set;
  const touching = set.filter(({ start, end }) => start <= added.end && end >= added.start);
  const merged = {
    start: Math.min(added.start, touching[0]?.start ?? Infinity),
    end: Math.max(added.end, touching.at(-1)?.end ?? 0),
  };
  return [
    ...set.filter(({ end }) => end < added.start),
    merged,
    ...set.filter(({ start }) => start > added.end),
  ];
}

/** Ranges in any order, as a set. */
export function unionOf(ranges: readonly Range[]): RangeSet {
  const all = { start: 0, end: Infinity };
  return gapsIn(gapsIn(ranges, all), all);
}

export function subtractRanges(set: RangeSet, removed: readonly Range[]): RangeSet {
  const cuts = removed.filter(hasBytes).sort((a, b) => a.start - b.start);
  if (!cuts.length) return set;
  const rest: Range[] = [];
  let next = 0;
  let cutTo = 0;
  for (const range of set) {
    for (let cut; (cut = cuts[next]) && cut.start < range.end; next++) {
      rest.push({ start: Math.max(range.start, cutTo), end: cut.start });
      cutTo = Math.max(cutTo, cut.end);
    }
    rest.push({ start: Math.max(range.start, cutTo), end: range.end });
  }
  return rest.filter(hasBytes);
}

/** The parts of the set that lie inside `window`. */
export function clipRanges(set: RangeSet, window: Range): RangeSet {
  return set
    .map(({ start, end }) => ({ start: Math.max(start, window.start), end: Math.min(end, window.end) }))
    .filter(hasBytes);
}

/** The parts of `window` that the set lacks. */
export function gapsIn(set: RangeSet, window: Range): RangeSet {
  return subtractRanges([window].filter(hasBytes), set);
}

export function holdsByte(set: RangeSet, offset: number): boolean {
  return set.some(({ start, end }) => start <= offset && offset < end);
}

export function sizeOf(set: RangeSet): number {
  return set.reduce((sum, { start, end }) => sum + end - start, 0);
}

/** How many bytes are held without a break from the start of the file. */
export function prefixOf(set: RangeSet): number {
  return set[0]?.start === 0 ? set[0].end : 0;
}

function hasBytes({ start, end }: Range): boolean {
  return end > start;
}
