export interface DiskNeed {
  total: number;
  /** The most that the browser's storage holds at one time. */
  storage: number;
  /** That, and the saved files. */
  peak: number;
}

/** With a folder, storage holds only the files in flight and the one being saved. Without, it holds them all. */
export function diskNeed(sizes: readonly number[], toFolder: boolean, atOnce: number): DiskNeed {
  const sum = (list: readonly number[]): number => list.reduce((all, size) => all + size, 0);
  const total = sum(sizes);
  const storage = toFolder ? sum(sizes.toSorted((a, b) => b - a).slice(0, atOnce + 1)) : total;
  return { total, storage, peak: total + storage };
}
