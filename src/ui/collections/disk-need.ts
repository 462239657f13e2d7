import { GROUP_BYTES } from '../../model/jobs/group';

export interface DiskNeed {
  total: number;
  /** The most that the browser's storage holds at one time. */
  storage: number;
  /** That, and the saved files. */
  peak: number;
}

/** With a folder, storage holds only the files in flight and the one being saved. Without, it holds them all. */
export function diskNeed(sizes: readonly number[], toFolder: boolean): DiskNeed {
  const total = sizes.reduce((sum, size) => sum + size, 0);
  const [largest = 0, next = 0] = sizes.toSorted((a, b) => b - a);
  const storage = toFolder ? Math.min(total, largest + Math.max(next, GROUP_BYTES)) : total;
  return { total, storage, peak: total + storage };
}
