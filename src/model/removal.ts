import { isFreed, storedBytes, type Download } from './download';
import type { Group } from './jobs/group';

/** Rows that the user has removed. They are paused and hidden, and keep their bytes until `UNDO_MS` have passed. */
export interface Removal {
  id: string;
  at: number;
  keys: string[];
  groups: string[];
  /** What Undo resumes. */
  paused: { keys: string[]; groups: string[] };
}

export const UNDO_MS = 8000;

export interface RemovalCommands {
  /** Like `remove`, but it can be undone for a while. With storage full, the room is freed at once. */
  removeSoon(input: { keys: string[]; groups: string[] }): void;
  undoRemovals(input: { ids: string[] }): void;
  finishRemovals(input: { ids: string[] }): void;
}

/** Those of the downloads that no row or group refers to, once these rows and groups are gone. */
export function orphansOf(
  downloads: readonly Download[],
  gone: readonly Pick<Removal, 'keys' | 'groups'>[],
): Download[] {
  const rows = new Set(gone.flatMap(({ keys }) => keys));
  const groups = new Set(gone.flatMap((removal) => removal.groups));
  return downloads.filter(
    (download) =>
      (!download.listed || rows.has(download.key)) && download.groups.every((id) => groups.has(id)),
  );
}

/** What an unsaved reap holds beside its `downloads`: its pages and small files. */
export function pagesAtRisk({ id, kind, status, tally }: Group, downloads: readonly Download[]): number {
  if (kind !== 'site' || status.state === 'saved') return 0;
  const large = downloads.filter(({ groups }) => groups.includes(id));
  return Math.max(
    0,
    large.reduce((rest, download) => rest - storedBytes(download), tally.stored),
  );
}

/** The stored bytes that may be the only copy. A save that was seen to succeed has freed them. */
export function bytesAtRisk(download: Download): number {
  return isFreed(download) ? 0 : storedBytes(download);
}
